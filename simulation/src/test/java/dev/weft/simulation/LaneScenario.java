package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.BrokerCounters;
import dev.weft.client.WeftOptions;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A broker with shared memory, and two clients that could use a lane. */
abstract class LaneScenario {
    static final WeftOptions ROOMY = WeftOptions.defaults().withMemoryBudget(4L * World.BUDGET);
    static final double FAST = 1e9;

    final World world = new World(1);
    SimulatedCommons commons;
    World.Process publisher;
    World.Process subscriber;

    @BeforeEach
    void start() {
        world.startBroker(
                World.settings("a").withMemoryBudget(8L * World.BUDGET).withStallLimit(Duration.ofSeconds(3)));
        commons = world.network.commonsOn("a");
        publisher = world.connect("a", ROOMY);
        subscriber = world.connect("a", ROOMY);
    }

    @AfterEach
    void stop() {
        world.close();
    }

    Reader reader(World.Process client, String pattern) {
        return Reader.active(world, client, pattern, FAST);
    }

    Source stream(List<Reader> readers) {
        var source = new Source(0, publisher, "s.x", () -> 64);
        readers.forEach(reader -> reader.expect(source));
        return source.publishSteadily(world, 4);
    }

    BrokerCounters counters() {
        return world.broker("a").counters();
    }

    void awaitLanes(int count) {
        world.runUntil(count + " lanes are open", () -> counters().lanes() == count);
    }

    /** For as long as the session has room for the copies. */
    void assertServedWithoutTheBroker(Reader reader) {
        world.run(Duration.ofMillis(100));
        world.brokerProcess("a").pause(Duration.ofMillis(150));
        world.run(Duration.ofMillis(10));
        long before = reader.received;
        world.run(Duration.ofMillis(40));
        assertThat(reader.received).isGreaterThan(before + 60);
    }

    void assertNoLaneFor(Duration time) {
        Runnable check = () -> assertThat(counters().lanes()).isZero();
        world.actors.add(check);
        world.run(time);
        world.actors.remove(check);
    }

    void assertWhole(Source source, List<Reader> readers) {
        source.limit(source.emitted);
        world.runUntil("all has arrived", () -> readers.stream().allMatch(reader -> reader.hasAllOf(source)));
        assertThat(source.failure).isNull();
        for (Reader reader : readers) {
            assertThat(reader.received).isPositive();
            assertThat(reader.breaches).isEmpty();
            assertThat(reader.failure).isNull();
        }
    }
}
