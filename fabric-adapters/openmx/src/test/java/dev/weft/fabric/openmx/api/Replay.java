package dev.weft.fabric.openmx.api;

import static dev.weft.fabric.openmx.api.CapturedSide.ack;
import static dev.weft.fabric.openmx.api.CapturedSide.ackOffset;
import static dev.weft.fabric.openmx.api.CapturedSide.seqnum;
import static dev.weft.fabric.openmx.api.CapturedSide.source;
import static dev.weft.fabric.openmx.api.CapturedSide.type;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.openmx.api.CapturedSide.Message;
import dev.weft.fabric.openmx.api.MxRequest.State;
import dev.weft.fabric.openmx.internal.engine.Captures;
import dev.weft.fabric.openmx.internal.engine.Captures.Recorded;
import dev.weft.fabric.openmx.internal.wire.AckPacket;
import dev.weft.fabric.openmx.internal.wire.Packet;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Puts our endpoint in the place of one host of a capture. It is fed the other's frames at their times, and asked to send
 * the same messages. It must then send that host's frames and no others, but for what the protocol leaves to it:
 *
 * <ul>
 *   <li>when and how often it acks, resends and probes. Each ack must name the first seqnum that it has not been fed.
 *   <li>its pull handles and magic, which are put into the replies that it is fed.
 *   <li>how it numbers its peers, and that it may say it does not know its own index where real nodes allow that.
 *   <li>its window, which is narrower. An ack for more than it has sent is fed in several steps.
 * </ul>
 */
final class Replay {
    private static final long A = 0x0200_0000_000AL;
    private static final long B = 0x0200_0000_000BL;
    private static final long ACK_DELAY_NS = 1_000_000;

    private final List<Recorded> capture;
    private final int mtu;
    private final int fragmentLength;
    private final CapturedSide own;
    private final CapturedSide other;
    private final MxOptions options;
    private final Map<Integer, MxRequest> sends = new TreeMap<>();
    private final Map<Integer, MxRequest> receives = new TreeMap<>();
    private final Map<Integer, Set<Integer>> fragmentsFed = new HashMap<>();
    private final Set<Integer> completelyFed = new HashSet<>();
    private final List<Long> ourPulls = new ArrayList<>();
    private final List<Long> capturedPulls;
    private final List<String> sent = new ArrayList<>();
    private final Set<String> seen = new HashSet<>();
    private DrivenEndpoint endpoint;
    private Session session;
    private int expectedNext = 1;
    private int ourNext = 1;
    private int ourAck = 1;
    private int ourAcknum;
    private int theirAck = 1;
    private int theirAcknum;
    private int refusedSeqnum;

    Replay(String name, boolean asA) {
        capture = Captures.frames(name);
        mtu = name.startsWith("mtu9000") ? 9000 : 1500;
        fragmentLength = mtu == 9000 ? 8192 : 1452;
        own = new CapturedSide(capture, asA ? A : B, fragmentLength);
        other = new CapturedSide(capture, asA ? B : A, fragmentLength);
        capturedPulls = own.ofType(Packet.PULL_REQUEST).stream()
                .map(request -> request.getLong(40))
                .distinct()
                .toList();
        int key = name.contains("bad-key")
                ? 0x12345
                : first(asA ? own : other, Packet.CONNECT).getInt(36);
        options = SimulatedEndpoint.DEFAULTS.key(key).name(asA ? "node-a:0" : "node-b:0");
        ByteBuffer connect = first(own, Packet.CONNECT);
        endpoint = new DrivenEndpoint(
                own.mac, mtu, connect.get(18), options, first(own, Packet.RAW).getInt(40));
        endpoint.random = connect.getInt(connect.get(42) == 0 ? 32 : 36);
        other.messages.forEach((seqnum, message) -> receives.put(
                seqnum,
                endpoint.mailbox.receive(0, 0, ByteBuffer.allocate(message.content().length), new MxRequest())));
    }

    void run() {
        for (int i = 0; i < capture.size(); i++) {
            pass(Math.max(
                    0, capture.get(i).timeNs() - capture.get(Math.max(0, i - 1)).timeNs()));
            ByteBuffer frame = ByteBuffer.wrap(capture.get(i).bytes().clone());
            if (source(frame) == own.mac) {
                act(frame);
            } else {
                closeIfRefused(i);
                feed(frame);
            }
        }
        pass(ACK_DELAY_NS);
        checkFrames();
        checkRequests();
    }

    private void pass(long durationNs) {
        endpoint.runFor(durationNs);
        endpoint.take().forEach(this::onSent);
    }

