package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.DropReason;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.WeftOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FlowControlTest {
    private final World world = new World(1);

    @BeforeEach
    void startBrokers() {
        world.startMesh("a", "b");
    }

    @AfterEach
    void stop() {
        world.close();
    }

    @ParameterizedTest(name = "publisher on {0}")
    @ValueSource(strings = {"a", "b"})
    void slowSubscriberSetsThePaceOfItsSubjectAlone(String publisherHost) {
        World.Process publisher = world.connect(publisherHost);
        World.Process subscriber = world.connect("b");
        Reader slow = Reader.active(world, subscriber, "slow", 100);
        Reader other = Reader.active(world, subscriber, "other", 2000);
        Source toSlow = Source.flood(0, publisher, "slow");
        Source.flood(1, publisher, "other");
        world.run(Duration.ofSeconds(4)); // buffers fill, and the 256 payloads requested ahead leave

        for (int second = 0; second < 40; second++) {
            int emitted = toSlow.emitted;
            long received = other.received;
            world.run(Duration.ofSeconds(1));
            assertThat(toSlow.emitted - emitted)
                    .as("published in second %d", second)
                    .isBetween(80, 120);
            assertThat(other.received - received).isBetween(1900L, 2100L);
        }
        assertThat(slow.failure).isNull();
        assertThat(slow.breaches).isEmpty();
    }

    @Test
    void publishersShareASlowSubscribersPace() {
        Reader.active(world, world.connect("b"), "slow.*", 200);
        List<Source> sources = IntStream.range(0, 4)
                .mapToObj(i -> Source.flood(i, world.connect(i < 2 ? "a" : "b"), "slow." + i))
                .toList();
        world.run(Duration.ofSeconds(7));
        List<Integer> before = sources.stream().map(source -> source.emitted).toList();

        world.run(Duration.ofSeconds(20));

        sources.forEach(
                source -> assertThat(source.emitted - before.get(source.id)).isBetween(800, 1200));
    }

    @Test
    void fiftyPublishersAndAStalledSubscriberLeaveRoomForOtherTraffic() {
        Reader.active(world, world.connect("b"), "stuck", 0);
        Reader bystander = Reader.active(world, world.connect("b"), "other", 1e9);
        var publishers = new ArrayList<World.Process>();
        for (int i = 0; i < 50; i++) {
            publishers.add(world.connect("a"));
        }
        for (int i = 0; i < 50; i++) {
            Source.flood(i, publishers.get(i), "stuck");
        }
        world.run(Duration.ofSeconds(3));

        new Source(99, publishers.get(0), "other", () -> 64).limit(50_000).publishFlux();

        assertThat(world.runUntil("the other subject flows", () -> bystander.received == 50_000))
                .isLessThan(Duration.ofSeconds(10));
    }

    @Test
    void subscriberThatHoldsPublishersWithoutProgressIsEndedAndTold() {
        Reader stuck = Reader.active(world, world.connect("b"), "x", 0);
        Reader healthy = Reader.active(world, world.connect("b"), "x", 1e9);
        Source source = new Source(0, world.connect("a"), "x", () -> 64).limit(30_000);
        healthy.expect(source);
        source.publishFlux();

        Duration waited = world.runUntil("the publisher is free", () -> source.finished && healthy.hasAllOf(source));

        assertThat(waited).isBetween(Duration.ofSeconds(30), Duration.ofSeconds(35));
        assertThat(healthy.breaches).isEmpty();
        assertThat(world.broker("b").counters().dropped(DropReason.SUBSCRIBER_STALLED))
                .isPositive();
        stuck.messagesPerSecond = 1e9;
        world.runUntil("the subscriber is told", () -> stuck.failure != null);
        assertThat(((WeftException) stuck.failure).reason()).isEqualTo(Reason.STALLED);
    }

    @Test
    void idleSubscriberThatHoldsNobodyIsLeftAlone() {
        Reader idle = Reader.active(world, world.connect("a"), "x", 0);
        new Source(0, world.connect("a"), "x", () -> 64).limit(1300).publishFlux();
        world.run(Duration.ofSeconds(40));

        idle.messagesPerSecond = 1e9;
        world.runUntil("all have come", () -> idle.received == 1300);

        assertThat(idle.failure).isNull();
    }

    @Test
    void heldPublishFailsAtItsDeadlineAndIsNotDelivered() {
        Reader stuck = Reader.active(world, world.connect("a"), "x", 0);
        Source flood = Source.flood(0, world.connect("a"), "x");
        world.run(Duration.ofSeconds(1));
        Weft weft = world.connect("a", WeftOptions.defaults().withPublishTimeout(Duration.ofSeconds(2))).weft;

        CompletableFuture<Void> published = weft.publish("x", new byte[64]).toFuture();
        CompletableFuture<Void> flushed = weft.flush().toFuture();
        Duration waited = world.runUntil("the publish ends", published::isDone);

        assertThat(reasonOf(published)).isEqualTo(Reason.HELD);
        assertThat(reasonOf(flushed)).isEqualTo(Reason.HELD);
        assertThat(waited).isBetween(Duration.ofMillis(2000), Duration.ofMillis(2200));
        flood.limit(0);
        stuck.messagesPerSecond = 1e9;
        world.run(Duration.ofSeconds(2));
        assertThat(stuck.received).isEqualTo(flood.emitted);
    }

    @Test
    void heldPublishesPastTheByteLimitFailAtOnceAndFlushWaitsForTheRest() {
        Reader stuck = Reader.active(world, world.connect("a"), "x", 0);
        Source flood = Source.flood(0, world.connect("a"), "x");
        world.run(Duration.ofSeconds(1));
        World.Process client = world.connect("a", WeftOptions.defaults().withMemoryBudget(1024 * 1024));
        var accepted = new Source(1, client, "x", () -> 100_000);

        CompletableFuture<Void> first =
                client.weft.publish("x", accepted.next()).toFuture();
        client.weft.publish("x", accepted.next()).subscribe();
        CompletableFuture<Void> third =
                client.weft.publish("x", new byte[100_000]).toFuture();
        CompletableFuture<Void> flushed = client.weft.flush().toFuture();
        world.run(Duration.ofSeconds(1));

        assertThat(reasonOf(third)).isEqualTo(Reason.HELD);
        assertThat(first).isNotDone();
        assertThat(flushed).isNotDone();
        flood.limit(0);
        stuck.messagesPerSecond = 1e9;
        world.runUntil("the flush ends", flushed::isDone);
        assertThat(flushed).isCompleted();
        assertThat(first).isCompleted();
    }

    @Test
    void smallMessagesPassALargeOneOfAnotherSubject() {
        World.Process publisher = world.connect("a");
        Weft subscriber = world.connect("b").weft;
        var order = new ArrayList<String>();
        var all = subscriber.subscribe(">");
        all.subscribe(message -> order.add(message.subject() + ":" + message.payload().length));
        world.runUntil("active", all.active().toFuture()::isDone);

        publisher.weft.publish("big", new byte[World.MAX_MESSAGE]).subscribe();
        publisher.weft.publish("big", new byte[1]).subscribe();
        publisher.weft.publish("small", new byte[2]).subscribe();
        world.runUntil("all have come", () -> order.size() == 3);

        assertThat(order).containsExactly("small:2", "big:" + World.MAX_MESSAGE, "big:1");
    }

    @Test
    void largeMessagesStuckOnTheWayToAPeerHoldNoOtherSubject() {
        Reader.active(world, world.connect("b"), "big", 0);
        Reader bystander = Reader.active(world, world.connect("b"), "other", 1e9);
        for (int i = 0; i < 10; i++) {
            new Source(i, world.connect("a"), "big", () -> World.MAX_MESSAGE).publishFlux();
        }
        world.run(Duration.ofSeconds(3));

        new Source(99, world.connect("a"), "other", () -> 64).limit(50_000).publishFlux();

        assertThat(world.runUntil("the other subject flows", () -> bystander.received == 50_000))
                .isLessThan(Duration.ofSeconds(10));
    }

    @Test
    void subscriptionsThatKeepAllOfTheClientsMemoryAreEndedAndNotTheOneThatWaitsForIt() {
        World.Process subscriber = world.connect("a", WeftOptions.defaults().withMemoryBudget(4L * World.MAX_MESSAGE));
        List<Reader> hoarders =
                List.of(Reader.active(world, subscriber, "big", 0), Reader.active(world, subscriber, "big", 0));
        Reader idle = Reader.active(world, subscriber, "small", 0);
        Reader healthy = Reader.active(world, subscriber, "other", 1e9);
        World.Process publisher = world.connect("a");
        new Source(0, publisher, "big", () -> World.MAX_MESSAGE).limit(1).publishFlux();
        new Source(1, publisher, "small", () -> 64).limit(1).publishFlux();
        world.run(Duration.ofSeconds(1));

        new Source(2, publisher, "other", () -> 20_000).limit(200).publishFlux();
        world.runUntil("the healthy one has everything", () -> healthy.received == 200);

        assertThat(hoarders).allMatch(hoarder -> ((WeftException) hoarder.failure).reason() == Reason.STALLED);
        assertThat(idle.failure).isNull();
    }

    @Test
    void manySlowSubscriptionsLeaveTheirClientRoomForAQuickOne() {
        World.Process subscriber = world.connect("a");
        World.Process publisher = world.connect("a");
        for (int i = 0; i < 70; i++) {
            Reader.active(world, subscriber, "slow", 1);
        }
        new Source(0, publisher, "slow", () -> 1000).publishFlux();
        world.run(Duration.ofSeconds(3));
        Reader quick = Reader.active(world, subscriber, "other", 1e9);

        new Source(1, publisher, "other", () -> 64).limit(50_000).publishFlux();

        assertThat(world.runUntil("the quick one has everything", () -> quick.received == 50_000))
                .isLessThan(Duration.ofSeconds(10));
    }

    @Test
    void smallFirstPayloadDoesNotPullManyLargeOnesAhead() {
        Reader.active(world, world.connect("a"), "x", 0);
        int[] sizes = {64};
        Source source = new Source(0, world.connect("a"), "x", () -> {
                    int size = sizes[0];
                    sizes[0] = World.MAX_MESSAGE;
                    return size;
                })
                .publishFlux();

        world.run(Duration.ofSeconds(3));

        assertThat(source.emitted).isLessThan(10);
    }

    @Test
    void deadSubscriberFreesItsPublishersAtOnce() {
        World.Process subscriber = world.connect("b");
        Reader.active(world, subscriber, "x", 0);
        Source source =
                new Source(0, world.connect("a"), "x", () -> 64).limit(20_000).publishFlux();
        world.run(Duration.ofSeconds(1));
        assertThat(source.finished).isFalse();

        subscriber.kill();

        assertThat(world.runUntil("the publisher is free", () -> source.finished))
                .isLessThan(Duration.ofSeconds(1));
        assertThat(world.broker("b").counters().dropped(DropReason.SUBSCRIBER_GONE))
                .isPositive();
    }

    private static Reason reasonOf(CompletableFuture<?> failed) {
        return failed.handle((value, error) -> error instanceof WeftException cause ? cause.reason() : null)
                .getNow(null);
    }
}
