package dev.weft.fabric.openmx.internal.engine;

import dev.weft.fabric.openmx.internal.wire.Packet;
import org.agrona.concurrent.UnsafeBuffer;

/** Builds the frames of one interface, one at a time, and hands them to its sink. */
final class Outbox {
    /** Peers are told apart by source MAC, so each is told that it has this index in our table. */
    static final int INDEX_OF_EVERY_PEER = 1;

    private static final int MAX_HEADER_LENGTH = 128;

    private final UnsafeBuffer header = new UnsafeBuffer(new byte[MAX_HEADER_LENGTH]);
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

    /** Adds the frame that was begun, and its payload, to a batch that has room. */
    void add(int headerLength, UnsafeBuffer payload, int offset, int length) {
        sink.send(header, headerLength, payload, offset, length);
    }

    /** Sends the frame that was begun, at once, unless there is no room. */
    boolean send(int length) {
        if (!sink.hasRoom(1)) {
            return false;
        }
        sink.send(header, length, header, 0, 0);
        sink.flush();
        return true;
    }

    void flush() {
        sink.flush();
    }
}
