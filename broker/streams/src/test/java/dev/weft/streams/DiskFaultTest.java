package dev.weft.streams;

import static dev.weft.streams.Site.LIMIT;
import static dev.weft.streams.Texts.assertFails;
import static dev.weft.streams.Texts.putEach;
import static dev.weft.streams.Texts.putKibibytes;
import static dev.weft.streams.Texts.read;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Payload;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import dev.weft.fabric.tck.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

class DiskFaultTest extends OnOneSite {
    private final ForgetfulDisk disk = new ForgetfulDisk();

    @Override
    void prepare() {
        site.disk = disk;
    }

    @Test
    void aPowerCutRightAfterAnAcknowledgementLosesNothing() throws IOException {
        putEach(streams, "orders.eu", "first");
        putKibibytes(streams, "orders.eu", 17_000);
        putEach(streams, "orders.eu", "in the second file");
        streams.consume("orders", Consume.named("billing"))
                .take(1)
                .flatMap(Delivery::ack)
                .blockLast(LIMIT);

        try (Site after = afterPowerCut("b")) {
            Streams kept = after.start().connect().streams();
            assertThat(read(kept, "orders")).hasSize(17_002).startsWith("first").endsWith("in the second file");
            assertThat(kept.info("orders").block(LIMIT).consumers().get(0).position())
                    .isEqualTo(2);
        }
    }

    @Test
    void aStoreStartsAfterACrashOnADiskThatOthersHaveFilled() throws IOException {
        putEach(streams, "orders.eu", "one", "two");

        try (Site after = afterPowerCut("b")) {
            after.disk = new FullDisk();
            assertThat(read(after.start().connect().streams(), "orders")).containsExactly("one", "two");
        }
    }

    @Test
    void aNewJournalIsReplayedThoughTheStreamWasSavedLateInTheLastOne() throws IOException {
        for (int i = 0; i < 3; i++) {
            putEach(streams, "orders.eu", "old");
            restart();
        }
        site.stopStore();
        disk.delete(site.data.resolve("journal"));
        site.startStore();
        putEach(streams, "orders.eu", "new");

        try (Site after = afterPowerCut("b")) {
            assertThat(read(after.start().connect().streams(), "orders")).containsExactly("old", "old", "old", "new");
        }
    }

