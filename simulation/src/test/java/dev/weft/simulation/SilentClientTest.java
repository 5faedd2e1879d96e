package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Subscribe;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.WeftOptions;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A client on a network that is paused, as in a debugger, and many that are idle. */
class SilentClientTest {
    private final World world = new World(1);

    @BeforeEach
    void start() {
        world.startBroker(World.settings("a").withMaxClients(1000));
    }

    @AfterEach
    void close() {
        world.close();
    }

    @Test
    void keepsItsSessionAndLosesNothingWhileNobodyWaitsForIt() {
        World.Process client = connect();
        Reader reader = Reader.active(world, client, "x", 1e9);
        Source source = new Source(0, world.connect("a"), "x", () -> 64).limit(100);

        client.pause(Duration.ofMinutes(10));
        world.run(Duration.ofSeconds(3));
        source.publishFlux();
        world.step = Duration.ofMillis(100);
        world.run(Duration.ofMinutes(11));

        assertThat(reader.failure).isNull();
        assertThat(reader.received).isEqualTo(100);
        assertThat(client.events).hasSize(1);
    }

    @Test
    void isCutOffOnceItHoldsAPublisherAndLearnsOfIt() {
        World.Process client = connect();
        Reader reader = Reader.active(world, client, "x", 1e9);
        World.Process publisher = world.connect("a");

        client.pause(Duration.ofSeconds(30));
        Source source = Source.flood(0, publisher, "x").limit(20_000);

        assertThat(world.runUntil("the publisher is free", () -> source.finished))
                .isLessThan(Duration.ofSeconds(2));
        world.runUntil("told", () -> reader.failure != null);
        assertThat(((WeftException) reader.failure).reason()).isEqualTo(Reason.GAP);
    }

    @ParameterizedTest(name = "beside {0} others")
    @ValueSource(ints = {0, 200})
    void asTheLastMemberThatNeverReturnsIsAGapForTheNextWhichTakesItsKeys(int others) {
        IntStream.range(0, others).forEach(i -> connect());
        Subscribe keyed = Subscribe.group("g").byKey();
        var lost = new Worker(world, connect(), "x.*", keyed, Duration.ZERO);
        World.Process publisher = world.connect("a");
        world.run(Duration.ofSeconds(2));
        lost.client.pause(Duration.ofHours(1));
        publishJobs(publisher);
        world.run(Duration.ofSeconds(1));

        var next = new Worker(world, connect(), "x.*", keyed, Duration.ZERO);
        publishJobs(publisher);
        assertThat(next.jobs).hasSize(100);
        lost.client.kill();
        world.runUntil("it is told", () -> next.gaps == 1);
    }

    @ParameterizedTest(name = "keyed {0}")
    @ValueSource(booleans = {false, true})
    void getsNoJobsUntilItIsBack(boolean keyed) {
        Subscribe options = keyed ? Subscribe.group("g").byKey() : Subscribe.group("g");
        var paused = new Worker(world, connect(), "x.*", options, Duration.ZERO);
        var other = new Worker(world, connect(), "x.*", options, Duration.ZERO);
        World.Process publisher = world.connect("a");

        paused.client.pause(Duration.ofSeconds(10));
        world.run(Duration.ofSeconds(2));
        publishJobs(publisher);
        assertThat(other.jobs).hasSize(100);

        world.run(Duration.ofSeconds(10));
        publishJobs(publisher);
        assertThat(paused.jobs).isNotEmpty().hasSize(200 - other.jobs.size());
        assertThat(paused.gaps + other.gaps).isZero();
    }

    @ParameterizedTest(name = "for {0} s")
    @CsvSource({"60, 100, 0", "200, 0, 1"})
    void asTheOnlyMemberFindsItsJobsOrAGap(int seconds, int jobs, int gaps) {
        var worker = new Worker(world, connect(), "x.*", Subscribe.group("g"), Duration.ZERO);
        worker.hurry();
        worker.client.pause(Duration.ofSeconds(seconds));
        world.run(Duration.ofSeconds(2));
        publishJobs(world.connect("a"));

        world.step = Duration.ofMillis(100);
        world.run(Duration.ofSeconds(seconds + 5));

        assertThat(worker.jobs).hasSize(jobs);
        assertThat(worker.gaps).isEqualTo(gaps);
    }

    @Test
    void aCrowdOfIdleClientsSendsNothingAndIsStillServed() {
        List<Reader> readers = IntStream.range(0, 300)
                .mapToObj(i -> Reader.active(world, connect(), "x." + i, 1e9))
                .toList();
        publishJobs(readers.get(299).client);
        world.step = Duration.ofMillis(20);
        world.run(Duration.ofSeconds(6));

        long before = bytesSent();
        world.run(Duration.ofSeconds(20));
        assertThat(bytesSent()).isEqualTo(before);

        publishJobs(readers.get(298).client);
        assertThat(readers.subList(0, 100)).allMatch(reader -> reader.received == 2 && reader.failure == null);
    }

    @ParameterizedTest(name = "sending {0}")
    @CsvSource({"true, 3", "false, 13"})
    void aDormantClientNoticesThatItsBrokerIsSilent(boolean sends, int seconds) {
        world.startBroker(World.settings("b"));
        world.awaitMesh();
        IntStream.range(0, 200).forEach(i -> connect());
        World.Process client = world.start("c", WeftOptions.defaults().withUrls("slow://a,slow://b"));
        world.step = Duration.ofMillis(20);
        world.run(Duration.ofSeconds(15));
        world.brokerProcess("a").pause(Duration.ofMinutes(1));
        if (sends) {
            client.weft.publish("x", new byte[1]).subscribe();
        }

        assertThat(world.runUntil(
                        "it has gone to b", () -> client.latestEvent.url().equals("slow://b")))
                .isLessThan(Duration.ofSeconds(seconds));
    }

    private World.Process connect() {
        return world.connect("a", Network.SLOW, WeftOptions.defaults());
    }

    private void publishJobs(World.Process publisher) {
        IntStream.range(0, 100)
                .forEach(i ->
                        new Source(i, publisher, "x." + i, () -> 64).limit(1).publishFlux());
        world.run(Duration.ofSeconds(1));
    }

    private long bytesSent() {
        return world.network.links().stream().mapToLong(link -> link.bytesSent).sum();
    }
}
