package dev.weft.fabric.openmx.internal.socket;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;

/** A packet socket on one interface, with a filter and a receive ring. */
final class PacketSocket implements AutoCloseable {
    private static final int SO_ATTACH_FILTER = 26;
    private static final int SOCKADDR_LL_LENGTH = 20;

    private final Libc libc;
    private final Nic nic;
    private final int fd;
    private final ReceiveRing ring;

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
        bind(etherType);
    }

    int fd() {
        return fd;
    }

    ReceiveRing ring() {
        return ring;
    }

    void filter(FrameFilter filter) {
        try (Arena arena = Arena.ofConfined()) {
            if (libc.setsockopt(fd, Libc.SOL_SOCKET, SO_ATTACH_FILTER, filter.encode(arena)) < 0) {
                throw Sockets.failure(libc, "set a filter on", nic.name());
            }
        }
    }

    @Override
    public void close() {
        ring.unmap();
        Libc.close(fd);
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
