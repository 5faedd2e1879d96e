package dev.weft.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.BucketSpec;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import dev.weft.test.EmbeddedBroker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.NestedExceptionUtils;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A service recovers from fatal errors and vanished streams, or says that it has not. */
class RecoveryTest extends WithBroker {
    private static final StreamSpec JOBS = StreamSpec.of("jobs", "durable", "side");

    private final Streams streams = outside.streams();

    @AfterEach
    void removeStreams() {
        streams.list().concatMap(info -> streams.remove(info.spec().name())).blockLast();
    }

    static class Fatal {
        final BlockingQueue<String> seen = new LinkedBlockingQueue<>();
        final AtomicInteger released = new AtomicInteger();

        @Autowired
        private Weft weft;

        @WeftListener(value = "durable", stream = "jobs", consumer = "c", ackWait = "${wait}", backoff = "1h")
        Mono<Void> durable(String job) {
            return work(job);
        }

        @WeftListener(value = "group", group = "g")
        Mono<Void> group(String job) {
            return work(job);
        }

        @WeftListener(value = "flux", group = "g")
        Mono<Void> flux(Flux<String> jobs) {
            return jobs.concatMap(this::work, 0).then();
        }

        @WeftListener(value = "reply", group = "g", concurrency = "1")
        Flux<String> reply(String job) {
            return Flux.just("first").concatWith(work(job).thenReturn("last"));
        }

        private Mono<Void> work(String job) {
            Executor later = CompletableFuture.delayedExecutor(20, TimeUnit.MILLISECONDS);
            Flux<?> elsewhere = switch (job) {
                case "in a future" ->
                    Mono.fromFuture(CompletableFuture.supplyAsync(() -> job, later))
                            .flux();
                case "in the client" -> weft.streams().publishAll("side", Mono.just(Payload.of(job)));
                case "in a task of others" ->
                    Flux.create(
                            sink -> later.execute(() -> Schedulers.parallel().schedule(() -> sink.next(job))));
                default -> Mono.delay(Duration.ofMillis(1)).flux().publishOn(Schedulers.boundedElastic());
            };
            return elsewhere
                    .doOnNext(any -> {
                        if (!job.equals("good")) {
                            throw new NoClassDefFoundError(job);
                        }
                        seen.add(job);
                    })
                    .doOnCancel(released::incrementAndGet)
                    .then();
        }
    }

    /** The first two are known to be the call's own, which therefore waits for no time limit. */
    @ParameterizedTest
    @CsvSource({"in a task of its own, 1h", "in a future, 1h", "in the client, 1s", "in a task of others, 1s"})
    void aFatalErrorOnAnotherThreadCostsOnlyItsOwnMessage(String bad, String wait) {
        List<String> kinds = List.of("durable", "group", "flux");
        withJobs(Fatal.class)
                .withPropertyValues("wait=" + wait, "weft.close-timeout=" + wait)
                .run(context -> {
                    Fatal fatal = context.getBean(Fatal.class);
                    for (String kind : kinds) {
                        publish(kind, bad, "good");

                        assertThat(next(fatal.seen)).as(kind).isEqualTo("good");
                        Failure failure = next(failures);
                        assertThat(failure.listener()).endsWith(kind);
                        assertThat(NestedExceptionUtils.getMostSpecificCause(failure.error()))
                                .isInstanceOf(NoClassDefFoundError.class)
                                .hasMessage(bad);
                    }
                    assertThat(fatal.released).hasValue(kinds.size());
                    until(() -> streams.info("jobs").block().consumers().get(0).lag() == 1);
                });
    }

    @Test
    void aFatalErrorInAReactiveReplyFailsItsRequestAndFreesItsPlace() {
        withJobs(Fatal.class).withPropertyValues("wait=1h").run(context -> {
            for (String bad : List.of("in a task of its own", "in a future")) {
                assertThatThrownBy(() ->
                                outside.requestStream("reply", Payload.of(bad)).blockLast(Duration.ofSeconds(20)))
                        .hasFieldOrPropertyWithValue("reason", Reason.RESPONDER_FAILED);
                assertThat(next(failures).error())
                        .isInstanceOf(NoClassDefFoundError.class)
                        .hasMessage(bad);
            }

            assertThat(context.getBean(Fatal.class).released).hasValue(2);
            assertThat(outside.requestStream("reply", Payload.of("good"))
                            .map(Message::text)
                            .toIterable())
                    .containsExactly("first", "last");
        });
    }

