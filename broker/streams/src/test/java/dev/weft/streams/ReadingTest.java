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
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StoredMessage;
import dev.weft.client.stream.StreamSpec;
import dev.weft.fabric.tck.Await;
import dev.weft.protocol.stream.MeshRequest;
import dev.weft.protocol.stream.Records;
import dev.weft.protocol.stream.StreamSubjects;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Mono;

class ReadingTest extends OnOneSite {
    @Test
    void aReadBeginsAtASequenceNumberOrATimeAndMayBeFiltered() {
        put(streams, "orders.eu", numbered(1, 100_000));
        Instant before = streams.read("orders", Read.fromSequence(100_000))
                .blockFirst(LIMIT)
                .time();
        Await.until(() -> assertThat(System.currentTimeMillis()).isGreaterThan(before.toEpochMilli()));
        putEach(streams, "orders.us", "us");
        putEach(streams, "orders.eu", "eu");

        for (int from : new int[] {1, 2, 31_337, 99_999}) {
            assertThat(streams.read("orders", Read.fromSequence(from))
                            .blockFirst(LIMIT)
                            .message()
                            .text())
                    .isEqualTo("m" + from);
        }
        assertThat(read(streams, "orders", Read.fromTime(before.plusMillis(1)))).containsExactly("us", "eu");
        assertThat(read(streams, "orders", Read.fromStart().filter("*.us"))).containsExactly("us");
        assertThat(read(streams, "orders", Read.fromNow())).isEmpty();
        assertThat(read(streams, "orders", Read.fromSequence(200_000))).isEmpty();
    }

    @Test
    void aReadPassesFromHistoryToLiveWithNoGapOrRepeat() {
        put(streams, "orders.eu", numbered(0, 50_000));
        var reading = streams.read("orders")
                .take(100_000)
                .map(each -> each.message().text())
                .collectList()
                .toFuture();
        put(streams, "orders.eu", numbered(50_000, 50_000));
        assertThat(reading).succeedsWithin(LIMIT).isEqualTo(numbered(0, 100_000));
    }

    @Test
    void aReaderThatStandsStillHoldsNobodyAndIsToldWhatWasPurgedMeanwhile() {
        putKibibytes(streams, "orders.eu", 1);
        var gaps = new CopyOnWriteArrayList<WeftException>();
        var last = new AtomicLong();
        var reader = new BaseSubscriber<StoredMessage>() {
            @Override
            protected void hookOnSubscribe(org.reactivestreams.Subscription subscription) {
                request(1);
            }

            @Override
            protected void hookOnNext(StoredMessage message) {
                last.set(message.sequence());
            }
        };
        streams.read("orders", Read.fromStart().onGap(gaps::add)).subscribe(reader);
        Await.until(() -> assertThat(last).hasValue(1));
        putKibibytes(streams, "orders.eu", 40_000);
        streams.purge("orders").block(LIMIT);
        putKibibytes(streams, "orders.eu", 1);
        assertThat(last).hasValue(1);

        reader.requestUnbounded();

        Await.until(() -> assertThat(last).hasValue(40_002));
        assertThat(gaps)
                .singleElement()
                .satisfies(gap -> assertThat(gap).hasMessageContaining("to 40001 of the stream orders were purged"));
        assertFails(streams.read("orders", Read.fromSequence(5)), Reason.GAP, "Messages 5 to 40001");
    }

    @Test
    void retentionBySizeKeepsTheNewestAndFreesTheDisk() {
        streams.add(StreamSpec.of("small", "small").withMaxBytes(1 << 20)).block(LIMIT);
        putKibibytes(streams, "small", 40_000);
        Await.until(
                () -> assertThat(streams.info("small").block(LIMIT).messages()).isBetween(900L, 1100L));
        restart();
        Await.until(() -> assertThat(site.segments()).hasSize(1));
        assertThat(streams.read("small", Read.fromStart().untilEnd())
                        .map(StoredMessage::sequence)
                        .collectList()
                        .block(LIMIT))
                .hasSizeBetween(900, 1100)
                .endsWith(40_000L);
    }

