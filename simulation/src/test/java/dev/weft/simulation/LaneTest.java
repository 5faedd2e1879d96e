package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.BrokerCounters;
import dev.weft.broker.Direction;
import dev.weft.broker.DropReason;
import dev.weft.broker.LatencyListener;
import dev.weft.client.Messages;
import dev.weft.client.Overflow;
import dev.weft.client.PolledReceiver;
import dev.weft.client.Sender;
import dev.weft.client.Subscribe;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.agrona.MutableDirectBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A route that gets a direct lane, and loses it again, keeps every promise. */
class LaneTest extends LaneScenario {
    @Test
    void oneWriteServesEverySubscriberWhileTheBrokerStandsStill() {
        List<Reader> readers =
                List.of(reader(subscriber, "s.x"), reader(subscriber, "s.*"), reader(world.connect("a"), ">"));
        Source source = stream(readers);
        awaitLanes(1);
        world.run(Duration.ofMillis(50));
        assertThat(commons.regions).hasSize(1);

        world.brokerProcess("a").pause(Duration.ofSeconds(1));
        world.run(Duration.ofMillis(100));
        long emitted = source.emitted;
        world.run(Duration.ofMillis(800));

        assertThat(readers).allMatch(reader -> reader.received > emitted + 200);
        assertWhole(source, readers);
    }

    @Test
    void theTotalsCountWhatPassedTheLane() {
        var latencies = new AtomicInteger();
        World other = new World(2);
        other.latencies = new LatencyListener() {
            @Override
            public void onDelivery(String fabric, long latencyNs) {
                latencies.incrementAndGet();
            }

            @Override
            public void onRoundTrip(String fabric, long roundTripNs) {}
        };
        try (other) {
            other.startMesh("a");
            World.Process client = other.connect("a");
            Reader first = Reader.active(other, other.connect("a"), "s", FAST);
            Reader second = Reader.active(other, client, "s", FAST);
            new Source(0, client, "s", () -> 100).limit(3000).publishSteadily(other, 3);
            BrokerCounters counters = other.broker("a").counters();
            other.runUntil("the lane is used", () -> counters.laneMessages() > 0);
            int latenciesBefore = latencies.get();
            other.runUntil("all has arrived", () -> first.received + second.received == 6000);
            other.runUntil("the idle lane is closed", () -> counters.lanes() == 0);

            assertThat(counters.messages("local", Direction.IN)).isEqualTo(3000);
            assertThat(counters.bytes("local", Direction.IN)).isEqualTo(300_000);
            assertThat(counters.messages("local", Direction.OUT)).isEqualTo(6000);
            assertThat(counters.bytes("local", Direction.OUT)).isEqualTo(600_000);
            assertThat(counters.laneMessages()).isBetween(3000L, 5999L);
            assertThat(latencies).hasValueGreaterThan(latenciesBefore + 100);
        }
    }

    @Test
    void anIdleLaneGivesAllItsMemoryBack() {
        List<Reader> readers = List.of(reader(subscriber, "s.x"));
        world.await(publisher.weft.publish("s.other", new byte[0]).then(publisher.weft.flush()));
        Source source = stream(readers);
        awaitLanes(1);
        long withLane = world.status("a").memoryUsedBytes();
        assertWhole(source, readers);

        world.runUntil("the lane is gone", () -> commons.regions.isEmpty() && commons.mappings == 0);
        assertThat(world.status("a").memoryUsedBytes()).isLessThan(withLane - 512 * 1024);
    }

    @Test
    void aLateSubscriberGetsAllThatFollowsActiveAndJoinsTheNextLane() {
        Reader early = reader(subscriber, "s.x");
        Source source = stream(List.of(early));
        awaitLanes(1);

        Reader late = reader(world.connect("a"), "s.*");
        late.expect(source);
        assertThat(counters().lanes()).isZero();
        awaitLanes(1);
        world.run(Duration.ofMillis(200));

        assertWhole(source, List.of(early, late));
    }

    @Test
    void aSubscriberOnAnotherHostGetsAllThatPassesTheLane() {
        world.startBroker(World.settings("b"));
        world.awaitMesh();
        Reader near = reader(subscriber, "s.x");
        Source source = stream(List.of(near));
        awaitLanes(1);

        Reader far = reader(world.connect("b"), "s.x");
        far.expect(source);
        awaitLanes(1);
        assertServedWithoutTheBroker(near);
        assertWhole(source, List.of(near, far));
    }

