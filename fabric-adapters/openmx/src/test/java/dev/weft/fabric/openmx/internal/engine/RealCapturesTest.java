package dev.weft.fabric.openmx.internal.engine;

import static dev.weft.fabric.openmx.internal.engine.RecordingSink.view;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.openmx.internal.wire.AckPacket;
import dev.weft.fabric.openmx.internal.wire.Announcement;
import dev.weft.fabric.openmx.internal.wire.ConnectPacket;
import dev.weft.fabric.openmx.internal.wire.EndpointPacket;
import dev.weft.fabric.openmx.internal.wire.HostPacket;
import dev.weft.fabric.openmx.internal.wire.MessagePacket;
import dev.weft.fabric.openmx.internal.wire.NackPacket;
import dev.weft.fabric.openmx.internal.wire.Packet;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledIfEnvironmentVariable(named = "WEFT_SHARED", matches = ".+")
class RealCapturesTest {
    private static final long A = 0x0200_0000_000AL;
    private static final long B = 0x0200_0000_000BL;
    private static final Set<Integer> RENDEZVOUS_TYPES = Set.of(40, 41, 42, 43, 45);

    private final RecordingSink sink = new RecordingSink();
    private final FabricCounters counters = new FabricCounters();
    private final List<byte[]> delivered = new ArrayList<>();
    private final UnsafeBuffer copy = new UnsafeBuffer(new byte[9000]);

    @Test
    void everyFrameOutsideRendezvousIsEncodedAgainAsItWas() throws IOException {
        var types = new TreeSet<Integer>();
        for (String name : Captures.names()) {
            for (byte[] frame : Captures.frames(name)) {
                if (!RENDEZVOUS_TYPES.contains((int) frame[16])) {
                    types.add((int) frame[16]);
                    encodeAgain(frame);
                    assertThat(Captures.meaning(copy.byteArray())).as(name).isEqualTo(Captures.meaning(frame));
                }
            }
        }
        assertThat(types).containsExactly(1, 3, 4, 35, 36, 37, 38, 39, 44);
    }