    @Test
    void retentionByAgeEmptiesAStreamAndItsNumberingGoesOn() {
        streams.add(StreamSpec.of("brief", "brief").withMaxAge(Duration.ofSeconds(1)))
                .block(LIMIT);
        putEach(streams, "brief", "old");
        Await.until(
                () -> assertThat(streams.info("brief").block(LIMIT).messages()).isZero());
        assertThat(read(streams, "brief")).isEmpty();
        restart();
        assertThat(streams.publish("brief", new byte[1]).block(LIMIT)).isEqualTo(2);
    }

    @Test
    void removingAStreamEndsItsReadersAndDeletesItsFiles() {
        putEach(streams, "orders.eu", "one");
        var seen = new AtomicInteger();
        var reading = streams.read("orders")
                .doOnNext(each -> seen.incrementAndGet())
                .count()
                .toFuture();
        Await.until(() -> assertThat(seen).hasValue(1));

        streams.remove("orders").block(LIMIT);

        assertFails(Mono.fromFuture(reading), Reason.NO_STREAM, "orders");
        assertThat(streams.list().collectList().block(LIMIT)).isEmpty();
        assertThat(site.segments()).isEmpty();
    }

    @Test
    void aBackupRestoresMessagesNumbersTimesAndConsumers() throws IOException {
        putEach(streams, "orders.eu", "purged");
        streams.purge("orders").block(LIMIT);
        put(streams, "orders.eu", numbered(0, 50_000));
        putEach(streams, "orders.us", "x".repeat(1_000_000));
        streams.consume("orders", Consume.named("billing"))
                .take(10)
                .flatMap(Delivery::ack)
                .blockLast(LIMIT);
        List<String> before = described();
        Path file = directory.resolve("orders.weft");

        assertThat(streams.backup("orders", file).block(LIMIT)).isEqualTo(50_001);
        assertFails(streams.backup("orders", file), Reason.STORAGE, "': it exists.");
        assertFails(streams.backup("orders", directory.resolve("no/file")), Reason.STORAGE, "directory is missing");
        assertFails(streams.restore(file), Reason.CONFLICT, "Remove it first");
        streams.remove("orders").block(LIMIT);
        byte[] bytes = Files.readAllBytes(file);
        assertFails(
                streams.restore(Files.write(directory.resolve("short"), Arrays.copyOf(bytes, bytes.length - 8))),
                Reason.STORAGE,
                "cut short");
        streams.restore(file).block(LIMIT);
        restart();

        assertThat(described()).isEqualTo(before);
        assertThat(streams.consume("orders", Consume.named("billing"))
                        .blockFirst(LIMIT)
                        .message()
                        .text())
                .isEqualTo("m10");
        assertThat(streams.publish("orders.eu", new byte[1]).block(LIMIT)).isEqualTo(50_003);
    }

    @Test
    void aRestoreThatFailedHalfwayDoesNotPassForTheWhole() {
        putKibibytes(streams, "orders.eu", 10);
        Path file = directory.resolve("orders.weft");
        streams.backup("orders", file).then(streams.remove("orders")).block(LIMIT);
        Payload begin = Payload.of(Records.encode(MeshRequest.class, new MeshRequest.Add(ORDERS.config(), true)));
        weft.request(StreamSubjects.ADD + "orders", begin).block(LIMIT);

        assertFails(streams.read("orders", Read.fromStart().untilEnd()), Reason.CONFLICT, "being restored");
        assertFails(streams.backup("orders", directory.resolve("half")), Reason.CONFLICT, "being restored");
        assertThat(directory.resolve("half")).doesNotExist();
        assertThat(streams.remove("orders")
                        .then(streams.restore(file))
                        .block(LIMIT)
                        .messages())
                .isEqualTo(10);
    }

    private List<String> described() {
        return streams.read("orders", Read.fromStart().untilEnd())
                .map(each -> each.sequence() + " " + each.time()
                        + each.message().subject() + each.message().text())
                .collectList()
                .block(LIMIT);
    }
}
