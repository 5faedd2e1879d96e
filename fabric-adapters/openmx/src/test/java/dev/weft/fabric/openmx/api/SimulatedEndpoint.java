package dev.weft.fabric.openmx.api;

import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.openmx.internal.engine.Node;
import dev.weft.fabric.openmx.internal.engine.SimulatedSegment;
import dev.weft.fabric.openmx.internal.wire.Packet;
import java.nio.ByteBuffer;
import java.util.Random;

/** The library's state machine on a simulated segment. */
class SimulatedEndpoint implements SimulatedSegment.Host {
    static final MxOptions DEFAULTS = MxOptions.on("eth0");

    private static final byte[] NOISE = new byte[4 << 20];

    static {
        new Random(1).nextBytes(NOISE);
    }

    final long mac;
    final SimulatedSegment.Port port;
    final Mailbox mailbox;
    private final Node node;

    SimulatedEndpoint(SimulatedSegment segment, long mac, int mtu, MxOptions options, Random random, int firstSeqnum) {
        this.mac = mac;
        port = segment.newPort();
        mailbox = new Mailbox(options, random, firstSeqnum);
        node = mailbox.onAttached(port.place(mac, mtu, 0));
        port.plug(this);
    }

    /** What every message holds: bytes that depend on its match info. */
    static ByteBuffer content(long match, int length) {
        return ByteBuffer.wrap(NOISE, Math.floorMod(match * 31 + (match >>> 32), 9973), length);
    }

    Session connect(SimulatedEndpoint other) {
        return mailbox.connect(other.mac, 0, 0);
    }

    MxRequest send(MxConnection to, long match, int length) {
        return mailbox.send(to, match, content(match, length), false, new MxRequest());
    }

    MxRequest receive(long match, long mask, ByteBuffer into) {
        return mailbox.receive(match, mask, into, new MxRequest());
    }

    long count(Event event) {
        return mailbox.counters().get(event);
    }

    /** What the program does between two polls. Returns whether that was anything. */
    boolean act(long nowNs) {
        return false;
    }

    @Override
    public void onFrame(Packet packet, long nowNs) {
        node.onFrame(packet, nowNs);
    }

    @Override
    public long run(long nowNs) {
        boolean busy = mailbox.onTime(nowNs) > 0 | act(nowNs);
        return busy ? 0 : mailbox.idleLimitNs(nowNs);
    }
}
