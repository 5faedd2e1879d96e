package dev.weft.system.raw;

import static dev.weft.system.raw.Records.utf8;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Payload;
import dev.weft.client.Subscribe;
import dev.weft.client.Weft;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import dev.weft.system.raw.Records.Kind;
import dev.weft.system.raw.Records.Policy;
import dev.weft.system.raw.Records.Trouble;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A client that follows docs/reference/protocol.md works with a broker, and with the SDK at the other end. */
class ProtocolPageTest {
    private static final byte[] EMPTY = {};

    @RegisterExtension
    final Lab lab = new Lab();

    private Weft sdk;
    private RawClient raw;

    @Test
    void thePageIsEnoughToWriteAClient() throws IOException {
        // The raw client answers no ping while this thread waits for the SDK.
        try (var broker = new LoopbackBroker(lab.localHost().with("WEFT_SILENCE_LIMIT", "60s"));
                Weft connected = Weft.connect(broker.url())) {
            sdk = connected;
            raw = broker.client("raw");
            subscribesWithinItsCredit();
            publishesRunsAndHeaders();
            exchangesLargeMessages();
            isHeldAndReleased();
            isToldOfDrops();
            givesBackToItsGroup();
            makesRequests();
            pullsAStream();
            answersARequest();
            raw.send(Records.of(Records.GOODBYE, 1, out -> out.put(4, (byte) 1)));
            assertThat(raw.awaitEnd()).hasMessage("It stopped.");
        }
    }

    private void subscribesWithinItsCredit() throws IOException {
        int cost = 147 + "in.a".length() + "one".length();
        subscribe(1, cost, Policy.HOLD, "in.*", "");
        publishEach("in.a", "one", "two");

        ByteBuffer first = raw.await(Records.MESSAGE);
        assertThat(first.getLong(4)).isEqualTo(1);
        assertThat(Records.text(first, 0)).isEqualTo("in.a");
        assertThat(payload(first)).isEqualTo("one");
        assertNoMessage();
        raw.send(Records.credit(1, 1), Records.ofInt(Records.FINISH, 1));
        assertThat(payload(raw.await(Records.MESSAGE))).isEqualTo("two");
        assertThat(Records.trouble(raw.await(Records.NOTICE))).isEqualTo(Trouble.FINISHED);
    }

    private void publishesRunsAndHeaders() throws IOException {
        CompletableFuture<List<Message>> got = collect("out", Subscribe.defaults(), 3);
        byte[] headers = Records.join(utf8("colour"), utf8("grün"));
        byte[] body =
                Records.buffer(headers.length + 1).put(headers).put((byte) 'c').array();

        raw.publish("out", utf8("a"), utf8("b"));
        raw.sendMessage(Records.message(Kind.PUBLISH, raw.id, 0, 0, "out", body).putInt(40, headers.length));

        assertThat(got.join()).extracting(Message::text).containsExactly("a", "b", "c");
        assertThat(got.join().getLast().headers()).isEqualTo(Map.of("colour", "grün"));
    }

    private void exchangesLargeMessages() throws IOException {
        var large = new byte[100_000];
        new Random(1).nextBytes(large);
        CompletableFuture<List<Message>> got = collect("large", Subscribe.defaults(), 1);
        subscribe(2, 1, Policy.HOLD, "large", "");

        ByteBuffer envelope = Records.message(Kind.PUBLISH, raw.id, 0, 0, "large", EMPTY);
        raw.spend(Records.cost(envelope));
        raw.send(Records.of(Records.OFFER, 8, out -> out.putInt(4, 7).putInt(8, large.length), envelope.array()));
        assertThat(raw.await(Records.ACCEPT).getInt(4)).isEqualTo(7);
        for (int at = 0; at < large.length; at += 10_000) {
            raw.send(Records.of(Records.CHUNK, 4, out -> out.putInt(4, 7), Arrays.copyOfRange(large, at, at + 10_000)));
        }
        ByteBuffer offer = raw.await(Records.OFFER);
        raw.send(Records.ofInt(Records.ACCEPT, offer.getInt(4)));
        var back = new ByteArrayOutputStream();
        while (back.size() < offer.getInt(8)) {
            back.writeBytes(Records.field(raw.await(Records.CHUNK), 0));
        }

        assertThat(back.toByteArray()).isEqualTo(large);
        assertThat(got.join().getFirst().payload()).isEqualTo(large);
    }

    private void isHeldAndReleased() throws IOException {
        subscribe(3, 0, Policy.HOLD, "held.>", "");
        int published = 0;
        for (; !raw.has(Records.HOLD); published++) {
            raw.publish("held.a", new byte[16_384 - 147 - "held.a".length()]);
            raw.sync();
        }
        ByteBuffer hold = raw.await(Records.HOLD);
        unsubscribe(3, 0);

        assertThat(published).as("messages that cost 16 KiB each").isEqualTo(65);
        assertThat(Records.text(hold, 0)).isEqualTo("held.>");
        assertThat(hold.getInt(12)).isZero();
        assertThat(raw.await(Records.RELEASE).getLong(4)).isEqualTo(hold.getLong(4));
    }

