package dev.weft.fabric.libfabric;

import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.Link;
import dev.weft.fabric.libfabric.Abi.FiContext2;
import dev.weft.fabric.libfabric.Abi.FiCqErrEntry;
import dev.weft.fabric.libfabric.Abi.FiCqMsgEntry;
import java.net.InetAddress;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.agrona.BitUtil;
import org.agrona.CloseHelper;
import org.agrona.UnsafeApi;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/** Shares an {@link Endpoint} among links: keeps receives posted, and hands each completion to the link that it is for. */
final class Station implements AutoCloseable {
    private static final int MAX_LINKS = Endpoint.MAX_PEERS;
    static final int RECEIVES = 64;
    private static final int COMPLETIONS = 16;
    private static final int CONTEXTS = RECEIVES + MAX_LINKS * Berth.OPERATIONS;
    private static final int LONGEST_MESSAGE = Header.BYTES + Header.FRAME_PREFIX_BYTES + Link.MAX_FRAME_LENGTH;
    static final int RECEIVE_BYTES = BitUtil.align(LONGEST_MESSAGE, BitUtil.CACHE_LINE_LENGTH);
    private static final long GATE_PATIENCE_NS = TimeUnit.SECONDS.toNanos(2);
    private static final long EVENTUALLY_NS = TimeUnit.MICROSECONDS.toNanos(20);
    private static final int GATE_TRIES = 100;
    private static final List<String> OVER_SOCKETS = List.of("tcp", "net");
    private static final String GATE_HELD =
            "Another process died or stopped inside the shm provider. A new link gets a new endpoint.";

    private final List<Berth> berths = new ArrayList<>();
    private final IntArrayList unposted = new IntArrayList(RECEIVES, -1);
    private final SecureRandom random = new SecureRandom();
    private final Endpoint endpoint;
    private final @Nullable Gate gate;
    private final FabricCounters counters;
    private final Peers peers;
    private final Endpoint.Region receives;
    private final long contexts;
    private final long entries;
    private final boolean ipAddresses;
    private final boolean reads;
    private boolean expecting;
    private boolean expectingEventually;
    private long enteredNs;
    private int gateRefusals;
    private long firstRefusalNs;
    private @Nullable String failure;

    private Station(
            Endpoint endpoint, @Nullable Gate gate, boolean ipAddresses, boolean reads, FabricCounters counters) {
        this.endpoint = endpoint;
        this.gate = gate;
        this.ipAddresses = ipAddresses;
        this.reads = reads;
        this.counters = counters;
        receives = endpoint.register(RECEIVES * RECEIVE_BYTES + Header.BYTES, Abi.FI_RECV);
        contexts = endpoint.allocate(CONTEXTS * FiContext2.SIZEOF);
        entries = endpoint.allocate(COMPLETIONS * FiCqMsgEntry.SIZEOF);
        peers = new Peers(endpoint);
        for (int i = 0; i < RECEIVES; i++) {
            unposted.addInt(i);
        }
    }

    /** Blocks while the provider sets up its device. */
    static Station open(String provider, InetAddress local, int imposedMrMode, FabricCounters counters) {
        String shmAddress = provider.equals(ShmFiles.PROVIDER) ? ShmFiles.newAddress() : null;
        Gate gate = null;
        Endpoint endpoint = null;
        try (Offers offers = shmAddress == null ? Offers.at(provider, local) : new Offers(provider, shmAddress)) {
            Offer offer = offers.best(provider, local).impose(imposedMrMode);
            if (shmAddress != null) {
                ShmFiles.sweep();
                gate = Gate.create(ShmFiles.gateOf(shmAddress));
            }
            endpoint = new Endpoint(provider, offer);
            boolean reads = imposedMrMode != 0 || !OVER_SOCKETS.contains(Offers.shortName(provider));
            return new Station(endpoint, gate, offer.hasIpAddresses(), reads, counters);
        } catch (FabricException e) {
            CloseHelper.closeAll(gate, endpoint);
            throw e;
        }
    }

    /**
     * A longer batch is left for the other end to read. The shm provider would itself turn what it cannot inject into a read, at a time
     * when the sender may be gone.
     */
    int longestMessage() {
        return gate == null ? LONGEST_MESSAGE : Math.min(LONGEST_MESSAGE, endpoint.injectBytes());
    }

    /**
     * Whether batches may grow so long that they are read. Over a socket that saves nothing, and libfabric 1.17.0 crashes if the
     * connection ends in the middle of a read.
     */
    boolean reads() {
        return reads;
    }

    /** Why it is of no more use, if that is so. */
    @Nullable
    String failure() {
        return failure;
    }

    /** The low bits of a link's id say which berth it has, and the rest keep out messages for the berth's earlier links. */
    Berth admit(OfiLink link) {
        int index = 0;
        while (index < berths.size() && !berths.get(index).settle(peers)) {
            index++;
        }
        if (index == MAX_LINKS) {
            if (berths.stream().anyMatch(berth -> berth.link() == null)) {
                failure =
                        "The provider never finished with some links that have ended. A new link gets a new endpoint.";
            }
            counters.increment(FabricCounters.Event.REFUSED);
            throw new FabricException(
                    "An ofi:// endpoint has reached its limit of " + MAX_LINKS + " links. Close some.");
        }
        if (index == berths.size()) {
            berths.add(new Berth(endpoint, context(RECEIVES + index * Berth.OPERATIONS)));
        }
        Berth berth = berths.get(index);
        berth.assign(link, random.nextInt(1, Integer.MAX_VALUE / MAX_LINKS) * MAX_LINKS + index);
        return berth;
    }