    static Stream<Subscribe> unfitForLanes() {
        return Stream.of(Subscribe.group("g"), Subscribe.defaults().overflow(Overflow.DROP_OLDEST));
    }

    @ParameterizedTest
    @MethodSource("unfitForLanes")
    void aSubscriptionThatALaneCannotServeGetsItsMessagesThroughTheBroker(Subscribe options) {
        Reader plain = reader(subscriber, "s.x");
        var received = new AtomicInteger();
        Messages unfit = subscriber.weft.subscribe("s.x", options);
        unfit.subscribe(message -> received.incrementAndGet());
        world.await(unfit.active());
        Source source = stream(List.of(plain));

        awaitLanes(1);
        assertServedWithoutTheBroker(plain);
        assertWhole(source, List.of(plain));
        world.run(Duration.ofMillis(300));
        assertThat(received).hasValue(source.emitted);
        assertThat(counters().messages("local", Direction.IN)).isEqualTo(source.emitted);
    }

    @Test
    void aSlowSubscriberElsewhereSetsThePaceOfASharedLane() {
        world.startBroker(World.settings("b"));
        world.awaitMesh();
        Reader near = reader(subscriber, "s.x");
        Reader far = Reader.active(world, world.connect("b"), "s.x", 5000);
        Source source = Source.flood(0, publisher, "s.x");
        awaitLanes(1);
        world.run(Duration.ofSeconds(3));

        long before = near.received;
        world.run(Duration.ofSeconds(10));

        assertThat(near.received - before).isBetween(40_000L, 60_000L);
        assertWhole(source, List.of(near, far));
    }

    @Test
    void aReaderThatLagsIsServedByTheBrokerAndReturnsWhenItHasCaughtUp() {
        Reader quick = reader(subscriber, "s.x");
        Reader laggard = reader(world.connect("a"), "s.x");
        Source source = stream(List.of(quick, laggard));
        awaitLanes(1);

        laggard.client.pause(Duration.ofSeconds(2));
        awaitLanes(0);
        long before = quick.received;
        assertNoLaneFor(Duration.ofSeconds(1));
        assertThat(quick.received).isGreaterThan(before + 1000);
        awaitLanes(1);

        assertWhole(source, List.of(quick, laggard));
    }

    @Test
    void aReaderThatStopsInALaneIsEndedAtTheStallLimit() {
        Reader quick = reader(subscriber, "s.x");
        var stuck = Reader.active(world, world.connect("a"), "s.x", 100_000);
        Source source = new Source(0, publisher, "s.x", () -> 2000).publishSteadily(world, 4);
        awaitLanes(1);

        stuck.client.pause(Duration.ofSeconds(8));
        world.runUntil("it has been ended", () -> stuck.failure != null);

        assertThat(((WeftException) stuck.failure).reason()).isEqualTo(Reason.STALLED);
        assertThat(stuck.breaches).isEmpty();
        assertThat(counters().dropped(DropReason.SUBSCRIBER_STALLED)).isPositive();
        assertWhole(source, List.of(quick));
    }

    @Test
    void aReaderThatDiesCostsTheOthersNothing() {
        Reader survivor = reader(subscriber, "s.x");
        Reader victim = reader(world.connect("a"), "s.x");
        Source source = stream(List.of(survivor));
        awaitLanes(1);
        victim.client.pause(Duration.ofSeconds(1));
        world.run(Duration.ofMillis(50));

        victim.client.kill();
        awaitLanes(0);
        awaitLanes(1);

        assertThat(counters().dropped(DropReason.SUBSCRIBER_GONE)).isGreaterThan(50);
        assertWhole(source, List.of(survivor));
    }

    @Test
    void whatWasFlushedIntoALaneOutlivesItsWriter() {
        Reader reader = reader(subscriber, "s.x");
        Source source = stream(List.of(reader));
        awaitLanes(1);
        subscriber.pause(Duration.ofMillis(200));
        world.run(Duration.ofMillis(50));
        source.limit(source.emitted);
        world.await(publisher.weft.flush());
        assertThat(counters().lanes()).isOne();
        assertThat(reader.received).isLessThan(source.emitted);

        publisher.kill();

        world.runUntil("all has arrived", () -> reader.received == source.emitted);
        assertThat(reader.breaches).isEmpty();
    }

