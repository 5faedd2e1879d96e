package dev.weft.streams;

import static dev.weft.streams.Site.LIMIT;
import static dev.weft.streams.Texts.assertFails;
import static dev.weft.streams.Texts.numbered;
import static dev.weft.streams.Texts.put;
import static dev.weft.streams.Texts.putEach;
import static dev.weft.streams.Texts.putKibibytes;
import static dev.weft.streams.Texts.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.StreamSpec.Retention;
import dev.weft.fabric.tck.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class AdministrationTest extends OnOneSite {
    private static final Consume BILLING = Consume.named("billing");

    @Test
    void anEditLosesNothingOfWhatIsPublishedAndConsumedMeanwhile() {
        Set<String> consumed = consume(BILLING);
        var publishing = streams.publishAll(
                        "orders.a", Flux.fromIterable(numbered(0, 3_000)).map(Payload::of))
                .limitRate(8)
                .count()
                .toFuture();

        streams.edit("orders", spec -> spec.withSubjects(List.of("orders.*", "refunds.>")))
                .block(LIMIT);
        putEach(streams, "refunds.a", "refund");

        assertThat(publishing).succeedsWithin(LIMIT).isEqualTo(3_000L);
        Await.until(() -> assertThat(consumed).hasSize(3_001));
        assertThat(read(streams, "orders", Read.fromStart().filter("orders.*"))).isEqualTo(numbered(0, 3_000));
        assertFails(streams.publish("orders.a.b", Payload.of("")), Reason.NO_STREAM, "orders.a.b");
        streams.add(StreamSpec.of("other", "other")).block(LIMIT);
        assertFails(streams.edit("orders", spec -> spec.withSubjects(List.of("other"))), Reason.CONFLICT, "other");
    }

    @Test
    void aDeclarationIsAppliedUnlessItWouldDropMessages() {
        put(streams, "orders.a", numbered(0, 10));

        assertThat(streams.declare(ORDERS.withMaxMessages(10)).block(LIMIT).spec())
                .isEqualTo(ORDERS.withMaxMessages(10));
        assertFails(streams.declare(ORDERS.withMaxMessages(9)), Reason.CONFLICT, "would drop", "weft stream edit");
        assertFails(streams.declare(ORDERS.withMaxPerSubject(9)), Reason.CONFLICT, "would drop");
        assertFails(streams.declare(ORDERS.withMaxBytes(10)), Reason.CONFLICT, "would drop");
        assertFails(streams.declare(ORDERS.withRetention(Retention.INTEREST)), Reason.CONFLICT, "would drop");
        assertThat(info().messages()).isEqualTo(10);
        assertThat(streams.edit("orders", spec -> spec.withMaxMessages(3))
                        .block(LIMIT)
                        .messages())
                .isEqualTo(3);
    }

    @Test
    void aConsumerIsPausedThroughARestartAndResetUnderItsMembers() {
        Set<String> consumed = consume(BILLING);
        put(streams, "orders.a", numbered(0, 5));
        Await.until(() -> assertThat(info().consumers()).singleElement().matches(each -> each.position() == 6));
        streams.pauseConsumer("orders", "billing").block(LIMIT);
        restart();
        put(streams, "orders.a", numbered(5, 2));
        Await.until(
                () -> assertThat(info().consumers().get(0)).matches(each -> each.isPaused() && each.members() == 1));
        assertThat(info().consumers().get(0)).matches(each -> each.lag() == 2 && each.unacknowledged() == 0);
        consumed.clear();

        streams.resetConsumer("orders", "billing", Read.fromSequence(4))
                .then(streams.resumeConsumer("orders", "billing"))
                .block(LIMIT);
        Await.until(() -> assertThat(consumed).containsExactlyInAnyOrder("m3", "m4", "m5", "m6"));

        streams.resetConsumer("orders", "billing", Read.fromTime(Instant.EPOCH)).block(LIMIT);
        Await.until(() -> assertThat(consumed).hasSize(7));
        assertFails(streams.pauseConsumer("orders", "bill"), Reason.NO_STREAM, "no consumer");
    }

    @Test
    void deadLettersOfAnySizeTellWhyAndGoBackToTheirConsumerAlone() {
        streams.add(StreamSpec.of("dead", "dead")).block(LIMIT);
        Set<String> audited = consume(Consume.named("audit"));
        var isMended = new AtomicBoolean();
        var billed = new CopyOnWriteArrayList<Message>();
        streams.consume(
                        "orders",
                        BILLING.backoff(Duration.ofMillis(1), Duration.ofMillis(1))
                                .deadLetter("dead", 2))
                .flatMap(each -> isMended.get() && billed.add(each.message())
                        ? each.ack()
                        : each.retry(new IllegalStateException("no credit")))
                .onErrorComplete()
                .subscribe();
        streams.publish("orders.a", Payload.of("small").withHeader("trace", "7"))
                .block(LIMIT);
        streams.publish("orders.b", new byte[(4 << 20) - 24]).block(LIMIT);
        Await.until(
                () -> assertThat(streams.info("dead").block(LIMIT).messages()).isEqualTo(2));
        assertThat(streams.last("dead", "dead").block(LIMIT).message().headers())
                .containsEntry("weft-attempts", "2")
                .containsEntry("weft-cause", "java.lang.IllegalStateException: no credit");
        isMended.set(true);

        assertThat(streams.redrive("orders", "audit", "dead").block(LIMIT)).isZero();
        assertThat(streams.redrive("orders", "billing", "dead").block(LIMIT)).isEqualTo(2);

        Await.until(() ->
                assertThat(billed).extracting(Message::subject).containsExactlyInAnyOrder("orders.a", "orders.b"));
        assertThat(billed).anyMatch(each -> "7".equals(each.headers().get("trace")));
        Await.until(() -> assertThat(info()).matches(each -> each.messages() == 2 && each.delayed() == 0));
        assertThat(streams.info("dead").block(LIMIT).messages()).isZero();
        assertThat(audited).hasSize(2);
    }

    @Test
    void aResetLosesNeitherWhatWasDrivenAgainNorALaterDeadLetter() {
        streams.add(StreamSpec.of("dead", "dead")).block(LIMIT);
        Flux<Delivery> deliveries = streams.consume("orders", BILLING.deadLetter("dead", 1));
        putEach(streams, "orders.a", "poison");
        deliveries.take(1).flatMap(Delivery::reject).blockLast(LIMIT);
        streams.redrive("orders", "billing", "dead").block(LIMIT);

        streams.resetConsumer("orders", "billing", Read.fromStart()).block(LIMIT);
        assertThat(info().consumers().get(0).lag()).isEqualTo(2);
        deliveries.take(2).flatMap(Delivery::reject).blockLast(LIMIT);

        assertThat(read(streams, "dead")).containsExactly("poison", "poison");
    }

    @Test
    void aConsumerByKeyIsNotResetUnderAMemberThatIsAtWork() {
        putEach(streams, "orders.a", "first", "second");
        Delivery held = streams.consume("orders", BILLING.byKey()).blockFirst(LIMIT);
        Mono<Void> reset = streams.resetConsumer("orders", "billing", Read.fromNow());

        assertFails(reset, Reason.CONFLICT, "Pause it");
        held.ack().then(reset).block(LIMIT);

        assertThat(info().consumers().get(0).lag()).isZero();
    }

    @Test
    void theAckWaitDoesNotRunWhileAMessageWaitsForItsTurn() {
        put(streams, "orders.a", numbered(0, 200));
        var attempts = new CopyOnWriteArrayList<Integer>();

        streams.consume("orders", BILLING.ackWait(Duration.ofSeconds(1)))
                .doOnNext(each -> attempts.add(each.attempt()))
                .concatMap(
                        each -> Mono.delay(Duration.ofMillis(each.stored().sequence() > 180 ? 150 : 0))
                                .then(each.ack())
                                .thenReturn(1),
                        0)
                .take(200)
                .blockLast(LIMIT);

        assertThat(attempts).hasSize(200).containsOnly(1);
    }

    @Test
    void aBackupPassesOverDamageAndGoesOnWhereItWasCutOff() throws IOException {
        putKibibytes(streams, "orders.a", 1_000);
        putEach(streams, "orders.b", "victim");
        putEach(streams, "orders.c", "only in the first try");
        putKibibytes(streams, "orders.a", 1_000);
        restart();
        site.flipBitIn("victim");
        Path file = directory.resolve("orders.backup");
        var damage = new ArrayList<String>();

        assertFails(streams.backup("orders", file), Reason.GAP, "1001");
        assertThat(streams.backup("orders", file, gap -> damage.add(gap.getMessage()))
                        .block(LIMIT))
                .isEqualTo(2_001);
        assertThat(damage).singleElement().asString().contains("1001");

        byte[] whole = Files.readAllBytes(file);
        Files.delete(file);
        Files.write(
                directory.resolve("orders.backup."
                        + Long.toHexString(site.status().streams().get(0).id()) + ".partial"),
                Arrays.copyOf(whole, whole.length * 3 / 4));
        site.flipBitIn("only in the first try");
        restart();
        assertThat(streams.backup("orders", file, gap -> {}).block(LIMIT)).isEqualTo(2_001);
        streams.remove("orders").then(streams.restore(file)).block(LIMIT);
        assertThat(read(streams, "orders", Read.fromStart().onGap(gap -> {})))
                .hasSize(2_001)
                .contains("only in the first try");
    }

    private Set<String> consume(Consume options) {
        Set<String> consumed = ConcurrentHashMap.newKeySet();
        streams.consume("orders", options)
                .doOnNext(each -> consumed.add(each.message().text()))
                .flatMap(Delivery::ack)
                .onErrorComplete()
                .subscribe();
        return consumed;
    }
}
