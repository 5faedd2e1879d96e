package dev.weft.streams;

import static dev.weft.streams.Site.LIMIT;
import static dev.weft.streams.Texts.assertFails;
import static dev.weft.streams.Texts.numbered;
import static dev.weft.streams.Texts.put;
import static dev.weft.streams.Texts.putEach;
import static dev.weft.streams.Texts.putKibibytes;
import static dev.weft.streams.Texts.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Payload;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.StreamSpec.Retention;
import dev.weft.fabric.tck.Await;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

class RetentionTest extends OnOneSite {
    @Test
    void countsKeepTheNewestOfTheStreamAndOfEachSubject() {
        edit(spec -> spec.withMaxMessages(4).withMaxPerSubject(2));
        putEach(streams, "orders.a", "a1");
        put(streams, "orders.b", numbered(0, 100));
        assertThat(read(streams, "orders")).containsExactly("a1", "m98", "m99");

        restart();
        putEach(streams, "orders.c", "c1", "c2");
        assertThat(read(streams, "orders")).containsExactly("m98", "m99", "c1", "c2");
    }

    @Test
    void aFullWorkQueueRefusesUntilAMessageIsDone() {
        edit(spec -> spec.withRetention(Retention.WORK_QUEUE).withMaxMessages(2).withRefusalWhenFull(true));
        putEach(streams, "orders.a", "first", "second");
        assertFails(streams.publish("orders.a", Payload.of("third")), Reason.FULL, "full");

        acknowledge(Consume.named("workers"), 1);
        putEach(streams, "orders.a", "third");

        assertThat(read(streams, "orders")).containsExactly("second", "third");
        assertFails(streams.consume("orders", Consume.named("others")), Reason.CONFLICT, "work queue", "workers");
    }

    @Test
    void aRestoreAppliesALimitToMoreSubjectsThanOneSliceOfASearchHas() {
        int subjects = 5000;
        Flux.range(0, 2 * subjects)
                .flatMap(i -> streams.publish("orders." + i % subjects, Payload.of("m")), 1024)
                .blockLast(LIMIT);
        Path file = directory.resolve("backup");
        streams.backup("orders", file).block(LIMIT);
        streams.remove("orders").block(LIMIT);

        streams.restore(file, spec -> spec.withMaxPerSubject(1)).block(LIMIT);

        assertThat(info().messages()).isEqualTo(subjects);
    }

    @Test
    void aStreamBecomesAWorkQueueOnlyIfItsConsumersShareNoMessages() {
        putEach(streams, "orders.eu.new", "first");
        putEach(streams, "orders.us.new", "second");
        acknowledge(Consume.named("europe").read(Read.fromStart().filter("orders.eu.>")), 1);
        acknowledge(Consume.named("america").read(Read.fromStart().filter("orders.us.new")), 1);
        acknowledge(Consume.named("news").read(Read.fromStart().filter("orders.*.new")), 2);

        assertFails(
                streams.edit("orders", spec -> spec.withRetention(Retention.WORK_QUEUE)),
                Reason.CONFLICT,
                "news and europe overlap");
        streams.removeConsumer("orders", "news").block(LIMIT);
        edit(spec -> spec.withRetention(Retention.WORK_QUEUE));

        assertThat(info().spec().retention()).isEqualTo(Retention.WORK_QUEUE);
    }

    @Test
    void underInterestAMessageStaysUntilEachConsumerThatWantsItIsDone() {
        Consume all = Consume.named("all");
        Consume some = Consume.named("some").read(Read.fromStart().filter("orders.a"));
        putEach(streams, "orders.a", "first");
        acknowledge(all, 1);
        acknowledge(some, 1);
        edit(spec -> spec.withRetention(Retention.INTEREST));
        putEach(streams, "orders.a", "both", "also");
        putEach(streams, "orders.b", "one");
        restart();

        acknowledge(all, 3);
        assertThat(read(streams, "orders")).containsExactly("both", "also");
        acknowledge(some, 1);
        assertThat(read(streams, "orders")).containsExactly("also");
        streams.removeConsumer("orders", "some")
                .then(streams.removeConsumer("orders", "all"))
                .block(LIMIT);
        putEach(streams, "orders.a", "unwanted");
        assertThat(info().messages()).isZero();
    }

