package dev.weft.fabric.openmx.internal.socket;

import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.openmx.internal.wire.Sizes;
import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;

/** A TPACKET_V2 ring, which the kernel fills and one thread reads in place. */
final class ReceiveRing {
    static final int SOL_PACKET = 263;

    private static final int PACKET_RX_RING = 5;
    private static final int PACKET_VERSION = 10;
    private static final int TPACKET_V2 = 1;

    private static final int BLOCK_LENGTH = 64 * 1024;

    /** The kernel puts what follows the Ethernet header this far into a slot. */
    private static final int SLOT_OVERHEAD = 80;

    private static final int TP_STATUS = 0;
    private static final int TP_SNAPLEN = 8;
    private static final int TP_MAC = 12;
    private static final int STATUS_KERNEL = 0;
    private static final int STATUS_USER = 1;

    private final UnsafeBuffer memory;
    private final int slotLength;
    private int slot;

    /** Slots are no longer than the MTU needs, so that the ring takes up as little cache as it can. */
    ReceiveRing(Libc libc, int fd, Nic nic, int frames) {
        slotLength = BitUtil.align(SLOT_OVERHEAD + Math.min(nic.mtu(), Sizes.MAX_MTU), BitUtil.CACHE_LINE_LENGTH);
        int slotsPerBlock = BLOCK_LENGTH / slotLength;
        int blocks = Math.ceilDiv(frames, slotsPerBlock);
        int[] request = {BLOCK_LENGTH, blocks, slotLength, blocks * slotsPerBlock};
        if (libc.setsockopt(fd, SOL_PACKET, PACKET_VERSION, TPACKET_V2) < 0
                || libc.setsockopt(fd, SOL_PACKET, PACKET_RX_RING, request) < 0) {
            throw Sockets.failure(libc, "make a receive ring on", nic.name());
        }
        UnsafeBuffer mapped = libc.map(blocks * BLOCK_LENGTH, fd, 0);
        if (mapped == null) {
            throw Sockets.failure(libc, "map the receive ring of", nic.name());
        }
        memory = mapped;
    }

    boolean hasFrame() {
        return (memory.getIntVolatile(slot + TP_STATUS) & STATUS_USER) != 0;
    }

    /** Points a view at the frame that {@link #hasFrame} has found. It is good until {@link #release}. */
    void read(Packet view) {
        view.wrap(memory, frameOffset(), memory.getInt(slot + TP_SNAPLEN));
    }

    int frameOffset() {
        return slot + memory.getChar(slot + TP_MAC);
    }

    /** Gives the frame's slot back to the kernel. */
    void release() {
        memory.putIntRelease(slot + TP_STATUS, STATUS_KERNEL);
        int block = slot & -BLOCK_LENGTH;
        slot += slotLength;
        if (slot + slotLength > block + BLOCK_LENGTH) {
            slot = (block + BLOCK_LENGTH) % memory.capacity();
        }
    }

    void unmap() {
        Libc.unmap(memory);
    }
}
