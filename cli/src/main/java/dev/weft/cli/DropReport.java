package dev.weft.cli;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Tells how many messages were dropped: in one line a second at most, and the rest when it is closed. */
final class DropReport implements AutoCloseable {
    private final Consumer<String> lines;
    private final Executor later;
    private long untold;
    private long total;

    DropReport() {
        this(Notices::print, CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS));
    }

    DropReport(Consumer<String> lines, Executor later) {
        this.lines = lines;
        this.later = later;
    }

    synchronized void add(long messages) {
        if (untold == 0) {
            later.execute(this::tell);
        }
        untold += messages;
        total += messages;
    }

    @Override
    public void close() {
        tell();
    }

    private synchronized void tell() {
        if (untold > 0) {
            lines.accept("The output is too slow: dropped " + untold + (untold == 1 ? " message, " : " messages, ")
                    + total + " in all.");
            untold = 0;
        }
    }
}
