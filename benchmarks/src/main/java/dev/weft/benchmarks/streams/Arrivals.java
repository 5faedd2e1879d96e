package dev.weft.benchmarks.streams;

import dev.weft.harness.bench.BenchException;
import java.util.BitSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Checks that each message of a pass arrives once and whole, and each key's in the stream's order. Safe from any thread. */
final class Arrivals {
    private final CompletableFuture<Boolean> end = new CompletableFuture<>();
    private final long[] lastOfKey = new long[Messages.SUBJECTS];
    private final BitSet seen;
    private final int count;
    private int arrived;
    private long firstNs;

    Arrivals(int count) {
        this.count = count;
        this.seen = new BitSet(count + 1);
    }

    /** The sequence is the message's place in the stream, from 1, or zero if the receiver is not told it. */
    synchronized void accept(long sequence, @Nullable Object tenant, byte[] body) {
        try {
            long number = Messages.CONTENT.check(body);
            int key = Math.floorMod(number, lastOfKey.length);
            require(number >= 1 && number <= count, number, "was never sent");
            require(!seen.get((int) number), number, "came twice");
            require(Messages.TENANT.equals(tenant), number, "lost its header");
            require(sequence >= lastOfKey[key], number, "came after a later one of its key");
            lastOfKey[key] = sequence;
            seen.set((int) number);
        } catch (BenchException e) {
            fail(e);
            return;
        }
        if (arrived++ == 0) {
            firstNs = System.nanoTime();
        }
        if (arrived == count) {
            end.complete(true);
        }
    }

    void fail(Throwable cause) {
        end.completeExceptionally(cause);
    }

    boolean isOver() {
        return end.isDone();
    }

    synchronized long firstNs() {
        return firstNs;
    }

    /** Returns when all have arrived, or throws what went wrong. */
    void await(long limitS) throws InterruptedException, ExecutionException {
        try {
            end.get(limitS, TimeUnit.SECONDS);
        } catch (TimeoutException e) {
            synchronized (this) {
                throw new BenchException("Only " + arrived + " of " + count + " messages arrived.", e);
            }
        }
    }

    private static void require(boolean holds, long number, String fault) {
        if (!holds) {
            throw new BenchException("Message " + number + " " + fault + ".");
        }
    }
}
