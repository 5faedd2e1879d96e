package dev.weft.fabric;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Writes log lines in order on a thread of its own, so that nobody waits for a log that is slow or is not read. */
@Internal
public final class LogQueue implements AutoCloseable {
    /** How many lines may wait. Further ones are dropped, and their number is logged once the log moves again. */
    public static final int CAPACITY = 1024;

    private static final long PATIENCE_MS = 1000;

    private final BlockingQueue<Runnable> waiting = new ArrayBlockingQueue<>(CAPACITY);
    private final AtomicLong dropped = new AtomicLong();
    private final Consumer<String> warnings;
    private final Thread writer = new Thread(this::drain, "weft-log");
    private volatile boolean closed;

    private LogQueue(Consumer<String> warnings) {
        this.warnings = warnings;
    }

    /** Starts the thread, on which {@code warnings} is told of dropped lines. */
    public static LogQueue start(Consumer<String> warnings) {
        var queue = new LogQueue(warnings);
        queue.writer.setDaemon(true);
        queue.writer.start();
        return queue;
    }

    /** Never waits. */
    public void add(Runnable write) {
        if (!waiting.offer(write)) {
            dropped.incrementAndGet();
        }
    }

    /** Waits until what was added has been written, for a second at most. */
    public void flush() {
        var written = new CountDownLatch(1);
        try {
            if (waiting.offer(written::countDown)) {
                written.await(PATIENCE_MS, TimeUnit.MILLISECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Waits like {@link #flush}. The thread ends once it has written the rest. */
    @Override
    public void close() {
        closed = true;
        // A full queue wakes the writer as well.
        waiting.offer(() -> {});
        try {
            writer.join(PATIENCE_MS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    boolean isClosed() {
        return closed;
    }

    /** The notice of dropped lines joins the queue, so that it stands where they are missing. */
    private void drain() {
        Runnable notice = () -> warnings.accept(
                dropped.getAndSet(0) + " log lines were dropped, as the log did not take them. Check what reads it.");
        boolean noticeWaits = false;
        try {
            while (!closed || !waiting.isEmpty()) {
                Runnable line = waiting.take();
                write(line);
                noticeWaits = !line.equals(notice) && (noticeWaits || (dropped.get() > 0 && waiting.offer(notice)));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void write(Runnable line) {
        try {
            line.run();
        } catch (RuntimeException failedLog) {
            dropped.incrementAndGet();
        }
    }
}
