package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.broker.Direction;
import dev.weft.broker.DropReason;
import dev.weft.broker.LatencyListener;
import dev.weft.client.Payload;
import dev.weft.client.Subscribe;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.WeftOptions;
import dev.weft.fabric.FabricUrl;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

class MeshTest {
    private final World world = new World(1);

    @AfterEach
    void stop() {
        world.close();
    }

    @Test
    void messageCrossesOncePerInterestedHostAndNeverOtherwise() {
        world.startMesh("a", "b", "c");
        List<Reader> readers = IntStream.range(0, 10)
                .mapToObj(i -> Reader.active(world, world.connect("b"), i % 2 == 0 ? "x.y" : "x.>", 1e9))
                .toList();

        new Source(0, world.connect("a"), "x.y", () -> 1000).limit(1000).publishFlux();
        world.runUntil("all have come", () -> readers.stream().allMatch(reader -> reader.received == 1000));

        assertThat(bytesFromTo("a", "b")).isBetween(1_000_000L, 1_100_000L);
        assertThat(bytesFromTo("a", "c") + bytesFromTo("b", "c")).isLessThan(10_000);
        assertThat(world.broker("b").counters().messages("fast", Direction.IN)).isEqualTo(1000);
        assertThat(world.broker("b").counters().bytes("local", Direction.OUT)).isEqualTo(10_000_000);
    }

    @Test
    void messageThatNobodyWantsAnyMoreIsCountedWhereItWasPublished() {
        world.startMesh("a", "b");
        Reader.active(world, world.connect("b"), "x", 1e9).dispose();
        world.run(Duration.ofMillis(100));

        new Source(0, world.connect("a"), "x", () -> 1000).limit(100).publishFlux();
        world.run(Duration.ofSeconds(1));

        assertThat(world.broker("a").counters().dropped(DropReason.NO_SUBSCRIBER))
                .isEqualTo(100);
        assertThat(bytesFromTo("a", "b")).isLessThan(10_000);
    }

    @Test
    void subscriptionIsActiveOnlyOnceEveryPeerKnows() {
        world.startMesh("a", "b");
        World.Process client = world.connect("b");
        world.brokerProcess("a").pause(Duration.ofSeconds(1));

        var reader = new Reader(world, client, "x", 1e9, false);

        assertThat(world.runUntil("active", () -> reader.active)).isGreaterThanOrEqualTo(Duration.ofSeconds(1));
    }

    @Test
    void sessionMovesToTheNextFabricAndBack() {
        world.startMesh("a", "b");
        world.run(Duration.ofSeconds(1));
        assertThat(fabricFromA()).isEqualTo("fast");

        world.network.cut(link -> link.capabilities() == Network.FAST);

        world.runUntil("it moves", () -> fabricFromA().equals("slow"));
        world.runUntil("it moves back", () -> fabricFromA().equals("fast"));
    }

    @Test
    void lostPeerIsAGapBehindTheMessagesThatCame() {
        world.startMesh("a", "b");
        Reader reader = Reader.active(world, world.connect("b"), "x", 0);
        var tolerant = new Reader(world, world.connect("b"), "x", 1e9, true);
        world.runUntil("active", () -> tolerant.active);
        World.Process publisher = world.connect("a");
        new Source(0, publisher, "x", () -> 64).limit(1000).publishFlux();
        world.runUntil("all have come", () -> tolerant.received == 1000);

        world.brokerProcess("a").kill();
        publisher.kill();
        world.startBroker(World.settings("a"));
        world.runUntil("the gap is reported", () -> tolerant.gaps == 1);
        reader.messagesPerSecond = 1e9;
        world.runUntil("the reader fails", () -> reader.failure != null);

        assertThat(reader.received).isEqualTo(1000);
        assertThat(((WeftException) reader.failure).reason()).isEqualTo(Reason.GAP);
        assertThat(tolerant.failure).isNull();
        assertThat(world.broker("b").counters().gaps()).isEqualTo(1);
    }

