package dev.weft.benchmarks.streams;

import dev.weft.harness.bench.BenchException;

/** One system's stream, as its client uses it. Messages are numbered from 1, and each is checked. */
interface Log {
    int MESSAGE_BYTES = 1024;

    /** Makes the stream anew. */
    void reset() throws Exception;

    /** Returns when all are acknowledged. */
    void publishPipelined(int count) throws Exception;

    void publishOne(long sequence) throws Exception;

    void replay(int count) throws Exception;

    /** Opens a read, and takes its first message. */
    void seek(long sequence) throws Exception;

    static void require(long expected, long actual) {
        if (actual != expected) {
            throw new BenchException("Message " + actual + " came in the place of " + expected + ".");
        }
    }
}