    Greeting greeting(Berth berth) {
        return new Greeting(
                endpoint.provider(), endpoint.name(), berth.id(), berth.outgoing.remoteAddress(), berth.outgoing.key());
    }

    boolean hasIpAddresses() {
        return ipAddresses;
    }

    void aim(Berth berth, Greeting greeting) {
        berth.aim(peers.acquire(greeting.address()), greeting);
    }

    void dismiss(Berth berth) {
        berth.vacate();
        if (gate != null && gate.isHeldBy(berth.id())) {
            failure = GATE_HELD;
        }
        berth.settle(peers);
    }

    /** Makes the next poll drive the provider, even if no message has come. */
    void expect() {
        expecting = true;
    }

    /** Likewise, but not in every poll, which would keep visitors from the gate. */
    void expectEventually() {
        expectingEventually = true;
    }

    /** Buffers are posted again in the poll after their use, by when an answer is on its way. */
    int poll(long nowNs) {
        if (failure != null || (gate != null && !enter(gate, nowNs))) {
            return 0;
        }
        postReceives();
        long count = endpoint.readCompletions(entries, COMPLETIONS);
        boolean failed = count == -Abi.FI_EAVAIL && endpoint.readFailure(entries) > 0;
        if (gate != null) {
            gate.leave();
        }
        expecting = failed || count == COMPLETIONS;
        if (failed) {
            int error = UnsafeApi.getInt(entries + FiCqErrEntry.ERR);
            onCompleted(UnsafeApi.getLong(entries + FiCqErrEntry.OP_CONTEXT), 0, error == 0 ? Abi.FI_EAVAIL : error);
            return 1;
        }
        if (count < 0 && count != -Abi.FI_EAGAIN && count != -Abi.FI_EAVAIL) {
            fail("read its completion queue", count);
        }
        for (int i = 0; i < count; i++) {
            long entry = entries + (long) i * FiCqMsgEntry.SIZEOF;
            onCompleted(
                    UnsafeApi.getLong(entry + FiCqMsgEntry.OP_CONTEXT),
                    (int) UnsafeApi.getLong(entry + FiCqMsgEntry.LEN),
                    0);
        }
        return (int) Math.max(0, count);
    }

    @Override
    public void close() {
        CloseHelper.closeAll(gate, peers);
        if (gate != null) {
            ShmFiles.sweep();
        }
    }

    private boolean enter(Gate own, long nowNs) {
        boolean due = expecting || (expectingEventually && nowNs - enteredNs >= EVENTUALLY_NS);
        if (own.isUntouched() && !due && unposted.isEmpty()) {
            peers.prune(own, nowNs);
            return false;
        }
        if (own.enter()) {
            gateRefusals = 0;
            expectingEventually = false;
            enteredNs = nowNs;
            // Only inside the gate is it certain that no stranger's request has come unannounced.
            if (peers.owesIntroduction()) {
                own.leave();
                expecting = true;
                peers.introduce(receives, RECEIVES * RECEIVE_BYTES);
                return false;
            }
            return true;
        }
        if (gateRefusals++ == 0) {
            firstRefusalNs = nowNs;
        } else if (gateRefusals > GATE_TRIES && nowNs - firstRefusalNs > GATE_PATIENCE_NS) {
            failure = GATE_HELD;
        }
        return false;
    }

    private void postReceives() {
        while (!unposted.isEmpty()) {
            int index = unposted.popInt();
            long result = endpoint.receive(receives, index * RECEIVE_BYTES, RECEIVE_BYTES, context(index));
            if (result != 0) {
                unposted.addInt(index);
                if (result != -Abi.FI_EAGAIN) {
                    fail("post a receive", result);
                }
                return;
            }
        }
    }

    /** The failure of an inject has no context of ours. The link finds out when the message does not arrive. */
    private void onCompleted(long context, int length, int error) {
        if (context < contexts || context >= context(CONTEXTS)) {
            return;
        }
        int index = (int) ((context - contexts) / FiContext2.SIZEOF);
        if (index >= RECEIVES) {
            Berth berth = berths.get((index - RECEIVES) / Berth.OPERATIONS);
            berth.onCompleted((index - RECEIVES) % Berth.OPERATIONS, error);
            berth.settle(peers);
            return;
        }
        if (error == 0) {
            onMessage(index * RECEIVE_BYTES, length);
        }
        unposted.addInt(index);
    }

    private void onMessage(int at, int length) {
        if (length < Header.BYTES) {
            counters.increment(FabricCounters.Event.MALFORMED);
            return;
        }
        int id = Header.linkId(receives.bytes(), at);
        int index = id & (MAX_LINKS - 1);
        OfiLink link = index < berths.size() && berths.get(index).id() == id
                ? berths.get(index).link()
                : null;
        if (link != null) {
            link.onMessage(receives.bytes(), at, length);
        }
    }

    private long context(int index) {
        return contexts + (long) index * FiContext2.SIZEOF;
    }

    private void fail(String action, long error) {
        failure = "libfabric's provider " + endpoint.provider() + " cannot " + action + ": " + endpoint.describe(error)
                + ". Set FI_LOG_LEVEL=warn to see why.";
    }
}
