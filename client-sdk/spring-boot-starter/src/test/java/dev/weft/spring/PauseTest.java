package dev.weft.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.StreamSpec;
import dev.weft.spring.WeftListeners.State;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Listeners that are paused, by their id or with their context. */
class PauseTest extends WithBroker {
    private static final StreamSpec STORED = StreamSpec.of("stored", "durable");

    static class Worker {
        final BlockingQueue<String> seen = new LinkedBlockingQueue<>();
        final CountDownLatch mayEnd = new CountDownLatch(1);

        @WeftListener(id = "group", value = "group", group = "g")
        void group(String job) throws InterruptedException {
            seen.add(job);
            if (job.equals("slow")) {
                mayEnd.await();
            }
        }

        @WeftListener(id = "keyed", value = "keyed", group = "g", byKey = true, concurrency = "2")
        void keyed(String job) {
            seen.add(job);
        }

        @WeftListener(id = "flux", value = "flux", group = "g")
        Mono<Void> flux(Flux<String> jobs) {
            return jobs.publishOn(Schedulers.boundedElastic())
                    .doOnNext(seen::add)
                    .then();
        }

        @WeftListener(id = "durable", value = "durable", stream = "stored", consumer = "c")
        void durable(String job) {
            seen.add(job);
        }

        @WeftListener(id = "request", value = "request", group = "g")
        String request(String job) throws InterruptedException {
            group(job);
            return job;
        }

        @WeftListener(id = "news", value = "news", broadcast = true, autoStartup = "${news:true}")
        void news(String text) {
            seen.add(text);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"group", "keyed", "flux", "durable"})
    void aPausedListenerLeavesItsJobsToOthersAndTheServiceStaysReady(String kind) {
        worker().run(first -> worker().run(second -> {
            WeftListeners listeners = first.getBean(WeftListeners.class);
            listeners.pause(kind).get();
            assertThat(listeners.states()).containsEntry(kind, State.PAUSED).containsEntry("news", State.ACTIVE);
            assertThat(ShownHealth.of(first).status()).isEqualTo("UP");
            assertThat(ShownHealth.of(first).details()).containsEntry("pausedListeners", List.of(kind));

            send(kind, 50).block();
            until(() -> seenBy(second).size() == 50);
            assertThat(seenBy(first)).isEmpty();

            second.getBean(WeftListeners.class).pause(kind).get();
            publish(kind, "waits");
            listeners.resume(kind).get();
            assertThat(next(seenBy(first))).isEqualTo("waits");
            assertThat(failures).isEmpty();
        }));
    }

    @ParameterizedTest
    @ValueSource(strings = {"group", "keyed", "flux", "durable"})
    void pausesUnderLoadLoseAndRepeatNothing(String kind) {
        int count = 20_000;
        worker().run(context -> {
            WeftListeners listeners = context.getBean(WeftListeners.class);
            CompletableFuture<Void> sent = send(kind, count).toFuture();
            for (int i = 1; i < 20; i++) {
                int share = i * count / 20;
                until(() -> seenBy(context).size() >= share);
                CompletableFuture<Void> paused = listeners.pause(kind);
                if (i % 2 == 0) {
                    paused.get();
                }
                listeners.resume(kind).get();
            }
            sent.get();
            until(() -> seenBy(context).size() >= count);

            assertThat(seenBy(context).stream()
                            .mapToInt(Integer::parseInt)
                            .sorted()
                            .toArray())
                    .isEqualTo(IntStream.range(0, count).toArray());
            assertThat(failures).isEmpty();
        });
    }

