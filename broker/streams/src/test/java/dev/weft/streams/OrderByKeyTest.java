package dev.weft.streams;

import static dev.weft.streams.Site.LIMIT;
import static dev.weft.streams.Texts.numbered;
import static dev.weft.streams.Texts.put;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Payload;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Delivery;
import dev.weft.fabric.tck.Await;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class OrderByKeyTest extends OnOneSite {
    private static final Consume BILLING =
            Consume.named("billing").byKey().backoff(Duration.ofMillis(1), Duration.ofMillis(5));

    @Test
    void noKeyIsOutTwiceOrOutOfOrderThroughRetriesJoinsAndARestart() {
        var ledger = new KeyLedger(20);
        ledger.publish(streams, 3_000).block(LIMIT);
        ledger.join(site.connect().streams(), BILLING);
        Disposable leaving = ledger.join(site.connect().streams(), BILLING);
        ledger.awaitDone(500);
        ledger.join(site.connect().streams(), BILLING);
        restart();
        ledger.awaitDone(1_500);
        leaving.dispose();

        ledger.awaitDone(3_000);

        assertThat(ledger.faults).isEmpty();
        Await.until(() -> assertThat(info().consumers().get(0)).matches(each -> each.byKey() && each.lag() == 0));
    }

    @Test
    void aKeyThatHangsOrFailsDelaysOnlyItself() {
        Flux.range(0, 30_000)
                .flatMapSequential(i -> streams.publish(
                        "orders.new",
                        Payload.of("m" + i).withKey(i % 3 == 0 ? "hangs" : i % 3 == 1 ? "fails" : "k" + i % 100)))
                .blockLast(LIMIT);
        Set<String> troubled = ConcurrentHashMap.newKeySet();
        var done = new AtomicInteger();
        var hanging = new CompletableFuture<Delivery>();
        streams.consume("orders", BILLING)
                .flatMap(each -> {
                    long kind = (each.stored().sequence() - 1) % 3;
                    if (kind == 2) {
                        return each.ack().doOnSuccess(none -> done.incrementAndGet());
                    }
                    troubled.add(each.message().text());
                    return kind == 0 ? Mono.<Void>fromRunnable(() -> hanging.complete(each)) : each.retry();
                })
                .onErrorComplete()
                .subscribe();

        Await.until(() -> assertThat(done).hasValue(10_000));
        assertThat(troubled).containsExactlyInAnyOrder("m0", "m1");
        assertThat(info().consumers().get(0).lag()).isEqualTo(20_000);

        restart();
        hanging.join().ack().block(LIMIT);
        Await.until(() -> assertThat(troubled).containsExactlyInAnyOrder("m0", "m1", "m3"));
    }

    @Test
    void aListHasOneMessageOfEachSubjectThatHasNoKey() {
        put(streams, "orders.a", numbered(0, 3));
        put(streams, "orders.b", numbered(3, 3));
        var lists = new CopyOnWriteArrayList<List<String>>();

        streams.consumeBatches("orders", BILLING, 10)
                .doOnNext(list -> lists.add(
                        list.stream().map(each -> each.message().text()).toList()))
                .concatMap(
                        list -> Flux.fromIterable(list).flatMap(Delivery::ack).then())
                .onErrorComplete()
                .subscribe();

        Await.until(() -> assertThat(lists.stream().flatMap(List::stream)).hasSize(6));
        assertThat(lists.get(0)).containsExactly("m0", "m3");
        assertThat(lists.stream().flatMap(List::stream))
                .containsSubsequence("m0", "m1", "m2")
                .containsSubsequence("m3", "m4", "m5");
    }
}