    @Test
    void peerThatStopsInOrderPassesEverythingOnAndIsNoGap() {
        world.startMesh("a", "b");
        Reader reader = Reader.active(world, world.connect("b"), "x", 1e9);
        World.Process publisher = world.connect("a");
        world.brokerProcess("b").pause(Duration.ofSeconds(1));
        Source source = new Source(0, publisher, "x", () -> 64).limit(500).publishFlux();
        world.runUntil("published", () -> source.finished);
        world.runUntil("flushed", publisher.weft.flush().toFuture()::isDone);

        world.broker("a").stop();
        world.run(Duration.ofSeconds(10));

        assertThat(world.hosts()).containsExactly("b");
        assertThat(reader.received).isEqualTo(500);
        assertThat(reader.failure).isNull();
    }

    @Test
    void whatWaitsThroughABrokersRestartWaitsForItsPeersToo() {
        world.startMesh("a", "b");
        Reader reader = Reader.active(world, world.connect("b"), "x", 1e9);
        World.Process publisher = world.connect("a");
        world.broker("a").stop();
        world.runUntil("it has stopped", () -> !world.hosts().contains("a"));
        world.run(Duration.ofMillis(100));
        world.await(publisher.weft.flush());
        new Source(0, publisher, "x", () -> 64).limit(10).publishFlux();

        world.brokerProcess("b").pause(Duration.ofMillis(900));
        world.startBroker(World.settings("a"));
        world.run(Duration.ofSeconds(3));

        assertThat(reader.received).isEqualTo(10);
    }

    @Test
    void everyPublishThatCompletesWhileItsBrokerStopsArrives() {
        world.startMesh("a", "b");
        Reader reader = Reader.active(world, world.connect("b"), "x", 1e9);
        World.Process publisher = world.connect("a");
        var source = new Source(0, publisher, "x", () -> 64);
        int[] completed = {0};
        world.actors.add(
                () -> publisher.weft.publish("x", source.next()).subscribe(null, refused -> {}, () -> completed[0]++));
        world.run(Duration.ofMillis(500));

        world.broker("a").stop();
        world.run(Duration.ofSeconds(10));

        assertThat(reader.received).isPositive().isEqualTo(completed[0]);
        assertThat(reader.failure).isNull();
    }

    @Test
    void brokerThatCutsAPublisherOffAsItStopsCausesAGap() {
        world.startMesh("a", "b");
        Reader reader = Reader.active(world, world.connect("b"), "x", 1e9);
        World.Process publisher = world.connect("a");
        Source.flood(0, publisher, "x");
        world.runUntil("messages flow", () -> reader.received > 0);

        publisher.pause(Duration.ofSeconds(20));
        world.broker("a").stop();
        world.runUntil("the reader is told", () -> reader.failure != null);

        assertThat(reader.failure).hasMessageContaining("lost in mid-stream");
    }

    @Test
    void brokersOwnPauseIsNotBlamedOnItsClients() {
        world.startMesh("a");
        World.Process client = world.connect("a", Network.SLOW, WeftOptions.defaults());
        Reader reader = Reader.active(world, client, "x", 1e9);
        world.brokerProcess("a").pause(Duration.ofSeconds(60));
        client.pause(Duration.ofMillis(60_500));

        world.run(Duration.ofSeconds(65));

        assertThat(reader.failure).isNull();
        assertThat(world.status("a").clients()).isEqualTo(1);
    }

    @Test
    void pausedClientOnTheSameHostIsKeptUnlessMemoryIsReservedForIt() {
        world.startMesh("a");
        World.Process client = world.connect("a");
        world.run(Duration.ofSeconds(1));
        client.pause(Duration.ofSeconds(100));
        world.run(Duration.ofSeconds(60));
        assertThat(world.status("a").clients()).isEqualTo(1);

        client.weft.publish("x", new byte[World.MAX_MESSAGE]).onErrorComplete().subscribe();
        world.run(Duration.ofSeconds(16));

        assertThat(world.status("a").clients()).isZero();
        assertThat(world.status("a").memoryUsedBytes()).isZero();
    }

    @Test
    void clientPastTheLimitIsToldWhy() {
        world.startBroker(World.settings("a").withMaxClients(1));
        world.connect("a");

        assertThatThrownBy(() -> world.connect("a")).hasMessageContaining("raise its max-clients");
    }

