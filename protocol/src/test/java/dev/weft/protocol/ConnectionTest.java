package dev.weft.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.Capabilities;
import dev.weft.fabric.Link;
import dev.weft.protocol.sbe.HelloEncoder;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.sbe.Role;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.CachedNanoClock;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

class ConnectionTest {
    private static final int BODY = Wire.FRAME_HEADER_LENGTH + Wire.RECORD_HEADER_LENGTH;
    private static final byte[] ENVELOPE = Envelope.of(Kind.PUBLISH, new byte[] {'x'}, 0, 0, 0, 0);

    private final End left = new End("left");
    private final End right = new End("right");

    /** One end of a link whose frames the test carries by hand. */
    private static final class End implements Link {
        final ArrayDeque<byte[]> sent = new ArrayDeque<>();
        final List<Integer> received = new ArrayList<>();
        final Intake intake = new Intake(Intake.MIN_WINDOW, new MemoryPool(1 << 20), new MemoryPool(1 << 20), 100_000);
        final Channel channel = new Channel(
                1,
                Session.Type.PEER,
                intake,
                new CachedNanoClock(),
                (message, large) -> received.add(large == null ? message.payloadBytes() : large.length));
        final Connection connection;
        int flushes;

        End(String name) {
            connection = new Connection(
                    new Identity(Role.BROKER, 5, name, 100_000, "m", 1700), (link, remote) -> channel.session());
            connection.onOpen(this);
        }

        void take(byte[] frame) {
            connection.onFrame(new UnsafeBuffer(frame), 0, frame.length);
        }

        /** Exchanges frames until both ends are quiet. */
        void talkTo(End other) {
            while (channel.doWork() + other.channel.doWork() + sent.size() + other.sent.size() > 0) {
                while (!sent.isEmpty()) {
                    other.take(sent.remove());
                }
                while (!other.sent.isEmpty()) {
                    take(other.sent.remove());
                }
            }
        }

        Transfer offer(int payloadLength, Transfer ahead) {
            var transfer = new Transfer().carry(Body.of(new byte[payloadLength]));
            channel.outbound().offer(ENVELOPE, ENVELOPE.length, transfer, ahead, 0, 0);
            return transfer;
        }

        byte[] frameWithMessage(int payloadLength) {
            channel.outbound().send(ENVELOPE, Body.of(new byte[payloadLength]), 0, 0);
            channel.session().flush();
            return sent.remove();
        }

        @Override
        public boolean offer(DirectBuffer buffer, int offset, int length) {
            var frame = new byte[length];
            buffer.getBytes(offset, frame);
            return sent.add(frame);
        }

        @Override
        public void flush() {
            flushes++;
        }

        @Override
        public void close() {}

        @Override
        public Capabilities capabilities() {
            return new Capabilities("test", Capabilities.Reach.HOST, 1);
        }

        @Override
        public String remote() {
            return "test";
        }
    }

    @Test
    void helloKeepsItsBytes() {
        assertThat(HexFormat.of().formatHex(left.sent.element()))
                .isEqualTo("00".repeat(16) + "26000119" + "57454654" + "01000200" + "02" + "0500000000000000"
                        + "a0860100" + "a4060000" + "04006c656674" + "01006d");
    }

    @Test
    void newerEndThatStillSpeaksOurVersionIsTaken() {
        left.sent.element()[BODY + HelloEncoder.newestVersionEncodingOffset()] = 9;

        left.talkTo(right);

        assertThat(right.connection.isJoined()).isTrue();
    }

    @Test
    void endsWithNoVersionInCommonBothLearnWhy() {
        left.sent.element()[BODY + HelloEncoder.oldestVersionEncodingOffset()] = 8;
        left.sent.element()[BODY + HelloEncoder.newestVersionEncodingOffset()] = 9;

        left.talkTo(right);

        assertThat(left.connection.closeReason())
                .contains("8 to 9", "Upgrade")
                .isEqualTo(right.connection.closeReason());
    }

    @Test
    void repeatedFrameIsDroppedAndAMissingOneEndsTheSession() {
        left.talkTo(right);
        byte[] first = left.frameWithMessage(1);
        left.frameWithMessage(2);
        byte[] third = left.frameWithMessage(3);

        right.take(first);
        right.take(first);
        assertThat(right.channel.session().endReason()).isNull();
        right.take(third);

        assertThat(right.received).containsExactly(1);
        assertThat(right.channel.session().endReason()).contains("came after frame");
    }

    @Test
    void payloadsShareARunUntilSomethingComesBetweenThem() {
        left.talkTo(right);

        left.channel.outbound().send(ENVELOPE, Body.of(new byte[1]), 0, 0);
        left.channel.outbound().send(ENVELOPE, Body.of(new byte[0]), 0, 0);
        left.channel.outbound().send(ENVELOPE, Body.of(new byte[2]), 0, 0);
        left.channel
                .outbound()
                .send(Envelope.of(Kind.PUBLISH, new byte[] {'y'}, 0, 0, 0, 0), Body.of(new byte[10]), 0, 0);
        left.channel.outbound().send(ENVELOPE, Body.of(new byte[20]), 0, 0);
        left.talkTo(right);
        left.channel.outbound().send(ENVELOPE, Body.of(new byte[30]), 0, 0);
        left.talkTo(right);

        assertThat(right.received).as("payload bytes of each run").containsExactly(3, 10, 20, 30);
    }

