package dev.weft.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.StreamSpec;
import dev.weft.test.EmbeddedBroker;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class CrewTest {
    @Test
    void aNewRunWaitsForAMessageThatWasOnItsWayToTheLast() throws InterruptedException {
        try (var broker = EmbeddedBroker.start();
                Weft weft = Weft.connect(broker.url());
                var crew = new Crew(1, true, Duration.ofSeconds(30), (error, delivery) -> {})) {
            weft.streams().add(StreamSpec.of("steps", "steps")).block();
            Flux.just("first", "second")
                    .concatMap(text -> weft.publish("steps", Payload.of(text)))
                    .blockLast();
            Flux<List<Delivery>> consumer = weft.streams().consumeBatches("steps", Consume.named("walker"), 1);
            var seen = new LinkedBlockingQueue<String>();
            Function<List<Delivery>, Mono<Void>> work = taken -> {
                seen.add(taken.get(0).stored().message().text());
                crew.settle(taken.get(0), taken.get(0).ack());
                return Crew.DONE;
            };
            var onItsWay = new CompletableFuture<Void>();
            var arrival = new CompletableFuture<Void>();

            Disposable last = crew.run(
                            consumer.doOnNext(taken -> {
                                onItsWay.complete(null);
                                arrival.join();
                            }),
                            work)
                    .subscribe();
            onItsWay.orTimeout(20, TimeUnit.SECONDS).join();
            last.dispose();
            crew.run(consumer, work).onErrorComplete().subscribe();
            String early = seen.poll(300, TimeUnit.MILLISECONDS);
            arrival.complete(null);

            assertThat(early).isNull();
            assertThat(seen.poll(20, TimeUnit.SECONDS)).isEqualTo("first");
            assertThat(seen.poll(20, TimeUnit.SECONDS)).isEqualTo("second");
        }
    }
}
