package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The broker on host a stops in good order, and its successor reaches that on host b late. No hole there may go untold. */
class LatePeerTest {
    private static final Duration BEYOND_THE_WAIT = Duration.ofSeconds(6);

    private final World world = new World(1);
    private Reader late;
    private Reader prompt;
    private Source source;

    @AfterEach
    void close() {
        world.close();
    }

    @ParameterizedTest(name = "named {0}")
    @ValueSource(strings = {"a", "other"})
    void whatAnOldClientPublishesMeanwhileIsAGapAheadOfLaterMessages(String name) {
        begin("b");
        restartApart(name);
        world.run(BEYOND_THE_WAIT);
        publish(source);

        meet();

        assertThat(late.gaps).isOne();
    }

    @Test
    void thereIsNoGapIfNobodyPublishesMeanwhile() {
        begin("b");
        restartApart("a");
        world.run(BEYOND_THE_WAIT);

        meet();

        assertThat(late.gaps).isZero();
    }

    @Test
    void whatANewClientPublishesMeanwhileIsAGap() {
        begin("b");
        restartApart("a");
        publish(new Source(2, world.connect("a"), "news", () -> 64));

        meet();

        assertThat(late.gaps).isOne();
    }

    @Test
    void theGapOutlivesASecondRestart() {
        begin("b");
        restartApart("a");
        world.run(BEYOND_THE_WAIT);
        publish(source);
        restartApart("a");

        meet();

        assertThat(late.gaps).isOne();
    }

    @Test
    void aClientWaitsForAPeerThatHasItsBrokersName() {
        begin("a");
        restartApart("a");
        world.run(Duration.ofSeconds(1));
        source.client.weft.publish("news", source.next()).subscribe();
        world.run(Duration.ofSeconds(1));

        meet();

        assertThat(late.gaps).isZero();
        assertThat(late.received).isEqualTo(source.emitted);
    }

    private void begin(String nameOnB) {
        world.startBroker("b", World.settings(nameOnB));
        world.startMesh("a", "c");
        late = new Reader(world, world.connect("b"), "news", 10_000, true);
        prompt = new Reader(world, world.connect("c"), "news", 10_000, true);
        world.runUntil("both are active", () -> late.active && prompt.active);
        source = new Source(1, world.connect("a"), "news", () -> 64);
        publish(source);
        world.runUntil("the message has come", () -> late.received == 1);
    }

    private void restartApart(String name) {
        world.broker("a").stop();
        world.runUntil("the broker has stopped", () -> !world.hosts().contains("a"));
        world.network.part("a", "b");
        world.startBroker("a", World.settings(name));
        world.runUntil("it has reached c", () -> world.status("a").peers().size() == 1);
    }

    private void publish(Source publisher) {
        long before = prompt.received;
        world.await(publisher.client.weft.publish("news", publisher.next()));
        world.runUntil("c has the message", () -> prompt.received > before);
    }

    private void meet() {
        long before = late.received;
        world.network.heal();
        world.awaitMesh();
        publish(source);
        world.run(Duration.ofMillis(100));

        assertThat(late.received).isGreaterThan(before);
        assertThat(late.breaches).isEmpty();
        assertThat(prompt.breaches).isEmpty();
        assertThat(prompt.gaps).isZero();
    }
}
