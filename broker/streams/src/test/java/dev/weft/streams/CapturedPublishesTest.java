package dev.weft.streams;

import static dev.weft.streams.Site.LIMIT;
import static dev.weft.streams.Texts.assertFails;
import static dev.weft.streams.Texts.numbered;
import static dev.weft.streams.Texts.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Messages;
import dev.weft.client.Payload;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.WeftOptions;
import dev.weft.client.internal.stream.CapturedPublishes;
import dev.weft.client.internal.stream.StreamsClient;
import dev.weft.client.stream.Streams;
import dev.weft.fabric.tck.Await;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Copies of plain messages, handed over as the client does when it knows that a stream captures their subject. */
class CapturedPublishesTest extends OnOneSite {
    private final ForgetfulDisk disk = new ForgetfulDisk();

    @Override
    void prepare() {
        site.disk = disk;
    }

    @Test
    void copiesWaitForTheStoreKeepTheirPlaceAmongDurableMessagesAndAreNotPassedOn() {
        List<String> heard = new CopyOnWriteArrayList<>();
        Messages all = weft.subscribe("orders.>");
        all.subscribe(message -> heard.add(message.text()));
        all.active().block(LIMIT);
        site.stopStore();
        Streams stranger = site.connect().streams();

        var outcomes = new ArrayList<Mono<?>>();
        List<String> texts = numbered(0, 30);
        for (int i = 0; i < texts.size(); i++) {
            outcomes.add(
                    i % 10 == 9
                            ? Mono.fromFuture(stranger.publish("orders.eu", Payload.of(texts.get(i)))
                                    .toFuture())
                            : copy(stranger, "orders.eu", texts.get(i)));
        }
        site.startStore();

        Mono.when(outcomes).block(LIMIT);
        assertThat(read(streams, "orders")).isEqualTo(texts);
        Await.until(() -> assertThat(heard).containsExactly("m9", "m19", "m29"));
    }

    @Test
    void aCopyIsDoneOnlyIfItIsStoredOrAStoreKnowsThatItsStreamWasRemoved() {
        Streams hasty = site.connect(WeftOptions.defaults().withPublishTimeout(Duration.ofMillis(300)))
                .streams();
        assertFails(copy(hasty, "invoices.eu", "unheard of"), Reason.TIMEOUT, "has not confirmed", "invoices.eu");

        disk.freeBytes = 0;
        assertFails(copy(streams, "orders.eu", "no room"), Reason.STORAGE, "is full");
        disk.freeBytes = Long.MAX_VALUE;

        streams.remove("orders").block(LIMIT);
        restart();
        copy(streams, "orders.eu", "unwanted").block(LIMIT);
    }

    @Test
    void aBacklogOfManyBatchesHasNoRoomAndFailsInOneTimeout() {
        site.stopStore();
        Streams hasty = site.connect(WeftOptions.defaults().withPublishTimeout(Duration.ofSeconds(1)))
                .streams();
        CapturedPublishes captured = ((StreamsClient) hasty).captured();
        var outcomes = new ArrayList<Mono<Void>>();
        var body = new byte[600_000];
        while (captured.hasRoom() || outcomes.size() < 100) {
            outcomes.add(copy(hasty, "orders.eu", body));
        }

        assertFails(outcomes.get(outcomes.size() - 1), Reason.TIMEOUT, "orders.eu", "weft stream forget");
        assertThat(captured.hasRoom()).isTrue();
    }

    private static Mono<Void> copy(Streams streams, String subject, String text) {
        return copy(streams, subject, text.getBytes(StandardCharsets.UTF_8));
    }

    private static Mono<Void> copy(Streams streams, String subject, byte[] payload) {
        Sinks.Empty<Void> outcome = Sinks.empty();
        ((StreamsClient) streams).captured().add(subject, new byte[0], payload, failure -> {
            if (failure == null) {
                outcome.tryEmitEmpty();
            } else {
                outcome.tryEmitError(failure);
            }
        });
        return outcome.asMono();
    }
}
