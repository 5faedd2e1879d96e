package dev.weft.fabric.openmx.api;

import dev.weft.fabric.openmx.internal.engine.Place;
import dev.weft.fabric.openmx.internal.engine.RecordingSink;
import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.openmx.internal.wire.PullNackPacket;
import dev.weft.fabric.openmx.internal.wire.Seqnum;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;

/** The library's state machine, given each frame, each moment and each random number by a test. */
final class DrivenEndpoint {
    final Mailbox mailbox;

    /** What it draws next. */
    int random;

    /** For which lengths of a block its partner refuses a region that it does not have. By default that has the same MTU. */
    IntPredicate refusesBlock;

    private final RecordingSink sink = new RecordingSink();
    private long nowNs;
    private final List<ByteBuffer> sent = new ArrayList<>();

    DrivenEndpoint(long mac, int mtu, int endpoint, MxOptions options, int serial) {
        random = serial;
        refusesBlock = length -> length <= 32 * (mtu - 32);
        mailbox = new Mailbox(options, () -> (long) random << Integer.SIZE, Seqnum.FIRST);
        mailbox.onAttached(new Place(mac, mtu, endpoint, sink, Place.Neighbours.NONE));
    }

    void feed(ByteBuffer frame) {
        mailbox.node().onFrame(RecordingSink.view(new Packet(), frame.array()), nowNs);
        runFor(0);
    }

    void runFor(long durationNs) {
        long endNs = nowNs + durationNs;
        while (true) {
            long sleepNs = mailbox.onTime(nowNs) + answerProbes() > 0 ? 0 : mailbox.idleLimitNs(nowNs);
            if (sleepNs > endNs - nowNs) {
                nowNs = endNs;
                return;
            }
            nowNs += sleepNs;
        }
    }

    /** The frames that it has sent since the last call. */
    List<ByteBuffer> take() {
        answerProbes();
        List<ByteBuffer> all = List.copyOf(sent);
        sent.clear();
        return all;
    }

    private int answerProbes() {
        int count = 0;
        for (byte[] bytes : sink.take()) {
            ByteBuffer frame = ByteBuffer.wrap(bytes);
            if (frame.get(16) != Packet.PULL_REQUEST || frame.getInt(28) != 255) {
                sent.add(frame);
            } else if (refusesBlock.test(frame.getInt(52))) {
                ByteBuffer nack = ByteBuffer.allocate(Packet.MIN_FRAME_LENGTH)
                        .put(bytes, 6, 6)
                        .put(bytes, 0, 6)
                        .put(bytes, 12, 4)
                        .put(16, (byte) Packet.NACK_MCP)
                        .put(19, (byte) PullNackPacket.BAD_REGION)
                        .put(24, bytes, 40, 8);
                mailbox.node().onFrame(RecordingSink.view(new Packet(), nack.array()), nowNs);
                count++;
            }
        }
        return count;
    }
}