    @Test
    void aKilledBrokerIsAGapForTheReadersOfItsLanes() {
        Reader reader = reader(subscriber, "s.x");
        stream(List.of(reader));
        awaitLanes(1);

        world.brokerProcess("a").kill();
        world.runUntil("the reader is told", () -> reader.failure != null);

        assertThat(((WeftException) reader.failure).reason()).isEqualTo(Reason.GAP);
        assertThat(reader.breaches).isEmpty();
        world.runUntil("only the dead broker has the lane mapped", () -> commons.mappings <= 1);
    }

    @Test
    void aMessageThatIsTooLargeForTheLaneKeepsItsPlace() {
        Reader reader = reader(subscriber, "s.x");
        int[] size = {64};
        Source source = new Source(0, publisher, "s.x", () -> {
                    int next = size[0];
                    size[0] = 64;
                    return next;
                })
                .publishSteadily(world, 4);
        reader.expect(source);
        awaitLanes(1);

        size[0] = World.MAX_MESSAGE;
        awaitLanes(0);

        assertWhole(source, List.of(reader));
    }

    @Test
    void aMessageThatIsCommittedLaterLeavesThoughTheNextClaimIsAlwaysOpen() {
        Reader reader = reader(subscriber, "s.x");
        var source = new Source(0, publisher, "s.x", () -> 64);
        Sender sender = publisher.weft.sender("s.x");
        MutableDirectBuffer[] claim = {null};
        world.actors.add(() -> {
            for (int i = 0; i < 3; i++) {
                if (claim[0] != null) {
                    claim[0].putBytes(0, source.next());
                    sender.commitLater();
                }
                claim[0] = sender.tryClaim(64);
            }
        });
        awaitLanes(1);
        world.run(Duration.ofMillis(50));

        for (int step = 0; step < 200; step++) {
            world.run(World.STEP);
            assertThat(source.emitted - reader.received).isLessThan(20);
        }
        assertThat(counters().lanes()).isOne();
        assertThat(reader.breaches).isEmpty();
    }

    @Test
    void aLaneTakesTurnsWithABacklogFromTheBroker() {
        List<Integer> senders = new ArrayList<>();
        Messages messages = subscriber.weft.subscribe("s.*");
        messages.subscribe(message -> senders.add(Source.idOf(message.payload())));
        world.await(messages.active());
        stream(List.of());
        new Source(1, world.connect("a", ROOMY.withLanes(false)), "s.y", () -> 64).publishSteadily(world, 4);
        awaitLanes(1);
        world.run(Duration.ofMillis(50));

        subscriber.pause(Duration.ofMillis(200));
        senders.clear();
        world.runUntil("it has caught up", () -> senders.size() > 700);

        assertThat(senders.subList(0, 100)).filteredOn(id -> id == 0).hasSizeGreaterThan(15);
    }

    @Test
    void aPollReturnsWhileTheBrokerHasMoreForIt() {
        PolledReceiver receiver =
                subscriber.weft.receivePolled("s.x", Subscribe.defaults(), view -> world.run(World.STEP));
        world.await(receiver.active());
        new Source(0, publisher, "s.x", () -> 64).limit(2000).publishSteadily(world, 1);
        world.run(Duration.ofMillis(100));

        int received = receiver.poll();

        assertThat(received).isBetween(1, 100);
        while (received < 2000) {
            int more = receiver.poll();
            assertThat(more).isPositive();
            received += more;
        }
    }

    @Test
    void withoutSharedMemoryTheRouteStaysWithTheBroker() {
        Reader reader = reader(subscriber, "s.x");
        commons.isFull = true;
        Source source = stream(List.of(reader));
        assertNoLaneFor(Duration.ofSeconds(1));
        commons.isFull = false;
        commons.deniesClients = true;
        assertNoLaneFor(Duration.ofSeconds(6));
        commons.deniesClients = false;
        awaitLanes(1);

        assertWhole(source, List.of(reader));
    }

    @Test
    void aClientCanRefuseLanes() {
        Reader reader = reader(world.connect("a", ROOMY.withLanes(false)), "s.x");
        Source source = stream(List.of(reader));

        assertNoLaneFor(Duration.ofSeconds(1));
        assertWhole(source, List.of(reader));
    }
}
