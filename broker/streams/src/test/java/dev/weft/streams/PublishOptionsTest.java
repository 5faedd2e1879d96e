package dev.weft.streams;

import static dev.weft.streams.Site.LIMIT;
import static dev.weft.streams.Texts.assertFails;
import static dev.weft.streams.Texts.putEach;
import static dev.weft.streams.Texts.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.Publish;
import dev.weft.client.stream.StoredMessage;
import dev.weft.client.stream.Streams;
import dev.weft.fabric.tck.Await;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class PublishOptionsTest extends OnOneSite {
    @Test
    void aConditionIsOnTheLastNumberOfTheStreamOrOfTheSubject() {
        assertThat(publish("orders.1", "a", Publish.defaults().ifLastSequence(0))
                        .block(LIMIT))
                .isEqualTo(1);
        assertThat(publish("orders.2", "b", Publish.defaults().ifLastOfSubject(0))
                        .block(LIMIT))
                .isEqualTo(2);
        restart();

        assertFails(publish("orders.1", "c", Publish.defaults().ifLastSequence(1)), Reason.WRONG_SEQUENCE, "is 2");
        assertFails(publish("orders.1", "c", Publish.defaults().ifLastOfSubject(2)), Reason.WRONG_SEQUENCE, "is 1");
        assertThat(publish("orders.1", "d", Publish.defaults().ifLastOfSubject(1))
                        .block(LIMIT))
                .isEqualTo(3);
        assertThat(read(streams, "orders")).containsExactly("a", "b", "d");
        assertThat(streams.last("orders", "orders.1").block(LIMIT).message().headers())
                .isEmpty();
    }

    @Test
    void aRepeatOfAConditionalMessageGetsItsFirstAnswer() {
        Mono<Long> once = streams.publish(
                "orders.1",
                Payload.of("a").withHeader(Streams.ID, "1"),
                Publish.defaults().ifLastOfSubject(0));

        assertThat(once.repeat(1).collectList().block(LIMIT)).containsExactly(1L, 1L);
    }

    @Test
    void aDelayedMessageWaitsThroughARestartAndThenReachesAllOnce() {
        var heard = new CopyOnWriteArrayList<String>();
        weft.subscribe("orders.later").onErrorComplete().subscribe(message -> heard.add(message.text()));
        var consumed = new CopyOnWriteArrayList<StoredMessage>();
        streams.consume("orders", Consume.named("billing"))
                .doOnNext(each -> consumed.add(each.stored()))
                .flatMap(Delivery::ack)
                .onErrorComplete()
                .subscribe();
        Instant due = Instant.now().plusSeconds(2).truncatedTo(ChronoUnit.MILLIS);
        publish("orders.later", "far", Publish.defaults().delay(Duration.ofDays(400)))
                .block(LIMIT);
        publish("orders.later", "soon", Publish.defaults().at(due)).block(LIMIT);
        putEach(streams, "orders.now", "now");
        restart();

        Await.until(() ->
                assertThat(consumed).extracting(each -> each.message().text()).containsExactly("now", "soon"));
        assertThat(consumed.get(1).time()).isAfterOrEqualTo(due);
        Await.until(() -> assertThat(heard).containsExactly("soon"));
        restart();
        assertThat(read(streams, "orders")).containsExactly("now", "soon");
        assertThat(info().delayed()).isEqualTo(1);
    }

    @Test
    void aMessageWithATimeToLiveGoesAloneAndLeavesNoGap() {
        putEach(streams, "orders.1", "before");
        publish("orders.1", "brief", Publish.defaults().ttl(Duration.ofMillis(200)))
                .block(LIMIT);
        publish("orders.2", "long", Publish.defaults().ttl(Duration.ofHours(1))).block(LIMIT);

        Await.until(() -> assertThat(read(streams, "orders")).containsExactly("before", "long"));
        assertThat(streams.last("orders", "orders.1").block(LIMIT).sequence()).isEqualTo(1);
        assertThat(streams.get("orders", 2).block(LIMIT)).isNull();
    }

    @Test
    void idsAreKeptForTheirTimeHoweverManyCome() {
        var aheadMs = new AtomicLong();
        site.clock = () -> System.currentTimeMillis() + aheadMs.get();
        restart();
        Flux<Long> all = streams.publishAll(
                "orders.1", Flux.range(0, 70_000).map(i -> Payload.of("m").withHeader(Streams.ID, "id-" + i)));
        all.blockLast(LIMIT);

        assertThat(all.blockLast(LIMIT)).isEqualTo(70_000);
        aheadMs.set(TimeUnit.MINUTES.toMillis(9));
        restart();
        assertThat(all.blockFirst(LIMIT)).isEqualTo(1);
        aheadMs.set(TimeUnit.MINUTES.toMillis(11));
        restart();
        assertThat(all.blockFirst(LIMIT)).isEqualTo(70_001);
    }

    @Test
    void aSubscriberThatStandsStillHoldsNoDurablePublishAndCatchesUp() {
        var heard = new CopyOnWriteArrayList<Integer>();
        var go = new CompletableFuture<Void>();
        Weft slow = site.connect();
        slow.subscribe(">")
                .concatMap(message -> Mono.fromFuture(go)
                        .thenReturn(ByteBuffer.wrap(message.payload()).getInt()))
                .buffer(1000)
                .onErrorComplete()
                .subscribe(heard::addAll);
        slow.flush().block(LIMIT);

        streams.publishAll(
                        "orders.1",
                        Flux.range(0, 80_000)
                                .map(i -> Payload.of(
                                        ByteBuffer.allocate(1024).putInt(i).array())))
                .blockLast(LIMIT);
        assertThat(heard).isEmpty();
        go.complete(null);

        Await.until(() -> assertThat(heard.size()).isEqualTo(80_000));
        assertThat(heard).isEqualTo(IntStream.range(0, 80_000).boxed().toList());
    }

    private Mono<Long> publish(String subject, String text, Publish options) {
        return streams.publish(subject, Payload.of(text), options);
    }
}