    @Test
    void senderThatIgnoresItsAllowanceIsCutOff() {
        left.talkTo(right);

        for (int i = 0; i < 4; i++) {
            right.take(left.frameWithMessage(10_000));
        }

        assertThat(right.received).hasSize(3);
        assertThat(right.channel.session().endReason()).contains("allowance");
    }

    @Test
    void oversizedOfferIsRefusedBeforeAnyMemoryIsTaken() {
        left.talkTo(right);

        left.channel.outbound().offer(ENVELOPE, Body.of(new byte[100_001]), 0, 0);
        left.talkTo(right);

        assertThat(right.channel.session().endReason()).contains("the limit is 100000");
        assertThat(right.intake.large().used()).isZero();
    }

    @Test
    void seriesIsAcceptedInOneRoundTripAndLeavesInOrderWithOneFlush() {
        left.talkTo(right);
        Transfer last = left.offer(20_000, left.offer(40_000, left.offer(90_000, null)));
        left.channel.doWork();
        right.take(left.sent.remove());
        right.channel.doWork();
        left.take(right.sent.remove());
        left.flushes = 0;

        left.channel.doWork();

        assertThat(last.isDone()).isTrue();
        assertThat(left.flushes).isOne();
        left.talkTo(right);
        assertThat(right.received).containsExactly(90_000, 40_000, 20_000);
    }

    @Test
    void laterOfferOfASeriesTakesNoMemoryThatAnEarlierOneWaitsFor() {
        left.talkTo(right);
        long others = right.intake.large().limit() - 50_000;
        right.intake.large().take(others);

        left.offer(20_000, left.offer(90_000, null));
        left.talkTo(right);
        assertThat(right.intake.large().used()).isEqualTo(others);
        right.intake.large().give(others);
        left.talkTo(right);

        assertThat(right.received).containsExactly(90_000, 20_000);
    }

    @Test
    void seriesGoesOnInOrderWithoutAWithdrawnTransfer() {
        left.talkTo(right);
        Transfer middle = left.offer(40_000, left.offer(90_000, null));
        left.offer(20_000, middle);

        left.channel.outbound().withdraw(middle);
        left.talkTo(right);

        assertThat(right.received).containsExactly(90_000, 20_000);
    }

    @Test
    void framesSurviveTheWrappingAndGrowthOfTheirLog() {
        var random = new Random(1);
        var log = new FrameLog();
        var kept = new ArrayDeque<byte[]>();
        left.sent.clear();
        for (int round = 0; round < 1000; round++) {
            var record = new byte[1 + random.nextInt(Wire.MAX_RECORD_LENGTH)];
            random.nextBytes(record);
            log.buffer().putBytes(log.append(record.length), record);
            kept.add(record);
            log.rewind();
            log.transmit(left, 0);

            for (byte[] expected : kept) {
                byte[] frame = left.sent.remove();
                assertThat(Arrays.mismatch(frame, Wire.FRAME_HEADER_LENGTH, frame.length, expected, 0, expected.length))
                        .isNegative();
            }
            while (kept.size() > round / 25 + random.nextInt(3)) {
                kept.remove();
                log.release(log.highestSent() - kept.size());
            }
        }
    }

    @Test
    void damagedFramesNeverThrowOrLeakMemory() {
        var random = new Random(1);
        int ended = 0;
        for (int round = 0; round < 3000; round++) {
            var sender = new End("sender");
            var receiver = new End("receiver");
            if (round % 4 > 0) {
                sender.talkTo(receiver);
                sender.channel.outbound().send(ENVELOPE, Body.of(new byte[5]), 0, 1);
                sender.channel.outbound().send(ENVELOPE, Body.of(new byte[3]), 0, 0);
                sender.channel.outbound().offer(ENVELOPE, Body.of(new byte[20_000]), 0, 0);
                sender.channel.control().sync(1);
                sender.channel.session().flush();
            }
            byte[] frame = sender.sent.remove();
            frame[random.nextInt(frame.length)] = (byte) random.nextInt();

            receiver.take(random.nextInt(5) == 0 ? Arrays.copyOf(frame, 1 + random.nextInt(frame.length)) : frame);
            sender.talkTo(receiver);

            ended += receiver.connection.closeReason() == null ? 0 : 1;
            receiver.channel.inbound().close();
            assertThat(receiver.intake.small().used() + receiver.intake.large().used())
                    .as("round %d", round)
                    .isZero();
        }
        assertThat(ended).isGreaterThan(1000);
    }
}
