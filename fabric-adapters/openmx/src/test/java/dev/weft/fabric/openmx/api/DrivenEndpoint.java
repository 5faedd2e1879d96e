package dev.weft.fabric.openmx.api;

import dev.weft.fabric.openmx.internal.engine.Place;
import dev.weft.fabric.openmx.internal.engine.RecordingSink;
import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.openmx.internal.wire.Seqnum;
import java.nio.ByteBuffer;
import java.util.List;

/** The library's state machine, given each frame, each moment and each random number by a test. */
final class DrivenEndpoint {
    final Mailbox mailbox;

    /** What it draws next. */
    int random;

    private final RecordingSink sink = new RecordingSink();
    private long nowNs;

    DrivenEndpoint(long mac, int mtu, int endpoint, MxOptions options, int serial) {
        random = serial;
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
            long sleepNs = mailbox.onTime(nowNs) > 0 ? 0 : mailbox.idleLimitNs(nowNs);
            if (sleepNs > endNs - nowNs) {
                nowNs = endNs;
                return;
            }
            nowNs += sleepNs;
        }
    }

    /** The frames that it has sent since the last call. */
    List<ByteBuffer> take() {
        return sink.take().stream().map(ByteBuffer::wrap).toList();
    }
}
