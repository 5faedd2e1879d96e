package dev.weft.fabric.openmx.internal.socket;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.weft.fabric.openmx.internal.engine.FrameSink;
import dev.weft.fabric.openmx.internal.wire.Packet;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * An AF_XDP socket that only sends, on the first queue of an interface. It has the kernel copy each frame: without that it would take the queue's
 * incoming frames away from IP. Its frames go straight to the driver, past queueing disciplines and the sockets that watch what leaves.
 */
final class XdpSocket implements FrameSink, AutoCloseable {
    static final int MAX_MTU = 2000;

    private static final int CHUNK_LENGTH = 2048;
    private static final int SLOTS = 256;

    /** The kernel sends so many in one call. */
    private static final int BATCH = 32;

    private static final int AF_XDP = 44;
    private static final int SOL_XDP = 283;
    private static final int XDP_MMAP_OFFSETS = 1;
    private static final int XDP_TX_RING = 3;
    private static final int XDP_UMEM_REG = 4;
    private static final int XDP_UMEM_FILL_RING = 5;
    private static final int XDP_UMEM_COMPLETION_RING = 6;
    private static final short XDP_COPY = 2;
    private static final long PGOFF_TX_RING = 0x80000000L;
    private static final long PGOFF_COMPLETION_RING = 0x180000000L;
    private static final int DESCRIPTOR_LENGTH = 16;

    // In a struct xdp_mmap_offsets, counted in longs. Each ring has its producer, its consumer, its entries and its
    // flags.
    private static final int TX_OFFSETS = 4;
    private static final int COMPLETION_OFFSETS = 12;
    private static final int ALL_OFFSETS = 16;

    private final List<UnsafeBuffer> mapped = new ArrayList<>();
    private final Libc libc;
    private final int fd;
    private final UnsafeBuffer chunks;
    private final Ring outgoing;
    private final Ring completed;
    private int taken;
    private int sent;
    private int freed;
    private boolean isBroken;

    private record Ring(UnsafeBuffer memory, int producer, int consumer, int entries) {}

    /** The kernel will not have it. */
    static final class Refused extends Exception {
        private static final long serialVersionUID = 1L;

        final int errno;

        Refused(Libc libc) {
            super(libc.errorText(), null, false, false);
            errno = libc.errno();
        }
    }

    XdpSocket(Libc libc, Nic nic) throws Refused {
        this.libc = libc;
        fd = require(libc.socket(AF_XDP, Sockets.SOCK_RAW));
        Sockets.enlargeSendBuffer(libc, fd);

        try (Arena arena = Arena.ofConfined()) {
            chunks = map(SLOTS * CHUNK_LENGTH, -1, 0);
            MemorySegment area = arena.allocate(JAVA_LONG, 3);
            area.set(JAVA_LONG, 0, chunks.addressOffset());
            area.set(JAVA_LONG, 8, chunks.capacity());
            area.set(JAVA_INT, 16, CHUNK_LENGTH);
            require(libc.setsockopt(fd, SOL_XDP, XDP_UMEM_REG, area));
            require(libc.setsockopt(fd, SOL_XDP, XDP_UMEM_FILL_RING, 1));
            require(libc.setsockopt(fd, SOL_XDP, XDP_UMEM_COMPLETION_RING, SLOTS));
            require(libc.setsockopt(fd, SOL_XDP, XDP_TX_RING, SLOTS));

            MemorySegment offsets = arena.allocate(JAVA_LONG, ALL_OFFSETS);
            require(libc.getsockopt(fd, SOL_XDP, XDP_MMAP_OFFSETS, offsets));
            outgoing = mapRing(offsets, TX_OFFSETS, DESCRIPTOR_LENGTH, PGOFF_TX_RING);
            completed = mapRing(offsets, COMPLETION_OFFSETS, Long.BYTES, PGOFF_COMPLETION_RING);

            MemorySegment address = arena.allocate(JAVA_INT, 4);
            address.set(JAVA_SHORT, 0, (short) AF_XDP);
            address.set(JAVA_SHORT, 2, XDP_COPY);
            address.set(JAVA_INT, 4, nic.index());
            require(libc.bind(fd, address));
        } catch (Refused e) {
            close();
            throw e;
        }
    }

    @Override
    public boolean hasRoom(int frames) {
        if (taken - sent >= BATCH || taken - freed + frames > SLOTS) {
            flush();
        }
        return taken - freed + frames <= SLOTS;
    }

    @Override
    public void send(UnsafeBuffer header, int headerLength, UnsafeBuffer payload, int offset, int length) {
        int slot = taken++ & (SLOTS - 1);
        int chunk = slot * CHUNK_LENGTH;
        int frameLength = headerLength + length;
        chunks.putBytes(chunk, header, 0, headerLength);
        chunks.putBytes(chunk + headerLength, payload, offset, length);
        if (frameLength < Packet.MIN_FRAME_LENGTH) {
            chunks.setMemory(chunk + frameLength, Packet.MIN_FRAME_LENGTH - frameLength, (byte) 0);
        }

        int descriptor = outgoing.entries + slot * DESCRIPTOR_LENGTH;
        outgoing.memory.putLong(descriptor, chunk);
        outgoing.memory.putInt(descriptor + Long.BYTES, Math.max(frameLength, Packet.MIN_FRAME_LENGTH));
    }

    /** A frame that the driver drops ends a call, and counts as sent. Only a call that sent nothing is repeated to learn errno. */
    @Override
    public void flush() {
        if (freed == taken) {
            return;
        }

        outgoing.memory.putIntRelease(outgoing.producer, taken);
        while (sent != taken && !isBroken) {
            int before = sent;
            Libc.send(fd, 0, 0, Libc.MSG_DONTWAIT);
            sent = outgoing.memory.getIntVolatile(outgoing.consumer);
            if (sent == before) {
                isBroken = libc.sendWithErrno(fd, 0, 0, Libc.MSG_DONTWAIT) < 0
                        && libc.errno() != Libc.EAGAIN
                        && libc.errno() != Libc.EBUSY;
                sent = outgoing.memory.getIntVolatile(outgoing.consumer);
                break;
            }
        }
        freed = completed.memory.getIntVolatile(completed.producer);
        completed.memory.putIntRelease(completed.consumer, freed);
    }

    /** Whether frames wait for the driver, or for the room of those that it has. Nothing says when that ends. */
    boolean isBlocked() {
        return sent != taken || taken - freed + BATCH > SLOTS;
    }

    /** Whether its interface is down or gone. What it has not sent is lost. */
    boolean isBroken() {
        return isBroken;
    }

    @Override
    public void close() {
        mapped.forEach(Libc::unmap);
        Libc.close(fd);
    }

    private Ring mapRing(MemorySegment offsets, int first, int entryLength, long fileOffset) throws Refused {
        int entries = (int) offsets.getAtIndex(JAVA_LONG, first + 2L);
        return new Ring(
                map(entries + SLOTS * entryLength, fd, fileOffset),
                (int) offsets.getAtIndex(JAVA_LONG, first),
                (int) offsets.getAtIndex(JAVA_LONG, first + 1L),
                entries);
    }

    private UnsafeBuffer map(int length, int file, long fileOffset) throws Refused {
        UnsafeBuffer memory = libc.map(length, file, fileOffset);
        if (memory == null) {
            throw new Refused(libc);
        }
        mapped.add(memory);
        return memory;
    }

    private int require(int result) throws Refused {
        if (result < 0) {
            throw new Refused(libc);
        }
        return result;
    }
}
