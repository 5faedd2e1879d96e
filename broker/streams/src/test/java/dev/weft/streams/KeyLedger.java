package dev.weft.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Payload;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.Streams;
import dev.weft.fabric.tck.Await;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Publishes numbered messages under some keys, works on them with threads that sometimes fail, and notes each break of a key's order. */
final class KeyLedger {
    final List<String> faults = new CopyOnWriteArrayList<>();

    private final AtomicIntegerArray done;
    private final AtomicIntegerArray working;

    KeyLedger(int keys) {
        done = new AtomicIntegerArray(keys);
        working = new AtomicIntegerArray(keys);
    }

    Mono<Void> publish(Streams streams, int count) {
        return streams.publishAll(
                        "orders.new",
                        Flux.range(0, count).map(i -> Payload.of("" + i).withKey("k" + i % done.length())))
                .then();
    }

    Disposable join(Streams streams, Consume options) {
        return streams.consume("orders", options.ackWait(Duration.ofSeconds(3)))
                .flatMap(
                        each -> Mono.fromFuture(
                                CompletableFuture.supplyAsync(() -> work(each), task -> new Thread(task).start())
                                        .thenCompose(succeeds -> (succeeds ? each.ack() : each.retry()).toFuture()),
                                true),
                        8)
                .onErrorComplete()
                .subscribe();
    }

    void awaitDone(int count) {
        Await.until(() -> assertThat(
                        IntStream.range(0, done.length()).map(done::get).sum())
                .isGreaterThanOrEqualTo(count));
    }

    /** The last one that was done may come again, if its acknowledgement was lost. */
    private boolean work(Delivery delivery) {
        int number = Integer.parseInt(delivery.message().text());
        int key = number % done.length();
        int place = number / done.length();
        if (working.incrementAndGet(key) > 1 || place > done.get(key) || place < done.get(key) - 1) {
            faults.add("Message " + place + " of key " + key + " came after " + done.get(key) + ", with "
                    + working.get(key) + " at work");
        }
        LockSupport.parkNanos(number % 7 * 50_000L);
        boolean succeeds = number % 11 != 0 || delivery.attempt() > 1;
        done.accumulateAndGet(key, succeeds ? place + 1 : 0, Math::max);
        working.decrementAndGet(key);
        return succeeds;
    }
}
