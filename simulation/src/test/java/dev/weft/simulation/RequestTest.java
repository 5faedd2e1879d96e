package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.DropReason;
import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.ReplyException;
import dev.weft.client.Subscribe;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.Disposable;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

class RequestTest {
    private static final byte[] EMPTY = {};
    private static final Duration AT_ONCE = Duration.ofMillis(50);

    private final World world = new World(1);
    private final World.Process requester;

    RequestTest() {
        world.startMesh("a", "b", "c");
        requester = world.connect("a");
    }

    @AfterEach
    void stop() {
        world.close();
    }

    @Test
    void requestThatNobodyServesFailsAtOnceThoughSomeoneWatches() {
        Worker watcher = new Worker(world, world.connect("b"), ">", Subscribe.defaults(), Duration.ZERO);

        assertThat(failure(requester.weft.request("x", EMPTY).toFuture(), AT_ONCE)
                        .reason())
                .isEqualTo(Reason.NO_RESPONDERS);
        assertThat(failure(requester.weft.requestStream("x", EMPTY).then().toFuture(), AT_ONCE)
                        .reason())
                .isEqualTo(Reason.NO_RESPONDERS);
        world.runUntil("the watcher has both", () -> watcher.jobs.size() == 2);
    }

    @Test
    void mostSpecificPatternAnswers() {
        for (String pattern : List.of(">", "x.*", "x.y")) {
            serve("b", pattern, request -> Mono.just(Payload.of(pattern)));
        }

        assertThat(Stream.of("x.y", "x.z", "z")
                        .map(subject -> world.await(requester.weft.request(subject, EMPTY))
                                .text()))
                .containsExactly("x.y", "x.*", ">");
    }

