package dev.weft.binder;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Payload;
import dev.weft.client.stream.ConsumerInfo;
import dev.weft.client.stream.StreamSpec;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.health.contributor.CompositeHealthContributor;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.ConfigurableApplicationContext;

/** A group's settings or consumers change, and no message is handled twice. */
class HandoverTest extends WithBroker {
    @Test
    void anotherInstanceCountGoesOnWhereEachOldInstanceStoppedEvenInARollingDeploy() throws InterruptedException {
        streams.add(StreamSpec.of("orders", "orders")).block();
        publishNumbers(0, 4);
        try (var even = startInstance(0, 2)) {
            assertThat(next(2, even.getBean(Shop.class).seen)).containsExactly("0", "2");
            until(() -> consumerOf("orders").lag() == 0);
        }
        publishNumbers(4, 8);

        // The old instance for odd numbers works beside the new one.
        var odd = startInstance(1, 2);
        until(() -> consumers("orders").size() == 2);
        try (odd;
                var whole = startInstance(0, 1, ".weft.default.consumer.start-offset=latest")) {
            var seen = whole.getBean(Shop.class).seen;
            assertThat(next(2, seen)).containsExactly("4", "6");
            publishNumbers(8, 12);
            assertThat(next(2, seen)).containsExactly("8", "10");
            assertThat(next(6, odd.getBean(Shop.class).seen)).containsExactly("1", "3", "5", "7", "9", "11");

            odd.close();
            publishNumbers(12, 14);
            assertThat(next(2, seen)).containsExactly("12", "13");
        }

        // Back at the old count, its consumer is still there, and far behind.
        publishNumbers(14, 16);
        try (var even = startInstance(0, 2)) {
            assertThat(next(1, even.getBean(Shop.class).seen)).containsExactly("14");
        }
    }

    @Test
    void aWiderDestinationTakesNothingUnlessTheOldOneIsBoundToo() throws InterruptedException {
        String settings = ".default.group=g\n.bindings.watch-in-0.destination=";
        try (var before = Shop.start(broker.url(), "watch", settings + "events.eu")) {
            publish("events.eu", "billed");
            assertThat(next(1, before.getBean(Shop.class).seen)).containsExactly("billed");
        }

        try (var after = Shop.start(broker.url(), "watch", settings + "events.*")) {
            until(() -> troubles(after).toString().contains("The group has consumed 'events.eu'"));
            assertThat(consumers("events")).hasSize(1);
        }
        try (var both = Shop.start(broker.url(), "watch", settings + "events.eu, events.*")) {
            assertThat(next(1, both.getBean(Shop.class).seen)).containsExactly("billed");
        }
    }

    @Test
    void aRemovedConsumerIsNotMadeAgainAndItsServiceStaysAlive() throws InterruptedException {
        try (var application =
                Shop.start(broker.url(), "watch", ".default.group=g\n.bindings.watch-in-0.destination=bills")) {
            var seen = application.getBean(Shop.class).seen;
            publish("bills", "once");
            assertThat(next(1, seen)).containsExactly("once");
            until(() -> consumerOf("bills").lag() == 0);

            streams.removeConsumer("bills", "g").block();

            until(() -> troubles(application).toString().contains("removed"));
            assertThat(seen.poll(1500, TimeUnit.MILLISECONDS)).as("a repeat").isNull();
            assertThat(consumers("bills")).isEmpty();
            assertThat(Thread.getAllStackTraces().keySet())
                    .anyMatch(thread -> thread.getName().equals("weft-binding-bills") && !thread.isDaemon());
        }
    }

    private ConfigurableApplicationContext startInstance(int index, int count, String... more) {
        return Shop.start(broker.url(), "watch", """
                .weft.default.consumer.ack-wait=3s
                .instance-index=%d
                .instance-count=%d
                .bindings.watch-in-0.destination=orders
                .bindings.watch-in-0.group=a.group.whose.name.is.so.long.that.its.consumers.have.it.cut.short
                .bindings.watch-in-0.consumer.partitioned=true
                """.formatted(index, count) + String.join("\n", more));
    }

    /** Each is its own partition. */
    private void publishNumbers(int from, int to) {
        IntStream.range(from, to)
                .mapToObj(Integer::toString)
                .forEach(text -> streams.publish("orders", Payload.of(text).withHeader("weft-partition", text))
                        .block());
    }

    private List<ConsumerInfo> consumers(String stream) {
        return streams.info(stream).block().consumers();
    }

    private static Map<String, Object> troubles(ConfigurableApplicationContext application) {
        var binders = application.getBean("bindersHealthContributor", CompositeHealthContributor.class);
        return ((HealthIndicator) binders.getContributor("weft")).health().getDetails();
    }
}
