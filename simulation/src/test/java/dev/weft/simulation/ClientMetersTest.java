package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Messages;
import dev.weft.client.Overflow;
import dev.weft.client.Payload;
import dev.weft.client.Subscribe;
import dev.weft.client.Weft;
import dev.weft.client.WeftOptions;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

class ClientMetersTest {
    private final SimpleMeterRegistry registry = new SimpleMeterRegistry();
    private final WeftOptions options =
            WeftOptions.defaults().withMemoryBudget(World.BUDGET).withMetrics(registry);

    @AutoClose
    private final World world = new World(1);

    @Test
    void messagesAndBytesAreCountedByPatternThroughTheBrokerAndALane() {
        world.startMesh("a");
        Reader reader = Reader.active(world, world.connect("a", options), "s.*", 1e9);
        World.Process publisher = world.connect("a", options);
        new Source(0, publisher, "s.x", () -> 100).limit(3000).publishSteadily(world, 3);
        new Source(1, publisher, "s.y", () -> 100).limit(3000).publishInPlace(world, 5);
        new Source(2, publisher, "s.z", () -> 100_000).limit(2).publishFlux();

        world.runUntil("all has arrived", () -> reader.received == 6002);

        assertThat(world.broker("a").counters().laneMessages()).isPositive();
        assertThat(count("sent.messages", "kind", "publish")).isEqualTo(6002);
        assertThat(count("sent.bytes", "kind", "publish")).isEqualTo(800_000);
        assertThat(count("received.messages", "pattern", "s.*")).isEqualTo(6002);
        assertThat(count("received.bytes", "pattern", "s.*")).isEqualTo(800_000);
        var latency = registry.get("weft.client.delivery.latency").timer();
        assertThat(latency.count()).isGreaterThan(500);
        assertThat(latency.mean(TimeUnit.MILLISECONDS)).isBetween(0.1, 50.0);
        assertThat(registry.get("weft.client.connected").gauge().value()).isEqualTo(2);
    }

    @Test
    void aSlowSubscriberShowsAsDemandTimeHeldAndDrops() {
        world.startMesh("a");
        World.Process subscriber = world.connect("a", options);
        Reader reader = Reader.active(world, subscriber, "s", 0);
        var dropped = new AtomicLong();
        Messages lossy = subscriber.weft.subscribe(
                "*",
                Subscribe.defaults()
                        .overflow(Overflow.DROP_OLDEST)
                        .buffer(1, 1000)
                        .onDrop(dropped::addAndGet));
        lossy.subscribe(message -> {});
        reader.request(7);
        assertThat(registry.get("weft.client.demand")
                        .tag("pattern", "s")
                        .gauge()
                        .value())
                .isEqualTo(7);
        assertThat(count("held")).isZero();

        Source.flood(0, world.connect("a", options), "s");
        world.run(Duration.ofSeconds(5));

        assertThat(registry.get("weft.client.demand")
                        .tag("pattern", "s")
                        .gauge()
                        .value())
                .isZero();
        assertThat(count("held")).isBetween(4.0, 5.0);
        assertThat(count("dropped.messages", "pattern", "*")).isPositive().isEqualTo(dropped.get());
    }

    @Test
    void requestsAreTimedByOutcome() {
        world.startMesh("a");
        Weft weft = world.connect("a", options).weft;
        world.await(weft.serve(
                        "ask.*",
                        request -> Mono.create(sink -> world.after(
                                Duration.ofSeconds(1),
                                () -> sink.success(Payload.of("yes").withHeader("h", "1")))))
                .active());

        world.await(weft.request("ask.me", new byte[0]));
        world.await(weft.request("nobody", new byte[0]).onErrorComplete());

        assertThat(registry.get("weft.client.requests")
                        .tag("outcome", "answered")
                        .timer()
                        .totalTime(TimeUnit.SECONDS))
                .isBetween(1.0, 1.1);
        assertThat(registry.get("weft.client.requests")
                        .tag("outcome", "no_responders")
                        .timer()
                        .count())
                .isOne();
        assertThat(count("sent.bytes", "kind", "reply")).isEqualTo(3);
        assertThat(count("received.messages", "pattern", "ask.*")).isOne();
    }

    @Test
    void aRestartIsAReconnectAndAGap() {
        world.startMesh("a");
        World.Process client = world.connect("a", options);
        new Reader(world, client, "s", 1e9, true);

        world.brokerProcess("a").kill();
        world.runUntil("it has noticed", () -> !client.weft.isConnected());
        assertThat(registry.get("weft.client.connected").gauge().value()).isZero();
        world.startMesh("a");
        world.runUntil("it is back", client.weft::isConnected);

        assertThat(count("reconnects")).isOne();
        assertThat(count("gaps", "pattern", "s")).isOne();
    }

    @Test
    void patternsPastTheLimitShareATag() {
        world.startMesh("a");
        Weft weft = world.connect("a", options).weft;

        IntStream.range(0, 500)
                .forEach(number -> weft.subscribe("user." + number).subscribe());

        assertThat(registry.get("weft.client.received.messages").counters()).hasSize(101);
    }

    private double count(String name, String... tags) {
        return registry.get("weft.client." + name).tags(tags).counter().count();
    }
}
