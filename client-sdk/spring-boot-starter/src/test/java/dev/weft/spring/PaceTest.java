package dev.weft.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.Subscribe;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.proxy.Header;
import dev.weft.test.EmbeddedBroker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Concurrency, order and backpressure, and what becomes of a listener that is too slow. */
class PaceTest extends WithBroker {
    PaceTest() {
        super(EmbeddedBroker.start(settings -> settings.withStallLimit(Duration.ofSeconds(1))));
    }

    static class Gated {
        final BlockingQueue<String> begun = new LinkedBlockingQueue<>();
        final CompletableFuture<Void> gate = new CompletableFuture<Void>().orTimeout(30, TimeUnit.SECONDS);

        void work(String job) {
            assertThat(Schedulers.isInNonBlockingThread()).isFalse();
            begun.add(job);
            gate.join();
        }
    }

    static class Worker extends Gated {
        @WeftListener(value = "jobs", group = "workers", concurrency = "${threads}")
        void onJob(String job) {
            work(job);
        }
    }

    @ParameterizedTest
    @CsvSource({"1,false", "1,true", "3,false"})
    void busyListenerTakesNoMoreJobsThanItsConcurrency(int threads, boolean inline) {
        application(Worker.class)
                .withPropertyValues("threads=" + threads, "weft.inline-handlers=" + inline)
                .run(context -> {
                    Worker worker = context.getBean(Worker.class);
                    publish(
                            "jobs",
                            IntStream.range(0, 20).mapToObj(Integer::toString).toArray(String[]::new));
                    until(() -> worker.begun.size() == threads);

                    List<String> rest = outside.subscribe("jobs", Subscribe.group("workers"))
                            .take(20 - threads)
                            .map(Message::text)
                            .collectList()
                            .block();

                    assertThat(worker.begun).hasSize(threads).doesNotContainAnyElementsOf(rest);
                    worker.gate.complete(null);
                });
    }

    static class Keyed {
        final Map<String, List<Integer>> byKey = new ConcurrentHashMap<>();
        final CountDownLatch twoAtOnce = new CountDownLatch(2);
        final CountDownLatch all = new CountDownLatch(400);

        @WeftListener(value = "keyed", group = "g", byKey = true, concurrency = "4")
        void onNumber(@Header String key, int number) throws InterruptedException {
            twoAtOnce.countDown();
            twoAtOnce.await();
            byKey.computeIfAbsent(key, any -> new CopyOnWriteArrayList<>()).add(number);
            all.countDown();
        }
    }

    @Test
    void keysRunSideBySideAndEachInOrder() {
        application(Keyed.class).run(context -> {
            outside.publishAll(
                            "keyed",
                            Flux.range(0, 400).map(n -> Payload.of(n.toString()).withKey("k" + n % 40)))
                    .block();

            Keyed keyed = context.getBean(Keyed.class);
            keyed.all.await();
            assertThat(keyed.byKey.values())
                    .hasSize(40)
                    .allSatisfy(numbers -> assertThat(numbers).hasSize(10).isSorted());
        });
    }

    static class Stuck extends Gated {
        @WeftListener(value = "flood", broadcast = true)
        void onFlood(String text) {
            work(text.strip());
        }
    }

    @Test
    void stuckListenerHoldsItsPublisherAndComesBackAfterItHasStalled() {
        application(Stuck.class).run(context -> {
            Stuck stuck = context.getBean(Stuck.class);
            byte[] blanks = " ".repeat(8192).getBytes(UTF_8);
            outside.publish("flood", Flux.range(0, 2000).map(n -> blanks)).block();
            outside.flush().block();
            assertThat(stuck.begun).hasSize(1);
            stuck.gate.complete(null);

            assertThat(next(failures).error()).hasFieldOrPropertyWithValue("reason", WeftException.Reason.STALLED);
            assertThat(stuck.begun).hasSizeLessThan(1000);
            until(() -> {
                publish("flood", "again");
                return stuck.begun.contains("again");
            });
        });
    }

    static class Slow extends Gated {
        final AtomicInteger finished = new AtomicInteger();
        private final Weft weft;

        Slow(Weft weft) {
            this.weft = weft;
        }

        @WeftListener(value = "slow.event", group = "g", concurrency = "2")
        void onEvent(String job) {
            work(job);
            weft.publish("slow.done", Payload.of(job)).block();
            finished.incrementAndGet();
        }

        @WeftListener(value = "slow.request", group = "g")
        String onRequest(String job) {
            onEvent(job);
            return job;
        }

        @WeftListener(value = "slow.flux", group = "g")
        Mono<Void> onFlux(Flux<String> jobs) {
            return jobs.publishOn(Schedulers.boundedElastic(), 1)
                    .doOnNext(this::onEvent)
                    .then();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"event", "flux", "request", "abandoned"})
    void shutdownWaitsForWhatWasBegun(String kind) {
        application(Slow.class).run(context -> {
            Slow slow = context.getBean(Slow.class);
            CompletableFuture<?> sent = (kind.equals("event") || kind.equals("flux")
                            ? outside.publish("slow." + kind, Payload.of("job"))
                            : outside.request("slow.request", Payload.of("job")))
                    .toFuture();
            next(slow.begun);
            if (kind.equals("abandoned")) {
                sent.cancel(false);
            }

            CompletableFuture<Void> closed = CompletableFuture.runAsync(context::close);
            assertThatThrownBy(() -> closed.get(350, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
            slow.gate.complete(null);
            closed.get();

            assertThat(slow.finished).hasValue(1);
            assertThat(failures).isEmpty();
            if (kind.equals("request")) {
                assertThat(((Message) sent.get()).text()).isEqualTo("job");
            }
        });
    }
}
