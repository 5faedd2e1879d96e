package dev.weft.fabric.openmx.internal.socket;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.weft.fabric.Poller;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.nio.channels.SelectionKey;

/** A packet socket on one interface, with a filter and a receive ring. */
final class PacketSocket implements AutoCloseable {
    private static final int SO_ERROR = 4;
    private static final int SO_ATTACH_FILTER = 26;
    private static final int PACKET_STATISTICS = 6;
    private static final int TP_DROPS = 1;
    private static final int SOCKADDR_LL_LENGTH = 20;

    private final Libc libc;
    private final Nic nic;
    private final int fd;
    private final ReceiveRing ring;
    private final Descriptor descriptor;

    /** Opens an interface, which may be down for now. */
    PacketSocket(Libc libc, Nic nic, int etherType, FrameFilter filter, int ringFrames) {
        this.libc = libc;
        this.nic = nic;
        fd = Sockets.openPacket(libc, nic.name());
        try {
            filter(filter);
            ring = new ReceiveRing(libc, fd, nic, ringFrames);
        } catch (RuntimeException e) {
            Libc.close(fd);
            throw e;
        }
        descriptor = new Descriptor(fd, this::onReady);
        bind(etherType);
    }

    int fd() {
        return fd;
    }

    ReceiveRing ring() {
        return ring;
    }

    /** How many frames have found the ring full since the last call. */
    long takeDrops() {
        return Integer.toUnsignedLong(libc.getsockopt(fd, ReceiveRing.SOL_PACKET, PACKET_STATISTICS, TP_DROPS));
    }

    void filter(FrameFilter filter) {
        try (Arena arena = Arena.ofConfined()) {
            if (libc.setsockopt(fd, Libc.SOL_SOCKET, SO_ATTACH_FILTER, filter.encode(arena)) < 0) {
                throw Sockets.failure(libc, "set a filter on", nic.name());
            }
        }
    }

    /** Ends the poller's sleep while a frame is in the ring or, if so wished, when the socket takes frames again. */
    void watch(Poller poller, boolean alsoForRoom) {
        descriptor.watch(poller, alsoForRoom ? SelectionKey.OP_READ | SelectionKey.OP_WRITE : SelectionKey.OP_READ);
    }

    @Override
    public void close() {
        ring.unmap();
        descriptor.close();
    }

    private void onReady(SelectionKey key) {
        if (key.isReadable() && !ring.hasFrame()) {
            // An interface that goes down leaves an error, which ends every sleep until it has been read.
            libc.getsockopt(fd, Libc.SOL_SOCKET, SO_ERROR, 0);
        }
        key.interestOps(SelectionKey.OP_READ);
    }

    /** The socket gets its EtherType only here, so nothing reaches it before the ring, or from other interfaces. */
    private void bind(int etherType) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment address = arena.allocate(SOCKADDR_LL_LENGTH, Integer.BYTES);
            address.set(JAVA_SHORT, 0, (short) Sockets.AF_PACKET);
            address.set(JAVA_SHORT.withOrder(ByteOrder.BIG_ENDIAN), 2, (short) etherType);
            address.set(JAVA_INT, 4, nic.index());
            if (libc.bind(fd, address) < 0) {
                RuntimeException failure = Sockets.failure(libc, "bind to", nic.name());
                close();
                throw failure;
            }
        }
    }
}