    private void isToldOfDrops() throws IOException {
        subscribe(4, 10_000, Policy.DROP_OLDEST, "news", "");
        publishEach("news", "1", "2", "3", "4", "5");
        assertNoMessage();

        raw.send(Records.demand(4, 0, 1));

        assertThat(raw.await(Records.DROPPED).getLong(8)).isEqualTo(3);
        assertThat(payload(raw.await(Records.MESSAGE))).isEqualTo("4");
        assertNoMessage();
    }

    private void givesBackToItsGroup() throws IOException {
        subscribe(5, 10_000, Policy.GROUP, "jobs", "workers");
        raw.send(Records.demand(5, 0, 2));
        publishEach("jobs", "1", "2");
        assertThat(payload(raw.await(Records.MESSAGE))).isEqualTo("1");
        assertThat(payload(raw.await(Records.MESSAGE))).isEqualTo("2");
        CompletableFuture<List<Message>> got = collect("jobs", Subscribe.group("workers"), 1);

        unsubscribe(5, 1);

        assertThat(got.join()).extracting(Message::text).containsExactly("2");
    }

    private void makesRequests() throws IOException {
        sdk.serve("greet", request -> Mono.just(Payload.of("hello " + request.text())))
                .active()
                .block(Wait.PATIENCE);

        raw.sendMessage(Records.message(Kind.REQUEST, raw.id, 0, 11, "greet", utf8("raw")));
        ByteBuffer reply = raw.await(Records.MESSAGE);
        if (Records.kind(reply) == Kind.ACCEPTED) {
            reply = raw.await(Records.MESSAGE);
        }
        assertThat(Records.kind(reply)).isEqualTo(Kind.REPLY);
        assertThat(reply.getLong(28)).isEqualTo(11);
        assertThat(payload(reply)).isEqualTo("hello raw");

        raw.sendMessage(Records.message(Kind.REQUEST, raw.id, 0, 12, "nobody", EMPTY));
        assertThat(Records.kind(raw.await(Records.MESSAGE))).isEqualTo(Kind.NO_RESPONDER);
    }

    private void pullsAStream() throws IOException {
        var cancelled = new CompletableFuture<Void>();
        sdk.serve(
                        "count",
                        _ -> Flux.range(1, 100).map(n -> Payload.of("" + n)).doOnCancel(() -> cancelled.complete(null)))
                .active()
                .block(Wait.PATIENCE);
        raw.sendMessage(Records.message(Kind.STREAM_REQUEST, raw.id, 0, 13, "count", EMPTY));
        ByteBuffer accepted = raw.await(Records.MESSAGE);
        assertThat(Records.kind(accepted)).isEqualTo(Kind.ACCEPTED);
        long responder = accepted.getLong(12);

        for (int n = 1; n <= 3; n++) {
            byte[] totals = Records.buffer(16).putLong(n).putLong(10_000).array();
            raw.sendMessage(Records.message(Kind.DEMAND, raw.id, responder, 13, "", totals));
            assertThat(payload(raw.await(Records.MESSAGE))).isEqualTo("" + n);
        }
        raw.sendMessage(Records.message(Kind.CANCEL, raw.id, responder, 13, "", EMPTY));

        assertThat(cancelled).succeedsWithin(Wait.PATIENCE);
        assertNoMessage();
    }

    private void answersARequest() throws IOException {
        subscribe(6, 10_000, Policy.RESPONDER, "echo", "");
        raw.send(Records.demand(6, 0, 1));
        CompletableFuture<Message> reply = sdk.request("echo", utf8("ping")).toFuture();

        ByteBuffer request = raw.await(Records.MESSAGE);
        raw.sendMessage(Records.message(
                Kind.REPLY, raw.id, request.getLong(12), request.getLong(28), "", Records.payloads(request)));
        raw.send(Records.demand(6, 1, 2));

        assertThat(reply.join().text()).isEqualTo("ping");
    }

    private void subscribe(int id, int credit, Policy policy, String pattern, String group) throws IOException {
        raw.send(Records.subscribe(id, credit, policy, pattern, group));
        assertThat(raw.await(Records.SUBSCRIBED).getInt(4)).isEqualTo(id);
    }

    private void unsubscribe(int id, long taken) throws IOException {
        raw.send(Records.of(Records.UNSUBSCRIBE, 12, out -> out.putInt(4, id).putLong(8, taken)));
    }

    /** The flushes keep the messages from sharing a run. */
    private void publishEach(String subject, String... texts) {
        for (String text : texts) {
            sdk.publish(subject, utf8(text)).then(sdk.flush()).block(Wait.PATIENCE);
        }
    }

    private CompletableFuture<List<Message>> collect(String pattern, Subscribe options, int count) {
        Messages messages = sdk.subscribe(pattern, options.limit(count));
        var all = messages.collectList().timeout(Wait.PATIENCE).toFuture();
        messages.active().block(Wait.PATIENCE);
        return all;
    }

    /** The second answer comes from a later cycle of the broker than anything that was due at the first. */
    private void assertNoMessage() throws IOException {
        raw.sync();
        raw.sync();
        assertThat(raw.has(Records.MESSAGE))
                .as("a message that was not asked for")
                .isFalse();
    }

    private static String payload(ByteBuffer message) {
        assertThat(Records.payloads(message).length).isOne();
        return new String(Records.payloads(message)[0], UTF_8);
    }
}
