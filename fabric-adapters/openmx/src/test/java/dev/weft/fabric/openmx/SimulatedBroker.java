package dev.weft.fabric.openmx;

import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricListener;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.openmx.internal.engine.Node;
import dev.weft.fabric.openmx.internal.engine.SimulatedSegment;
import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.tck.FabricContract;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** A station on a simulated segment that dials whatever it discovers, and checks every frame of its links. */
final class SimulatedBroker implements SimulatedSegment.Host, FabricListener {
    private static final byte[] NOISE = new byte[2 * Link.MAX_FRAME_LENGTH];

    static {
        new Random(1).nextBytes(NOISE);
    }

    final FabricCounters counters = new FabricCounters();
    final List<FabricUrl> discovered = new ArrayList<>();
    final List<End> ends = new ArrayList<>();
    final SimulatedSegment.Port port;
    final Station station;
    private final Node node;

    /** One end of a link. */
    static final class End implements LinkHandler {
        private final UnsafeBuffer source = new UnsafeBuffer(NOISE);
        Link link;
        String closeReason;
        int wanted;
        int sent;
        int received;

        boolean isOpen() {
            return link != null && closeReason == null;
        }

        @Override
        public void onOpen(Link link) {
            this.link = link;
        }

        @Override
        public void onFrame(DirectBuffer buffer, int offset, int length) {
            byte[] bytes = new byte[length];
            buffer.getBytes(offset, bytes);
            int start = received % 9973;
            if (!Arrays.equals(bytes, 0, length, NOISE, start, start + FabricContract.mixedLength(received))) {
                throw new AssertionError("Frame " + received + " is wrong");
            }
            received++;
        }

        @Override
        public void onClosed(String reason) {
            closeReason = reason;
        }

        private void pump() {
            while (isOpen() && sent < wanted && link.offer(source, sent % 9973, FabricContract.mixedLength(sent))) {
                sent++;
            }
        }
    }

    SimulatedBroker(SimulatedSegment segment, long mac, int mtu, Random random) {
        port = segment.newPort();
        station = new Station("eth0", counters, random, port::wake);
        node = station.onAttached(port.place(mac, mtu, Station.FIRST_BROKER_ENDPOINT));
        port.plug(this);
    }

    SimulatedBroker listening() {
        return listening(this);
    }

    SimulatedBroker listening(FabricListener listener) {
        station.listen(OpenMxUrl.parse(FabricUrl.parse("omx://eth0")), listener);
        return this;
    }

    End dial(long mac) {
        return dial(OpenMxUrl.of("eth0", mac, Station.FIRST_BROKER_ENDPOINT).toUrl());
    }

    End dial(FabricUrl url) {
        End end = onAccept();
        station.connect(OpenMxUrl.parse(url), end);
        return end;
    }

    List<End> open() {
        return ends.stream().filter(End::isOpen).toList();
    }

    @Override
    public End onAccept() {
        var end = new End();
        ends.add(end);
        return end;
    }

    @Override
    public void onDiscovered(FabricUrl url) {
        discovered.add(url);
        dial(url);
    }

    @Override
    public void onFrame(Packet packet, long nowNs) {
        node.onFrame(packet, nowNs);
    }

    @Override
    public long run(long nowNs) {
        station.onTime(nowNs);
        ends.forEach(End::pump);
        return station.idleLimitNs(nowNs);
    }
}