    @Test
    void nobodyHearsOfAMessageBeforeItsSyncAndThoseThatWaitShareTheNext() {
        var heard = new AtomicInteger();
        Messages live = weft.subscribe("orders.>");
        live.subscribe(message -> heard.incrementAndGet());
        live.active().block(LIMIT);
        disk.journalSyncs.set(0);
        disk.gate = new CountDownLatch(1);
        var first = streams.publish("orders.eu", new byte[1]).toFuture();
        Await.until(() -> assertThat(disk.journalSyncs).hasValue(1));
        var rest = Flux.range(0, 100)
                .flatMap(i -> streams.publish("orders." + i, new byte[1]))
                .count()
                .toFuture();

        assertThatThrownBy(() -> first.get(500, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
        assertThat(heard).hasValue(0);
        disk.gate.countDown();

        assertThat(first).succeedsWithin(LIMIT).isEqualTo(1L);
        assertThat(rest).succeedsWithin(LIMIT).isEqualTo(100L);
        assertThat(disk.journalSyncs).hasValueLessThan(50);
    }

    @Test
    void theWeakerModeAcknowledgesFirstAndSyncsSoonAfter() throws IOException {
        streams.add(StreamSpec.of("weak", "weak").withSync(false)).block(LIMIT);
        disk.gate = new CountDownLatch(1);
        putEach(streams, "weak", "early");
        try (Site after = afterPowerCut("b")) {
            assertThat(read(after.start().connect().streams(), "weak")).isEmpty();
        }
        disk.gate.countDown();
        Await.until(() -> assertThat(disk.hasSynced("early")).isTrue());
        try (Site after = afterPowerCut("c")) {
            assertThat(read(after.start().connect().streams(), "weak")).containsExactly("early");
        }
    }

    @Test
    void aPowerCutInTheWeakerModeLeavesNoConsumerAheadOfItsStream() throws IOException {
        streams.add(StreamSpec.of("weak", "weak").withSync(false)).block(LIMIT);
        putEach(streams, "weak", "before");
        Consume billing = Consume.named("billing");
        streams.consume("weak", billing).take(1).flatMap(Delivery::ack).blockLast(LIMIT);
        try (Site after = afterPowerCut("b")) {
            Streams kept = after.start().connect().streams();
            putEach(kept, "weak", "first after", "second after");
            assertThat(kept.consume("weak", billing).blockFirst(LIMIT).message().text())
                    .isEqualTo("first after");
        }
    }

    @Test
    void aTornTailIsLeftOutAndItsNumbersAreUsedAgain() throws IOException {
        putEach(streams, "orders.eu", "whole", "x".repeat(40_000) + "torn here" + "x".repeat(20_000));
        try (Site after = afterPowerCut("b")) {
            after.flipBitIn("torn here", after.journal());
            Streams kept = after.start().connect().streams();
            assertThat(kept.publish("orders.eu", Payload.of("next")).block(LIMIT))
                    .isEqualTo(2);
            after.stopStore();
            after.startStore();
            assertThat(read(kept, "orders")).containsExactly("whole", "next");
        }
    }

    @Test
    void aFlippedBitIsReportedWithItsPlaceAndTheRestIsDelivered() throws IOException {
        putEach(streams, "orders.eu", "before", "victim", "after");
        site.stopStore();
        Path file = site.flipBitIn("victim");
        site.startStore();

        assertFails(streams.read("orders"), Reason.GAP, "Messages 2 to 2", "damaged", file + " at byte 71");
        assertThat(read(streams, "orders", Read.fromStart().onGap(gap -> {}))).containsExactly("before", "after");
        assertFails(streams.backup("orders", directory.resolve("backup")), Reason.GAP, "damaged");
        assertThat(info().trouble()).contains(file.toString());
        assertThat(site.status().damages()).isEqualTo(1);
    }

    @Test
    void aFlippedBitInTheLengthOfABlockCostsNoOther() throws IOException {
        putEach(streams, "orders.eu", "victim", "neighbour");
        site.stopStore();
        byte[] file = Files.readAllBytes(site.segments().get(0));
        file[Integer.BYTES + 2] ^= 1;
        Files.write(site.segments().get(0), file);
        site.startStore();

        assertThat(read(streams, "orders", Read.fromStart().onGap(gap -> {}))).containsExactly("neighbour");
    }

    @Test
    void aFullDiskFailsEachPublisherAndStillDeliversToSubscribers() {
        putEach(streams, "orders.eu", "kept");
        disk.freeBytes = 0;

        assertFails(streams.publish("orders.eu", new byte[1]), Reason.STORAGE, "is full", "nothing was stored");
        Messages live = weft.subscribe("orders.>");
        var heard = live.next().toFuture();
        assertFails(
                live.active().then(weft.publish("orders.eu", Payload.of("live"))),
                Reason.STORAGE,
                "its stream has not confirmed it",
                "is full");
        assertThat(heard).succeedsWithin(LIMIT).extracting(Message::text).isEqualTo("live");

        disk.freeBytes = Long.MAX_VALUE;
        putEach(streams, "orders.eu", "later");
        assertThat(read(streams, "orders")).containsExactly("kept", "later");
    }

    @Test
    void aSyncThatFailsIsNoAcknowledgement() {
        putEach(streams, "orders.eu", "kept");
        disk.fails = true;
        assertFails(streams.publish("orders.eu", Payload.of("refused")), Reason.STORAGE, "Input/output error");
        disk.fails = false;
        putEach(streams, "orders.eu", "later");
        restart();
        assertThat(read(streams, "orders")).containsExactly("kept", "later");
    }

    @Test
    void aSecondStoreCannotUseTheDirectory() throws IOException {
        try (var second = new Site(site.data)) {
            assertThatThrownBy(second::start)
                    .isInstanceOf(StoreException.class)
                    .hasMessageContaining("Give each its own directory");
        }
    }

    private Site afterPowerCut(String name) throws IOException {
        disk.cutPower(site.data, directory.resolve(name));
        return new Site(directory.resolve(name));
    }
}
