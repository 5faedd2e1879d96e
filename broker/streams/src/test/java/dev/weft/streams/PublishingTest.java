package dev.weft.streams;

import static dev.weft.streams.Site.LIMIT;
import static dev.weft.streams.Texts.assertFails;
import static dev.weft.streams.Texts.numbered;
import static dev.weft.streams.Texts.put;
import static dev.weft.streams.Texts.putEach;
import static dev.weft.streams.Texts.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Payload;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StoredMessage;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import dev.weft.fabric.tck.Await;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

class PublishingTest extends OnOneSite {
    @Test
    void messagesAreNumberedInOrderAndOutliveARestart() {
        List<String> texts = numbered(1, 20_000);
        assertThat(put(streams, "orders.eu", texts))
                .isEqualTo(LongStream.rangeClosed(1, 20_000).boxed().toList());
        restart();
        assertThat(streams.publish("orders.us", Payload.of("last")).block(LIMIT))
                .isEqualTo(20_001);
        assertThat(read(streams, "orders"))
                .startsWith(texts.toArray(String[]::new))
                .endsWith("last")
                .hasSize(20_001);
    }

    @Test
    void messagesOfEverySizeComeBackWithTheirSubjectsAndHeaders() {
        var random = new Random(1);
        List<byte[]> bodies = IntStream.concat(
                        IntStream.of(0, 1, 300_000, 4_000_000, 5), IntStream.range(16_240, 16_300))
                .mapToObj(size -> {
                    var body = new byte[size];
                    random.nextBytes(body);
                    return body;
                })
                .toList();
        streams.publishAll(
                        "orders.é",
                        Flux.fromIterable(bodies).map(body -> Payload.of(body).withHeader("size", "" + body.length)))
                .blockLast(LIMIT);

        List<Message> read = streams.read("orders", Read.fromStart().untilEnd())
                .map(StoredMessage::message)
                .collectList()
                .block(LIMIT);
        List<Message> consumed = streams.consume("orders", Consume.named("c"))
                .take(bodies.size())
                .map(Delivery::message)
                .collectList()
                .block(LIMIT);

        for (List<Message> messages : List.of(read, consumed)) {
            assertThat(messages).extracting(Message::payload).containsExactlyElementsOf(bodies);
            assertThat(messages)
                    .allMatch(each -> each.subject().equals("orders.é")
                            && each.headers().equals(Map.of("size", "" + each.payload().length)));
        }
        assertFails(streams.publish("orders.eu", new byte[4 << 20]), Reason.TOO_LARGE, "max-message");
    }

    @Test
    void anIdMakesARepeatHarmlessAcrossARestart() {
        Payload order = Payload.of("once").withHeader(Streams.ID, "42");
        assertThat(streams.publishAll("orders.eu", Flux.just(order, Payload.of("other"), order))
                        .collectList()
                        .block(LIMIT))
                .containsExactly(1L, 2L, 1L);
        restart();
        assertThat(site.connect().streams().publish("orders.us", order).block(LIMIT))
                .isEqualTo(1);
        assertThat(read(streams, "orders")).containsExactly("once", "other");
    }

    @Test
    void anIdThatDifferentMessagesWouldShareIsRefusedAndInAPlainMessageIgnored() {
        List<String> bad = List.of("", " \t", "\u00A0\u200B\uFEFF", "order-\uFFFD");
        for (String id : bad) {
            Payload payload = Payload.of(id).withHeader(Streams.ID, id);
            assertFails(streams.publish("orders.eu", payload), Reason.BAD_PAYLOAD, Streams.ID);
            weft.publishAll("orders.eu", Flux.just(payload, payload)).block(LIMIT);
        }
        assertFails(
                streams.publish("orders.eu", Payload.of("").withHeader(Streams.ID, "order-\uD800")),
                Reason.BAD_PAYLOAD,
                "Unicode");
        assertFails(
                streams.publish("orders.eu", Payload.of("").withHeader(Streams.ID, "é".repeat(65))),
                Reason.TOO_LARGE,
                "128 bytes");

        Await.until(() -> assertThat(info().messages()).isEqualTo(2L * bad.size()));
    }

    @Test
    void aMessageThatGotItsIdWithTheHeadersOfAnotherIsNoRepeatOfThat() {
        Payload order = Payload.of("order").withHeader(Streams.ID, "42");
        Payload invoice = Payload.of("invoice").withHeaders(order.headers());
        for (int run = 0; run < 2; run++) {
            assertThat(streams.publish("orders.new", order).block(LIMIT)).isEqualTo(1);
            assertThat(streams.publish("orders.billed", invoice).block(LIMIT)).isEqualTo(2);
            restart();
        }
        assertThat(streams.publish("orders.shipped", Payload.of("parcel").withHeaders(order.headers()))
                        .block(LIMIT))
                .isEqualTo(3);
    }

