package dev.weft.fabric.openmx.api;

import static dev.weft.fabric.openmx.api.CapturedSide.ack;
import static dev.weft.fabric.openmx.api.CapturedSide.seqnum;
import static dev.weft.fabric.openmx.api.CapturedSide.type;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.openmx.api.MxRequest.State;
import dev.weft.fabric.openmx.internal.wire.Packet;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The partner is a real node, whose frames are written out byte by byte. We are peer 5 in its table. */
class RealPartnerTest {
    private static final long OURS = 0x0200_0000_000AL;
    private static final long THEIRS = 0x0200_0000_000BL;

    private DrivenEndpoint endpoint;
    private Session session;

    @BeforeEach
    void connect() {
        connect(1500);
    }

    @Test
    void aLateAckDrawsNoResendAndAMissingOneDrawsEverything() {
        for (int i = 0; i < 3; i++) {
            send(8);
        }
        assertThat(sentWithin(25)).extracting(CapturedSide::seqnum).containsExactly(1, 2, 3);
        feed("23 00 00 ee 10 eeeeee aaaaaaaa 55 ee 0002 aaaaaaaa 00000001 0002 00 ee");
        assertThat(sentWithin(100)).extracting(CapturedSide::seqnum).startsWith(2, 3);
    }

    @Test
    void nothingOfWeftsIsSentOrBelieved() {
        MxRequest first = receive();
        MxRequest second = receive();
        feed("25 00 00 ff 0001 eeee 0002 0001 0000000000000002 aaaaaaaa 62");
        assertThat(sentWithin(1)).as("no gap report").isEmpty();
        for (int copies = 0; copies < 2; copies++) {
            feed("25 00 00 ff 0001 eeee 0001 0001 0000000000000001 aaaaaaaa 61");
            feed("25 00 00 ff 0001 eeee 0002 0001 0000000000000002 aaaaaaaa 62");
        }
        assertThat(List.of(first.match(), second.match())).containsExactly(1L, 2L);
        assertThat(receive().state()).isEqualTo(State.PENDING);
        for (int i = 0; i < 20; i++) {
            send(8);
        }
        assertThat(sentWithin(100)).isNotEmpty().allSatisfy(frame -> {
            assertThat(frame.get(19)).isZero();
            assertThat(frame.getShort(14)).isEqualTo((short) 5);
            assertThat(ack(frame)).isEqualTo(3);
            assertThat(type(frame) == Packet.TINY || frame.get(28) == 0x55).isTrue();
        });
    }

    /** Its driver drops a message that bears our old index, or sends the nack to whoever has that now. */
    @Test
    void aNodeThatHasRebootedAndNumbersUsAnewCanConnect() {
        String request = "24 00 00 00 10 000000 0000 0009 00000000 cccccccc 00000000 0001 00 00";
        feed(request);
        ByteBuffer ping = sentWithin(0).getFirst();
        assertThat(ping.getShort(14)).isEqualTo((short) 9);
        feed("2c 00 00 03 00000000 00 00 0001 %04x".formatted(seqnum(ping)));
        assertThat(session.failure().orElseThrow()).contains("restarted");

        feed(request);
        assertThat(sentWithin(0)).extracting(frame -> frame.get(42)).containsExactly((byte) 1, (byte) 0);
    }

    @Test
    void aNodeThatHasGivenUpIsSentToUnderItsNewSessionBits() {
        MxRequest lost = send(8);
        endpoint.random = 0xDDDDDDDD;
        feed("24 00 00 00 10 000000 0000 0005 00000000 bbbbbbbb 00000000 70f1 00 00");
        assertThat(lost.state()).isEqualTo(State.FAILED);
        feed("24 00 00 00 10 000000 0000 0005 00000000 dddddddd bbbbbbbb 4001 01 00 00");
        endpoint.take();
        session = endpoint.mailbox.connect(THEIRS, 0, 0);
        send(8);
        assertThat(sentWithin(0)).extracting(CapturedSide::seqnum).containsExactly(0x4001);
    }

    /** It would drop our replies, or put them in the wrong places, and ask again for minutes. */
    @ParameterizedTest
    @CsvSource({"1500, 286976", "9000, 46976"})
    void aPullInBlocksOfAnotherMtuIsReported(int mtu, int blockLength) {
        connect(mtu);
        MxRequest send = send(400_000);
        endpoint.take();
        pull(400_000, blockLength);
        assertThat(sentWithin(0)).isEmpty();
        assertThat(send.state()).isEqualTo(State.FAILED);
        assertThat(session.failure().orElseThrow()).contains("MTU");
    }

