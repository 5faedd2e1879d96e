package dev.weft.fabric.openmx.api;

import dev.weft.fabric.openmx.internal.engine.Captures.Recorded;
import dev.weft.fabric.openmx.internal.wire.Packet;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** What one host of a capture sent. It reads bytes at their offsets, and so does not rely on the code under test. */
final class CapturedSide {
    final long mac;
    final List<ByteBuffer> frames;

    /** By seqnum, without the notifies. */
    final SortedMap<Integer, Message> messages = new TreeMap<>();

    record Message(long match, byte[] content, boolean isOffer) {}

    CapturedSide(List<Recorded> capture, long mac, int fragmentLength) {
        this.mac = mac;
        frames = capture.stream()
                .map(recorded -> ByteBuffer.wrap(recorded.bytes()))
                .filter(frame -> source(frame) == mac)
                .toList();
        for (ByteBuffer frame : frames) {
            switch (type(frame)) {
                case Packet.TINY, Packet.SMALL -> {
                    byte[] content = add(frame, frame.getShort(20));
                    frame.get(40, content);
                }
                case Packet.MEDIUM ->
                    frame.get(48, add(frame, frame.getInt(20)), frame.get(42) * fragmentLength, frame.getShort(40));
                case Packet.RNDV -> add(frame, frame.getInt(40));
                default -> {}
            }
        }
        List<Message> pulled = messages.values().stream()
                .filter(message -> message.isOffer && message.content.length > 0)
                .toList();
        List<Integer> handles = ofType(Packet.PULL_REPLY).stream()
                .map(reply -> reply.getInt(24))
                .distinct()
                .toList();
        for (ByteBuffer reply : ofType(Packet.PULL_REPLY)) {
            reply.get(32, pulled.get(handles.indexOf(reply.getInt(24))).content, reply.getInt(20), reply.getShort(18));
        }
    }

    static long source(ByteBuffer frame) {
        return frame.getLong(6) >>> 16;
    }

    static int type(ByteBuffer frame) {
        return frame.get(16);
    }

    /** Zero if it has none. */
    static int seqnum(ByteBuffer frame) {
        return switch (type(frame)) {
            case Packet.TINY, Packet.SMALL, Packet.MEDIUM, Packet.RNDV -> frame.getShort(24);
            case Packet.NOTIFY -> frame.getShort(34);
            default -> 0;
        };
    }

    /** Where the frame says which seqnum its sender expects next, or zero. */
    static int ackOffset(ByteBuffer frame) {
        return switch (type(frame)) {
            case Packet.TINY, Packet.SMALL, Packet.MEDIUM, Packet.RNDV -> 26;
            case Packet.NOTIFY -> 36;
            case Packet.TRUC -> 30;
            case Packet.CONNECT -> 40;
            default -> 0;
        };
    }

    /** Zero if it acknowledges nothing. */
    static int ack(ByteBuffer frame) {
        return ackOffset(frame) == 0 || type(frame) == Packet.CONNECT ? 0 : frame.getShort(ackOffset(frame));
    }

    List<ByteBuffer> ofType(int type) {
        return frames.stream().filter(frame -> type(frame) == type).toList();
    }

    private byte[] add(ByteBuffer frame, int length) {
        return messages.computeIfAbsent(
                        seqnum(frame),
                        seqnum -> new Message(frame.getLong(28), new byte[length], type(frame) == Packet.RNDV))
                .content;
    }
}
