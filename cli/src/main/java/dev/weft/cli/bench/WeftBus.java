package dev.weft.cli.bench;

import dev.weft.client.Messages;
import dev.weft.client.Weft;
import dev.weft.client.WeftOptions;
import java.time.Duration;
import java.util.Iterator;
import java.util.function.Consumer;
import reactor.core.publisher.Flux;

/** Weft through its public SDK as a service would use it, except that a lost broker ends the measurement. */
public final class WeftBus implements Bus {
    private final Weft weft;
    private final Consumer<Throwable> onFailure;

    private WeftBus(String url, Consumer<Throwable> onFailure) {
        this.weft = Weft.connect(WeftOptions.defaults().withUrls(url).withReconnectLimit(Duration.ZERO));
        this.onFailure = onFailure;
    }

    /** Runs a {@link Worker} on Weft. */
    public static void main(String[] args) {
        Worker.run(WeftBus::new, args);
    }

    @Override
    public void subscribe(String subject, Consumer<byte[]> handler) {
        Messages messages = weft.subscribe(subject);
        messages.subscribe(message -> handler.accept(message.payload()), onFailure);
        messages.active().block();
    }

    @Override
    public void send(String subject, byte[] payload) {
        weft.publish(subject, payload).subscribe(null, onFailure);
    }

    @Override
    public void stream(String subject, Iterator<byte[]> payloads) {
        weft.publish(subject, Flux.fromIterable(() -> payloads)).block();
        weft.flush().block();
    }

    @Override
    public void close() {
        weft.close();
    }
}
