package dev.weft.fabric.openmx;

import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricListener;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.openmx.internal.engine.FuzzedWire;
import dev.weft.fabric.openmx.internal.engine.Script;
import dev.weft.fabric.openmx.internal.engine.Tenant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** A broker's links on a {@link FuzzedWire}. It dials whatever it discovers. */
public final class StationFuzzer implements FuzzedWire.Program, FabricListener {
    private static final byte[] NOISE = new byte[Link.MAX_FRAME_LENGTH];
    private static final OpenMxUrl ANY = OpenMxUrl.parse(FabricUrl.parse("omx://eth0"));

    static {
        new Random(1).nextBytes(NOISE);
    }

    private final List<Link> open = new ArrayList<>();
    private final Station station;
    private boolean intact = true;

    private final class Handler implements LinkHandler {
        private Link link;
        private boolean closed;

        @Override
        public void onOpen(Link opened) {
            if (link != null || closed) {
                throw new AssertionError("A link opened out of turn");
            }
            link = opened;
            open.add(link);
        }

        @Override
        public void onFrame(DirectBuffer buffer, int offset, int length) {
            if (!open.contains(link) || length < 1 || length > Link.MAX_FRAME_LENGTH) {
                throw new AssertionError("A frame of " + length + " bytes came out of turn");
            }
            byte[] frame = new byte[length];
            buffer.getBytes(offset, frame);
            intact &= Arrays.equals(frame, 0, length, NOISE, NOISE.length - length, NOISE.length);
        }

        @Override
        public void onClosed(String reason) {
            if (closed) {
                throw new AssertionError("A link closed twice");
            }
            closed = true;
            open.remove(link);
        }
    }

    private StationFuzzer(Random random) {
        station = new Station("eth0", new FabricCounters(), random, () -> {});
        station.listen(ANY, this);
    }

    public static void fuzzerTestOneInput(byte[] input) {
        new FuzzedWire(new Script(input), Station.FIRST_BROKER_ENDPOINT, false, StationFuzzer::new).play();
    }

    @Override
    public Tenant tenant() {
        return station;
    }

    @Override
    public void act(Script script, long otherMac) {
        int choice = script.below(8);
        if (choice == 0) {
            station.connect(ANY, new Handler());
        } else if (choice == 1 || open.isEmpty()) {
            station.connect(OpenMxUrl.of("eth0", otherMac, Station.FIRST_BROKER_ENDPOINT), new Handler());
        } else if (choice == 2) {
            open.remove(script.below(open.size())).close();
        } else {
            Link link = open.get(script.below(open.size()));
            int length = script.oneOf(1, 28, 126, 524, 526, 1450, 9000, Link.MAX_FRAME_LENGTH);
            for (int count = script.oneOf(1, 1, 3, 40); count > 0; count--) {
                link.offer(new UnsafeBuffer(NOISE), NOISE.length - length, length);
            }
            link.flush();
        }
    }

    @Override
    public boolean isIntact() {
        return intact;
    }

    @Override
    public LinkHandler onAccept() {
        return new Handler();
    }

    @Override
    public void onDiscovered(FabricUrl url) {
        station.connect(OpenMxUrl.parse(url), new Handler());
    }
}
