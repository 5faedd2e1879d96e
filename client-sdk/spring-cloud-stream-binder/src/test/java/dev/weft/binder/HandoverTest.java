package dev.weft.binder;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Payload;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.ConsumerInfo;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StreamSpec;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

/** A group's settings or consumers change, and no message is handled twice. */
class HandoverTest extends WithBroker {
    private static final String GROUP = "a.group.whose.name.is.so.long.that.its.consumers.have.it.cut.short";

    @Test
    void aGroupThatHadAConsumerForEachInstanceGoesOnWhereEachStopped() throws InterruptedException {
        streams.add(StreamSpec.of("orders", "orders")).block();
        publishNumbers(0, 10);
        leaveConsumer(0, 3);
        leaveConsumer(1, 7);

        try (var whole = startInstance(".weft.default.consumer.start-offset=latest")) {
            assertThat(next(5, whole.getBean(Shop.class).seen)).containsExactly("2", "4", "6", "7", "8");
            assertThat(next(1, whole.getBean(Shop.class).seen)).containsExactly("9");
        }

        // A new consumer's name would now have the destination in it.
        streams.edit("orders", spec -> spec.withSubjects(List.of("orders", "returns")))
                .block();
        publishNumbers(10, 11);
        try (var whole = startInstance(".instance-count=2\n.instance-index=1")) {
            assertThat(next(1, whole.getBean(Shop.class).seen)).containsExactly("10");
            assertThat(consumers("orders"))
                    .hasSize(3)
                    .filteredOn(ConsumerInfo::byKey)
                    .hasSize(1);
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

    private ConfigurableApplicationContext startInstance(String more) {
        return Shop.start(broker.url(), "watch", """
                .bindings.watch-in-0.destination=orders
                .bindings.watch-in-0.group=%s
                .bindings.watch-in-0.consumer.partitioned=true
                """.formatted(GROUP) + more);
    }

    /** The consumer of one of two instances, under the name that is on disk. */
    private void leaveConsumer(int index, long position) {
        var checksum = new CRC32();
        checksum.update((GROUP + " " + index + " of 2").getBytes(StandardCharsets.UTF_8));
        String name = "%s-%08x".formatted(GROUP.replace('.', '_').substring(0, 55), checksum.getValue());
        streams.consume(
                        "orders",
                        Consume.named(name).read(Read.fromSequence(position - 1).filter("orders")))
                .blockFirst()
                .ack()
                .block();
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
        return ShownHealth.of(application).details();
    }
}