    /** Does what the captured program must have done for its host to send this. */
    private void act(ByteBuffer frame) {
        if (type(frame) == Packet.CONNECT && frame.get(42) == 0) {
            endpoint.random = frame.getInt(32);
            session = endpoint.mailbox.connect(other.mac, frame.get(17) & 0xFF, frame.getInt(36));
        }
        own.messages
                .headMap(seqnum(frame) + 1)
                .forEach((seqnum, message) -> sends.computeIfAbsent(seqnum, _ -> send(message)));
        pass(type(frame) == Packet.TRUC ? ACK_DELAY_NS : 0);
        if (type(frame) == Packet.TRUC) {
            assertThat(ourAck).as("what we had acked by then").isGreaterThanOrEqualTo(ack(frame));
        }
        boolean isNeededAgain = !seen.add(canonical(frame))
                && (seqnum(frame) >= theirAck
                        || type(frame) == Packet.PULL_REQUEST
                        || type(frame) == Packet.PULL_REPLY);
        if (isNeededAgain) {
            assertThat(sent)
                    .as("sent again by then")
                    .filteredOn(canonical(frame)::equals)
                    .hasSizeGreaterThan(1);
        }
    }

    private MxRequest send(Message message) {
        return endpoint.mailbox.send(
                session, message.match(), ByteBuffer.wrap(message.content()), message.isOffer(), new MxRequest());
    }

    /** A nack means that the program had ended. Another has its endpoint then, or else answers for it. */
    private void closeIfRefused(int index) {
        ByteBuffer frame = ByteBuffer.wrap(capture.get(index).bytes());
        ByteBuffer answer = capture.stream()
                .skip(index + 1)
                .map(recorded -> ByteBuffer.wrap(recorded.bytes()))
                .filter(later -> type(later) != Packet.TRUC)
                .findFirst()
                .orElse(frame);
        if (type(frame) != Packet.TRUC && source(answer) == own.mac && isNack(answer)) {
            int number = answer.get(19) == 3 ? frame.get(17) : (frame.get(17) + 1) & 31;
            endpoint = new DrivenEndpoint(
                    own.mac, mtu, number, options, first(own, Packet.RAW).getInt(40));
            refusedSeqnum = seqnum(frame);
        }
    }

    private void feed(ByteBuffer frame) {
        while (ack(frame) > ourNext) {
            int before = ourNext;
            feed(ackOfAllSoFar());
            assertThat(ourNext).as("the window has moved on").isGreaterThan(before);
        }
        theirAck = refusedSeqnum > 0 ? theirAck : Math.max(theirAck, ack(frame));
        if (type(frame) == Packet.TRUC) {
            frame.putInt(36, ++theirAcknum);
        } else if (type(frame) == Packet.PULL_REPLY || type(frame) == Packet.NACK_MCP) {
            frame.putLong(24, ourPulls.get(capturedPulls.indexOf(frame.getLong(24))));
        } else if (seqnum(frame) > 0 && seqnum(frame) != refusedSeqnum) {
            Set<Integer> fragments = fragmentsFed.computeIfAbsent(seqnum(frame), _ -> new HashSet<>());
            boolean isMedium = type(frame) == Packet.MEDIUM;
            fragments.add(isMedium ? (int) frame.get(42) : 0);
            if (!isMedium || fragments.size() == Math.ceilDiv(frame.getInt(20), fragmentLength)) {
                completelyFed.add(seqnum(frame));
            }
            while (completelyFed.contains(expectedNext)) {
                expectedNext++;
            }
        }
        endpoint.feed(frame);
        pass(0);
    }

    private ByteBuffer ackOfAllSoFar() {
        byte[] bytes = new byte[64];
        var ack = new AckPacket();
        ack.begin(new UnsafeBuffer(bytes), own.mac, other.mac, 1, Packet.TRUC);
        ack.destinationEndpoint(endpoint.mailbox.node().place().endpoint());
        ack.sourceEndpoint(session.endpoint());
        ack.acknowledge(endpoint.random, ourNext, 0);
        return ByteBuffer.wrap(bytes);
    }

