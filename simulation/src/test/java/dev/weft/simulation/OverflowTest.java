package dev.weft.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.DropReason;
import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Overflow;
import dev.weft.client.Subscribe;
import dev.weft.client.WeftException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;

class OverflowTest {
    private final World world = new World(1);
    private final World.Process publisher;
    private final World.Process subscriber;
    private final List<String> seen = new ArrayList<>();
    private final BaseSubscriber<Message> lazy = new BaseSubscriber<>() {
        @Override
        protected void hookOnSubscribe(Subscription subscription) {}

        @Override
        protected void hookOnNext(Message message) {
            seen.add(message.text());
        }

        @Override
        protected void hookOnError(Throwable error) {
            seen.add(((WeftException) error).reason().name());
        }
    };

    OverflowTest() {
        world.startMesh("a", "b");
        publisher = world.connect("a");
        subscriber = world.connect("b");
    }

    @AfterEach
    void stop() {
        world.close();
    }

    @Test
    void dropOldestKeepsTheNewestAndSaysHowManyWent() {
        subscribe(Subscribe.defaults().overflow(Overflow.DROP_OLDEST).buffer(3, 1 << 20));

        publish("x.a", 20_000);

        assertThat(takeAll()).containsExactly("dropped 19997", "x.a 19997", "x.a 19998", "x.a 19999");
        assertThat(dropped(DropReason.OVERFLOW_OLDEST)).isEqualTo(19_997);
    }

    @Test
    void bufferCountsBytesToo() {
        subscribe(Subscribe.defaults().overflow(Overflow.DROP_OLDEST).buffer(1000, 250_000));

        world.await(publisher.weft.publish("x.a", Flux.range(0, 10).map(i -> new byte[100_000])));
        world.run(Duration.ofSeconds(1));

        assertThat(takeAll()).hasSize(3).startsWith("dropped 8");
    }

    @Test
    void latestKeepsOneOfEachSubject() {
        subscribe(Subscribe.defaults().overflow(Overflow.LATEST));

        publish("x.a", 500);
        publish("x.b", 7);
        publish("x.a", 1000);

        assertThat(takeAll()).containsExactly("dropped 1505", "x.a 999", "x.b 6");
        assertThat(dropped(DropReason.OVERFLOW_LATEST)).isEqualTo(1505);
    }

    @Test
    void failEndsTheSubscriptionOnlyOnceTheBufferIsFull() {
        subscribe(Subscribe.defaults().overflow(Overflow.FAIL).buffer(10, 1 << 20));
        publish("x.a", 10);
        assertThat(seen).isEmpty();

        publish("x.a", 1);

        assertThat(seen).containsExactly("OVERFLOW");
        assertThat(dropped(DropReason.OVERFLOW_FAILED)).isEqualTo(11);
    }

    @Test
    void subscriberThatKeepsUpLosesNothing() {
        subscribe(Subscribe.defaults().overflow(Overflow.FAIL));
        lazy.requestUnbounded();

        publish("x.a", 2000);

        assertThat(seen).hasSize(2000).endsWith("x.a 1999");
    }

    @Test
    void pausedWatchersWithHugeBuffersHoldNobody() {
        for (int i = 0; i < 8; i++) {
            new Worker(
                    world,
                    subscriber,
                    "big." + i,
                    Subscribe.defaults().overflow(Overflow.DROP_OLDEST).buffer(1 << 30, 1 << 30),
                    Duration.ZERO);
        }
        Reader reader = Reader.active(world, world.connect("b"), "big.*", 1e9);
        subscriber.pause(Duration.ofSeconds(100));

        for (int i = 0; i < 8; i++) {
            int size = i % 2 == 0 ? World.MAX_MESSAGE : 10_000;
            new Source(i, publisher, "big." + i, () -> size)
                    .limit(i % 2 == 0 ? 5 : 500)
                    .publishFlux();
        }

        assertThat(world.runUntil("all have come", () -> reader.received == 4 * 505))
                .isLessThan(Duration.ofSeconds(12));
        assertThat(dropped(DropReason.OVERFLOW_OLDEST)).isPositive();
    }

    @Test
    void subscriptionCarriesOnAfterItsLargeMessagesWereShed() {
        subscribe(Subscribe.defaults().overflow(Overflow.DROP_OLDEST));
        lazy.requestUnbounded();
        for (int i = 0; i < 8; i++) {
            publisher
                    .weft
                    .publish("x." + i, Flux.range(0, 20).map(n -> new byte[World.MAX_MESSAGE]))
                    .subscribe();
        }
        world.actors.add(() -> seen.removeIf(text -> text.length() > 100));
        world.run(Duration.ofSeconds(30));
        assertThat(dropped(DropReason.OVERFLOW_OLDEST)).isPositive();

        publish("x.a", 10);

        assertThat(seen).endsWith("x.a 8", "x.a 9");
    }

    @ParameterizedTest
    @CsvSource({
        "FAIL, 9, x.a 0; x.b 0; gap; x.a 0; gap",
        "DROP_OLDEST, 9, x.a 0; x.b 0; gap; x.a 0; gap",
        "DROP_OLDEST, 2, dropped 1; x.b 0; gap; x.a 0; gap",
        "DROP_OLDEST, 1, gap; dropped 2; x.a 0; gap",
        "LATEST, 9, dropped 1; x.b 0; gap; x.a 0; gap"
    })
    void gapKeepsItsPlaceAmongTheMessagesInTheBuffer(Overflow policy, int buffer, String expected) {
        subscribe(Subscribe.defaults().overflow(policy).buffer(buffer, 1 << 20).onGap(gap -> seen.add("gap")));

        publish("x.a", 1);
        publish("x.b", 1);
        partAndRejoin();
        publish("x.a", 1);
        partAndRejoin();

        assertThat(takeAll()).containsExactly(expected.split("; "));
    }

    /** For longer than anything is kept, while a message is published. */
    private void partAndRejoin() {
        world.network.isolate("a");
        world.run(Duration.ofSeconds(45));
        publish("x.lost", 1);
        world.network.heal();
        world.awaitMesh();
        world.run(Duration.ofSeconds(1));
    }

    private void subscribe(Subscribe options) {
        Messages messages = subscriber.weft.subscribe("x.*", options.onDrop(count -> seen.add("dropped " + count)));
        messages.subscribe(lazy);
        world.await(messages.active());
    }

    private void publish(String subject, int count) {
        world.await(
                publisher.weft.publish(subject, Flux.range(0, count).map(i -> (subject + " " + i).getBytes(UTF_8))));
        world.run(Duration.ofSeconds(1));
    }

    private List<String> takeAll() {
        lazy.requestUnbounded();
        world.run(Duration.ofSeconds(1));
        return seen;
    }

    private long dropped(DropReason reason) {
        return world.broker("a").counters().dropped(reason)
                + world.broker("b").counters().dropped(reason);
    }
}
