package dev.weft.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.broker.Broker;
import dev.weft.broker.BrokerSettings;
import dev.weft.fabric.FabricUrl;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Headers, requests, groups and reconnection, with real threads and a real broker. */
@Timeout(60)
class ServiceTest {
    @AutoClose
    private final LocalBroker local = new LocalBroker();

    @Test
    void headersAndGatheredBuffersArriveAsOneMessageAtEverySize() {
        var random = new Random(1);
        try (Weft weft = local.connect()) {
            weft.serve(
                            "echo",
                            request -> Mono.just(Payload.of(request.payload()).withHeaders(request.headers())))
                    .active()
                    .block();
            for (int size : new int[] {0, 3, 16_300, 100_000, LocalBroker.MAX_MESSAGE}) {
                for (String value : List.of("", "é\n\u0000", "v".repeat(65_536 - 15))) {
                    var bytes = new byte[size];
                    random.nextBytes(bytes);
                    ByteBuffer direct =
                            ByteBuffer.allocateDirect(size).put(bytes).position(size / 3);
                    Payload payload = Payload.of(ByteBuffer.wrap(bytes, 0, size / 3), ByteBuffer.allocate(0), direct)
                            .withHeader("Name", value)
                            .withKey("");

                    Message reply = weft.request("echo", payload).block();

                    assertThat(Arrays.mismatch(reply.payload(), bytes)).isEqualTo(-1);
                    assertThat(reply.headers()).containsExactly(Map.entry("Name", value), Map.entry("key", ""));
                    assertThat(direct.position()).isEqualTo(size / 3);
                }
            }
        }
    }

    @Test
    void badHeadersAndOptionsAreRefusedWithTheRemedy() {
        Payload payload = Payload.of("");

        assertThatThrownBy(() -> payload.withHeader("a b", "")).hasMessageContaining("visible ASCII");
        assertThatThrownBy(() -> payload.withHeader("a", "v".repeat(65_532))).hasMessageContaining("65537 bytes");
        assertThatThrownBy(() -> Subscribe.defaults().byKey()).hasMessageContaining("Subscribe.group");
        assertThatThrownBy(() -> Subscribe.group("g").overflow(Overflow.LATEST)).hasMessageContaining("drops nothing");
        assertThatThrownBy(() -> Subscribe.group("")).hasMessageContaining("1 to 64 bytes");
    }

    @Test
    void manyConcurrentRequestsEachGetTheirOwnReply() {
        try (Weft asker = local.connect();
                Weft server = Weft.connect(local.url("tcp"))) {
            for (Weft weft : List.of(asker, server)) {
                weft.serve(
                                "twice",
                                request -> Mono.fromCallable(
                                                () -> Payload.of(request.text().repeat(2)))
                                        .subscribeOn(Schedulers.boundedElastic()))
                        .active()
                        .block();
            }

            Long right = Flux.range(0, 20_000)
                    .flatMap(
                            i -> asker.request("twice", Payload.of(i.toString()))
                                    .filter(reply -> reply.text().equals(i + "" + i)),
                            500)
                    .count()
                    .block();

            assertThat(right).isEqualTo(20_000);
        }
    }

    @Test
    void memberThatBlocksInItsCallbackKeepsOnlyTheJobInHand() throws InterruptedException {
        var release = new Semaphore(0);
        var blocked = new CountDownLatch(1);
        var left = new CountDownLatch(10_000);
        var seenByFirst = new AtomicInteger();
        try (Weft weft = local.connect()) {
            Messages first = weft.subscribe("jobs", Subscribe.group("g"));
            first.subscribe(job -> {
                left.countDown();
                if (seenByFirst.incrementAndGet() == 3000) {
                    blocked.countDown();
                    release.acquireUninterruptibly();
                }
            });
            first.active().block();
            weft.publish("jobs", Flux.range(0, 10_000).map(i -> new byte[8])).subscribe();
            blocked.await();

            weft.subscribe("jobs", Subscribe.group("g")).subscribe(job -> left.countDown());

            left.await();
            assertThat(seenByFirst).hasValue(3000);
            release.release();
        }
    }

    @Test
    void drainWaitsForAPipelineAndFlushesWhatThatPublishes() {
        try (Weft weft = local.connect()) {
            Messages results = weft.subscribe("results", Subscribe.defaults().limit(50));
            results.active().block();
            Weft worker = local.connect();
            Messages jobs = worker.subscribe("jobs");
            var pipeline = jobs.flatMap(
                            job -> Mono.delay(Duration.ofMillis(400)).then(worker.publish("results", job.payload())))
                    .then()
                    .toFuture();
            jobs.active()
                    .then(weft.publish("jobs", Flux.range(0, 50).map(i -> new byte[1])))
                    .then(weft.flush())
                    .block();

            worker.drain(Mono.fromFuture(pipeline)).block();

            assertThat(results.count().block()).isEqualTo(50);
            assertThatThrownBy(() -> worker.flush().block()).hasMessageContaining("closed");
        }
    }

    @Test
    void clientComesBackWithItsSubscriptionsRespondersAndWaitingMessages(@TempDir Path directory) {
        var settings = BrokerSettings.named("b")
                .withMaxMessage(1024)
                .withMemoryBudget(1 << 24)
                .withListen(List.of(new FabricUrl("ipc", directory.toString())));
        var seen = new ConcurrentLinkedQueue<String>();
        Broker broker = Broker.start(settings);
        try (Weft weft = Weft.connect("ipc://" + directory)) {
            var events = weft.events().map(ConnectionEvent::type).collectList().toFuture();
            Messages messages =
                    weft.subscribe("x", Subscribe.defaults().limit(3).onGap(gap -> seen.add("gap")));
            var done = messages.doOnNext(message -> seen.add(message.text()))
                    .then()
                    .toFuture();
            weft.serve("ping", request -> Mono.just(Payload.of("pong")))
                    .active()
                    .then(weft.publish("x", Payload.of("1")))
                    .then(weft.flush())
                    .block();

            broker.close();
            weft.events()
                    .filter(event -> event.type() == ConnectionEvent.Type.DISCONNECTED)
                    .blockFirst();
            weft.publish("x", Payload.of("2")).subscribe();
            weft.publish("x", Payload.of("3")).subscribe();
            var reply = weft.request("ping", new byte[0]).toFuture();
            broker = Broker.start(settings);

            done.join();
            assertThat(seen).containsExactly("1", "gap", "2", "3");
            assertThat(reply.join().text()).isEqualTo("pong");
            weft.drain().block();
            assertThat(events.join())
                    .containsExactly(
                            ConnectionEvent.Type.CONNECTED,
                            ConnectionEvent.Type.DISCONNECTED,
                            ConnectionEvent.Type.CONNECTED);
        } finally {
            broker.close();
        }
    }
}
