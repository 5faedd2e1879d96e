package dev.weft.binder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.binder.Shop.Order;
import dev.weft.client.Payload;
import dev.weft.client.stream.ConsumerInfo;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.cloud.stream.function.StreamBridge;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessagingException;
import org.springframework.messaging.support.MessageBuilder;
import org.springframework.util.MimeTypeUtils;

/** One application with many bindings, since each takes a second to start. */
class BindingTest extends WithBroker {
    private ConfigurableApplicationContext application;
    private Shop shop;
    private StreamBridge bridge;

    @BeforeAll
    void start() {
        streams.add(StreamSpec.of("news", "news")).block();
        publish("news", "old");
        application = Shop.start(
                broker.url(), "receive;watch;split;ticks;polled;shout;fussy;stubborn;brittle;dogged;careful", """
                .weft.binder.max-age=7d
                .default.consumer.back-off-initial-interval=10
                .bindings.receive-in-0.destination=orders
                .bindings.receive-in-0.group=billing
                .bindings.watch-in-0.destination=news
                .bindings.split-in-0.destination=events.bulk
                .bindings.split-in-0.group=com.shop
                .bindings.split-out-0.destination=events.single
                .bindings.ticks-out-0.destination=ticks
                .bindings.polled-out-0.destination=events.polled
                .bindings.shout-in-0.destination=ticks
                .bindings.shout-in-0.group=g
                .weft.bindings.shout-in-0.consumer.early-ack=true
                .bindings.shout-out-0.destination=shouts
                .bindings.fussy-in-0.destination=jobs
                .bindings.fussy-in-0.group=g
                .weft.bindings.fussy-in-0.consumer.prefetch=8
                .bindings.fussy-in-0.error-handler-definition=onError
                .bindings.fussy-in-0.consumer.retryable-exceptions.java.lang.UnsupportedOperationException=false
                .bindings.stubborn-in-0.destination=chores
                .bindings.stubborn-in-0.group=g
                .weft.bindings.stubborn-in-0.consumer.enable-dlq=false
                .bindings.dogged-in-0.destination=digits
                .bindings.dogged-in-0.group=g
                .weft.bindings.dogged-in-0.consumer.early-ack=true
                .bindings.brittle-in-0.destination=numbers
                .bindings.brittle-in-0.group=g
                .weft.bindings.brittle-in-0.consumer.early-ack=true
                .bindings.careful-in-0.destination=parcels
                .bindings.careful-in-0.group=g
                .weft.bindings.careful-in-0.consumer.manual-ack=true
                .weft.bindings.careful-in-0.consumer.dlq-name=lost
                """);
        shop = application.getBean(Shop.class);
        bridge = application.getBean(StreamBridge.class);
    }

    @AfterAll
    void stop() {
        application.close();
    }

    @Test
    void aSendIsStoredWhenItReturnsAndKeepsItsHeaders() throws InterruptedException {
        Map<String, Object> headers =
                Map.of("tenant", "a b", "tries", 7, "token", new byte[] {0, -1}, "due", Instant.EPOCH);

        bridge.send(
                "orders",
                MessageBuilder.withPayload(new Order("wool", 2))
                        .copyHeaders(headers)
                        .build());

        StreamInfo orders = streams.info("orders").block();
        assertThat(orders.messages()).isEqualTo(1);
        assertThat(orders.spec()).isEqualTo(StreamSpec.of("orders", "orders").withMaxAge(Duration.ofDays(7)));
        Message<Order> message = next(1, shop.received).get(0);
        assertThat(message.getPayload()).isEqualTo(new Order("wool", 2));
        assertThat(message.getHeaders()).containsAllEntriesOf(headers).containsEntry("weft_sequence", 1L);
        assertThat(streams.read("orders").blockFirst().message().headers())
                .containsEntry("content-type", "application/json");
        assertThat(consumerOf("orders").name()).isEqualTo("billing");

        streams.publish(
                        "orders",
                        Payload.of("{\"item\":\"silk\",\"count\":1}")
                                .withHeader("content-type", "application/order+json"))
                .block();
        assertThat(next(1, shop.received).get(0).getHeaders().get("contentType"))
                .hasToString("application/order+json");
    }

