package dev.weft.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.weft.broker.Direction;
import dev.weft.client.WeftException.Reason;
import dev.weft.fabric.Link;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;

@Timeout(60)
class WeftTest {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    @AutoClose
    private final LocalBroker local = new LocalBroker();

    @ParameterizedTest
    @ValueSource(strings = {"ipc", "tcp"})
    void payloadsOfEverySizeArriveWholeAndInOrder(String scheme) {
        var random = new Random(1);
        List<byte[]> payloads = IntStream.concat(
                        IntStream.range(Link.MAX_FRAME_LENGTH - 80, Link.MAX_FRAME_LENGTH + 2),
                        IntStream.of(0, 1, LocalBroker.MAX_MESSAGE, 64, 100_000, 0))
                .mapToObj(byte[]::new)
                .toList();
        payloads.forEach(random::nextBytes);
        try (Weft weft = Weft.connect(local.url(scheme))) {
            var received = collect(weft.subscribe("sizes"), payloads.size());

            weft.publish("sizes", Flux.fromIterable(payloads)).block();

            assertThat(received.join()).map(Message::payload).containsExactlyElementsOf(payloads);
        }
    }

    @Test
    void wildcardsChooseSubjectsAndMessagesWaitForTheFirstSubscriber() {
        try (Weft weft = local.connect()) {
            Messages messages = weft.subscribe("orders.*.é");
            messages.active().block();

            for (String subject : List.of("orders.é", "orders.eu.é", "orders.eu.é.x", "orders.us.é")) {
                weft.publish(subject, subject.getBytes(UTF_8)).block();
            }

            assertThat(messages.take(2).collectList().block())
                    .allMatch(message -> message.text().equals(message.subject()))
                    .map(Message::subject)
                    .containsExactly("orders.eu.é", "orders.us.é");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"ipc", "tcp"})
    void manyThreadsShareOneClientAndEachKeepsItsOrder(String scheme) {
        int threads = 6;
        int each = 20_000;
        try (Weft weft = Weft.connect(local.url(scheme))) {
            var received = collect(weft.subscribe("shared"), threads * each);

            Flux.range(0, threads)
                    .flatMap(thread -> {
                        Flux<byte[]> payloads = Flux.range(0, each)
                                .map(i -> ByteBuffer.allocate(8)
                                        .putInt(thread)
                                        .putInt(i)
                                        .array());
                        Mono<Void> sent = thread % 2 == 0
                                ? weft.publish("shared", payloads)
                                : payloads.flatMap(payload -> weft.publish("shared", payload))
                                        .then();
                        return sent.subscribeOn(Schedulers.boundedElastic());
                    })
                    .blockLast();

            var next = new int[threads];
            for (Message message : received.join()) {
                var payload = ByteBuffer.wrap(message.payload());
                assertThat(payload.getInt(4)).isEqualTo(next[payload.getInt(0)]++);
            }
        }
    }

    @Test
    void subscriberThatBlocksOrThrowsHarmsNoOther() {
        var blocked = new Semaphore(0);
        try (Weft weft = local.connect()) {
            for (int i = 0; i < 5; i++) {
                weft.subscribe("x").subscribe(message -> blocked.acquireUninterruptibly());
            }
            var thrown = weft.subscribe("x")
                    .doOnNext(message -> {
                        throw new IllegalStateException("mine");
                    })
                    .then()
                    .toFuture();
            var received = collect(weft.subscribe("x"), 100);

            weft.publish("x", Flux.range(0, 100).map(i -> new byte[8])).block();

            assertThat(received.join()).hasSize(100);
            assertThatThrownBy(thrown::join).hasRootCauseMessage("mine");
            blocked.release(500);
        }
    }

    @Test
    void payloadFromASourceThatThenBlocksIsNotKeptWaiting() {
        var release = new Semaphore(0);
        try (Weft weft = local.connect()) {
            var received = collect(weft.subscribe("x"), 3);
            Flux<byte[]> source = Flux.range(0, 4).map(i -> {
                if (i == 3) {
                    release.acquireUninterruptibly();
                }
                return new byte[8];
            });

            var published = weft.publish("x", source).toFuture();

            assertThat(received.join()).hasSize(3);
            release.release();
            published.join();
        }
    }

