package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.BrokerSettings;
import dev.weft.client.Overflow;
import dev.weft.client.Subscribe;
import dev.weft.client.WeftOptions;
import dev.weft.fabric.Link;
import java.time.Duration;
import java.util.ArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Flux;

/** What is congested slows nothing else, with the default budgets. */
class IsolationTest {
    private final World world = new World(1);

    @BeforeEach
    void start() {
        world.startBroker(BrokerSettings.named("a"));
        world.startBroker(BrokerSettings.named("b"));
        world.awaitMesh();
    }

    @AfterEach
    void close() {
        world.close();
    }

    @ParameterizedTest(name = "subscribers on {0}, in groups {1}")
    @CsvSource({"a, false", "b, false", "a, true"})
    void tenThousandCongestedSubjectsLeaveAnotherItsRate(String host, boolean inGroups) {
        World.Process publisher = connect("a");
        World.Process subscriber = connect(host);
        Reader quick = Reader.active(world, subscriber, "quick", 1e9);
        double before = rateOf(new Source(0, publisher, "quick", () -> 1000), quick);

        var slow = new ArrayList<Worker>();
        for (int i = 0; i < 10_000; i++) {
            slow.add(Worker.start(
                    world,
                    subscriber,
                    "slow." + i,
                    inGroups ? Subscribe.group("g") : Subscribe.defaults(),
                    Duration.ofSeconds(20)));
        }
        world.runUntil("all are active", () -> slow.get(slow.size() - 1).active);
        // One after another, so that each could spend the publisher's whole allowance.
        for (int i = 0; i < slow.size(); i++) {
            publisher
                    .weft
                    .publish("slow." + i, Flux.<byte[]>generate(sink -> sink.next(new byte[1000])))
                    .subscribe();
            world.run(i < 200 ? Duration.ofMillis(20) : i % 10 == 0 ? World.STEP : Duration.ZERO);
        }
        world.runUntil("all are held", () -> world.status(host).holds() >= slow.size());

        assertThat(rateOf(new Source(1, publisher, "quick", () -> 1000), quick)).isGreaterThan(0.9 * before);
        assertThat(slow).allMatch(worker -> !worker.ended.isDone() && !worker.jobs.isEmpty());
        assertThat(quick.breaches).isEmpty();

        world.start("newcomer", WeftOptions.defaults().withUrls("slow://a"));
        world.run(Duration.ofMillis(100));
        assertThat(bytesSentTo("newcomer"))
                .as("what an idle client is told of the holds")
                .isBetween(1L, 10_000L);
    }

    @Test
    void aGroupsKeptJobsLeaveOtherQueuesTheirBacklog() {
        World.Process publisher = connect("a");
        new Worker(world, connect("a"), "jobs", Subscribe.group("g"), Duration.ZERO).dispose();
        world.run(Duration.ofMillis(100));
        new Source(0, publisher, "jobs", () -> 10_000).publishFlux().finishAt(world, 4000);
        new Worker(world, connect("a"), "jobs", Subscribe.group("g"), Duration.ofHours(1));

        Reader.active(world, connect("a"), "other", 0);
        new Source(1, publisher, "other", () -> 1000).publishFlux().finishAt(world, 500);

        assertThat(world.status("a").holds()).isZero();
    }

    @Test
    void aSubscriptionThatFailsOnOverflowHasItsWholeBufferBehindAPausedBroker() {
        var far = new Worker(world, connect("b"), "x", Subscribe.defaults().overflow(Overflow.FAIL), Duration.ZERO);
        far.hurry();
        Reader.active(world, connect("b"), "y", 1e9);
        World.Process publisher = connect("a");

        world.brokerProcess("b").pause(Duration.ofSeconds(1));
        Source.steady(1, world, publisher, "y");
        new Source(0, publisher, "x", () -> 1000).publishFlux().finishAt(world, 5000);

        world.runUntil("all have come", () -> far.jobs.size() == 5000 || far.ended.isDone());
        assertThat(far.ended).isNotDone();
    }

    @ParameterizedTest(name = "{0}, {1} bytes")
    @CsvSource({"DROP_OLDEST, 1000", "LATEST, 1000", "DROP_OLDEST, 100000"})
    void aDroppingSubscriptionBehindASlowLinkHoldsNobodyAndCountsWhatItMisses(Overflow overflow, int size) {
        World.Process publisher = connect("a");
        Reader near = Reader.active(world, connect("a"), "x.busy", 1e9);
        double before = rateOf(new Source(0, publisher, "x.busy", () -> size), near);
        long[] dropped = {0};
        var far = new Worker(
                world,
                connect("b"),
                "x.*",
                Subscribe.defaults().overflow(overflow).buffer(10_000, 1 << 20).onDrop(count -> dropped[0] += count),
                Duration.ZERO);
        far.hurry();
        slowDownTheNetwork();

        new Source(2, publisher, "x.ahead", () -> 1000).limit(1500).publishFlux();
        world.run(Duration.ofMillis(50));
        new Source(3, publisher, "x.quiet", () -> 64).limit(1).publishFlux();
        var source = new Source(1, publisher, "x.busy", () -> size);
        assertThat(rateOf(source, near)).isGreaterThan(0.9 * before);

        world.run(Duration.ofSeconds(5));
        assertThat(dropped[0]).isGreaterThan(source.emitted / 2).isEqualTo(source.emitted + 1501 - far.jobs.size());
        assertThat(Source.numberOf(far.jobs.get(far.jobs.size() - 1).payload())).isEqualTo(source.emitted - 1);
        if (overflow == Overflow.LATEST) {
            assertThat(far.jobs).anyMatch(message -> message.subject().equals("x.quiet"));
        }
        assertThat(far.gaps).isZero();
    }

    @Test
    void aSubscriptionThatJoinsADroppingOneBehindASlowLinkMissesNothing() {
        new Worker(world, connect("b"), "x", Subscribe.defaults().overflow(Overflow.DROP_OLDEST), Duration.ZERO)
                .hurry();
        slowDownTheNetwork();
        Source source = new Source(0, connect("a"), "x", () -> 1000).publishFlux();
        world.run(Duration.ofSeconds(1));

        Reader reader = Reader.active(world, connect("b"), "x", 1e9);
        reader.expect(source);
        world.run(Duration.ofSeconds(2));
        source.finish(world);

        world.runUntil("all have come", () -> reader.hasAllOf(source));
        assertThat(reader.breaches).isEmpty();
        assertThat(reader.failure).isNull();
    }

    private World.Process connect(String host) {
        return world.connect(host, WeftOptions.defaults().withLanes(false));
    }

    private long bytesSentTo(String host) {
        return world.network.links().stream()
                .filter(link -> link.remote().equals(host))
                .mapToLong(link -> link.bytesSent)
                .sum();
    }

    private void slowDownTheNetwork() {
        world.network.links().stream()
                .filter(link -> link.capabilities() != Network.LOCAL)
                .forEach(link -> link.capacity = 2 * Link.MAX_FRAME_LENGTH);
    }

    /** Messages a second, once it has got going. */
    private double rateOf(Source source, Reader reader) {
        source.publishFlux();
        world.run(Duration.ofSeconds(1));
        long before = reader.received;
        world.run(Duration.ofSeconds(2));
        double rate = (reader.received - before) / 2.0;
        source.limit(0);
        world.runUntil("all have come", () -> source.finished && reader.hasAllOf(source));
        return rate;
    }
}
