package dev.weft.fabric.libfabric;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.libfabric.Abi.FiAvAttr;
import dev.weft.fabric.libfabric.Abi.FiCqAttr;
import dev.weft.fabric.libfabric.Abi.FiCqErrEntry;
import dev.weft.fabric.libfabric.Abi.FiInfo;
import dev.weft.fabric.libfabric.Abi.FiOps;
import dev.weft.fabric.libfabric.Abi.FiOpsAv;
import dev.weft.fabric.libfabric.Abi.FiOpsCm;
import dev.weft.fabric.libfabric.Abi.FiOpsCq;
import dev.weft.fabric.libfabric.Abi.FiOpsDomain;
import dev.weft.fabric.libfabric.Abi.FiOpsFabric;
import dev.weft.fabric.libfabric.Abi.FiOpsMr;
import dev.weft.fabric.libfabric.Abi.FiOpsMsg;
import dev.weft.fabric.libfabric.Abi.FiOpsRma;
import dev.weft.fabric.libfabric.Abi.Fid;
import dev.weft.fabric.libfabric.Abi.FidAv;
import dev.weft.fabric.libfabric.Abi.FidCq;
import dev.weft.fabric.libfabric.Abi.FidDomain;
import dev.weft.fabric.libfabric.Abi.FidEp;
import dev.weft.fabric.libfabric.Abi.FidFabric;
import dev.weft.fabric.libfabric.Abi.FidMr;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.agrona.UnsafeApi;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * A reliable-datagram endpoint with its domain, its address vector, its one completion queue and its memory. The methods that move
 * data return what libfabric does: zero or a count, or else a negative error number.
 */
final class Endpoint implements AutoCloseable {
    static final int MAX_PEERS = 256;
    static final int MAX_NAME_BYTES = 256;

    private static final int QUEUE_ENTRIES = 16 * 1024;
    private static final long ANY_SOURCE = -1;

    private final Library library = Library.get();
    private final Arena arena = Arena.ofShared();
    private final ArrayDeque<Long> opened = new ArrayDeque<>();
    private final List<Long> registrations = new ArrayList<>();
    private final long result = allocate(Long.BYTES);
    private final Pages pages;
    private final String provider;
    private final int injectBytes;
    private final boolean virtualAddresses;
    private final long domain;
    private final long vector;
    private final long queue;
    private final long endpoint;
    private final byte[] name;
    private final MemorySegment inject;
    private final MemorySegment send;
    private final MemorySegment receive;
    private final MemorySegment read;
    private final MemorySegment readQueue;

    /**
     * Registered memory, which lasts as long as the endpoint.
     *
     * @param remoteAddress what a reader at the other end calls its first byte
     */
    record Region(long address, UnsafeBuffer bytes, long descriptor, long key, long remoteAddress) {}

    Endpoint(String provider, Offer offer) {
        this.provider = provider;
        // For shm the kernel looks up each page of each read.
        pages = new Pages(provider.equals(ShmFiles.PROVIDER));
        injectBytes = offer.injectBytes();
        virtualAddresses = (offer.mrMode() & (Abi.FI_MR_VIRT_ADDR | Abi.FI_MR_BASIC)) != 0;
        long info = offer.info();
        try {
            long fabric =
                    keep("a fabric", library.call("fi_fabric", UnsafeApi.getLong(info + FiInfo.FABRIC_ATTR), result));
            domain = open("a domain", fabric, FidFabric.OPS, FiOpsFabric.DOMAIN, info);
            vector = open("an address vector", domain, FidDomain.OPS, FiOpsDomain.AV_OPEN, vectorAttributes());
            queue = open("a completion queue", domain, FidDomain.OPS, FiOpsDomain.CQ_OPEN, queueAttributes());
            endpoint = Signals.keptDuring(() -> open("an endpoint", domain, FidDomain.OPS, FiOpsDomain.ENDPOINT, info));
            MemorySegment bind = C.method(endpoint, Fid.OPS, FiOps.BIND);
            check("bind an address vector", C.call(bind, endpoint, vector, 0));
            check("bind a completion queue", C.call(bind, endpoint, queue, Abi.FI_SEND | Abi.FI_RECV));
            check("enable an endpoint", C.call(C.method(endpoint, Fid.OPS, FiOps.CONTROL), endpoint, Abi.FI_ENABLE));
            name = readName();
        } catch (FabricException e) {
            close();
            throw e;
        }
        inject = C.method(endpoint, FidEp.MSG, FiOpsMsg.INJECT);
        send = C.method(endpoint, FidEp.MSG, FiOpsMsg.SEND);
        receive = C.method(endpoint, FidEp.MSG, FiOpsMsg.RECV);
        read = C.method(endpoint, FidEp.RMA, FiOpsRma.READ);
        readQueue = C.method(queue, FidCq.OPS, FiOpsCq.READ);
    }

    String provider() {
        return provider;
    }

    /** Its address, in the provider's format. */
    byte[] name() {
        return name.clone();
    }

    int injectBytes() {
        return injectBytes;
    }

    /** Zeroed memory that lasts as long as the endpoint. */
    long allocate(int bytes) {
        return arena.allocate(bytes, Long.BYTES).address();
    }