    @Test
    void sourceThatKeepsItsOwnTimeIsNeverShortOfDemand() {
        try (Weft weft = local.connect()) {
            var received = collect(weft.subscribe("x"), 200);

            weft.publish("x", Flux.interval(Duration.ofMillis(1)).take(200).map(i -> new byte[8]))
                    .block();

            assertThat(received.join()).hasSize(200);
        }
    }

    @Test
    void sourceThatFailsStillHasItsEarlierPayloadsSent() {
        try (Weft weft = local.connect()) {
            var received = collect(weft.subscribe("x"), 1);

            StepVerifier.create(weft.publish(
                            "x", Flux.just(new byte[100_000]).concatWith(Mono.error(new IllegalStateException()))))
                    .expectError(IllegalStateException.class)
                    .verify(PATIENCE);

            assertThat(received.join()).hasSize(1);
        }
    }

    @Test
    void fatalErrorInASourceFailsThePublish() {
        try (Weft weft = local.connect()) {
            Flux<byte[]> source = Flux.range(0, 1000).map(i -> {
                if (i == 500) {
                    throw new NoClassDefFoundError("mine");
                }
                return new byte[10_000];
            });

            assertThatThrownBy(weft.publish("x", source).toFuture()::join).hasRootCauseMessage("mine");
        }
    }

    @Test
    void activeCompletesWhenTheSubscriberHasCancelledFirst() {
        try (Weft weft = local.connect()) {
            for (int i = 0; i < 100; i++) {
                Messages messages = weft.subscribe("x");
                messages.subscribe().dispose();

                StepVerifier.create(messages.active()).expectComplete().verify(PATIENCE);
            }
        }
    }

    @Test
    void activeAfterTheEndStartsASubscriptionForTheNextSubscriber() {
        try (Weft weft = local.connect()) {
            Messages messages = weft.subscribe("x");
            for (byte i = 0; i < 5; i++) {
                messages.active()
                        .then(weft.publish("x", new byte[] {i}))
                        .then(weft.flush())
                        .block();

                assertThat(messages.blockFirst(PATIENCE).payload()).containsExactly(i);
            }
        }
    }

    @Test
    void secondCloseWaitsForTheFlushOfTheFirst() {
        try (Weft subscriber = local.connect()) {
            Messages messages = subscriber.subscribe("x");
            messages.active().block();
            Weft weft = local.connect();
            for (int i = 0; i < 2000; i++) {
                weft.publish("x", new byte[10_000]).subscribe();
            }
            var first = new Thread(weft::close);
            first.start();
            await().atMost(PATIENCE).until(() -> first.getState() == Thread.State.TIMED_WAITING);
            messages.delaySubscription(Duration.ofMillis(200)).subscribe();

            weft.close();

            assertThat(local.broker.counters().messages("ipc", Direction.IN)).isEqualTo(2000);
            await().atMost(PATIENCE).until(() -> !first.isAlive());
        }
    }

    @Test
    void cancellingReachesTheSourceAndTheBroker() {
        try (Weft weft = local.connect()) {
            var pulled = new AtomicLong();
            var cancelled = new AtomicBoolean();
            Messages messages = weft.subscribe("x");
            messages.active().block();
            var feeding = weft.publish(
                            "x",
                            Flux.<byte[]>generate(sink -> sink.next(new byte[64]))
                                    .doOnNext(payload -> pulled.incrementAndGet())
                                    .doOnCancel(() -> cancelled.set(true)))
                    .subscribe();
            await().atMost(PATIENCE).until(() -> pulled.get() > 0);

            feeding.dispose();
            messages.blockFirst();

            await().atMost(PATIENCE).untilTrue(cancelled);
            await().atMost(PATIENCE).until(() -> local.broker.status().subscriptions() == 0);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"ipc", "tcp"})
    void closeHandsOverEverythingAndLeavesNoThread(String scheme) {
        Weft weft = Weft.connect(local.url(scheme));
        var subscription = weft.subscribe("other").then().toFuture();
        for (int i = 0; i < 5000; i++) {
            weft.publish("x", new byte[i % 1000 == 0 ? 1_000_000 : 1000]).subscribe();
        }

        weft.close();

        assertThat(local.broker.counters().messages(scheme, Direction.IN)).isEqualTo(5000);
        assertThat(subscription).isCompleted();
        assertThat(Thread.getAllStackTraces().keySet())
                .map(Thread::getName)
                .noneMatch(name -> name.matches("weft-(poller|worker).*"));
        assertFails(() -> weft.publish("x", new byte[1]).block(), Reason.CLOSED, "closed");
        weft.close();
    }

