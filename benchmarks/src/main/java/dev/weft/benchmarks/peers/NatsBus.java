package dev.weft.benchmarks.peers;

import dev.weft.harness.bench.BenchException;
import dev.weft.harness.bench.MessageSet;
import dev.weft.harness.bench.NumberedStream;
import dev.weft.harness.bench.ServiceBus;
import dev.weft.harness.bench.Sink;
import dev.weft.harness.bench.Traffic;
import dev.weft.harness.bench.Worker;
import io.nats.client.Connection;
import io.nats.client.ConnectionListener;
import io.nats.client.Dispatcher;
import io.nats.client.ErrorListener;
import io.nats.client.Message;
import io.nats.client.Nats;
import io.nats.client.Options;
import io.nats.client.impl.Headers;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/**
 * Core NATS through jnats. NATS has no back pressure, so a subscriber's pending limits are lifted: with the defaults it
 * would drop messages whenever it fell behind. The buffer and the outgoing queue are larger than by default, which makes
 * it faster by about a tenth.
 */
public final class NatsBus implements ServiceBus {
    private static final Duration FLUSH_LIMIT = Duration.ofSeconds(30);
    private static final Duration NEVER = Duration.ofDays(1);
    private static final int UNLIMITED = 0;
    private static final int BUFFER_BYTES = 1 << 20;
    private static final int OUTGOING_MESSAGES = 50_000;

    /** The outgoing queue counts messages, so large ones would fill the heap without a flush now and then. */
    private static final long MAX_UNFLUSHED_BYTES = 32L << 20;

    private final List<Connection> connections = new ArrayList<>();
    private final Consumer<Throwable> onFailure;
    private final Options options;
    private final Connection connection;

    private NatsBus(List<String> settings, Consumer<Throwable> onFailure) {
        this.onFailure = onFailure;
        this.options = Options.builder()
                .server(settings.getFirst())
                .noReconnect()
                .noEcho()
                .connectionTimeout(FLUSH_LIMIT)
                .pingInterval(NEVER)
                .bufferSize(BUFFER_BYTES)
                .maxMessagesInOutgoingQueue(OUTGOING_MESSAGES)
                .connectionListener((_, event) -> {
                    if (event == ConnectionListener.Events.DISCONNECTED || event == ConnectionListener.Events.CLOSED) {
                        onFailure.accept(new BenchException("The NATS server closed a connection."));
                    }
                })
                .errorListener(new ErrorListener() {
                    @Override
                    public void errorOccurred(Connection source, String error) {
                        onFailure.accept(new BenchException("NATS: " + error));
                    }

                    @Override
                    public void exceptionOccurred(Connection source, Exception error) {
                        onFailure.accept(new BenchException("A connection to NATS broke: " + error));
                    }
                })
                .build();
        this.connection = connect();
    }

    /** Runs a {@link Worker} on NATS. The setting is the URL. */
    public static void main(String[] args) {
        Worker.run(NatsBus::new, args);
    }

    @Override
    public void echo(String subject) {
        connection
                .createDispatcher(request -> connection.publish(request.getReplyTo(), request.getData()))
                .subscribe(subject);
        flush(connection);
    }

    @Override
    public Requester requester(String subject, Sink replies) {
        Consumer<byte[]> sink = replies::accept;
        return (content, stamp) -> onReply(connection.request(subject, content.array(stamp)), sink);
    }

    @Override
    public void subscribe(String subject, List<Sink> sinks) {
        for (Sink sink : sinks) {
            Connection own = sink.equals(sinks.getFirst()) ? connection : connect();
            Dispatcher dispatcher = own.createDispatcher(message -> sink.accept(message.getData()));
            dispatcher.setPendingLimits(UNLIMITED, UNLIMITED);
            dispatcher.subscribe(subject);
            flush(own);
        }
    }

    @Override
    public void stream(String subject, int subscribers, NumberedStream stream) {
        long unflushedBytes = 0;
        while (stream.hasNext()) {
            byte[] payload = stream.next();
            connection.publish(subject, payload);
            unflushedBytes += payload.length;
            if (unflushedBytes >= MAX_UNFLUSHED_BYTES) {
                flush(connection);
                unflushedBytes = 0;
            }
        }
        flush(connection);
    }

    @Override
    public void receive(Traffic.Kind kind, String pattern, Handler handler) {
        Connection own = connect();
        Dispatcher dispatcher = own.createDispatcher(message -> {
            handler.accept(
                    message.getSubject(), message.getHeaders().getFirst(MessageSet.READ_HEADER), message.getData());
            if (kind == Traffic.Kind.CALLS) {
                own.publish(message.getReplyTo(), message.getData());
            }
        });
        dispatcher.setPendingLimits(UNLIMITED, UNLIMITED);
        if (kind == Traffic.Kind.EVENTS) {
            dispatcher.subscribe(pattern);
        } else {
            dispatcher.subscribe(pattern, "workers");
        }
        flush(own);
    }

    @Override
    public void publish(MessageSet messages, long stamp) {
        connection.publish(messages.subject(stamp), headers(messages, stamp), messages.payload(stamp));
    }

    @Override
    public void request(MessageSet messages, long stamp, Consumer<byte[]> onReply) {
        onReply(
                connection.request(messages.subject(stamp), headers(messages, stamp), messages.payload(stamp)),
                onReply);
    }

    @Override
    public void flush() {
        flush(connection);
    }

    @Override
    public void close() {
        try {
            for (Connection open : connections) {
                open.close();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static Headers headers(MessageSet messages, long stamp) {
        var headers = new Headers();
        for (int header = 0; header < messages.headers(); header++) {
            headers.put(messages.headerName(header), messages.headerValue(header, stamp));
        }
        return headers;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the callback reports failures
    private void onReply(CompletableFuture<Message> request, Consumer<byte[]> action) {
        request.whenComplete((reply, error) -> {
            if (error == null) {
                action.accept(reply.getData());
            } else {
                onFailure.accept(new BenchException("A NATS request failed: " + error));
            }
        });
    }

    private Connection connect() {
        try {
            connections.add(Nats.connect(options));
            return connections.getLast();
        } catch (IOException | InterruptedException e) {
            throw new BenchException("Cannot connect to NATS: " + e.getMessage(), e);
        }
    }

    private static void flush(Connection connection) {
        try {
            connection.flush(FLUSH_LIMIT);
        } catch (TimeoutException | InterruptedException e) {
            throw new BenchException("NATS did not confirm a flush: " + e, e);
        }
    }
}
