package dev.weft.fabric.openmx.api;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;

import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.openmx.api.MxRequest.State;
import dev.weft.fabric.openmx.internal.engine.SimulatedSegment;
import dev.weft.fabric.openmx.internal.engine.SimulatedSegment.Faults;
import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.openmx.internal.wire.Seqnum;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * One seeded run: two programs send each other messages of every class through a faulty network. Each connection carries
 * a numbered stream. It must arrive in order, once, intact and at one connection; every request must end; a send that
 * is done must have arrived; and nothing may fail unless a partition or a restart gives it cause.
 */
final class Trial {
    /** What a run may have been through. */
    enum Happening {
        LOSS,
        RESEND,
        PARTITION,
        RESTART,
        WRAP,
        FULL_QUEUE,
        FAILED_SEND,
        FAILED_RECEIVE
    }

    private static final long FIRST_MAC = 0x0200_0000_000AL;
    private static final int[] MTUS = {576, 1500, 1500, 9000};
    private static final int[] EDGES = {0, 1, 32, 33, 128, 129, 528, 529, 1452, 1453, 1468, 1469, 2904, 8192, 8193};
    private static final int LONGEST = 100_000;
    private static final long SMALL_QUEUE = 4096;

    private final Set<Happening> happenings = EnumSet.noneOf(Happening.class);
    private final List<Stream> streams = new ArrayList<>();
    private final Program[] programs = new Program[2];
    private final Random random;
    private final SimulatedSegment segment;
    private long mutedMac;

    /** What one connection has been given to send. */
    private final class Stream {
        final int id = streams.size();
        final List<MxRequest> sends = new ArrayList<>();
        final Session connection;
        final Program sender;
        final int receiverIndex;
        final List<Program> possibleReceivers = new ArrayList<>();
        MxConnection arrivedAt;
        int matched;

        Stream(Program sender, Session connection) {
            this.sender = sender;
            this.connection = connection;
            receiverIndex = 1 - sender.index;
            possibleReceivers.add(programs[receiverIndex]);
        }
    }

    private record Receive(MxRequest request, ByteBuffer buffer) {}

    private final class Program extends SimulatedEndpoint {
        final ArrayDeque<Receive> receives = new ArrayDeque<>();
        final ArrayDeque<ByteBuffer> buffers = new ArrayDeque<>();
        final int index;
        final int depth = random.nextInt(1, 40);
        Stream stream;
        int toSend;
        boolean receiving = true;
        boolean alive = true;

        Program(int index, int mtu, MxOptions options, int firstSeqnum) {
            super(segment, FIRST_MAC + index, mtu, options, new Random(random.nextLong()), firstSeqnum);
            this.index = index;
            for (int i = random.nextInt(1, 4); i > 0; i--) {
                buffers.add(ByteBuffer.allocate(LONGEST));
            }
        }

        @Override
        boolean act(long nowNs) {
            boolean acted = false;
            while (toSend > 0 && (stream == null || hasRoom(stream))) {
                sendNext();
                acted = true;
            }
            // Receives are matched in the order in which they were posted, whichever ends first.
            while (!receives.isEmpty() && receives.peek().request.state() != State.PENDING) {
                check(receives.peek());
                buffers.add(receives.remove().buffer);
                acted = true;
            }
            while (receiving && !buffers.isEmpty()) {
                receives.add(new Receive(receive(0, 0, buffers.peek()), buffers.remove()));
                acted = true;
            }
            if (!mailbox.matcher().hasRoomFor(0, 0)) {
                happenings.add(Happening.FULL_QUEUE);
            }
            return acted;
        }

        boolean hasRoom(Stream stream) {
            return stream.sends.size() < depth
                    || stream.sends.get(stream.sends.size() - depth).state() != State.PENDING;
        }

        void sendNext() {
            if (stream == null || !stream.connection.isOpen()) {
                stream = new Stream(this, connect(programs[1 - index]));
                streams.add(stream);
            }
            int length = random.nextInt(16) == 0 ? random.nextInt(LONGEST) : EDGES[random.nextInt(EDGES.length)];
            long match = (long) stream.id << 32 | stream.sends.size();
            boolean synchronous = random.nextInt(8) == 0;
            stream.sends.add(
                    mailbox.send(stream.connection, match, content(match, length), synchronous, new MxRequest()));
            toSend--;
        }

        boolean isQuiet() {
            return toSend == 0
                    && mailbox.isDrained()
                    && mailbox.matcher().probe(0, 0).isEmpty()
                    && receives.stream().allMatch(receive -> receive.request.messageLength() == 0)
                    && (stream == null || stream.sends.stream().noneMatch(send -> send.state() == State.PENDING));
        }
    }

    Trial(long seed) {
        // Neighbouring seeds give java.util.Random nearly the same first numbers.
        random = new Random(new SplittableRandom(seed).nextLong());
        segment = new SimulatedSegment(random.nextLong());
    }

