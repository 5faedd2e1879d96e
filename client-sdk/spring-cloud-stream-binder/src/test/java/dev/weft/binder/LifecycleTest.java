package dev.weft.binder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.binder.Shop.Order;
import dev.weft.client.stream.StreamSpec;
import dev.weft.test.EmbeddedBroker;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cloud.stream.function.StreamBridge;
import org.springframework.messaging.support.MessageBuilder;

class LifecycleTest extends WithBroker {
    private static final String PARTITIONED = """
            .instance-count=2
            .bindings.out.destination=orders
            .bindings.out.producer.partition-key-expression=headers.customer
            .bindings.out.producer.partition-selector-expression=#root
            .bindings.out.producer.partition-count=4
            .bindings.receive-in-0.destination=orders
            .bindings.receive-in-0.group=g
            .bindings.receive-in-0.consumer.partitioned=true
            """;

    @Test
    void groupsGoOnWhereTheyStoppedAndPartitionsStayWithTheirInstance() throws Exception {
        streams.add(StreamSpec.of("jobs", "jobs")).block();
        publish("jobs", "before the group");
        String jobs = """
                .bindings.slow-in-0.destination=jobs
                .bindings.slow-in-0.group=g
                .bindings.slow-in-0.consumer.concurrency=2
                .weft.default.consumer.ack-wait=1s
                .weft.bindings.slow-in-0.consumer.start-offset=latest
                """;
        try (var first = Shop.start(broker.url(), "slow;receive", jobs + PARTITIONED + ".instance-index=0")) {
            Shop shop = first.getBean(Shop.class);
            for (int customer = 0; customer < 6; customer++) {
                first.getBean(StreamBridge.class)
                        .send(
                                "out",
                                MessageBuilder.withPayload(new Order("wool", customer))
                                        .setHeader("customer", customer)
                                        .build());
            }
            assertThat(next(3, shop.received))
                    .map(order -> order.getPayload().count())
                    .containsExactly(0, 2, 4);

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

        try (var second = Shop.start(broker.url(), "slow;receive", jobs + PARTITIONED + ".instance-index=1")) {
            Shop shop = second.getBean(Shop.class);
            shop.mayEnd.countDown();

            assertThat(next(3, shop.received))
                    .map(order -> order.getPayload().count())
                    .containsExactly(1, 3, 5);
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
        assertThatThrownBy(() -> Shop.start(broker.url(), "watch", ".bindings.watch-in-0.consumer.batch-mode=true"))
                .hasStackTraceContaining("The binding 'watch-in-0' cannot be used. Weft has no batch-mode.");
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
