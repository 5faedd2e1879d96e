package dev.weft.benchmarks.streams;

import dev.weft.harness.bench.BenchException;
import java.util.ArrayDeque;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;

/** One system's streams, as its client uses them. */
interface Log {
    /** How long anything is waited for. */
    long LIMIT_S = 60;

    /** Makes the load's stream or bucket, and turns to the server that leads it. */
    void create(Load load) throws Exception;

    void remove(Load load) throws Exception;

    /** Publishes or puts the messages from 1 to the count, and returns when all are acknowledged. */
    void write(Load load, int count, int window) throws Exception;

    /** How many messages the server says that it has taken. */
    long written(Load load) throws Exception;

    /** Runs a load that does not write, checks what it gets, and returns the nanoseconds that count. */
    long read(Load load, int count) throws Exception;

    /** Makes the calls from 1 to the count on this thread, with so many unanswered, and hands on each answer with its number. */
    static <T> void inFlight(int count, int window, IntFunction<Future<T>> call, ObjIntConsumer<T> check)
            throws Exception {
        var open = new ArrayDeque<Future<T>>();
        for (int sent = 0, answered = 0; answered < count; ) {
            if (sent < count && open.size() < window) {
                open.add(call.apply(++sent));
            } else {
                check.accept(open.remove().get(LIMIT_S, TimeUnit.SECONDS), ++answered);
            }
        }
    }

    /** Waits until the server has the acknowledgement of every message. */
    static void awaitSettled(Callable<Long> unsettled) throws Exception {
        long startNs = System.nanoTime();
        for (long left = unsettled.call(); left > 0; left = unsettled.call()) {
            if (System.nanoTime() - startNs > TimeUnit.SECONDS.toNanos(LIMIT_S)) {
                throw new BenchException("The server has no acknowledgement of " + left + " messages.");
            }
            Thread.sleep(1);
        }
    }

    /** Checks the value of the key that the call of this number asked for. */
    static void requireValue(int number, byte[] value) {
        require("The key", number % Messages.SUBJECTS, Messages.CONTENT.check(value) % Messages.SUBJECTS);
    }

    static void require(String what, long expected, long actual) {
        if (actual != expected) {
            throw new BenchException(what + " is " + actual + ", and should be " + expected + ".");
        }
    }
}
