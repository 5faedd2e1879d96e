package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.DropReason;
import dev.weft.client.Payload;
import dev.weft.client.Subscribe;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

class GroupTest {
    private static final Subscribe GROUP = Subscribe.group("g");
    private static final Duration FOREVER = Duration.ofDays(1);

    private final World world = new World(1);
    private final List<Worker> workers = new ArrayList<>();

    GroupTest() {
        world.startMesh("a", "b", "c");
    }

    @AfterEach
    void stop() {
        world.close();
    }

    @Test
    void localMemberGetsEverythingWhileItHasRoom() {
        Worker remote = worker("b", Duration.ZERO);
        Worker local = worker("a", Duration.ZERO);
        World.Process publisher = world.connect("a");

        for (int i = 0; i < 20; i++) {
            world.await(publisher.weft.publish("jobs", new byte[1]));
            world.run(Duration.ofMillis(20));
        }

        assertThat(local.jobs).hasSize(20);
        assertThat(remote.jobs).isEmpty();
    }

    @Test
    void unequalWorkersAllRunNearTheirCapacity() {
        List.of("a", "a", "b").forEach(host -> worker(host, Duration.ofMillis(500)));
        List.of("b", "c", "c").forEach(host -> worker(host, Duration.ofMillis(200)));
        Source.flood(0, world.connect("a"), "jobs");
        Source.flood(1, world.connect("c"), "jobs");

        world.run(Duration.ofSeconds(20));

        for (Worker worker : workers) {
            assertThat(worker.jobs.size()).isGreaterThanOrEqualTo((int) (18_000 / worker.timePerJob.toMillis()));
        }
        assertThat(Worker.jobsOf(workers)).doesNotHaveDuplicates();
    }

    @Test
    void publishersBesideTheWorkersDoNotStarveThoseElsewhere() {
        Worker worker = worker("a", Duration.ofMillis(20));
        Source.flood(0, world.connect("a"), "jobs");
        world.run(Duration.ofSeconds(1));
        Source.flood(1, world.connect("b"), "jobs");

        world.run(Duration.ofSeconds(5));

        assertThat(worker.jobs)
                .filteredOn(job -> Source.idOf(job.payload()) == 1)
                .hasSizeGreaterThan(50);
    }

    @Test
    void memberThatGetsStuckGivesBackWhatItWasSentAhead() {
        Worker stuck = worker("a", Duration.ZERO);
        worker("b", Duration.ZERO);
        Source source = Source.flood(0, world.connect("a"), "jobs");
        world.runUntil("it runs fast", () -> stuck.jobs.size() > 2000);

        stuck.timePerJob = FOREVER;
        source.limit(source.emitted);

        assertThat(world.runUntil("every job is begun", () -> Worker.count(workers) == source.emitted))
                .isLessThan(Duration.ofSeconds(1));
        assertThat(new HashSet<>(Worker.jobsOf(workers)).size()).isEqualTo(source.emitted);
    }

    @Test
    void onlyMemberGetsJobsInOrderThoughItGivesSomeBack() {
        Worker worker = worker("b", Duration.ZERO);
        new Source(0, world.connect("a"), "jobs", () -> 64).limit(5000).publishFlux();
        world.runUntil("it runs fast", () -> worker.jobs.size() > 500);
        worker.timePerJob = Duration.ofMillis(500);
        world.run(Duration.ofSeconds(2));
        worker.timePerJob = Duration.ZERO;

        world.runUntil("every job is begun", () -> worker.jobs.size() == 5000);

        assertThat(Worker.jobsOf(workers)).isSorted();
    }

    @Test
    void membersThatCancelOrDrainLoseNoJob() {
        for (Subscribe options : List.of(GROUP, Subscribe.group("k").byKey())) {
            workers.clear();
            workers.add(new Worker(world, world.connect("b"), "jobs", options, Duration.ZERO));
            Source source = new Source(
                            0, world.connect("a"), "jobs", () -> world.random.nextInt(200) == 0 ? 50_000 : 64)
                    .publishSingly(world);
            for (int round = 0; round < 12; round++) {
                Worker old = workers.get(round);
                workers.add(new Worker(
                        world,
                        world.connect(world.pick(world.hosts())),
                        "jobs",
                        options,
                        Duration.ofMillis(round % 3 * 2)));
                world.run(Duration.ofMillis(200));
                if (round % 2 == 0) {
                    old.dispose();
                } else {
                    world.await(old.client.weft.drain());
                    assertThat(old.ended).isCompleted();
                }
            }
            source.limit(source.emitted);

            world.runUntil("every job is begun", () -> Worker.count(workers) >= source.emitted);
            assertThat(new HashSet<>(Worker.jobsOf(workers)).size())
                    .isEqualTo(source.emitted)
                    .isEqualTo(Worker.count(workers));
        }
    }

