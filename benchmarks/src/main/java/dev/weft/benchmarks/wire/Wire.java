package dev.weft.benchmarks.wire;

import java.io.IOException;
import java.nio.ByteBuffer;

/** One end of a path for messages of one size. Whenever it waits, it spins. */
interface Wire {
    /** The buffer to fill for the next {@link #send}. */
    ByteBuffer outgoing() throws InterruptedException;

    void send() throws IOException;

    /** The next message, which is good until the next call. */
    ByteBuffer receive() throws IOException, InterruptedException;

    /** Runs the protocol for a moment, for the sake of the other end. */
    void poll() throws InterruptedException;

    /** Releases what would outlast the process. */
    default void close() {}
}
