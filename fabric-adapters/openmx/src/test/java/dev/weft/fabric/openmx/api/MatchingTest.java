package dev.weft.fabric.openmx.api;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.fabric.openmx.api.MxRequest.State;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MatchingTest extends SimulatedPair {
    private static final long HIGH_BYTE = 0xFFL << 56;

    @Test
    void messageTakesTheOldestReceiveThatMatchesUnderItsMask() {
        connect();
        MxRequest exact = b.receive(7, -1, room(10));
        MxRequest byHighByte = b.receive(0x80L << 56, HIGH_BYTE, room(10));
        MxRequest any = b.receive(0, 0, room(10));
        MxRequest anyLater = b.receive(0, 0, room(10));

        a.send(toB, 0x80L << 56 | 7, 1);
        a.send(toB, 8, 2);
        settle(a.send(toB, 7, 3));

        assertDelivered(byHighByte, 0x80L << 56 | 7, 1);
        assertDelivered(any, 8, 2);
        assertDelivered(exact, 7, 3);
        assertThat(anyLater.state()).isEqualTo(State.PENDING);
    }

    @Test
    void receiveTakesTheOldestUnexpectedMessageThatMatchesAndProbeLeavesIt() {
        connect();
        a.send(toB, 0x11, 5);
        MxRequest large = a.send(toB, 0x22, 100_000);
        a.send(toB, 0x23, 5000);
        settle(a.send(toB, 0x11, 6));
        assertThat(large.state()).isEqualTo(State.PENDING);

        MxEnvelope envelope = b.mailbox.matcher().probe(0x20, 0xF0).orElseThrow();
        assertThat(List.of(envelope.match(), envelope.length())).containsExactly(0x22L, 100_000L);
        assertThat(envelope.connection().mac()).isEqualTo("02:00:00:00:00:0a");
        assertThat(b.mailbox.matcher().probe(0x30, 0xF0)).isEmpty();

        MxRequest pulled = b.receive(0x20, 0xF0, room(100_000));
        assertDelivered(b.receive(0x20, 0xF0, room(5000)), 0x23, 5000);
        assertDelivered(b.receive(0, 0, room(9)), 0x11, 5);
        assertDelivered(b.receive(0, 0, room(9)), 0x11, 6);
        settle(large);
        assertDelivered(pulled, 0x22, 100_000);
        assertThat(large.outcome()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"20, 10, DONE", "5000, 0, DONE", "100000, 50000, TRUNCATED", "100000, 0, TRUNCATED"})
    void shortBufferGetsTheBeginningAndNothingBeyondItIsTouched(int length, int room, State atSender) {
        connect();
        ByteBuffer buffer = room(room + 20);
        MxRequest receive = b.receive(0, 0, buffer.slice(10, room));
        MxRequest send = a.send(toB, 1, length);
        settle(send);

        assertThat(send.state()).isEqualTo(atSender);
        assertThatThrownBy(receive::outcome).hasMessageContaining("took " + room + " of the message's " + length);
        assertThat(buffer.slice(10, room)).isEqualTo(SimulatedEndpoint.content(1, room));
        assertThat(List.of(buffer.slice(0, 10), buffer.slice(10 + room, 10))).containsOnly(room(10));
    }

    @Test
    void synchronousSendWaitsForItsReceiveHoweverLongThatTakes() {
        connect();
        MxRequest send = a.mailbox.send(toB, 1, room(0), true, new MxRequest());
        segment.runFor(ofSeconds(500));
        assertThat(send.state()).isEqualTo(State.PENDING);

        MxRequest receive = b.receive(0, 0, room(0));
        settle(send);

        assertThat(List.of(send.state(), receive.state())).containsOnly(State.DONE);
    }

    @Test
    void fullUnexpectedQueueHoldsTheSenderAndLosesNothing() {
        connect(1500, 1500, SimulatedEndpoint.DEFAULTS.unexpectedLimit(100_000));
        List<MxRequest> sends =
                IntStream.range(0, 3000).mapToObj(i -> a.send(toB, i, 1000)).toList();
        segment.runFor(ofSeconds(200));
        assertThat(sends.stream().filter(send -> send.state() == State.DONE).count())
                .isBetween(50L, 100L);

        for (int i = 0; i < sends.size(); i++) {
            MxRequest receive = b.receive(0, 0, room(1000));
            settle(receive);
            assertDelivered(receive, i, 1000);
        }
    }

    @Test
    void moreLargeSendsThanRegionsWaitTheirTurn() {
        connect();
        transfer(600, 33_000);
    }

    @Test
    void smallMessagesKeepFlowingWhileALargeOneIsPulled() {
        connect();
        MxRequest large = b.receive(1, -1, room(4_000_000));
        a.send(toB, 1, 4_000_000);
        segment.runFor(ofMillis(1).dividedBy(10));

        MxRequest small = b.receive(2, -1, room(10));
        a.send(toB, 2, 10);
        settle(small);

        assertThat(large.state()).isEqualTo(State.PENDING);
        settle(large);
        assertDelivered(large, 1, 4_000_000);
    }

    @Test
    void onlyAnUnmatchedReceiveCanBeCancelled() {
        connect();
        MxRequest cancelled = b.receive(0, 0, room(10));
        MxRequest next = b.receive(0, 0, room(10));
        assertThat(b.mailbox.matcher().cancel(cancelled)).isTrue();
        settle(a.send(toB, 1, 10));

        assertDelivered(next, 1, 10);
        assertThat(b.mailbox.matcher().cancel(next)).isFalse();
        assertThat(cancelled.state()).isEqualTo(State.IDLE);
    }

    @Test
    void misuseIsExplained() {
        connect();
        MxRequest pending = b.receive(0, 0, room(1));
        assertThatIllegalStateException()
                .isThrownBy(() -> b.mailbox.receive(0, 0, room(1), pending))
                .withMessageContaining("still pending");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> b.receive(3, 1, room(1)))
                .withMessageContaining("0x3 has bits outside mask 0x1");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> b.receive(0, 0, room(1).asReadOnlyBuffer()))
                .withMessageContaining("read-only");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> b.send(toB, 0, 1))
                .withMessageContaining("another endpoint's");
    }

    private static ByteBuffer room(int length) {
        return ByteBuffer.allocate(length);
    }
}
