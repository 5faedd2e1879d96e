package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.broker.DropReason;
import dev.weft.client.Payload;
import dev.weft.client.Responder;
import dev.weft.client.Subscribe;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Mono;

/** A group whose last member has left. */
class GroupGraceTest {
    private static final Subscribe GROUP = Subscribe.group("g");
    private final World world = new World(1);

    @AfterEach
    void close() {
        world.close();
    }

    @BeforeEach
    void start() {
        world.step = Duration.ofMillis(10);
        world.startMesh("a", "b");
    }

    @ParameterizedTest(name = "from {0} to {1}")
    @CsvSource({"a, a", "b, b", "a, b", "b, a"})
    void theNextMemberGetsTheBacklogAndWhatCameMeanwhile(String first, String second) {
        var before = new Worker(world, world.connect(first), "jobs", GROUP, Duration.ofMillis(100));
        World.Process publisher = world.connect("a");
        Source.flood(0, publisher, "jobs").finishAt(world, 500);
        before.dispose();
        world.run(Duration.ofSeconds(110));
        Source.flood(1, publisher, "jobs").finishAt(world, 5000);
        assertThat(world.status("a").holds()).isZero();

        Worker after = quickWorker(second);
        world.runUntil("all are done", () -> before.jobs.size() + after.jobs.size() >= 5500);

        assertThat(new HashSet<>(Worker.jobsOf(List.of(before, after))).size()).isEqualTo(5500);
        assertThat(after.gaps).isZero();
    }

    @Test
    void whatFindsNoRoomIsCountedAndIsAGapBehindTheRest() {
        quickWorker("b").dispose();
        new Source(0, world.connect("a"), "jobs", () -> 8000).publishFlux().finishAt(world, 1000);
        long dropped = dropped("a", DropReason.GROUP_OVERFLOW);

        Worker next = quickWorker("b");
        world.runUntil("it is told", () -> next.gaps > 0);

        assertThat(dropped).isBetween(700L, 800L);
        assertThat(next.jobs).hasSize(1000 - (int) dropped);
    }

    @Test
    void ifNobodyComesBackTheLossIsCounted() {
        quickWorker("b").dispose();
        Source.flood(0, world.connect("a"), "jobs").finishAt(world, 100);

        Duration kept = world.runUntil("they are dropped", () -> dropped("a", DropReason.GROUP_ABANDONED) == 100);

        assertThat(kept).isBetween(Duration.ofSeconds(119), Duration.ofSeconds(121));
    }

    @Test
    void theBacklogOutlivesEveryBrokerThatStopsInGoodOrder() {
        quickWorker("b").dispose();
        int published = 0;
        for (String host : List.of("a", "b", "a")) {
            World.Process publisher = world.connect(host);
            Source.flood(published, publisher, "jobs").finishAt(world, 100);
            published += 100;
            publisher.kill();
            world.broker(host).stop();
            world.runUntil("it has stopped", () -> !world.hosts().contains(host));
            world.startMesh(host);
        }

        Worker next = quickWorker("a");
        world.runUntil("all are done", () -> next.jobs.size() == 300);
        assertThat(next.gaps).isZero();
    }

    @Test
    void aBacklogThatIsLostWithItsBrokerIsAGapForTheNextMember() {
        quickWorker("b").dispose();
        World.Process publisher = world.connect("a");
        Source.flood(0, publisher, "jobs").finishAt(world, 100);
        publisher.kill();
        world.run(Duration.ofMillis(100));
        world.brokerProcess("a").kill();
        world.startMesh("a");

        Worker next = quickWorker("b");

        world.runUntil("it is told", () -> next.gaps > 0);
    }

    @Test
    void theOnlyMemberThatDiesWithItsBrokerIsAGapForTheNext() {
        Worker lost = quickWorker("b");
        Source.steady(0, world, world.connect("a"), "jobs");
        world.run(Duration.ofSeconds(1));
        lost.client.kill();
        world.brokerProcess("b").kill();
        world.run(Duration.ofSeconds(3));
        world.startMesh("b");
        world.run(Duration.ofSeconds(1));

        Worker next = quickWorker("b");

        world.runUntil("it is told", () -> next.gaps > 0);
    }

    @Test
    void aBrokerWithNoGraceKeepsNothing() {
        quickWorker("b").dispose();
        world.run(Duration.ofMillis(100));
        world.startBroker(World.settings("c").withGroupGrace(Duration.ZERO));

        Source.flood(0, world.connect("c"), "jobs").finishAt(world, 10);
        world.run(Duration.ofSeconds(1));

        assertThat(dropped("c", DropReason.NO_SUBSCRIBER)).isEqualTo(10);
    }

    @Test
    void aRequestStillFailsAtOnce() {
        Responder responder = world.connect("b").weft.serve("ask", request -> Mono.just(Payload.of("")));
        world.await(responder.active());
        responder.dispose();
        world.run(Duration.ofMillis(100));

        var reply = world.connect("a").weft.request("ask", Payload.of("")).toFuture();
        world.run(Duration.ofMillis(50));

        assertThatThrownBy(() -> reply.getNow(null)).hasMessageContaining("no responders");
    }

    private Worker quickWorker(String host) {
        var worker = new Worker(world, world.connect(host), "jobs", GROUP, Duration.ZERO);
        worker.hurry();
        return worker;
    }

    private long dropped(String host, DropReason reason) {
        return world.broker(host).counters().dropped(reason);
    }
}
