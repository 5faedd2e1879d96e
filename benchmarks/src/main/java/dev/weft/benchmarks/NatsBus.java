package dev.weft.benchmarks;

import dev.weft.cli.bench.BenchException;
import dev.weft.cli.bench.Bus;
import dev.weft.cli.bench.Worker;
import io.nats.client.Connection;
import io.nats.client.Dispatcher;
import io.nats.client.ErrorListener;
import io.nats.client.Nats;
import io.nats.client.Options;
import java.io.IOException;
import java.time.Duration;
import java.util.Iterator;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/**
 * Core NATS through jnats. NATS has no back pressure, so a subscriber's pending limits are lifted: with the defaults it
 * would drop messages whenever it fell behind. The buffer and the outgoing queue are larger than by default, which makes
 * it faster by about a tenth.
 */
public final class NatsBus implements Bus {
    private static final Duration FLUSH_LIMIT = Duration.ofSeconds(30);
    private static final int UNLIMITED = 0;
    private static final int BUFFER_BYTES = 1 << 20;
    private static final int OUTGOING_MESSAGES = 50_000;

    /** The outgoing queue counts messages, so large ones would fill the heap without a flush now and then. */
    private static final long MAX_UNFLUSHED_BYTES = 512L << 20;

    private final Connection connection;

    private NatsBus(String url, Consumer<Throwable> onFailure) {
        Options options = Options.builder()
                .server(url)
                .noReconnect()
                .noEcho()
                .bufferSize(BUFFER_BYTES)
                .maxMessagesInOutgoingQueue(OUTGOING_MESSAGES)
                .errorListener(new ErrorListener() {
                    @Override
                    public void errorOccurred(Connection source, String error) {
                        onFailure.accept(new BenchException("NATS: " + error));
                    }

                    @Override
                    public void exceptionOccurred(Connection source, Exception error) {
                        onFailure.accept(error);
                    }
                })
                .build();
        try {
            connection = Nats.connect(options);
        } catch (IOException | InterruptedException e) {
            throw new BenchException("Cannot connect to NATS: " + e.getMessage(), e);
        }
    }

    /** Runs a {@link Worker} on NATS. */
    public static void main(String[] args) {
        Worker.run(NatsBus::new, args);
    }

    @Override
    public void subscribe(String subject, Consumer<byte[]> handler) {
        Dispatcher dispatcher = connection.createDispatcher(message -> handler.accept(message.getData()));
        dispatcher.setPendingLimits(UNLIMITED, UNLIMITED);
        dispatcher.subscribe(subject);
        flush();
    }

    @Override
    public void send(String subject, byte[] payload) {
        connection.publish(subject, payload);
    }

    @Override
    public void stream(String subject, Iterator<byte[]> payloads) {
        long unflushedBytes = 0;
        while (payloads.hasNext()) {
            byte[] payload = payloads.next();
            connection.publish(subject, payload);
            unflushedBytes += payload.length;
            if (unflushedBytes >= MAX_UNFLUSHED_BYTES) {
                flush();
                unflushedBytes = 0;
            }
        }
        flush();
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void flush() {
        try {
            connection.flush(FLUSH_LIMIT);
        } catch (TimeoutException | InterruptedException e) {
            throw new BenchException("NATS did not confirm a flush: " + e, e);
        }
    }
}
