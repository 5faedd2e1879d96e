package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Overflow;
import dev.weft.client.Payload;
import dev.weft.client.Subscribe;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** Requests and replies that pass through lanes. */
class LaneRequestTest extends LaneScenario {
    private int asked;

    @Test
    void requestsInASharedLaneAreCarriedOutOnceAndAWatcherSeesEach() {
        var served = new AtomicInteger();
        serve(subscriber, served);
        var watcher = new Worker(
                world, world.connect("a"), "ask", Subscribe.defaults().overflow(Overflow.DROP_OLDEST), Duration.ZERO);
        watcher.hurry();
        var answered = new AtomicInteger();
        List<Throwable> failures = keepAsking(answered);
        awaitLanes(2);
        world.run(Duration.ofMillis(500));
        serve(world.connect("a"), served);
        world.run(Duration.ofMillis(500));

        world.actors.clear();
        world.run(Duration.ofMillis(300));
        assertThat(counters().laneMessages()).isGreaterThan(1000);
        assertThat(failures).isEmpty();
        assertThat(List.of(served.get(), answered.get(), watcher.jobs.size())).containsOnly(asked);
    }

    @Test
    void requestsAndRepliesPassAStoppedBrokerAndASecondResponderGetsItsShare() {
        var first = new AtomicInteger();
        var second = new AtomicInteger();
        serve(subscriber, first);
        var answered = new AtomicInteger();
        List<Throwable> failures = keepAsking(answered);
        awaitLanes(2);
        world.run(Duration.ofMillis(50));

        world.brokerProcess("a").pause(Duration.ofMillis(500));
        int before = answered.get();
        world.run(Duration.ofMillis(400));
        assertThat(answered).hasValueGreaterThan(before + 500);

        serve(world.connect("a"), second);
        world.runUntil("the second has had its share", () -> second.get() > 200);
        assertThat(failures).isEmpty();
        assertThat(first.get() + second.get()).isBetween(answered.get(), answered.get() + 100);
    }

    @Test
    void requestsInALaneFailAtOnceWhenTheResponderDies() {
        boolean[] answers = {true};
        world.await(subscriber
                .weft
                .serve("ask", request -> answers[0] ? Mono.just(Payload.of(request.payload())) : Mono.never())
                .active());
        var answered = new AtomicInteger();
        List<Throwable> failures = keepAsking(answered);
        awaitLanes(2);
        answers[0] = false;
        world.run(Duration.ofMillis(10));
        subscriber.pause(Duration.ofSeconds(1));
        world.run(Duration.ofMillis(10));
        world.actors.clear();
        int open = asked - answered.get();

        subscriber.kill();
        Duration took = world.runUntil("every request has ended", () -> answered.get() + failures.size() == asked);

        assertThat(open).isGreaterThan(20);
        assertThat(took).isLessThan(Duration.ofSeconds(1));
        assertThat(failures)
                .extracting(failure -> ((WeftException) failure).reason())
                .containsOnly(Reason.RESPONDER_LOST, Reason.NO_RESPONDERS);
    }

    private void serve(World.Process client, AtomicInteger served) {
        world.await(client.weft
                .serve("ask", request -> {
                    served.incrementAndGet();
                    return Mono.just(Payload.of(request.payload()));
                })
                .active());
    }

    private List<Throwable> keepAsking(AtomicInteger answered) {
        List<Throwable> failures = new ArrayList<>();
        world.actors.add(() -> {
            for (int i = 0; i < 4; i++) {
                String text = Integer.toString(asked++);
                publisher
                        .weft
                        .request("ask", Payload.of(text))
                        .doOnNext(reply -> assertThat(reply.text()).isEqualTo(text))
                        .subscribe(reply -> answered.incrementAndGet(), failures::add);
            }
        });
        return failures;
    }
}