    @Test
    void aPauseWaitsForTheCallThatIsRunningAndItsReplyIsSent() {
        worker().run(context -> {
            WeftListeners listeners = context.getBean(WeftListeners.class);
            var reply = outside.request("request", Payload.of("slow")).toFuture();
            next(seenBy(context));

            CompletableFuture<Void> paused = listeners.pause("request");
            assertThatThrownBy(() -> paused.get(200, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
            assertThat(listeners.states()).containsEntry("request", State.PAUSING);
            context.getBean(Worker.class).mayEnd.countDown();
            paused.get();

            assertThat(reply.get().text()).isEqualTo("slow");
            assertThatThrownBy(() -> ask("request", "")).hasFieldOrPropertyWithValue("reason", Reason.NO_RESPONDERS);
            listeners.resume("request").get();
            assertThat(ask("request", "again")).isEqualTo("again");
        });
    }

    @Test
    void aBroadcastListenerReportsAGapOnlyIfItHasListenedBefore() {
        worker().withPropertyValues("news=false").run(context -> {
            WeftListeners listeners = context.getBean(WeftListeners.class);
            assertThat(listeners.states()).containsEntry("news", State.PAUSED);
            listeners.resume("news").get();
            assertThat(failures).isEmpty();

            listeners.pause("news").get();
            publish("news", "missed");
            outside.flush().block();
            listeners.resume("news").get();
            publish("news", "heard");

            assertThat(next(seenBy(context))).isEqualTo("heard");
            assertThat(failures).singleElement().satisfies(failure -> {
                assertThat(failure.listener()).isEqualTo("news");
                assertThat(failure.error()).hasFieldOrPropertyWithValue("reason", Reason.GAP);
            });
            assertThatThrownBy(() -> listeners.pause("newz")).hasMessageContainingAll("'newz'", "news");
        });
    }

    static class Breaker implements WeftErrorHandler {
        @Autowired
        private WeftListeners listeners;

        @WeftListener(value = "fragile", group = "g")
        void on() {
            throw new IllegalStateException("The database is down.");
        }

        @Override
        public void onError(String listener, Throwable error, Message message) {
            listeners.pause(listener);
        }
    }

    @Test
    void anErrorHandlerMayPauseTheListenerThatCallsIt() {
        plainApplication().withUserConfiguration(Breaker.class).run(context -> {
            publish("fragile", "");
            until(() -> context.getBean(WeftListeners.class)
                    .states()
                    .equals(Map.of(Breaker.class.getName() + ".on", State.PAUSED)));
        });
    }

    @Test
    void aStoppedContextTakesNothingUntilItIsStarted() {
        takesNothingBetween(context -> context.stop(), context -> context.start());
    }

    @Test
    @Tag(SPRING_BOOT_4)
    void aPausedContextTakesNothingUntilItIsRestarted() {
        takesNothingBetween(context -> context.pause(), context -> context.restart());
    }

    private void takesNothingBetween(
            Consumer<ConfigurableApplicationContext> pause, Consumer<ConfigurableApplicationContext> resume) {
        worker().run(first -> {
            first.getBean(WeftListeners.class).pause("keyed").get();
            pause.accept(first);
            assertThat(ShownHealth.of(first).status()).isEqualTo("DOWN");
            worker().run(second -> {
                for (String kind : List.of("group", "keyed", "flux", "durable")) {
                    send(kind, 20).block();
                }
                publish("news", "one");
                ask("request", "one");
                until(() -> seenBy(second).size() == 82);
            });
            assertThat(seenBy(first)).isEmpty();

            resume.accept(first);
            assertThat(ask("request", "again")).isEqualTo("again");
            assertThat(first.getBean(WeftListeners.class).states())
                    .containsEntry("keyed", State.PAUSED)
                    .containsEntry("durable", State.ACTIVE);

            Weft weft = first.getBean(Weft.class);
            pause.accept(first);
            assertThat(weft.isConnected()).isTrue();
            first.close();
            assertThat(weft.isConnected()).isFalse();
        });
    }

    private ApplicationContextRunner worker() {
        return application(Worker.class).withBean(StreamSpec.class, () -> STORED);
    }

    private Mono<Void> send(String subject, int count) {
        return outside.publishAll(
                subject, Flux.range(0, count).map(n -> Payload.of(n.toString()).withKey("k" + n % 16)));
    }

    private static BlockingQueue<String> seenBy(ApplicationContext context) {
        return context.getBean(Worker.class).seen;
    }
}
