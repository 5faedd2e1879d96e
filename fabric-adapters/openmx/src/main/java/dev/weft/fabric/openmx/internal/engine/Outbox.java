package dev.weft.fabric.openmx.internal.engine;

import dev.weft.fabric.openmx.internal.wire.MessagePacket;
import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.openmx.internal.wire.Seal;
import dev.weft.fabric.openmx.internal.wire.Sizes;
import org.agrona.concurrent.UnsafeBuffer;

/** Builds the frames of one endpoint, one at a time, and hands them to its sink. */
final class Outbox {
    /** Peers are told apart by source MAC, so each is told that it has this index in our table. */
    static final int INDEX_OF_EVERY_PEER = 1;

    /** Enough for a small message and its seal. */
    private static final int MAX_HEADER_LENGTH = 192;

    private static final UnsafeBuffer ZEROS = new UnsafeBuffer(new byte[Sizes.MAX_MTU]);

    private final UnsafeBuffer header = new UnsafeBuffer(new byte[MAX_HEADER_LENGTH]);
    private final Seal seal = new Seal();
    private final long mac;
    private final FrameSink sink;

    Outbox(long mac, FrameSink sink) {
        this.mac = mac;
        this.sink = sink;
    }

    boolean hasRoom(int frames) {
        return sink.hasRoom(frames);
    }

    void begin(Packet packet, long destination, int peerIndex, int type) {
        packet.begin(header, destination, mac, peerIndex, type);
    }

    /** Adds the packet that was begun to a batch that has room, padded to at least the given length. */
    void add(Packet packet, boolean sealed, int paddedLength) {
        int length = sealed ? seal.apply(packet) : packet.length();
        sink.send(header, length, ZEROS, 0, Math.max(0, paddedLength - length));
    }

    void addFragment(MessagePacket fragment, boolean sealed, UnsafeBuffer payload, int offset) {
        if (sealed) {
            seal.apply(fragment, payload, offset);
        }
        addWithPayload(MessagePacket.MEDIUM_HEADER_LENGTH, payload, offset, fragment.payloadLength());
    }

    void addWithPayload(int headerLength, UnsafeBuffer payload, int offset, int length) {
        sink.send(header, headerLength, payload, offset, length);
    }

    /** Sends the packet that was begun, at once, unless there is no room. */
    boolean send(Packet packet, boolean sealed, int paddedLength) {
        if (!sink.hasRoom(1)) {
            return false;
        }
        add(packet, sealed, paddedLength);
        sink.flush();
        return true;
    }

    boolean send(Packet packet, boolean sealed) {
        return send(packet, sealed, 0);
    }

    void flush() {
        sink.flush();
    }
}
