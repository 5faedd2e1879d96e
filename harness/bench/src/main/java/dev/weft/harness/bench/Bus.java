package dev.weft.harness.bench;

import java.util.List;
import java.util.function.Consumer;

/** One process's use of the system being measured. */
public interface Bus extends AutoCloseable {
    /** Answers each request to the subject with its own payload. */
    void echo(String subject);

    /** Until the result is run, keeps dense requests to the subject on the path that sparse ones take, if there are two. */
    default Runnable keepOnSparsePath(String subject) {
        return () -> {};
    }

    /** Prepares to ask the process that echoes the subject. */
    Requester requester(String subject, Sink replies);

    /**
     * Gives every message to each sink, and returns once the server knows. A sink has a connection of its own, unless
     * that would mean another spinning thread.
     */
    void subscribe(String subject, List<Sink> sinks);

    /** Sends the whole stream in the system's fastest lossless way to that many subscribers. */
    void stream(String subject, int subscribers, NumberedStream stream);

    @Override
    void close();

    /** Sends requests. */
    @FunctionalInterface
    interface Requester {
        /** Does not wait for the reply. It is called by one thread at a time, which may be in the reply's callback. */
        void request(Content content, long stamp);
    }

    /** Opens one kind of system. */
    @FunctionalInterface
    interface Connector {
        /**
         * Connects. Whatever goes wrong later on another thread is handed to {@code onFailure}.
         *
         * @param settings those of the {@link Side}
         */
        Bus connect(List<String> settings, Consumer<Throwable> onFailure);
    }
}
