package dev.weft.binder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.client.stream.StreamSpec;
import dev.weft.test.EmbeddedBroker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cloud.stream.function.StreamBridge;

class LifecycleTest extends WithBroker {
    @Test
    void groupsGoOnWhereTheyStopped() throws Exception {
        streams.add(StreamSpec.of("jobs", "jobs")).block();
        publish("jobs", "before the group");
        String jobs = """
                .bindings.slow-in-0.destination=jobs
                .bindings.slow-in-0.group=g
                .bindings.slow-in-0.consumer.concurrency=2
                .weft.default.consumer.ack-wait=1s
                .weft.bindings.slow-in-0.consumer.start-offset=latest
                """;
        try (var first = Shop.start(broker.url(), "slow", jobs)) {
            Shop shop = first.getBean(Shop.class);
            publish("jobs", "a");
            assertThat(next(1, shop.seen)).containsExactly("a");
            assertThat(shop.seen.poll(1300, TimeUnit.MILLISECONDS))
                    .as("a repeat after the ack-wait")
                    .isNull();
            publish("jobs", "b", "c");
            assertThat(next(1, shop.seen)).containsExactly("b");

            var closed = CompletableFuture.runAsync(first::close);
            assertThatThrownBy(() -> closed.get(500, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
            shop.mayEnd.countDown();
            closed.get(20, TimeUnit.SECONDS);
        }
        broker.restart();

        try (var second = Shop.start(broker.url(), "slow", jobs)) {
            Shop shop = second.getBean(Shop.class);
            shop.mayEnd.countDown();

            until(() -> consumerOf("jobs").lag() == 0);
            assertThat(shop.seen).containsExactly("c");
        }
        until(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().startsWith("weft-binding")));
    }

    @Test
    void anApplicationStartsBeforeItsBroker(@TempDir Path directory) throws InterruptedException {
        String url = "ipc://" + directory;
        try (var application = Shop.start(
                        url, "watch", ".bindings.watch-in-0.destination=news\n.bindings.watch-in-0.group=g");
                var late = EmbeddedBroker.startAt(url)) {
            application.getBean(StreamBridge.class).send("news", "hello");

            assertThat(next(1, application.getBean(Shop.class).seen)).containsExactly("hello");
            application.close();
        }
    }

    @Test
    void aSettingThatCannotWorkStopsTheStart() {
        assertThatThrownBy(() -> Shop.start(broker.url(), "watch", ".bindings.watch-in-0.consumer.multiplex=true"))
                .hasStackTraceContaining("The binding 'watch-in-0' cannot be used. Weft needs no multiplex");
    }

    @Test
    void changedSettingsAreGivenToTheBindersStreamUnlessItWouldDropMessages() {
        StreamSpec spec =
                StreamSpec.of("logs", "logs").withIdWindow(Duration.ofHours(1)).withMaxBytes(1 << 30);
        streams.add(spec).block();
        publish("logs", Collections.nCopies(40, "x".repeat(100_000)).toArray(String[]::new));
        String binding = ".bindings.watch-in-0.destination=logs\n";

        Shop.start(broker.url(), "watch", binding + ".weft.binder.max-age=7d").close();
        assertThatThrownBy(() -> Shop.start(broker.url(), "watch", binding + ".weft.binder.max-size=1MB"))
                .hasStackTraceContaining("The stream logs would drop messages");

        assertThat(streams.info("logs").block().spec()).isEqualTo(spec.withMaxAge(Duration.ofDays(7)));
        assertThat(streams.info("logs").block().messages()).isEqualTo(40);
    }

    @ParameterizedTest
    @ValueSource(strings = {"dogged", "later"})
    void aReactiveFunctionInAGroupStopsTheStartUntilItChoosesWhenToAcknowledge(String function) {
        assertThatThrownBy(() -> Shop.start(broker.url(), function, ".default.group=g"))
                .hasStackTraceContaining(
                        "The binding '" + function + "-in-0' cannot be used. Its function is reactive");
    }

    @Test
    void manualAckForAFunctionThatCouldNeverAcknowledgeStopsTheStart() {
        assertThatThrownBy(() ->
                        Shop.start(broker.url(), "dogged", ".default.group=g\n.weft.default.consumer.manual-ack=true"))
                .hasStackTraceContaining("cannot see the header weft_delivery");
    }
}