    @Test
    void requestsSpreadEvenlyOverIdleRespondersOnOtherHosts() {
        serve("b", "x", request -> Mono.just(Payload.of("b1")));
        serve("b", "x", request -> Mono.just(Payload.of("b2")));
        serve("c", "x", request -> Mono.just(Payload.of("c")));

        var answers = new HashMap<String, Integer>();
        for (int i = 0; i < 90; i++) {
            world.run(Duration.ofMillis(50));
            answers.merge(world.await(requester.weft.request("x", EMPTY)).text(), 1, Integer::sum);
        }

        assertThat(answers.values()).hasSize(3).allMatch(count -> count >= 28 && count <= 32);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "b"})
    void errorsComeBackAsTextAndTheResponderCarriesOn(String host) {
        serve(host, "x", request -> switch (request.text()) {
            case "throw" -> throw new ReplyException("bad\u001b[31m\nluck");
            case "late" -> Flux.concat(Mono.just(Payload.of("first")), Mono.error(new ReplyException("no more")));
            case "huge" -> Mono.just(Payload.of(new byte[World.MAX_MESSAGE + 1]));
            default -> Mono.empty();
        });
        var seen = new ArrayList<String>();

        WeftException thrown =
                failure(requester.weft.request("x", Payload.of("throw")).toFuture(), AT_ONCE);
        WeftException late = failure(
                requester
                        .weft
                        .requestStream("x", Payload.of("late"))
                        .doOnNext(reply -> seen.add(reply.text()))
                        .then()
                        .toFuture(),
                AT_ONCE);

        assertThat(thrown.reason()).isEqualTo(Reason.RESPONDER_FAILED);
        assertThat(thrown.getMessage()).contains("bad", "luck").doesNotContain("\u001b", "\n");
        assertThat(late).hasMessageContaining("no more");
        assertThat(seen).containsExactly("first");
        assertThat(failure(requester.weft.request("x", Payload.of("huge")).toFuture(), AT_ONCE))
                .hasMessageContaining("error id");
        assertThat(world.await(requester.weft.request("x", EMPTY))).isNull();
        assertThat(world.await(requester.weft.requestStream("x", EMPTY).count()))
                .isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "b"})
    void timeoutCancellingAndTheRequestersDeathReachTheResponder(String host) {
        var cancelled = new ArrayList<String>();
        serve(host, "x", request -> Mono.<Payload>never().doOnCancel(() -> cancelled.add(request.text())));

        WeftException late = failure(
                requester
                        .weft
                        .request("x", Payload.of("late"), Duration.ofMillis(30))
                        .toFuture(),
                AT_ONCE);
        requester.weft.request("x", Payload.of("early")).subscribe().dispose();
        Disposable stream =
                requester.weft.requestStream("x", Payload.of("stream")).subscribe();
        requester.weft.request("x", Payload.of("orphan")).subscribe();
        world.run(Duration.ofMillis(300));
        stream.dispose();
        world.run(AT_ONCE);
        assertThat(cancelled).containsExactlyInAnyOrder("late", "early", "stream");
        requester.kill();
        world.run(AT_ONCE);

        assertThat(late.reason()).isEqualTo(Reason.TIMEOUT);
        assertThat(cancelled).contains("orphan");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "b"})
    void responderThatDiesFailsItsRequestsAtOnceWhetherOrNotItHadBegun(String host) {
        World.Process responder = serve(host, "x", request -> Mono.never());
        var open = new ArrayList<CompletableFuture<?>>();
        open.add(requester.weft.request("x", EMPTY).toFuture());
        open.add(requester.weft.requestStream("x", EMPTY).then().toFuture());
        world.run(Duration.ofSeconds(1));
        responder.pause(Duration.ofSeconds(1));
        open.add(requester.weft.request("x", EMPTY).toFuture());
        world.run(AT_ONCE);

        responder.kill();

        assertThat(open).allMatch(call -> failure(call, AT_ONCE).reason() == Reason.RESPONDER_LOST);
    }

    @Test
    void lostBrokerFailsItsOwnRequestsAndNoOthers() {
        serve("b", "doomed", request -> Mono.never());
        serve(
                "c",
                "slow",
                request -> Mono.create(
                        sink -> world.after(Duration.ofSeconds(5), () -> sink.success(Payload.of("done")))));
        var slow = requester.weft.request("slow", EMPTY).toFuture();
        var begun = requester.weft.request("doomed", EMPTY).toFuture();
        world.run(Duration.ofSeconds(1));

        world.brokerProcess("b").kill();
        var late = requester.weft.request("doomed", EMPTY).toFuture();

        world.run(Duration.ofSeconds(2));
        assertThat(List.of(begun, late)).as("while it might only be paused").noneMatch(CompletableFuture::isDone);
        world.startBroker(World.settings("b"));

        assertThat(failure(begun, Duration.ofSeconds(1)).reason()).isEqualTo(Reason.RESPONDER_LOST);
        assertThat(failure(late, Duration.ofSeconds(1)).reason()).isEqualTo(Reason.RESPONDER_LOST);
        assertThat(world.await(Mono.fromFuture(slow)).text()).isEqualTo("done");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "b"})
    void responderIsAskedForWhatTheRequesterWantsAndHasMemoryFor(String host) {
        long[] made = {0};
        serve(
                host,
                "x",
                request -> Flux.generate(sink -> {
                    made[0]++;
                    sink.next(Payload.of(new byte[10_000]));
                }));
        var replies = new BaseSubscriber<Message>() {
            @Override
            protected void hookOnSubscribe(Subscription subscription) {
                request(3);
            }
        };
        requester.weft.requestStream("x", EMPTY).subscribe(replies);
        world.run(Duration.ofSeconds(20));
        assertThat(made[0]).isEqualTo(3);

        replies.request(Long.MAX_VALUE);
        requester.pause(Duration.ofSeconds(5));
        world.run(Duration.ofSeconds(4));
        assertThat(made[0]).isBetween(4L, 40L);

        world.runUntil("it flows", () -> made[0] > 1000);
    }

    @Test
    void repliesPassAHoldOnEverySubject() {
        var answers = new ArrayList<MonoSink<Payload>>();
        World.Process responder = serve("b", "x", request -> Mono.create(answers::add));
        var reply = requester.weft.request("x", EMPTY).toFuture();
        Reader.active(world, requester, ">", 0);
        Source.flood(0, responder, "flood");
        world.run(Duration.ofSeconds(1));
        assertThat(world.status("b").holds()).isPositive();

        answers.get(0).success(Payload.of("through"));

        assertThat(world.runUntil("the reply comes", reply::isDone)).isLessThan(AT_ONCE);
        assertThat(reply.join().text()).isEqualTo("through");
    }

    @Test
    void requestThatOutwaitsItsTimeoutIsNotCarriedOut() {
        var begun = new ArrayList<MonoSink<Payload>>();
        world.await(world.connect("a")
                .weft
                .serve("x", 1, request -> Mono.create(begun::add))
                .active());
        requester.weft.request("x", EMPTY).subscribe();
        var late = requester
                .weft
                .request("x", Payload.of(""), Duration.ofMillis(200))
                .toFuture();
        world.run(Duration.ofSeconds(1));

        begun.get(0).success();
        world.run(Duration.ofSeconds(1));

        assertThat(late).isCompletedExceptionally();
        assertThat(begun).hasSize(1);
        assertThat(world.broker("a").counters().dropped(DropReason.EXPIRED)).isEqualTo(1);
    }

    @Test
    void drainingResponderAnswersWhatItHasAndLeavesTheRestToOthers() {
        World.Process leaving = serve(
                "a",
                "x",
                request ->
                        Mono.create(sink -> world.after(Duration.ofSeconds(1), () -> sink.success(Payload.of("old")))));
        var first = requester.weft.request("x", EMPTY).toFuture();
        serve("b", "x", request -> Mono.just(Payload.of("new")));

        var drained = leaving.weft.drain().toFuture();
        world.run(AT_ONCE);

        assertThat(world.await(requester.weft.request("x", EMPTY)).text()).isEqualTo("new");
        assertThat(drained).isNotDone();
        world.await(Mono.fromFuture(drained));
        assertThat(world.await(Mono.fromFuture(first)).text()).isEqualTo("old");
    }

    private World.Process serve(String host, String pattern, Function<Message, Publisher<Payload>> handler) {
        World.Process client = world.connect(host);
        world.await(client.weft.serve(pattern, handler).active());
        world.run(AT_ONCE);
        return client;
    }

    private WeftException failure(CompletableFuture<?> call, Duration within) {
        assertThat(world.runUntil("the request ends", call::isDone)).isLessThanOrEqualTo(within);
        return (WeftException) call.handle((reply, error) -> error).join();
    }
}