    @Test
    void aSendAddsAStreamThatHasGoneAndThrowsIfItCannotBeStored() {
        bridge.send("notes", "one");
        streams.remove("notes").block();
        bridge.send("notes", (Object) "two", MimeTypeUtils.TEXT_PLAIN);

        assertThat(streams.read("notes").blockFirst().message().headers()).containsEntry("content-type", "text/plain");
        assertThatThrownBy(() -> bridge.send(
                        "notes",
                        MessageBuilder.withPayload("three")
                                .setHeader(Streams.ID, "x".repeat(200))
                                .build()))
                .isInstanceOf(MessagingException.class)
                .hasMessageContaining("'notes' is not known to be stored");
    }

    @Test
    void aDeclaredStreamIsUsedAndAFunctionsResultsDoNotInheritTheId() {
        Message<Order> order = MessageBuilder.withPayload(new Order("silk", 3))
                .setHeader(Streams.ID, "o1")
                .build();
        bridge.send("events.bulk", order);
        bridge.send("events.bulk", order);
        bridge.send("events.bulk", new Order("flax", 1));

        assertThat(stored("events", "events.single", 4))
                .map(text -> text.contains("silk"))
                .containsExactly(true, true, true, false);
        assertThat(streams.list().toIterable())
                .map(info -> info.spec().name())
                .filteredOn(name -> name.startsWith("events"))
                .containsExactly("events");
        assertThat(consumerOf("events").name()).isEqualTo("com_shop_events_bulk-ed055fee");
    }

    @Test
    void suppliersAndReactiveFunctionsSendFromAnyThread() {
        assertThat(stored("shouts", ">", 3)).containsExactly("A", "B", "C");
        assertThat(stored("events", "events.polled", 1)).containsExactly("polled");
    }

    @Test
    void anAnonymousConsumerGetsWhatIsNewAndLeavesNothingBehind() throws InterruptedException {
        publish("news", "new");

        assertThat(next(1, shop.seen)).containsExactly("new");
        assertThat(streams.info("news").block().consumers()).isEmpty();
    }

    @Test
    void aFailureIsTriedAgainInItsTurnAndThenIsADeadLetter() throws InterruptedException {
        publish("jobs", "bad", "hopeless", "good");

        assertThat(next(5, shop.seen)).containsExactly("bad", "bad", "bad", "hopeless", "good");
        assertThat(next(2, shop.errors)).map(Throwable::getMessage).containsExactly("bad", "hopeless");
        assertThat(stored("error_jobs_g-c0bf214f", "error.jobs.g", 2)).containsExactly("bad", "hopeless");
        assertThat(streams.read("error_jobs_g-c0bf214f").blockFirst().message().headers())
                .containsEntry("weft-cause", "java.lang.IllegalStateException: bad");
        until(() -> consumerOf("jobs").lag() == 0);
    }

    @Test
    void withoutDeadLettersAMessageStaysUntilItSucceeds() throws InterruptedException {
        publish("chores", "dishes");

        assertThat(next(1, shop.seen)).containsExactly("dishes");
    }

    @Test
    void aPipelineThatFailsLeavesItsMessageAndThoseBehindAndIsUnhealthy() {
        assertThat(ShownHealth.of(application).details()).doesNotContainKey("'numbers' for the group 'g'");

        String good = "{\"item\":\"wool\",\"count\":1}";
        publish("numbers", good, "no JSON", good);

        until(() -> ShownHealth.of(application).details().containsKey("'numbers' for the group 'g'"));
        assertThat(ShownHealth.of(application).status()).isEqualTo("DOWN");
        Awaitility.await()
                .during(Duration.ofMillis(200))
                .untilAsserted(() -> assertThat(consumerOf("numbers"))
                        .isEqualTo(new ConsumerInfo("g", "numbers", 2, 2, 1, 0, false, "ok", 1)));
    }

    @Test
    void aMessageThatKeepsEndingAPipelineIsADeadLetter() throws InterruptedException {
        publish("digits", "one", "2");

        assertThat(next(1, shop.seen)).containsExactly("number 2");
        until(() -> consumerOf("digits").lag() == 0);
        assertThat(stored("error_digits_g-11d8b1f1", ">", 1)).containsExactly("one");
    }

    @Test
    void withManualAckTheApplicationSettlesEachMessage() throws InterruptedException {
        publish("parcels", "kept", "refused");
        List<Delivery> deliveries = next(2, shop.unsettled);
        assertThat(consumerOf("parcels").unacknowledged()).isEqualTo(2);

        deliveries.get(0).ack().then(deliveries.get(1).reject()).block();

        assertThat(consumerOf("parcels").lag()).isZero();
        assertThat(stored("lost", ">", 1)).containsExactly("refused");
    }
}