    /** Plays node B against what node A sent: a 20-byte message, and then messages of words that count from one. */
    @ParameterizedTest
    @CsvSource({
        "mtu1500-burst-tiny.pcap, 1452, 40, 16",
        "mtu1500-burst-medium.pcap, 1452, 20, 2000",
        "mtu1500-pattern-32768.pcap, 1452, 1, 32768",
        "mtu9000-pattern-32768.pcap, 8192, 1, 32768",
        "mtu1500-loss-tiny.pcap, 1452, 10, 16",
        "mtu1500-loss-medium-frag.pcap, 1452, 2, 4096"
    })
    void replayedSenderGetsTheRealAnswersAndItsMessagesArrive(String name, int fragment, int count, int length) {
        List<byte[]> frames = Captures.frames(name);
        List<byte[]> realHandshake = sentBy(B, frames).subList(0, 2);
        int session = view(new ConnectPacket(), realHandshake.getFirst()).senderSession();
        Endpoint endpoint = endpointOfB(frames.getFirst(), 1, fragment, session);

        for (byte[] frame : sentBy(A, frames)) {
            endpoint.onPacket(view(new Packet(), frame), 0);
            endpoint.onTime(0);
        }
        endpoint.onTime(1_000_000);

        List<byte[]> answers = sink.take();
        assertThat(Captures.meaning(answers.get(0))).isEqualTo(Captures.meaning(realHandshake.get(0)));
        // The real node connected back after the first message, and so advertised the seqnum after ours.
        realHandshake.get(1)[41]--;
        assertThat(Captures.meaning(answers.get(1))).isEqualTo(Captures.meaning(realHandshake.get(1)));
        assertThat(view(new AckPacket(), answers.getLast()).ack()).isEqualTo(2 + count);
        assertThat(counters.get(FabricCounters.Event.MALFORMED)).isZero();

        assertThat(delivered).hasSize(1 + count);
        int word = 0;
        for (byte[] message : delivered.subList(1, delivered.size())) {
            assertThat(message).hasSize(length);
            for (ByteBuffer words = ByteBuffer.wrap(message); words.hasRemaining(); ) {
                assertThat(words.getInt()).isEqualTo(++word);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"mtu1500-fail-connect-closed.pcap", "mtu1500-fail-connect-bad-endpoint.pcap"})
    void connectToAWrongEndpointGetsTheRealNack(String name) {
        List<byte[]> frames = Captures.frames(name);
        endpointOfB(frames.getFirst(), 0, 1452, 1).onPacket(view(new Packet(), frames.getFirst()), 0);
        NackPacket ours = view(new NackPacket(), sink.take().getFirst());
        NackPacket real = view(new NackPacket(), frames.getLast());
        assertThat(List.of(ours.reason(), ours.refusingEndpoint(), ours.refusedEndpoint(), ours.seqnum()))
                .isEqualTo(List.of(real.reason(), real.refusingEndpoint(), real.refusedEndpoint(), real.seqnum()));
    }

    @Test
    void replayedDiscoveryGetsTheRealAnswersAndTellsTheName() {
        List<byte[]> frames = Captures.frames("mtu1500-discovery.pcap");
        var names = new ArrayList<String>();
        // Our serial doubles as the magic of our queries, and the captured reply echoes a real node's.
        var discovery = new Discovery(B, "node-b:0", 0x13052008, sink, counters, (mac, name) -> names.add(name));
        for (byte[] frame : sentBy(A, frames)) {
            discovery.onPacket(view(new Packet(), frame), 0);
            discovery.onTime(0);
        }
        assertThat(names).containsExactly("node-a:0");
        assertThat(sink.take().stream().filter(frame -> frame[16] != Packet.RAW).map(Captures::meaning))
                .hasSameElementsAs(sentBy(B, frames).stream()
                        .filter(frame -> frame[16] != Packet.RAW)
                        .map(Captures::meaning)
                        .toList());
    }

    private Endpoint endpointOfB(byte[] request, int number, int fragmentLength, int session) {
        var settings = new Endpoint.Settings(
                B, number, view(new ConnectPacket(), request).key(), fragmentLength);
        return new Endpoint(settings, sink, counters, () -> session, partner -> new PartnerHandler() {
            @Override
            public void onMessage(long match, DirectBuffer buffer, int offset, int length) {
                delivered.add(new byte[length]);
                buffer.getBytes(offset, delivered.getLast());
            }

            @Override
            public void onBroken(Cause cause) {
                throw new AssertionError(cause);
            }
        });
    }

    private static List<byte[]> sentBy(long mac, List<byte[]> frames) {
        return frames.stream()
                .filter(frame -> view(new Packet(), frame).source() == mac)
                .toList();
    }

    private void encodeAgain(byte[] frame) {
        switch (frame[16]) {
            case Packet.RAW -> {
                Announcement in = view(new Announcement(), frame);
                Announcement out = begin(new Announcement(), in);
                out.nicId(in.nicId());
                out.serial(in.serial());
            }
            case Packet.HOST_QUERY, Packet.HOST_REPLY -> {
                HostPacket in = view(new HostPacket(), frame);
                HostPacket out = begin(new HostPacket(), in);
                out.destinationIndex(in.destinationIndex());
                out.magic(in.magic());
                if (in.type() == Packet.HOST_REPLY) {
                    out.name(in.name());
                }
            }
            case Packet.TRUC -> {
                AckPacket in = view(new AckPacket(), frame);
                begin(new AckPacket(), in).acknowledge(in.session(), in.ack(), in.acknum());
            }
            case Packet.NACK_LIB -> {
                NackPacket in = view(new NackPacket(), frame);
                begin(new NackPacket(), in)
                        .refuse(in.refusingEndpoint(), in.refusedEndpoint(), in.seqnum(), in.reason());
            }
            case Packet.CONNECT -> encodeAgain(view(new ConnectPacket(), frame));
            default -> encodeAgain(view(new MessagePacket(), frame));
        }
    }

    private void encodeAgain(ConnectPacket in) {
        ConnectPacket out = begin(new ConnectPacket(), in);
        if (in.isReply()) {
            out.reply(in.senderSession(), in.status());
        } else {
            out.request(in.key());
        }
        out.destinationIndex(in.destinationIndex());
        out.requesterSession(in.requesterSession());
        out.startSeqnum(in.startSeqnum());
        out.connectSeqnum(in.connectSeqnum());
    }

    private void encodeAgain(MessagePacket in) {
        MessagePacket out = begin(new MessagePacket(), in);
        assertThat(MessagePacket.typeFor(in.messageLength())).isEqualTo(in.type());
        out.part(in.messageLength(), in.fragmentNumber(), in.payloadLength());
        out.seqnum(in.seqnum());
        out.ack(in.ack());
        out.match(in.match());
        out.session(in.session());
        copy.putBytes(out.payloadOffset(), in.buffer(), in.payloadOffset(), in.payloadLength());
    }

    private <P extends Packet> P begin(P out, P in) {
        assertThat(in.isWellFormed()).isTrue();
        out.begin(copy, in.destination(), in.source(), in.peerIndex(), in.type());
        if (in instanceof EndpointPacket from && out instanceof EndpointPacket to) {
            to.destinationEndpoint(from.destinationEndpoint());
            to.sourceEndpoint(from.sourceEndpoint());
        }
        return out;
    }
}