    @Test
    void aBatchThatIsSentAgainIsStoredOnce() {
        byte[] batch = ByteBuffer.allocate(25)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(7)
                .putLong(1)
                .putInt(1)
                .putInt(0)
                .put((byte) 'x')
                .array();
        byte[] first = weft.request("$stream.put.orders.eu", batch).block(LIMIT).payload();
        restart();
        assertThat(weft.request("$stream.put.orders.eu", batch).block(LIMIT).payload())
                .isEqualTo(first)
                .hasSize(8);
        assertThat(read(streams, "orders")).containsExactly("x");
    }

    @Test
    void plainMessagesAreCapturedAndDurableOnesReachSubscribersOnce() {
        List<String> heard = new CopyOnWriteArrayList<>();
        Messages all = site.connect().subscribe(">");
        all.subscribe(message -> heard.add(message.subject() + " " + message.text()));
        all.active().block(LIMIT);

        putEach(streams, "orders.eu", "durable");
        Await.until(() -> assertThat(heard).hasSize(1));
        weft.publish("other", Payload.of("elsewhere"))
                .then(weft.publish("orders.eu", Payload.of("plain")))
                .block(LIMIT);

        Await.until(() -> assertThat(read(streams, "orders")).containsExactly("durable", "plain"));
        Await.until(() ->
                assertThat(heard).containsExactlyInAnyOrder("orders.eu durable", "other elsewhere", "orders.eu plain"));
    }

    @Test
    void aFloodOfPlainMessagesIsCapturedWholeThoughTheStoreStopsAtOnce() {
        List<String> texts = numbered(0, 200_000);
        weft.publishAll("orders.eu", Flux.fromIterable(texts).map(Payload::of)).block(LIMIT);
        weft.flush().block(LIMIT);
        restart();
        assertThat(read(streams, "orders")).isEqualTo(texts);
    }

    @Test
    void aPublisherAndAReaderCarryOnThroughARestartOfTheBroker() {
        List<String> texts = numbered(0, 60_000);
        var acknowledged = new AtomicInteger();
        var reading = site.connect()
                .streams()
                .read("orders")
                .take(texts.size())
                .map(each -> each.message().text())
                .collectList()
                .toFuture();
        var publishing = streams.publishAll(
                        "orders.eu", Flux.fromIterable(texts).map(Payload::of))
                .limitRate(64)
                .doOnNext(each -> acknowledged.incrementAndGet())
                .count()
                .toFuture();
        Await.until(() -> assertThat(acknowledged.get()).isPositive());
        site.broker.close();
        assertThat(publishing).isNotDone();
        site.stop();
        site.start();

        assertThat(publishing).succeedsWithin(LIMIT).isEqualTo(60_000L);
        assertThat(reading).succeedsWithin(LIMIT).isEqualTo(texts);
        assertThat(info().messages()).isEqualTo(texts.size());
    }

    @Test
    void mistakesAreNamed() {
        assertFails(streams.publish("invoices.eu", new byte[1]), Reason.NO_STREAM, "No stream captures 'invoices.eu'");
        assertFails(streams.read("invoices"), Reason.NO_STREAM, "There is no stream 'invoices'");
        assertFails(streams.consume("invoices", Consume.named("c")), Reason.NO_STREAM, "There is no stream");
        assertFails(streams.publish("orders.*", new byte[1]), Reason.BAD_SUBJECT, "orders.*");
        assertFails(streams.add(ORDERS.withMaxBytes(1 << 20)), Reason.CONFLICT, "other settings");
        assertFails(streams.add(StreamSpec.of("eu", "*.eu")), Reason.CONFLICT, "orders captures some");
        assertFails(streams.add(StreamSpec.of("safe", "safe").withReplicas(3)), Reason.CONFLICT, "--replica");
        assertThat(streams.add(ORDERS).block(LIMIT).spec()).isEqualTo(ORDERS);
        site.stopStore();
        assertFails(site.connect().streams().list(), Reason.NO_STREAM, "--data");
    }

    @Test
    void malformedRequestsStoreNothingAndStopNothing() {
        var random = new Random(2);
        for (int i = 0; i < 200; i++) {
            var junk = new byte[random.nextInt(60)];
            random.nextBytes(junk);
            String subject = "$stream."
                    + List.of("put.orders.eu", "use.orders", "manage.orders", "add.x")
                            .get(i % 4);
            assertThat(weft.request(subject, junk)
                            .map(reply -> reply.headers().containsKey("error"))
                            .onErrorReturn(true)
                            .block(LIMIT))
                    .isTrue();
        }
        putEach(streams, "orders.eu", "fine");
        assertThat(read(streams, "orders")).containsExactly("fine");
    }
}
