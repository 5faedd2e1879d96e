package dev.weft.harness.bench;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A {@link Bus} that also carries {@link Traffic}. It is safe from any thread. */
public interface ServiceBus extends Bus {
    /**
     * Adds a receiver with a connection of its own, and returns once the server knows. Those of jobs are one group. Those
     * of calls share the requests, and answer each with its payload.
     */
    void receive(Traffic.Kind kind, String pattern, Handler handler);

    /** Builds one message with its headers, and returns when the client has taken it. */
    void publish(MessageSet messages, long stamp);

    /** Likewise for a request. It does not wait for the reply. */
    void request(MessageSet messages, long stamp, Consumer<byte[]> onReply);

    /** Returns when all that was published has left the process. */
    void flush();

    /** Takes what a receiver gets. */
    @FunctionalInterface
    interface Handler {
        /** The header is the value of {@link MessageSet#READ_HEADER}. */
        void accept(String subject, @Nullable String header, byte[] payload);
    }
}