    static class Sound {
        final BlockingQueue<Object> seen = new LinkedBlockingQueue<>();
        final CompletableFuture<Void> gate = new CompletableFuture<>();

        @WeftListener(value = "slow", group = "g")
        Mono<Void> slow(String job) {
            seen.add("begun");
            return Mono.fromFuture(gate).doOnSuccess(none -> seen.add(job));
        }

        @WeftListener(value = "lists", group = "g")
        Mono<Void> lists(Flux<String> jobs) {
            return jobs.doOnNext(seen::add).buffer(2).doOnNext(seen::add).then();
        }
    }

    @Test
    void aFatalErrorElsewhereTakesNothingFromSoundCalls() {
        application(Sound.class).run(context -> {
            Sound sound = context.getBean(Sound.class);
            publish("slow", "done");
            assertThat(next(sound.seen)).isEqualTo("begun");
            publish("lists", "a");
            assertThat(next(sound.seen)).isEqualTo("a");

            Schedulers.parallel().schedule(() -> {
                throw new StackOverflowError("It has nothing to do with the listeners.");
            });
            assertThat(next(sound.seen)).isEqualTo(List.of("a"));
            sound.gate.complete(null);
            assertThat(next(sound.seen)).isEqualTo("done");
            publish("lists", "b");
            assertThat(next(sound.seen)).isEqualTo("b");
            assertThat(failures).isEmpty();
        });
    }

    static class Billing {
        final BlockingQueue<String> seen = new LinkedBlockingQueue<>();

        @WeftListener(value = "durable", stream = "jobs", consumer = "c")
        void on(String job) {
            seen.add(job);
        }
    }

    @Test
    void streamsAndBucketsAreAddedAgainWhenTheBrokerReturnsWithoutItsData(@TempDir Path directory) {
        String url = "ipc://" + directory;
        withJobs(Billing.class)
                .withBean(BucketSpec.class, () -> BucketSpec.of("carts"))
                .withPropertyValues("weft.url=" + url)
                .run(context -> {
                    for (String job : List.of("first", "second")) {
                        try (var empty = EmbeddedBroker.startAt(url)) {
                            Streams its = empty.connect().streams();
                            until(() -> its.list().count().block() == 2);
                            its.publish("durable", Payload.of(job)).block();

                            assertThat(next(context.getBean(Billing.class).seen))
                                    .isEqualTo(job);
                            until(() -> ShownHealth.of(context).status().equals("UP"));
                            until(() ->
                                    its.info("jobs").block().consumers().get(0).lag() == 0);
                        }
                    }
                });
    }

    @Test
    void aVanishedStreamMakesTheServiceUnreadyUntilItCanBeAddedAgain() {
        withJobs().run(context -> {
            streams.remove("jobs")
                    .then(streams.add(StreamSpec.of("usurper", "durable")))
                    .block();
            until(() -> ShownHealth.of(context).status().equals("DOWN"));
            assertThat(ShownHealth.of(context).details()).containsEntry("missingStreams", List.of("jobs"));

            streams.remove("usurper").block();
            until(() -> ShownHealth.of(context).status().equals("UP"));
            assertThat(streams.info("jobs").block().spec()).isEqualTo(JOBS);
        });
    }

    @Test
    void settingsThatAStreamWasGivenSinceTheStartAreLeftAlone() {
        withJobs().run(context -> {
            StreamSpec edited = JOBS.withMaxMessages(7);
            streams.edit("jobs", old -> edited).block();
            context.stop();
            context.start();
            broker.restart();

            until(() -> ShownHealth.of(context).status().equals("UP"));
            Awaitility.await()
                    .during(Duration.ofMillis(300))
                    .until(() -> streams.info("jobs").block().spec().equals(edited));
        });
    }

    private ApplicationContextRunner withJobs(Class<?>... beans) {
        return application(beans).withBean(StreamSpec.class, () -> JOBS);
    }
}
