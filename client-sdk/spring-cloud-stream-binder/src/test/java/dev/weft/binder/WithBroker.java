package dev.weft.binder;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Payload;
import dev.weft.client.stream.ConsumerInfo;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.Streams;
import dev.weft.test.EmbeddedBroker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import reactor.core.publisher.Flux;

/** A broker for the class, and a client outside the application. */
@Timeout(60)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class WithBroker {
    final EmbeddedBroker broker = EmbeddedBroker.start();
    final Streams streams = broker.connect().streams();

    @AfterAll
    void stopBroker() {
        broker.close();
    }

    void publish(String subject, String... texts) {
        streams.publishAll(subject, Flux.just(texts).map(Payload::of)).blockLast();
    }

    /** Waits for that many. */
    List<String> stored(String stream, String filter, int count) {
        return streams.read(stream, Read.fromStart().filter(filter))
                .take(count)
                .map(each -> each.message().text())
                .collectList()
                .block();
    }

    ConsumerInfo consumerOf(String stream) {
        until(() -> !streams.info(stream).block().consumers().isEmpty());
        return streams.info(stream).block().consumers().get(0);
    }

    static <T> List<T> next(int count, BlockingQueue<T> queue) throws InterruptedException {
        var items = new ArrayList<T>();
        while (items.size() < count) {
            T item = queue.poll(20, TimeUnit.SECONDS);
            assertThat(item).as("the item after %s", items).isNotNull();
            items.add(item);
        }
        return items;
    }

    static void until(Callable<Boolean> condition) {
        Awaitility.await()
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(30))
                .until(condition);
    }
}