    @Test
    void aBugThatAFrameBringsOutIsCountedAndFailsTheTest() {
        var bug = new IndexOutOfBoundsException("a bug");
        world.latencies = new LatencyListener() {
            @Override
            public void onDelivery(String fabric, long nanos) {
                throw bug;
            }

            @Override
            public void onRoundTrip(String fabric, long nanos) {}
        };
        world.startMesh("a");
        Reader.active(world, world.connect("a"), "x", 1e9);
        Source.flood(0, world.connect("a"), "x");

        assertThatThrownBy(() -> world.run(Duration.ofSeconds(1)))
                .isInstanceOf(AssertionError.class)
                .hasCause(bug);
        assertThat(world.broker("a").counters().internalErrors()).isOne();
    }

    @Test
    void brokerDoesNotPeerWithItselfOrWithOtherMessageLimits() {
        world.startBroker(World.settings("a").withPeers(List.of(new FabricUrl("slow", "a"))));
        world.startBroker(World.settings("b").withMaxMessage(1000));

        world.run(Duration.ofSeconds(5));

        assertThat(world.status("a").peers()).isEmpty();
        assertThat(world.network.links())
                .filteredOn(link -> link.host.equals(link.remote()))
                .hasSize(2);
    }

    @Test
    void deliveryLatencyAcrossHostsIncludesTheWait() {
        var samples = new ArrayList<Duration>();
        world.latencies = new LatencyListener() {
            @Override
            public void onDelivery(String fabric, long nanos) {
                assertThat(fabric).isEqualTo("fast");
                samples.add(Duration.ofNanos(nanos));
            }

            @Override
            public void onRoundTrip(String fabric, long nanos) {}
        };
        world.startMesh("a", "b");
        Reader reader = Reader.active(world, world.connect("b"), "x", 1e9);
        World.Process publisher = world.connect("a");
        world.run(Duration.ofSeconds(2));
        world.brokerProcess("a").pause(Duration.ofMillis(300));

        publisher
                .weft
                .publish("x", new Source(0, publisher, "x", () -> 64).next())
                .subscribe();
        world.runUntil("it has come", () -> reader.received == 1);

        assertThat(samples).singleElement().matches(latency -> Math.abs(latency.toMillis() - 300) < 15);
    }

    private String fabricFromA() {
        return world.status("a").peers().stream()
                .map(peer -> peer.fabric())
                .findFirst()
                .orElse("none");
    }

    private long bytesFromTo(String from, String to) {
        return world.network.links().stream()
                .filter(link -> link.host.equals(from) && link.remote().equals(to))
                .mapToLong(link -> link.bytesSent)
                .sum();
    }

    @Test
    void aReplySubjectCrossesTheMeshBesideHeaders() {
        world.startMesh("a", "b");
        var worker = new Worker(world, world.connect("b"), "x", Subscribe.group("g"), Duration.ZERO);

        world.await(world.connect("a")
                .weft
                .publish("x", Payload.of("hi").withKey("k").withReplyTo("inbox.1")));

        world.runUntil("it has come", () -> !worker.jobs.isEmpty());
        assertThat(worker.jobs.get(0).replyTo()).contains("inbox.1");
        assertThat(worker.jobs.get(0).headers()).isEqualTo(Map.of(Payload.KEY, "k"));
    }

    @Test
    void cachedRoutesFollowEveryChangeAmongMoreSubjectsThanTheCacheHolds() {
        world.startMesh("a", "b");
        Weft publisher = world.connect("a").weft;
        var workers = new ArrayList<Worker>();
        for (String pattern : List.of("s.1.*", "*.2.*", "s.*.7", "t.>")) {
            workers.add(new Worker(
                    world,
                    world.connect(workers.size() % 2 == 0 ? "a" : "b"),
                    pattern,
                    Subscribe.defaults(),
                    Duration.ZERO));
            workers.get(workers.size() - 1).hurry();
            workers.forEach(worker -> worker.jobs.clear());
            world.await(Flux.range(0, 20_000)
                    .concatMap(i -> publisher.publish("s." + i % 4 + "." + i / 4, new byte[0]))
                    .then(publisher.flush()));
            world.run(Duration.ofMillis(500));

            assertThat(workers)
                    .extracting(worker -> worker.jobs.size())
                    .isEqualTo(List.of(5000, 5000, 4, 0).subList(0, workers.size()));
        }
    }
}