    @Test
    void aPullInShorterBlocksOrOfLessThanAllIsServed() {
        send(400_000);
        endpoint.take();
        pull(400_000, 8 * 1468);
        assertThat(sentWithin(0)).hasSize(8);
        pull(1470, 1470);
        assertThat(sentWithin(0)).extracting(frame -> (int) frame.getShort(18)).containsExactly(1468, 2);
    }

    @Test
    void aFragmentOfAnotherMtuIsReportedAndNotDelivered() {
        connect(9000);
        MxRequest receive = receive();
        feed("27 00 00 00 000007d0 0001 0001 0000000000000001 aaaaaaaa 05ac 00 00 0000 0000" + "61".repeat(1452));
        assertThat(receive.state()).isEqualTo(State.PENDING);
        assertThat(session.failure().orElseThrow()).contains("MTU");
    }

    /** It would complete the receive with the parts in the wrong places. */
    @ParameterizedTest
    @CsvSource({"1500, 9000, 2000", "1500, 9000, 40000", "4200, 9000, 5000", "2000, 1500, 3000", "1500, 1501, 1453"})
    void nothingOfALongMessageIsSentToANodeOfAnotherMtu(int ours, int theirs, int length) {
        connect(ours);
        endpoint.refusesBlock = block -> block <= 32 * (theirs - 32);

        send(1452);
        MxRequest tooLong = send(length);

        assertThat(sentWithin(1)).extracting(CapturedSide::seqnum).containsExactly(1);
        assertThat(tooLong.state()).isEqualTo(State.FAILED);
        assertThat(session.failure().orElseThrow()).contains("Set the MTU");
    }

    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true", "false, false"})
    void aNodeThatDoesNotTellItsMtuIsSentALongMessageOnlyIfThatWasSet(boolean isSet, boolean refusesAll) {
        connect(1500, isSet ? SimulatedEndpoint.DEFAULTS.mtu(1500) : SimulatedEndpoint.DEFAULTS);
        endpoint.refusesBlock = block -> refusesAll;

        MxRequest send = send(2000);

        assertThat(sentWithin(1100).stream().anyMatch(frame -> type(frame) == Packet.MEDIUM))
                .isEqualTo(isSet);
        assertThat(send.state()).isEqualTo(isSet ? State.PENDING : State.FAILED);
    }

    private void connect(int mtu) {
        connect(mtu, SimulatedEndpoint.DEFAULTS);
    }

    private void connect(int mtu, MxOptions options) {
        endpoint = new DrivenEndpoint(OURS, mtu, 0, options, 0xAAAAAAAA);
        session = endpoint.mailbox.connect(THEIRS, 0, 0);
        feed(
                "24 00 00 ee 10 eeeeee 0000 0005 eeeeeeee aaaaaaaa bbbbbbbb 0001 01 00 00 eeeeee 57656674 0210 0210 eeeeeeee");
        assertThat(session.isConnected()).isTrue();
        endpoint.take();
    }

    private void pull(int totalLength, int blockLength) {
        feed("29 00 00 00 aaaaaaaa %08x 00000000 17 000000 00000000 00000023 21071980 00000000 %08x 00000000"
                .formatted(totalLength, blockLength));
    }

    private MxRequest send(int length) {
        MxRequest request =
                endpoint.mailbox.send(session, 7, SimulatedEndpoint.content(7, length), false, new MxRequest());
        endpoint.runFor(0);
        return request;
    }

    private MxRequest receive() {
        return endpoint.mailbox.receive(0, 0, ByteBuffer.allocate(4096), new MxRequest());
    }

    private List<ByteBuffer> sentWithin(long millis) {
        endpoint.runFor(MILLISECONDS.toNanos(millis));
        return endpoint.take().stream()
                .filter(frame -> type(frame) != Packet.RAW)
                .toList();
    }

    private void feed(String fromType) {
        byte[] bytes = HexFormat.of().parseHex(("02000000000a 02000000000b 86df 0001" + fromType).replace(" ", ""));
        endpoint.feed(ByteBuffer.wrap(Arrays.copyOf(bytes, Math.max(bytes.length, Packet.MIN_FRAME_LENGTH))));
    }
}
