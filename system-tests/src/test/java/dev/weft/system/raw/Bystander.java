package dev.weft.system.raw;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Messages;
import dev.weft.client.Weft;
import dev.weft.client.WeftOptions;
import dev.weft.system.lab.Wait;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;

/** An SDK client that sends itself numbered messages over TCP. It never reconnects, so it fails if it is ever given up or gives up. */
final class Bystander implements AutoCloseable {
    private final AtomicLong received = new AtomicLong();
    private final AtomicLong longestWaitNs = new AtomicLong();
    private final AtomicReference<Throwable> failure = new AtomicReference<>();
    private final Weft weft;
    private final Disposable publishing;
    private long lastArrivalNs = System.nanoTime();

    Bystander(String url) {
        weft = Weft.connect(
                WeftOptions.defaults().withUrls(url).withName("bystander").withReconnectLimit(Duration.ZERO));
        Messages messages = weft.subscribe("bystander");
        messages.subscribe(
                message -> onNumber(ByteBuffer.wrap(message.payload()).getLong()), failure::set);
        messages.active().block(Wait.PATIENCE);
        Flux<byte[]> numbers = Flux.range(0, Integer.MAX_VALUE)
                .delayElements(Duration.ofMillis(5))
                .map(n -> ByteBuffer.allocate(Long.BYTES).putLong(n).array());
        publishing = weft.publish("bystander", numbers).subscribe(null, failure::set);
        assertCarriesOn("at the start");
    }

    void assertCarriesOn(String when) {
        long further = received.get() + 10;
        Wait.patiently("the bystander's messages").until(() -> failure.get() != null || received.get() >= further);
        System.out.printf("The bystander's longest wait %s: %d ms%n", when, longestWaitNs.getAndSet(0) / 1_000_000);
        assertThat(failure.get()).as("the bystander's failure %s", when).isNull();
    }

    @Override
    public void close() {
        publishing.dispose();
        weft.close();
    }

    private void onNumber(long number) {
        assertThat(number).isEqualTo(received.getAndIncrement());
        long nowNs = System.nanoTime();
        longestWaitNs.accumulateAndGet(nowNs - lastArrivalNs, Math::max);
        lastArrivalNs = nowNs;
    }
}