    /** In whole pages, which the verbs provider needs in a process that forks. */
    Region register(int bytes, long access) {
        int length = Math.ceilDiv(bytes, Pages.BYTES) * Pages.BYTES;
        long address = pages.take(length);
        MemorySegment register = C.method(domain, FidDomain.MR, FiOpsMr.REG);
        int error = (int) C.call(register, domain, address, length, access, 0, registrations.size() + 1L, 0, result);
        if (error != 0) {
            throw new FabricException("libfabric's provider " + provider + " cannot register " + length / 1024
                    + " KiB: " + library.describe(error) + ". Raise 'ulimit -l'.");
        }
        long registration = UnsafeApi.getLong(result);
        registrations.add(registration);
        return new Region(
                address,
                new UnsafeBuffer(address, length),
                UnsafeApi.getLong(registration + FidMr.MEM_DESC),
                UnsafeApi.getLong(registration + FidMr.KEY),
                virtualAddresses ? address : 0);
    }

    /** Returns the number by which operations name the endpoint with that address. */
    long insert(byte[] peerName) {
        try (Arena scratch = Arena.ofConfined()) {
            // The provider decides how much it reads.
            MemorySegment padded =
                    scratch.allocate(MAX_NAME_BYTES + 1, Long.BYTES).copyFrom(MemorySegment.ofArray(peerName));
            if ((int) C.call(C.method(vector, FidAv.OPS, FiOpsAv.INSERT), vector, padded.address(), 1, result) != 1) {
                throw new FabricException("libfabric's provider " + provider
                        + " refuses the other end's address. Check that both are on one fabric.");
            }
            return UnsafeApi.getLong(result);
        }
    }

    void remove(long peer) {
        UnsafeApi.putLong(result, peer);
        C.call(C.method(vector, FidAv.OPS, FiOpsAv.REMOVE), vector, result, 1);
    }

    long inject(Region from, int offset, int length, long peer) {
        return C.call4(inject, endpoint, from.address + offset, length, peer);
    }

    long send(Region from, int offset, int length, long peer, long context) {
        return C.call6(send, endpoint, from.address + offset, length, from.descriptor, peer, context);
    }

    long receive(Region into, int offset, int length, long context) {
        return C.call6(receive, endpoint, into.address + offset, length, into.descriptor, ANY_SOURCE, context);
    }

    long read(Region into, int offset, int length, long peer, long address, long key, long context) {
        return C.call9(read, endpoint, into.address + offset, length, into.descriptor, peer, address, key, context, 0);
    }

    /** Also drives the provider, which has no thread. */
    long readCompletions(long entries, int count) {
        return C.call4(readQueue, queue, entries, count, 0);
    }

    long readFailure(long entry) {
        UnsafeApi.setMemory(entry, FiCqErrEntry.SIZEOF, (byte) 0);
        return C.call(C.method(queue, FidCq.OPS, FiOpsCq.READERR), queue, entry);
    }

    String describe(long error) {
        return library.describe((int) error);
    }

    /** The endpoint goes first, so that nothing uses the memory when that goes. */
    @Override
    public void close() {
        if (!opened.isEmpty()) {
            release(opened.pop());
        }
        registrations.forEach(Endpoint::release);
        opened.forEach(Endpoint::release);
        pages.close();
        arena.close();
    }

    private static void release(long object) {
        C.call(C.method(object, Fid.OPS, FiOps.CLOSE), object);
    }

    private long vectorAttributes() {
        long attributes = allocate(FiAvAttr.SIZEOF);
        UnsafeApi.putLong(attributes + FiAvAttr.COUNT, MAX_PEERS);
        return attributes;
    }

    private long queueAttributes() {
        long attributes = allocate(FiCqAttr.SIZEOF);
        UnsafeApi.putLong(attributes + FiCqAttr.SIZE, QUEUE_ENTRIES);
        UnsafeApi.putInt(attributes + FiCqAttr.FORMAT, Abi.FI_CQ_FORMAT_MSG);
        return attributes;
    }

    private byte[] readName() {
        MemorySegment bytes = arena.allocate(MAX_NAME_BYTES, Long.BYTES);
        UnsafeApi.putLong(result, MAX_NAME_BYTES);
        check(
                "name an endpoint",
                C.call(C.method(endpoint, FidEp.CM, FiOpsCm.GETNAME), endpoint, bytes.address(), result));
        return bytes.asSlice(0, UnsafeApi.getLong(result)).toArray(ValueLayout.JAVA_BYTE);
    }

    private long open(String what, long parent, int table, int entry, long attributes) {
        return keep(what, C.call(C.method(parent, table, entry), parent, attributes, result));
    }

    private long keep(String what, long error) {
        check("open " + what, error);
        opened.push(UnsafeApi.getLong(result));
        return opened.element();
    }

    private void check(String action, long error) {
        if ((int) error != 0) {
            throw new FabricException("libfabric's provider " + provider + " cannot " + action + ": " + describe(error)
                    + ". Set FI_LOG_LEVEL=warn to see why.");
        }
    }
}
