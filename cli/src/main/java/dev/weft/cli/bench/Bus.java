package dev.weft.cli.bench;

import java.util.Iterator;
import java.util.function.Consumer;

/** One connection to the system being measured. */
public interface Bus extends AutoCloseable {
    /** Returns once the server knows of the subscription. The handler is called by one thread at a time. */
    void subscribe(String subject, Consumer<byte[]> handler);

    /** Sends one message without waiting for it. A handler may call this. The payload is not changed afterwards. */
    void send(String subject, byte[] payload);

    /** Sends all the payloads in the system's fastest lossless way, and returns once the server has them. */
    void stream(String subject, Iterator<byte[]> payloads);

    @Override
    void close();

    /** Opens connections to one kind of system. */
    @FunctionalInterface
    interface Connector {
        /** Connects. Whatever goes wrong later on another thread is handed to {@code onFailure}. */
        Bus connect(String url, Consumer<Throwable> onFailure);
    }
}
