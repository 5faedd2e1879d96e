package dev.weft.streams;

import static dev.weft.streams.Site.LIMIT;
import static dev.weft.streams.Texts.assertFails;
import static dev.weft.streams.Texts.numbered;
import static dev.weft.streams.Texts.put;
import static dev.weft.streams.Texts.putEach;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.client.Message;
import dev.weft.client.Weft;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.ConsumerInfo;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StreamSpec;
import dev.weft.fabric.tck.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class ConsumerTest extends OnOneSite {
    private static final Consume BILLING = Consume.named("billing");
    private static final Duration SOON = Duration.ofMillis(50);

    @Test
    void membersShareTheWorkAndEachMessageGoesToOne() {
        Map<String, Integer> takers = new ConcurrentHashMap<>();
        var deliveries = new AtomicInteger();
        for (int member : List.of(1, 2)) {
            site.connect()
                    .streams()
                    .consume("orders", BILLING)
                    .flatMap(delivery -> {
                        takers.put(delivery.message().text(), member);
                        deliveries.incrementAndGet();
                        return delivery.ack();
                    })
                    .onErrorComplete()
                    .subscribe();
        }
        put(streams, "orders.eu", numbered(0, 20_000));

        Await.until(() -> assertThat(info().consumers())
                .containsExactly(new ConsumerInfo("billing", ">", 20_001, 0, 0, 0, false, "ok", 2)));
        assertThat(takers).hasSize(20_000).containsValues(1, 2);
        assertThat(deliveries).hasValue(20_000);
    }

    @Test
    void aDrainEndsAConsumerAndALiveReadOnceTheMessageInHandIsAcknowledged() {
        Weft leaving = site.connect();
        var begun = new CountDownLatch(1);
        var consuming = leaving.streams()
                .consume("orders", BILLING)
                .flatMap(delivery -> {
                    begun.countDown();
                    LockSupport.parkNanos(12 * SOON.toNanos());
                    return delivery.ack();
                })
                .then()
                .toFuture();
        var reading = leaving.streams().read("orders").then().toFuture();
        putEach(streams, "orders.eu", "slow");
        Await.until(() -> assertThat(begun.getCount()).isZero());

        leaving.drain().block(LIMIT);

        assertThat(consuming).succeedsWithin(LIMIT);
        assertThat(reading).succeedsWithin(LIMIT);
        assertThat(info().consumers().get(0).lag()).isZero();
    }

    @Test
    void whatWasNotAcknowledgedComesAgainAfterARestart() {
        put(streams, "orders.eu", numbered(1, 4));
        Consume brief = BILLING.ackWait(Duration.ofSeconds(1));
        streams.consume("orders", brief)
                .take(3)
                .filter(each -> each.stored().sequence() != 2)
                .flatMap(Delivery::ack)
                .blockLast(LIMIT);
        restart();
        assertThat(streams.consume("orders", brief)
                        .take(2)
                        .map(each -> each.message().text() + " " + each.attempt())
                        .collectList()
                        .block(LIMIT))
                .containsExactlyInAnyOrder("m2 2", "m4 1");
    }

    @Test
    void aFailingMessageBacksOffAndEndsAtTheDeadLetterSubject() {
        streams.add(StreamSpec.of("dead", "dead")).block(LIMIT);
        putEach(streams, "orders.eu", "poison", "good");
        var timesNs = new CopyOnWriteArrayList<Long>();
        streams.consume("orders", BILLING.backoff(SOON, LIMIT).deadLetter("dead", 3))
                .flatMap(delivery -> {
                    if (delivery.message().text().equals("good")) {
                        return delivery.ack();
                    }
                    timesNs.add(System.nanoTime());
                    return delivery.retry();
                })
                .onErrorComplete()
                .subscribe();

        Message letter = streams.read("dead").blockFirst(LIMIT).message();

        assertThat(letter.text()).isEqualTo("poison");
        assertThat(letter.headers()).containsEntry("weft-origin", "orders billing 1 orders.eu");
        assertThat(timesNs).hasSize(3);
        assertThat(timesNs.get(1) - timesNs.get(0)).isGreaterThanOrEqualTo(SOON.toNanos());
        assertThat(timesNs.get(2) - timesNs.get(1)).isGreaterThanOrEqualTo(2 * SOON.toNanos());
        Await.until(() -> assertThat(info().consumers().get(0).lag()).isZero());
    }

    @Test
    void aMessageThatIsNeverAnsweredIsGivenUpToo() {
        streams.add(StreamSpec.of("dead", "dead")).block(LIMIT);
        putEach(streams, "orders.eu", "hangs");
        var attempts = new CopyOnWriteArrayList<Integer>();
        streams.consume("orders", BILLING.ackWait(SOON).deadLetter("dead", 2))
                .subscribe(delivery -> attempts.add(delivery.attempt()));
        assertThat(streams.read("dead").blockFirst(LIMIT).message().text()).isEqualTo("hangs");
        assertThat(attempts).containsExactly(1, 2);
    }

    @Test
    void aDeadLetterThatNoStreamWouldKeepStaysWhereItIs() {
        putEach(streams, "orders.eu", "poison");
        assertFails(
                streams.consume("orders", BILLING.deadLetter("dead", 1)).flatMap(Delivery::retry),
                Reason.NO_STREAM,
                "dead letter",
                "'dead'");
        assertThat(info().consumers().get(0).lag()).isEqualTo(1);
    }

    @Test
    void aConsumerKeepsItsFilterUntilItIsRemoved() {
        putEach(streams, "orders.eu", "eu");
        putEach(streams, "orders.us", "us");
        Consume us = BILLING.read(Read.fromStart().filter("orders.us"));
        assertThat(streams.consume("orders", us).blockFirst(LIMIT).message().text())
                .isEqualTo("us");
        assertFails(streams.consume("orders", BILLING), Reason.CONFLICT, "'orders.us'");
        streams.removeConsumer("orders", "billing").block(LIMIT);
        restart();
        assertThat(streams.consume("orders", BILLING)
                        .blockFirst(LIMIT)
                        .message()
                        .text())
                .isEqualTo("eu");
    }

    @Test
    void messagesThatWereDroppedBeforeTheirTurnAreReportedAndCounted() {
        put(streams, "orders.eu", numbered(1, 5));
        streams.consume("orders", BILLING).take(1).flatMap(Delivery::ack).blockLast(LIMIT);
        streams.purge("orders").block(LIMIT);
        putEach(streams, "orders.eu", "new");

        assertFails(streams.consume("orders", BILLING), Reason.GAP, "Messages 2 to 5");

        assertThat(info().consumers().get(0).missed()).isEqualTo(4);
        assertThat(streams.consume("orders", BILLING)
                        .blockFirst(LIMIT)
                        .message()
                        .text())
                .isEqualTo("new");
    }

    @Test
    void aGapComesAgainUntilAMemberHasReportedIt() {
        put(streams, "orders.eu", numbered(1, 5));
        streams.consume("orders", BILLING).take(1).flatMap(Delivery::ack).blockLast(LIMIT);
        streams.purge("orders").block(LIMIT);
        var hasCome = new CompletableFuture<Void>();
        var isOver = new CompletableFuture<Void>();
        var stuck = streams.consume("orders", BILLING.read(Read.fromStart().onGap(gap -> {
                    hasCome.complete(null);
                    isOver.join();
                })))
                .subscribe();
        try {
            assertThat(hasCome).succeedsWithin(LIMIT);
            stuck.dispose();
            restart();
            putEach(streams, "orders.eu", "new");

            assertFails(streams.consume("orders", BILLING).take(1), Reason.GAP, "Messages 2 to 5");
        } finally {
            isOver.complete(null);
        }

        assertThat(info().consumers().get(0).missed()).isEqualTo(4);
        restart();
        assertThat(streams.consume("orders", BILLING)
                        .blockFirst(LIMIT)
                        .message()
                        .text())
                .isEqualTo("new");
    }

    @Test
    void itsStateSaysWhetherItKeepsUp() {
        put(streams, "orders.eu", numbered(0, 1100));
        var member = askingForOne(delivery -> {});
        streams.consume("orders", BILLING).subscribe(member);
        Await.until(() ->
                assertThat(info().consumers()).extracting(ConsumerInfo::state).containsExactly("behind"));
        assertThat(site.status().streams().get(0).consumers().get(0).state()).isEqualTo("behind");

        member.dispose();
        Await.until(() -> assertThat(info().consumers().get(0).state()).isEqualTo("no members"));
    }

    @Test
    void whatIsOnItsWayToAMemberThatLeavesGoesBackAtOnce() {
        put(streams, "orders.eu", numbered(0, 40));
        Consume patient = BILLING.ackWait(Duration.ofHours(1));
        for (int i = 0; i < 10; i++) {
            // It asks for the next as it leaves.
            var first = new CompletableFuture<Delivery>();
            var member = askingForOne(delivery -> {
                if (!first.complete(delivery)) {
                    delivery.ack().subscribe();
                }
            });
            streams.consume("orders", patient).subscribe(member);
            Delivery taken = Mono.fromFuture(first).block(LIMIT);
            taken.ack().block(LIMIT);
            member.request(1);
            member.dispose();
        }
        streams.consume("orders", patient)
                .flatMap(Delivery::ack)
                .onErrorComplete()
                .subscribe();

        Await.until(() -> assertThat(info().consumers().get(0).lag()).isZero());
    }

    @Test
    void aDeadLetterThatComesBackToItsConsumerBreedsNoOther() {
        putEach(streams, "orders.eu", "poison");
        streams.consume("orders", BILLING.deadLetter("orders.dead", 1))
                .take(2)
                .concatMap(Delivery::retry)
                .blockLast(LIMIT);
        assertThat(info().messages()).isEqualTo(2);
        assertThat(info().consumers().get(0).lag()).isZero();
    }

    @Test
    void aMemberThatHasFailedAtAGapTakesNothingMore() {
        Consume patient = BILLING.ackWait(Duration.ofHours(1));
        putEach(streams, "orders.eu", "first");
        streams.consume("orders", patient).take(1).flatMap(Delivery::ack).blockLast(LIMIT);
        for (int i = 0; i < 20; i++) {
            putEach(streams, "orders.eu", "purged");
            streams.purge("orders").block(LIMIT);
            putEach(streams, "orders.eu", "kept");
            assertFails(streams.consume("orders", patient), Reason.GAP, "orders");
            assertThat(info().consumers().get(0).unacknowledged()).isZero();
            streams.consume("orders", patient).take(1).flatMap(Delivery::ack).blockLast(LIMIT);
        }
    }

    @Test
    void aLateAcknowledgementDoesNotCountForALaterStreamOfTheSameName() {
        var deliveries = new CopyOnWriteArrayList<Delivery>();
        var member = askingForOne(deliveries::add);
        var end = new CompletableFuture<Void>();
        putEach(streams, "orders.eu", "old");
        streams.consume("orders", BILLING)
                .doOnError(end::completeExceptionally)
                .onErrorComplete()
                .subscribe(member);
        Await.until(() -> assertThat(deliveries).hasSize(1));
        streams.remove("orders").then(streams.add(ORDERS)).block(LIMIT);
        putEach(streams, "orders.eu", "unanswered", "second", "third");
        member.request(3);
        assertFails(Mono.fromFuture(end), Reason.NO_STREAM, "made anew");
        streams.consume("orders", BILLING).take(3).subscribe(deliveries::add);
        Await.until(() -> assertThat(deliveries).hasSize(4));

        assertFails(Flux.just(2, 3, 0).flatMap(i -> deliveries.get(i).ack()), Reason.NO_STREAM, "removed");
        assertThat(info().consumers().get(0).position()).isEqualTo(1);
    }

    @Test
    void theMembersOfARemovedConsumerEndAndTouchNoLaterOne() {
        putEach(streams, "orders.eu", "billed", "in hand");
        streams.consume("orders", BILLING).take(1).flatMap(Delivery::ack).blockLast(LIMIT);
        var deliveries = new CopyOnWriteArrayList<Delivery>();
        var busy = askingForOne(deliveries::add);
        var busyEnd = new CompletableFuture<Void>();
        Flux<Delivery> billing = streams.consume("orders", BILLING);
        billing.doOnError(busyEnd::completeExceptionally).onErrorComplete().subscribe(busy);
        Await.until(() -> assertThat(deliveries).hasSize(1));
        var waitingEnd = billing.doOnNext(deliveries::add).then().toFuture();

        streams.removeConsumer("orders", "billing").block(LIMIT);

        assertFails(Mono.fromFuture(waitingEnd), Reason.CONFLICT, "billing", "was removed");
        assertFails(billing.retry(2), Reason.CONFLICT, "was removed");
        assertThat(info().consumers()).isEmpty();

        streams.consume("orders", BILLING).take(1).flatMap(Delivery::ack).blockLast(LIMIT);
        restart();
        busy.request(1);

        assertFails(Mono.fromFuture(busyEnd), Reason.CONFLICT, "was removed");
        assertFails(deliveries.get(0).ack(), Reason.CONFLICT, "was removed");
        assertThat(deliveries).hasSize(1);
        assertThat(streams.consume("orders", BILLING)
                        .blockFirst(LIMIT)
                        .message()
                        .text())
                .isEqualTo("in hand");
    }

    @Test
    void aChangeOfSettingsByBackupRepeatsNothingThatWasAcknowledged() {
        putEach(streams, "orders.eu", "stuck", "done", "stuck too", "done too", "new");
        streams.consume("orders", BILLING)
                .take(4)
                .filter(each -> each.message().text().startsWith("done"))
                .flatMap(Delivery::ack)
                .blockLast(LIMIT);
        Path file = directory.resolve("orders.weft");

        streams.backup("orders", file)
                .then(streams.remove("orders"))
                .then(streams.restore(file, spec -> spec.withMaxBytes(1 << 30)))
                .block(LIMIT);

        assertThat(streams.consume("orders", BILLING)
                        .take(3)
                        .map(each -> each.message().text())
                        .collectList()
                        .block(LIMIT))
                .containsExactly("stuck", "stuck too", "new");
    }

    @Test
    void aPositionOutlivesDamageToOneCopyAndTheStoreDoesNotStartWithoutIt() throws IOException {
        putEach(streams, "orders.eu", "billed", "new");
        streams.consume("orders", BILLING).take(1).flatMap(Delivery::ack).blockLast(LIMIT);
        Path own = site.segments().get(0).getParent();
        for (String copy : List.of("state.0", "state.1")) {
            site.stopStore();
            Files.writeString(own.resolve(copy), "damaged");
            site.startStore();

            assertThat(info().consumers().get(0).position()).isEqualTo(2);
        }
        site.stopStore();
        Files.writeString(own.resolve("state.0"), "damaged");
        Files.writeString(own.resolve("state.1"), "damaged");

        assertThatThrownBy(site::startStore)
                .isInstanceOf(StoreException.class)
                .hasMessageContainingAll(own.toString(), "backup");
    }

    private static BaseSubscriber<Delivery> askingForOne(Consumer<Delivery> handler) {
        return new BaseSubscriber<>() {
            @Override
            protected void hookOnSubscribe(Subscription subscription) {
                request(1);
            }

            @Override
            protected void hookOnNext(Delivery delivery) {
                handler.accept(delivery);
            }
        };
    }
}
