package dev.weft.binder;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.binder.Shop.Order;
import dev.weft.client.stream.StreamSpec;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.cloud.stream.function.StreamBridge;
import org.springframework.messaging.Message;

class KeysAndListsTest extends WithBroker {
    @Test
    void aPartitionedBindingKeepsEachKeyInOrderAndAFailingKeyDelaysNoOther() throws InterruptedException {
        try (var application = Shop.start(broker.url(), "relay;bill", """
                .default.group=g
                .default.producer.partition-key-expression=payload.item
                .default.consumer.partitioned=true
                .bindings.out.destination=orders
                .bindings.relay-in-0.destination=orders
                .bindings.relay-in-0.consumer.concurrency=3
                .bindings.relay-out-0.destination=bills
                .bindings.bill-in-0.destination=bills
                .bindings.bill-in-0.consumer.max-attempts=10000
                .bindings.bill-in-0.consumer.back-off-initial-interval=10
                .bindings.bill-in-0.consumer.back-off-max-interval=20
                """)) {
            Shop shop = application.getBean(Shop.class);
            for (String item : List.of("stuck", "wool")) {
                for (int count = 1; count <= 3; count++) {
                    application.getBean(StreamBridge.class).send("out", new Order(item, count));
                }
            }

            assertThat(next(3, shop.seen)).containsExactly("wool 1", "wool 2", "wool 3");
            shop.mayEnd.countDown();
            assertThat(next(3, shop.seen)).containsExactly("stuck 1", "stuck 2", "stuck 3");
            for (String stream : List.of("orders", "bills")) {
                assertThat(streams.read(stream).take(6).toIterable())
                        .allSatisfy(stored -> assertThat(stored.message().text())
                                .contains("\"" + stored.message().headers().get("key") + "\""));
            }
        }
    }

    @Test
    void aBindingTakesListsAndABadMessageTakesNoOthersWithIt() throws InterruptedException {
        streams.add(StreamSpec.of("bulk", "bulk")).block();
        publish(
                "bulk",
                IntStream.range(0, 20).mapToObj(count -> json("wool", count)).toArray(String[]::new));
        publish("bulk", "no JSON", json("wool", 20), json("bad", 1), json("wool", 21));

        try (var application = Shop.start(broker.url(), "bulk", """
                .bindings.bulk-in-0.destination=bulk
                .bindings.bulk-in-0.group=g
                .bindings.bulk-in-0.consumer.batch-mode=true
                .bindings.bulk-in-0.consumer.max-attempts=1
                .weft.bindings.bulk-in-0.consumer.batch-size=5
                .weft.bindings.bulk-in-0.consumer.dlq-name=spoilt
                """)) {
            until(() -> consumerOf("bulk").lag() == 0);

            var lists = application.getBean(Shop.class).lists;
            assertThat(lists.stream()
                            .flatMap(list -> list.getPayload().stream())
                            .map(Order::count))
                    .containsExactlyInAnyOrderElementsOf(
                            IntStream.range(0, 22).boxed().toList());
            Message<List<Order>> first = next(1, lists).get(0);
            assertThat(first.getPayload()).hasSize(5);
            assertThat((List<?>) first.getHeaders().get("weft_batchHeaders"))
                    .<Object>map(headers -> ((Map<?, ?>) headers).get("weft_sequence"))
                    .containsExactly(1L, 2L, 3L, 4L, 5L);
            assertThat(streams.info("spoilt").block().messages()).isEqualTo(2);
            assertThat(stored("spoilt", ">", 2)).containsExactlyInAnyOrder("no JSON", json("bad", 1));
        }
    }

    @Test
    void aBindingWithNoGroupTakesListsToo() throws InterruptedException {
        try (var application = Shop.start(broker.url(), "bulk", """
                .bindings.bulk-in-0.destination=news
                .bindings.bulk-in-0.consumer.batch-mode=true
                """)) {
            publish("news", json("wool", 1));

            assertThat(next(1, application.getBean(Shop.class).lists).get(0).getPayload())
                    .containsExactly(new Order("wool", 1));
        }
    }

    private static String json(String item, int count) {
        return "{\"item\":\"%s\",\"count\":%d}".formatted(item, count);
    }
}