    Set<Happening> run() {
        segment.faults(Faults.random(random, 0.3));
        segment.drop(this::isCutOff);
        start(0);
        start(1);
        for (int step = random.nextInt(1, 5); step > 0; step--) {
            programs[random.nextInt(2)].toSend += random.nextInt(25);
            segment.runFor(ofNanos(1L << random.nextInt(14, 26)));
            disturb();
        }
        mutedMac = 0;
        settle();
        boolean hadCause = happenings.contains(Happening.PARTITION) || happenings.contains(Happening.RESTART);
        // The first message may be what finds out that a connection has ended.
        for (int round = 0; round < 3; round++) {
            programs[0].toSend = 1;
            programs[1].toSend = 1;
            settle();
        }
        for (Program program : programs) {
            require(program.stream.sends.getLast().state() == State.DONE, "the programs talk again at the end");
            require(program.count(Event.MALFORMED) == 0, "no frame is malformed");
            note(Happening.RESEND, program.count(Event.RETRANSMIT) > 0);
        }
        streams.forEach(this::checkSends);
        note(Happening.LOSS, segment.dropped() > 0);
        require(
                hadCause
                        || !(happenings.contains(Happening.FAILED_SEND)
                                || happenings.contains(Happening.FAILED_RECEIVE)),
                "loss alone breaks nothing");
        return happenings;
    }

    private void start(int index) {
        MxOptions options = SimulatedEndpoint.DEFAULTS
                .patience(ofSeconds(10))
                .eagerLimit(random.nextBoolean() ? 32 * 1024 : 1000)
                .unexpectedLimit(random.nextBoolean() ? 1 << 20 : SMALL_QUEUE);
        int firstSeqnum = random.nextBoolean() ? Seqnum.FIRST : Seqnum.RANGE - random.nextInt(1, 20);
        programs[index] = new Program(index, MTUS[random.nextInt(MTUS.length)], options, firstSeqnum);
        streams.stream()
                .filter(stream -> stream.receiverIndex == index && !stream.connection.isConnected())
                .forEach(stream -> stream.possibleReceivers.add(programs[index]));
    }

    private void disturb() {
        Program victim = programs[random.nextInt(2)];
        switch (random.nextInt(8)) {
            case 0 -> {
                happenings.add(Happening.PARTITION);
                mutedMac = victim.mac;
                segment.runFor(ofMillis(random.nextBoolean() ? random.nextInt(100) : random.nextInt(15_000)));
                mutedMac = random.nextInt(4) == 0 ? mutedMac : 0;
            }
            case 1 -> {
                happenings.add(Happening.RESTART);
                victim.alive = false;
                victim.port.unplug();
                segment.runFor(ofNanos(1L << random.nextInt(10, 30)));
                start(victim.index);
            }
            case 2 -> victim.port.pause(ofMillis(random.nextInt(1000)));
            case 3, 4 -> victim.receiving = false;
            default -> victim.receiving = true;
        }
    }

    private boolean isCutOff(Packet packet) {
        if (packet.type() == Packet.TRUC
                && packet.buffer().getByte(30) == 0
                && packet.buffer().getByte(31) == 0) {
            happenings.add(Happening.WRAP);
        }
        return packet.source() == mutedMac;
    }

    private void settle() {
        programs[0].receiving = true;
        programs[1].receiving = true;
        segment.runUntil(ofSeconds(120), () -> programs[0].isQuiet() && programs[1].isQuiet());
        programs[0].act(0);
        programs[1].act(0);
    }

    private void check(Receive receive) {
        MxRequest request = receive.request;
        Stream stream = streams.get((int) (request.match() >>> 32));
        require((int) request.match() == stream.matched++, "messages are matched once and in order");
        require(stream.arrivedAt == null || stream.arrivedAt == request.connection(), "a stream has one connection");
        stream.arrivedAt = request.connection();
        MxRequest send = stream.sends.get((int) request.match());
        if (request.state() == State.FAILED) {
            happenings.add(Happening.FAILED_RECEIVE);
            require(send.state() != State.DONE, "a send is not done if its receive fails");
            return;
        }
        require(request.state() == State.DONE && request.length() == send.messageLength(), "a message is whole");
        ByteBuffer expected = SimulatedEndpoint.content(request.match(), request.length());
        require(receive.buffer.slice(0, request.length()).equals(expected), "a message is intact");
    }

    private void checkSends(Stream stream) {
        boolean receiverLived = stream.possibleReceivers.stream().allMatch(program -> program.alive);
        for (int i = 0; i < stream.sends.size(); i++) {
            State state = stream.sends.get(i).state();
            require(state != State.PENDING || !stream.sender.alive, "every send ends");
            require(state != State.DONE || i < stream.matched || !receiverLived, "a send that is done has arrived");
            note(Happening.FAILED_SEND, state == State.FAILED);
        }
    }

    private void note(Happening happening, boolean happened) {
        if (happened) {
            happenings.add(happening);
        }
    }

    private static void require(boolean holds, String rule) {
        if (!holds) {
            throw new AssertionError("Broken: " + rule);
        }
    }
}
