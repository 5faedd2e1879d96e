package dev.weft.harness.bench;

import static dev.weft.harness.bench.NumberedStream.END;
import static dev.weft.harness.bench.NumberedStream.START;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.LongStream;
import org.agrona.concurrent.CachedNanoClock;
import org.junit.jupiter.api.Test;

class TrafficTest {
    private static final Traffic JOBS = new Traffic(Traffic.Kind.JOBS, 2, false, 3, List.of(4), List.of(16));
    private static final long SECOND = MessageSet.firstStamp(1);

    private final CachedNanoClock clock = new CachedNanoClock();
    private final DeliveryCheck check = new DeliveryCheck(JOBS, clock);

    @Test
    void rateCountsAllReceiversFromTheFirstStartToTheLastEnd() {
        deliver(0, 0, 1 | START, SECOND);
        deliver(1, SECOND + 1 | START, 2, 3 | END);
        assertThat(check.isComplete()).isFalse();
        deliver(2, SECOND + 2 | END);

        assertThat(check.tally().total()).isEqualTo(7);
        assertThat(check.tally().timed()).isEqualTo(5);
        assertThat(check.tally().perSecond()).isEqualTo(1_000_000);
    }

    @Test
    void onlyMessagesOfOneProducerAndSubjectMustKeepTheirOrder() {
        deliver(0, 6, 4, 5, SECOND);

        assertThatThrownBy(() -> deliver(0, 0)).hasMessage("Message 0 of producer 0 came after a later one.");
        assertThatThrownBy(() -> deliver(0, 4)).hasMessage("Message 4 of producer 0 came twice.");
    }

    @Test
    void lostMessageIsNamed() {
        deliver(0, START, 1 | END, SECOND | START, SECOND + 2 | END);

        assertThat(check.isComplete()).isFalse();
        assertThatThrownBy(check::tally).hasMessage("Message 1 of producer 1 was lost.");
    }

    @Test
    void lostEndSpoilsTheRun() {
        deliver(0, START, 1 | END, SECOND | START);

        assertThatThrownBy(check::tally).hasMessageContaining("last messages");
    }

    @Test
    void jobForTwoMembersDoesNotMakeUpForALostOne() {
        deliver(0, START, 1, 3 | END, SECOND | START, SECOND + 1 | END);
        deliver(1, 1);

        assertThatThrownBy(check::tally).hasMessage("Message 1 of producer 0 came to two receivers.");
    }

    @Test
    void wrongSubjectHeaderOrByteSpoilsTheRun() {
        var messages = new MessageSet("test", JOBS);
        String subject = messages.subject(5);
        String header = messages.headerValue(0, 5);
        byte[] payload = messages.payload(5);

        assertThat(messages.check(subject, header, payload)).isEqualTo(5);
        assertThatThrownBy(() -> messages.check(messages.subject(6), header, payload))
                .isInstanceOf(BenchException.class);
        assertThatThrownBy(() -> messages.check(subject, null, payload)).isInstanceOf(BenchException.class);
        payload[15]++;
        assertThatThrownBy(() -> messages.check(subject, header, payload)).isInstanceOf(BenchException.class);
    }

    @Test
    void producerUsesEverySubjectSizeAndValueAndThenRepeatsTheSubjects() {
        Traffic traffic =
                new Traffic(Traffic.Kind.EVENTS, 2, false, 1000, List.of(100, Traffic.UNIQUE), List.of(16, 99));
        var messages = new MessageSet("test", traffic);
        List<Long> stamps = LongStream.range(SECOND, SECOND + 1000).boxed().toList();

        assertThat(stamps.stream().map(messages::subject))
                .doesNotHaveDuplicates()
                .isEqualTo(stamps.stream()
                        .map(stamp -> messages.subject(stamp + 1000))
                        .toList());
        assertThat(stamps.stream().map(stamp -> messages.headerValue(0, stamp)).distinct())
                .hasSize(100);
        assertThat(stamps.stream().map(stamp -> messages.headerValue(1, stamp))).doesNotHaveDuplicates();
        assertThat(stamps.stream().map(stamp -> messages.payload(stamp).length)).containsOnly(16, 99);
    }

    @Test
    void seedFixesTheMixAndAWorkerGetsAllOfIt() {
        List<Traffic> mixes = LongStream.range(0, 20)
                .mapToObj(seed -> Traffic.of(Measure.MIX, seed))
                .toList();

        assertThat(mixes).doesNotHaveDuplicates().contains(Traffic.of(Measure.MIX, 7));
        assertThat(mixes.stream().map(Traffic::producers).distinct()).hasSizeGreaterThan(4);
        assertThat(mixes)
                .allSatisfy(mix ->
                        assertThat(Traffic.parse(mix.numbers().toArray(), 0)).isEqualTo(mix));
    }

    /** One a microsecond. */
    private void deliver(int receiver, long... stamps) {
        for (long stamp : stamps) {
            clock.advance(1000);
            check.accept(receiver, stamp);
        }
    }
}
