package dev.weft.compatibility;

import static dev.weft.compatibility.Site.LIMIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.ConsumerInfo;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StoredMessage;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** The stream that every stored fixture has. Released fixtures hold exactly this, so add another stream rather than change it. */
final class Orders {
    static final String NAME = "orders";

    /** It has no greatest age, which would empty an old fixture. */
    static final StreamSpec SPEC = StreamSpec.of(NAME, "orders.>", "refunds.*").withMaxBytes(1 << 30);

    /** So that an old fixture still knows its id. The first release had no such setting. */
    private static final Duration FOR_EVER = Duration.ofDays(36_500);

    private static final Consume BILLING = Consume.named("billing");
    private static final Consume AUDIT =
            Consume.named("audit").read(Read.fromStart().filter("refunds.*"));
    private static final Payload WITH_ID =
            Payload.of("with an id").withHeader(Streams.ID, "order-4").withHeader("colour", "grün");

    /** It spans blocks. */
    private static final String LARGE = "0123456789".repeat(4_000);

    private Orders() {}

    /** Adds the stream and a consumer, and leaves no message. */
    static void begin(Streams streams, StreamSpec spec) {
        streams.add(spec.withIdWindow(FOR_EVER)).block(LIMIT);
        streams.publish("refunds.eu", Payload.of("purged")).block(LIMIT);
        acknowledgeOne(streams, AUDIT);
        streams.purge(NAME).block(LIMIT);
    }

    static void fill(Streams streams) {
        streams.publish("orders.eu", Payload.of("billed")).block(LIMIT);
        acknowledgeOne(streams, BILLING);
        streams.publish("orders.us", new byte[0]).block(LIMIT);
        streams.publish("orders.eu", WITH_ID).block(LIMIT);
        streams.publish("refunds.eu", Payload.of(LARGE)).block(LIMIT);
    }

    /** Checks the settings, the messages and the consumers, and that the numbering goes on. */
    static void assertWhole(Streams streams, StreamSpec spec) {
        StreamInfo info = streams.info(NAME).block(LIMIT);
        assertThat(info.spec()).isIn(spec, spec.withIdWindow(FOR_EVER));
        assertThat(info.trouble()).isEmpty();
        assertThat(info.consumers())
                .extracting(ConsumerInfo::name, ConsumerInfo::filter)
                .containsExactlyInAnyOrder(tuple("audit", "refunds.*"), tuple("billing", ">"));
        List<StoredMessage> stored =
                streams.read(NAME, Read.fromStart().untilEnd()).collectList().block(LIMIT);
        assertThat(stored).extracting(StoredMessage::sequence).containsExactly(2L, 3L, 4L, 5L);
        assertThat(stored)
                .extracting(StoredMessage::time)
                .isSorted()
                .allMatch(Instant.parse("2020-01-01T00:00:00Z")::isBefore);
        assertThat(stored)
                .extracting(StoredMessage::message)
                .extracting(Message::subject, Message::text, Message::headers)
                .containsExactly(
                        tuple("orders.eu", "billed", Map.of()),
                        tuple("orders.us", "", Map.of()),
                        tuple("orders.eu", "with an id", WITH_ID.headers()),
                        tuple("refunds.eu", LARGE, Map.of()));
        assertThat(acknowledgeOne(streams, BILLING)).isEqualTo(3);
        assertThat(acknowledgeOne(streams, AUDIT)).isEqualTo(5);
        assertThat(streams.publish("orders.eu", Payload.of("new")).block(LIMIT)).isEqualTo(6);
    }

    static void assertIdIsKnown(Streams streams) {
        assertThat(streams.publish("orders.eu", WITH_ID).block(LIMIT)).isEqualTo(4);
    }

    private static long acknowledgeOne(Streams streams, Consume consumer) {
        Delivery delivery = streams.consume(NAME, consumer)
                .take(1)
                .delayUntil(Delivery::ack)
                .blockLast(LIMIT);
        return delivery.stored().sequence();
    }
}
