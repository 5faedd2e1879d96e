package dev.weft.fabric.openmx.internal.engine;

import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.openmx.internal.wire.MessagePacket;
import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.openmx.internal.wire.Seal;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Two programs and the wire between them, all run by a script. Forged frames start as copies of real ones and are sealed
 * again, so they bear the session ids and handles that lead into every state.
 *
 * <p>No end may throw, spin, send a malformed frame or outgrow its peer table. A malformed frame must be counted and
 * draw no answer. Until something is forged, whatever is delivered must be what was sent.
 */
public final class FuzzedWire {
    public static final long FIRST_MAC = 0x0200_0000_000AL;

    private static final int MAX_FRAMES_KEPT = 1024;
    private static final int MAX_TURNS_AT_ONE_TIME = 2000;
    private static final int MAX_FLOOD = Discovery.MAX_PEERS + 100;

    private final Random random = new Random(1);
    private final Seal seal = new Seal();
    private final Script script;
    private final int endpoint;
    private final Function<Random, Program> programs;
    private final boolean asRealNodes;
    private final List<End> ends;
    private long nowNs = -1_000_000;
    private boolean forged;
    private boolean flooded;

    /** What runs at one end. */
    public interface Program {
        Tenant tenant();

        /** Makes a call of the script's choice. */
        void act(Script script, long otherMac);

        /** Whether all that it has received is something that such a program sends. */
        boolean isIntact();
    }

    private final class End implements FrameSink {
        final ArrayDeque<byte[]> waiting = new ArrayDeque<>();
        final Map<Integer, List<byte[]>> history = new TreeMap<>();
        final Place place;
        Program program;
        Node node;
        boolean full;
        long sent;

        End(long mac) {
            place = new Place(mac, script.oneOf(1500, 9000, 576), endpoint, this, Place.Neighbours.NONE);
            restart();
        }

        void restart() {
            program = programs.apply(random);
            node = program.tenant().onAttached(place);
        }

        @Override
        public boolean hasRoom(int frames) {
            return !full;
        }

        @Override
        public void send(UnsafeBuffer header, int headerLength, UnsafeBuffer payload, int offset, int length) {
            byte[] frame = RecordingSink.frame(header, headerLength, payload, offset, length);
            Packet packet = Frames.decode(frame);
            require(packet != null && !full && frame.length <= place.mtu(), "It may not send", frame);
            sent++;
            if (waiting.size() < MAX_FRAMES_KEPT) {
                waiting.add(asRealNodes ? Frames.encode(packet) : frame);
                List<byte[]> ofType = history.computeIfAbsent(packet.type(), _ -> new ArrayList<>());
                if (ofType.size() < MAX_FRAMES_KEPT) {
                    ofType.add(waiting.getLast());
                }
            }
        }

        @Override
        public void flush() {}

        void take(byte[] frame) {
            long sentBefore = sent;
            long malformedBefore = node.counters().get(Event.MALFORMED);
            Packet packet = RecordingSink.view(new Packet(), frame);
            node.onFrame(packet, nowNs);
            if (Frames.decode(frame) == null) {
                boolean isOurs = !packet.isWellFormed()
                        || (packet.destination() == place.mac() && packet.source() != place.mac());
                require(sent == sentBefore, "It answered", frame);
                require(!isOurs || node.counters().get(Event.MALFORMED) > malformedBefore, "It did not count", frame);
            }
            require(node.discovery().peers().size() <= Discovery.MAX_PEERS, "The peer table overflowed on", frame);
        }

        void run() {
            Tenant tenant = program.tenant();
            for (int turns = 0; tenant.onTime(nowNs) > 0 || tenant.idleLimitNs(nowNs) <= 0; turns++) {
                if (turns == MAX_TURNS_AT_ONE_TIME) {
                    throw new AssertionError("An end spins");
                }
            }
            if (!forged && !program.isIntact()) {
                throw new AssertionError("An end received what was never sent");
            }
        }
    }

    /**
     * Starts both ends.
     *
     * @param asRealNodes whether frames lose all that Weft adds, so that each end takes the other for a real node
     */
    public FuzzedWire(Script script, int endpoint, boolean asRealNodes, Function<Random, Program> programs) {
        this.script = script;
        this.endpoint = endpoint;
        this.asRealNodes = asRealNodes;
        this.programs = programs;
        ends = List.of(new End(FIRST_MAC), new End(FIRST_MAC + 1));
    }