    @Test
    void closeFromInsideASubscriberWorks() throws InterruptedException {
        var closed = new CountDownLatch(1);
        Weft weft = local.connect();
        Messages messages = weft.subscribe("x");
        messages.subscribe(message -> {
            weft.close();
            closed.countDown();
        });

        messages.active().then(weft.publish("x", new byte[1])).block();

        closed.await();
        await().atMost(PATIENCE).until(() -> local.broker.status().clients() == 0);
    }

    @Test
    void closeSaysSoWhenMessagesCouldNotBeSent() {
        try (Weft subscriber = local.connect()) {
            subscriber.subscribe("x").active().block();
            Weft weft = Weft.connect(
                    WeftOptions.defaults().withUrls(local.url("ipc")).withCloseTimeout(Duration.ofMillis(300)));
            List<CompletableFuture<Void>> publishes = IntStream.range(0, 2000)
                    .mapToObj(i -> weft.publish("x", new byte[10_000]).toFuture())
                    .toList();

            assertFails(weft::close, Reason.HELD, "may not have reached every broker");

            assertThat(publishes)
                    .allMatch(CompletableFuture::isDone)
                    .anyMatch(CompletableFuture::isCompletedExceptionally);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"ipc", "tcp"})
    void withoutReconnectionABrokerThatStopsEndsEverythingAfterWhatArrived(String scheme) {
        try (Weft weft =
                Weft.connect(WeftOptions.defaults().withUrls(local.url(scheme)).withReconnectLimit(Duration.ZERO))) {
            Messages messages = weft.subscribe("x");
            messages.active()
                    .then(weft.publish("x", new byte[1]))
                    .then(weft.flush())
                    .block();
            var feeding = weft.publish(
                            "y",
                            Sinks.many()
                                    .unicast()
                                    .<byte[]>onBackpressureBuffer()
                                    .asFlux())
                    .toFuture();

            local.broker.close();

            StepVerifier.create(messages)
                    .expectNextCount(1)
                    .expectErrorMatches(error -> ((WeftException) error).reason() == Reason.DISCONNECTED)
                    .verify(PATIENCE);
            assertThatThrownBy(feeding::join).hasMessageContaining("Lost the broker");
            assertFails(() -> weft.flush().block(), Reason.DISCONNECTED, "It stopped");
        }
    }

    @Test
    void badInputIsRefusedAndTheClientCarriesOn() {
        try (Weft weft = local.connect()) {
            var huge = new byte[LocalBroker.MAX_MESSAGE + 1];

            assertFails(() -> weft.subscribe("a.>.b"), Reason.BAD_SUBJECT, "misplaced wildcard");
            assertFails(() -> weft.publish("a.*", new byte[1]).block(), Reason.BAD_SUBJECT, "exact subject");
            assertFails(() -> weft.publish("a", huge).block(), Reason.TOO_LARGE, "at most 8388608");
            assertFails(() -> weft.publish("a", Flux.just(huge)).block(), Reason.TOO_LARGE, "at most 8388608");

            assertThat(weft.peers().block()).isEmpty();
        }
    }

    @Test
    void urlsAreTriedInOrder(@TempDir Path empty) {
        String nobody = "ipc://" + empty;
        try (Weft weft = Weft.connect(nobody + ", " + local.url("tcp") + "," + local.url("ipc"))) {
            weft.publish("x", new byte[1]).then(weft.flush()).block();
        }

        assertThat(local.broker.counters().messages("tcp", Direction.IN)).isEqualTo(1);
        assertFails(() -> Weft.connect(nobody), Reason.CANNOT_CONNECT, "weft broker");
        assertFails(() -> Weft.connect("localhost"), Reason.CANNOT_CONNECT, "is not a URL");
        assertFails(() -> Weft.connect("nats://x"), Reason.CANNOT_CONNECT, "ipc, tcp");
    }

    private static CompletableFuture<List<Message>> collect(Messages messages, int count) {
        var received = messages.take(count).collectList().timeout(PATIENCE).toFuture();
        messages.active().block();
        return received;
    }

    private static void assertFails(ThrowingCallable action, Reason reason, String words) {
        assertThatThrownBy(action)
                .isInstanceOfSatisfying(
                        WeftException.class, error -> assertThat(error.reason()).isEqualTo(reason))
                .hasMessageContaining(words)
                .hasMessageNotContaining("\n");
    }
}