    @Test
    void whatIsPurgedOrDeletedLeavesTheStreamsFiles() {
        for (int i = 0; i < 10; i++) {
            putKibibytes(streams, "orders.bulk", 2_000);
            putEach(streams, "orders.kept", "kept-" + i);
        }
        long secret = streams.publish("orders.kept", Payload.of("a secret")).block(LIMIT);

        assertThat(streams.purge("orders", "orders.bulk").block(LIMIT)).isEqualTo(20_000);
        assertThat(streams.delete("orders", secret).repeat(1).collectList().block(LIMIT))
                .containsExactly(true, false);

        Await.until(() -> assertThat(stored()).hasSizeLessThan(10_000).doesNotContain("a secret"));
        restart();
        assertThat(read(streams, "orders")).hasSize(10).allMatch(text -> text.startsWith("kept-"));
    }

    @Test
    void theSpaceOfReplacedValuesIsGivenBack() {
        edit(spec -> spec.withMaxPerSubject(1));
        putEach(streams, "orders.old", "stays");
        putKibibytes(streams, "orders.busy", 50_000);

        Await.until(() -> assertThat(stored().length()).isLessThan(2 << 20));
        assertThat(read(streams, "orders")).hasSize(2).startsWith("stays");
    }

    @Test
    void aClockThatWasAheadSpoilsNeitherAgeNorTime() {
        var aheadMs = new AtomicLong();
        site.clock = () -> System.currentTimeMillis() + aheadMs.get();
        restart();
        edit(spec -> spec.withMaxAge(Duration.ofHours(1)));
        putEach(streams, "orders.a", "before");
        aheadMs.set(TimeUnit.DAYS.toMillis(3650));
        putEach(streams, "orders.a", "during");
        aheadMs.set(0);
        putEach(streams, "orders.a", "corrected");
        aheadMs.set(20_000);
        putEach(streams, "orders.a", "after");

        assertThat(read(streams, "orders")).containsExactly("before", "during", "corrected", "after");
        assertThat(read(streams, "orders", Read.fromTime(Instant.now().plusSeconds(15))))
                .containsExactly("after");
        aheadMs.set(TimeUnit.HOURS.toMillis(2));
        restart();
        Await.until(() -> assertThat(info().messages()).isZero());
    }

    @Test
    void aClockThatWasBehindDropsNothingEarly() {
        var behindMs = new AtomicLong();
        site.clock = () -> System.currentTimeMillis() - behindMs.get();
        restart();
        edit(spec -> spec.withMaxAge(Duration.ofHours(1)));
        Instant start = Instant.now().minusSeconds(1);
        putEach(streams, "orders.a", "before");
        behindMs.set(System.currentTimeMillis() - 1000);
        putEach(streams, "orders.a", "during");
        behindMs.set(0);
        putEach(streams, "orders.a", "after");
        restart();

        assertThat(read(streams, "orders", Read.fromTime(start))).containsExactly("before", "during", "after");
    }

    private void edit(UnaryOperator<StreamSpec> change) {
        streams.edit("orders", change).block(LIMIT);
    }

    private void acknowledge(Consume consumer, int count) {
        streams.consume("orders", consumer).take(count).flatMap(Delivery::ack).blockLast(LIMIT);
    }

    private String stored() {
        try {
            var all = new StringBuilder();
            for (Path each : site.segments()) {
                all.append(Files.readString(each, StandardCharsets.ISO_8859_1));
            }
            return all.toString();
        } catch (IOException | UncheckedIOException e) {
            throw new AssertionError("A file has just gone", e);
        }
    }
}