    private void onSent(ByteBuffer frame) {
        if (ackOffset(frame) > 0) {
            boolean isNewPartner = type(frame) == Packet.CONNECT && own.mac == A && !session.isConnected();
            assertThat((int) frame.getShort(ackOffset(frame))).isEqualTo(isNewPartner ? 1 : expectedNext);
            ourAck = Math.max(ourAck, ack(frame));
        }
        if (type(frame) == Packet.TRUC) {
            assertThat(frame.getInt(36)).isEqualTo(++ourAcknum);
            assertThat(frame.getShort(40)).isEqualTo(frame.getShort(30));
        } else if (type(frame) == Packet.PULL_REQUEST) {
            if (!ourPulls.contains(frame.getLong(40))) {
                ourPulls.add(frame.getLong(40));
            }
            frame.putLong(40, capturedPulls.get(ourPulls.indexOf(frame.getLong(40))));
        }
        ourNext = Math.max(ourNext, seqnum(frame) + 1);
        boolean isPing = type(frame) == Packet.TINY && frame.getShort(20) == 0 && seqnum(frame) < theirAck;
        boolean hasNoCounterpart = (type(frame) == Packet.RAW || type(frame) == Packet.TRUC)
                && own.ofType(type(frame)).isEmpty();
        if (!isPing && !hasNoCounterpart) {
            sent.add(canonical(frame));
        }
    }

    private void checkFrames() {
        Set<String> captured =
                new HashSet<>(own.frames.stream().map(this::canonical).toList());
        // Our messages may have carried every ack.
        if (ourAcknum == 0) {
            own.ofType(Packet.TRUC).forEach(ack -> captured.remove(canonical(ack)));
        }
        assertThat(Set.copyOf(sent)).containsExactlyInAnyOrderElementsOf(captured);
        assertThat(ourAck).as("our last ack").isEqualTo(expectedNext);
        assertThat(endpoint.mailbox.counters().get(Event.MALFORMED)).isZero();
        if (!other.ofType(Packet.HOST_REPLY).isEmpty() && own.frames.stream().noneMatch(Replay::isNack)) {
            assertThat(endpoint.mailbox.peers(0).getFirst().names())
                    .containsExactly(other.mac == A ? "node-a:0" : "node-b:0");
        }
    }

    private void checkRequests() {
        boolean pullRefused = !other.ofType(Packet.NACK_MCP).isEmpty();
        receives.forEach((seqnum, receive) -> {
            if (seqnum == refusedSeqnum) {
                assertThat(receive.state()).isEqualTo(State.PENDING);
            } else if (pullRefused && seqnum.equals(other.messages.lastKey())) {
                assertThat(receive.state()).isEqualTo(State.FAILED);
            } else {
                assertThat(receive.state()).as("receive %d", seqnum).isEqualTo(State.DONE);
                assertThat(receive.match()).isEqualTo(other.messages.get(seqnum).match());
                assertThat(receive.bytes.byteArray())
                        .isEqualTo(other.messages.get(seqnum).content());
            }
        });
        boolean abandoned = !own.ofType(Packet.NACK_MCP).isEmpty();
        sends.forEach((seqnum, send) -> assertThat(send.state() == State.DONE)
                .as("send %d is done", seqnum)
                .isEqualTo(seqnum < theirAck && !(abandoned && seqnum.equals(own.messages.lastKey()))));
        if (session != null) {
            ByteBuffer last = other.frames.stream()
                    .filter(frame -> type(frame) != Packet.TRUC)
                    .toList()
                    .getLast();
            if (isNack(last)) {
                assertThat(session.failure().orElseThrow()).contains(last.get(19) == 3 ? "restarted" : "No program");
            } else if (type(last) == Packet.CONNECT && last.get(44) != 0) {
                assertThat(session.failure().orElseThrow()).contains("key");
            } else {
                assertThat(session.failure()).isEmpty();
            }
        }
    }

    /** The frame's length and meaning, without what is left to its sender. */
    private String canonical(ByteBuffer original) {
        ByteBuffer frame = ByteBuffer.wrap(original.array().clone());
        if (ackOffset(frame) > 0) {
            frame.putShort(ackOffset(frame), (short) 0);
        }
        switch (type(frame)) {
            case Packet.TRUC -> frame.putInt(36, 0).putShort(40, (short) 0);
            case Packet.HOST_QUERY, Packet.HOST_REPLY -> frame.putShort(18, (short) 0);
            case Packet.CONNECT -> frame.putShort(26, (short) 0);
            default -> {}
        }
        boolean isRequest = type(frame) == Packet.CONNECT && frame.get(42) == 0;
        if ((isRequest || isNack(frame)) && frame.getShort(14) == -1) {
            short index = own.frames.getLast().getShort(14);
            frame.putShort(14, index);
            if (type(frame) == Packet.NACK_LIB) {
                frame.putShort(26, index);
            }
        }
        return frame.capacity() + ": " + Captures.meaning(frame.array());
    }

    private static boolean isNack(ByteBuffer frame) {
        return type(frame) == Packet.NACK_LIB || type(frame) == Packet.NACK_MCP;
    }

    /** All zeros if there is none. */
    private static ByteBuffer first(CapturedSide side, int type) {
        return side.ofType(type).stream().findFirst().orElse(ByteBuffer.allocate(64));
    }
}