    @Test
    void eachKeyGoesToOneMemberInOrderFromEveryHost() {
        for (String host : List.of("a", "b", "b", "c")) {
            workers.add(new Worker(world, world.connect(host), "jobs", GROUP.byKey(), Duration.ZERO));
        }
        for (String host : world.hosts()) {
            world.connect(host)
                    .weft
                    .publishAll(
                            "jobs",
                            Flux.range(0, 1000)
                                    .map(i -> Payload.of(i.toString())
                                            .withKey("k" + i % 100)
                                            .withHeader("host", host)))
                    .subscribe();
        }

        world.runUntil("every job is begun", () -> Worker.count(workers) == 3000);

        for (Worker worker : workers) {
            assertThat(worker.jobs).isNotEmpty();
            var byKey = worker.jobs.stream()
                    .collect(Collectors.groupingBy(job -> job.headers().get(Payload.KEY)));
            assertThat(byKey.values())
                    .allSatisfy(jobs -> assertThat(jobs)
                            .hasSize(30)
                            .filteredOn(job -> job.headers().get("host").equals("a"))
                            .map(job -> Integer.parseInt(job.text()))
                            .isSorted());
        }
    }

    @Test
    void eachGroupAndEachPlainSubscriptionGetsItsOwnCopy() {
        worker("b", Duration.ZERO);
        workers.add(new Worker(world, world.connect("b"), "jobs", Subscribe.group("other"), Duration.ZERO));
        workers.add(new Worker(world, world.connect("b"), "*", Subscribe.defaults(), Duration.ZERO));
        new Source(0, world.connect("a"), "jobs", () -> 64).limit(300).publishFlux();

        world.run(Duration.ofSeconds(5));

        assertThat(workers).allMatch(worker -> worker.jobs.size() == 300);
    }

    @Test
    void groupThatHoldsPublishersAndTakesNothingIsEndedAtTheStallLimit() {
        Worker stuck = worker("b", FOREVER);
        Source source = Source.flood(0, world.connect("a"), "jobs");
        world.run(Duration.ofSeconds(25));
        assertThat(source.emitted).isLessThan(5000);
        source.limit(source.emitted);

        world.runUntil("it is ended", stuck.ended::isDone);

        assertThat(stuck.ended
                        .handle((done, error) -> ((WeftException) error).reason())
                        .join())
                .isEqualTo(Reason.STALLED);
        world.runUntil("the publisher is let go", () -> source.finished);
        Worker next = worker("b", Duration.ZERO);
        world.runUntil("the next member has the rest", () -> stuck.jobs.size() + next.jobs.size() == source.emitted);
    }

    @Test
    void keyedMemberThatCancelsAfterAMoveCausesAGapAndIsCounted() {
        var stuck = new Worker(world, world.roam("a", List.of("b")), "jobs", GROUP.byKey(), FOREVER);
        new Source(0, world.connect("c"), "jobs", () -> 64).limit(100).publishFlux();
        world.run(Duration.ofSeconds(1));
        world.broker("a").stop();
        world.runUntil("it has stopped", () -> !world.hosts().contains("a"));
        var heir = new Worker(world, world.connect("c"), "jobs", GROUP.byKey(), Duration.ZERO);

        stuck.dispose();

        world.runUntil("the other member is told", () -> heir.gaps == 1);
        assertThat(world.broker("b").counters().dropped(DropReason.SUBSCRIBER_GONE))
                .isEqualTo(99);
    }

    @Test
    void stuckMembersThatKeepTheMemoryForLargeMessagesAreEnded() {
        World.Process publisher = world.connect("a");
        for (int i = 0; i < 4; i++) {
            workers.add(new Worker(world, world.connect("a"), "jobs." + i, GROUP.byKey(), FOREVER));
            world.await(publisher.weft.publish("jobs." + i, new byte[1]));
            world.await(publisher.weft.publish("jobs." + i, new byte[World.MAX_MESSAGE]));
        }

        assertThat(world.runUntil(
                        "there is room",
                        publisher.weft.publish("x", new byte[World.MAX_MESSAGE]).toFuture()::isDone))
                .isBetween(Duration.ofSeconds(29), Duration.ofSeconds(31));
    }

    private Worker worker(String host, Duration timePerJob) {
        workers.add(new Worker(world, world.connect(host), "jobs", GROUP, timePerJob));
        return workers.get(workers.size() - 1);
    }
}