    public void play() {
        while (script.hasMore()) {
            int choice = script.below(32);
            End from = ends.get(choice % 2);
            End to = ends.get(1 - choice % 2);
            switch (choice / 2) {
                case 0, 1, 2 -> from.program.act(script, to.place.mac());
                case 3, 4, 5 -> exchange(1 + script.below(8));
                case 6 -> deliver(from, to, 1 + script.below(40));
                case 7 -> from.waiting.poll();
                case 8 -> nowNs += 1L << script.below(39);
                case 9 -> to.take(pick(from));
                case 10, 11 -> to.take(sealed(forge(pick(from))));
                case 12 -> to.take(forge(pick(from)));
                case 13 -> flood(to, forge(pick(from)));
                case 14 -> lose(from, to);
                default -> upset(from);
            }
            ends.forEach(End::run);
        }
    }

    private void exchange(int rounds) {
        for (int i = 0; i < 2 * rounds; i++) {
            nowNs += 20_000;
            deliver(ends.get(i % 2), ends.get(1 - i % 2), MAX_FRAMES_KEPT);
            ends.forEach(End::run);
        }
    }

    private static void deliver(End from, End to, int count) {
        for (int i = 0; i < count && !from.waiting.isEmpty(); i++) {
            to.take(from.waiting.remove());
        }
    }

    /** Lets some time pass in which the frames of one end are lost if they are long. */
    private void lose(End from, End to) {
        int longest = script.oneOf(0, 100, 600, 1500);
        long stepNs = script.oneOf(1, 50, 300) * 1_000_000L;
        for (int steps = script.below(24); steps >= 0; steps--) {
            nowNs += stepNs;
            ends.forEach(End::run);
            from.waiting.removeIf(frame -> frame.length > longest);
            deliver(from, to, MAX_FRAMES_KEPT);
            deliver(to, from, MAX_FRAMES_KEPT);
        }
    }

    private void upset(End end) {
        switch (script.below(8)) {
            case 0 -> end.restart();
            case 1 -> {
                end.program.tenant().onDetached("The interface is gone.");
                end.node = end.program.tenant().onAttached(end.place);
            }
            default -> end.full = !end.full && script.flag();
        }
    }

    /** Sends many copies, in which one field counts up. Once is enough, and keeps the fuzzer fast. */
    private void flood(End to, byte[] frame) {
        int at = script.below(Packet.MIN_FRAME_LENGTH);
        int count = flooded ? 2 : script.oneOf(3, 10, 40, MAX_FLOOD);
        flooded = true;
        for (int i = 0; i < count && at + Short.BYTES <= frame.length; i++) {
            ByteBuffer bytes = ByteBuffer.wrap(frame);
            bytes.putShort(at, (short) (bytes.getShort(at) + 1));
            to.take(sealed(frame));
        }
    }

    /** One of the last frames of one type that the end has sent, so that rare types are picked as often as others. */
    private byte[] pick(End from) {
        if (from.history.isEmpty()) {
            return new byte[0];
        }
        List<List<byte[]>> types = List.copyOf(from.history.values());
        List<byte[]> frames = types.get(script.below(types.size()));
        return frames.get(frames.size() - 1 - script.oneOf(0, 0, 1, script.below(256)) % frames.size());
    }

    private byte[] forge(byte[] original) {
        forged = true;
        // Room for a length field to grow into.
        byte[] frame = Arrays.copyOf(original, original.length + script.oneOf(0, 8, 1100));
        for (int edits = script.oneOf(1, 1, 2, 3, 5); edits > 0 && frame.length > 0; edits--) {
            int at = (script.below(4) == 0 ? script.below(112) : 16 + script.below(28)) % frame.length;
            switch (script.below(8)) {
                case 0 -> frame = Arrays.copyOf(frame, script.flag() ? at : script.below(9100));
                case 1, 2, 3, 4 -> frame[at] += (byte) (script.below(9) - 4);
                default -> frame[at] = (byte) script.below(256);
            }
        }
        return frame;
    }

    private byte[] sealed(byte[] frame) {
        Packet packet = Frames.decode(frame);
        if (packet instanceof MessagePacket fragment && packet.type() == Packet.MEDIUM) {
            seal.apply(fragment, fragment.buffer(), fragment.payloadOffset());
        } else if (packet != null && packet.length() + Seal.LENGTH <= frame.length) {
            seal.apply(packet);
        }
        return frame;
    }

    private static void require(boolean condition, String complaint, byte[] frame) {
        if (!condition) {
            throw new AssertionError(complaint + " " + HexFormat.of().formatHex(frame, 0, Math.min(frame.length, 128)));
        }
    }
}
