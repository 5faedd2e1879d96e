package dev.weft.cli.bench;

import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** Two connected processes, between which any number of runs can be made. A failed run throws {@link BenchException}. */
public final class WorkerPair implements AutoCloseable {
    /** The smallest payload: it has to hold its own number. */
    public static final int MIN_SIZE = NumberedStream.MIN_SIZE;

    /** The largest payload. */
    public static final int MAX_SIZE = 64 << 20;

    private final WorkerProcess near;
    private final WorkerProcess far;

    /** Starts both processes, and returns once they hear each other on subjects that nobody else uses. */
    public WorkerPair(Side nearSide, Side farSide, int size) {
        String prefix = "bench." + UUID.randomUUID().toString().substring(0, 6);
        var firstFailure = new CompletableFuture<String>();
        far = new WorkerProcess(farSide, Worker.Role.FAR, prefix, size, firstFailure);
        near = new WorkerProcess(nearSide, Worker.Role.NEAR, prefix, size, firstFailure);
        try {
            far.awaitReady();
            near.awaitReady();
        } catch (BenchException e) {
            close();
            throw e;
        }
    }

    /** Plays ping-pong through two subjects. A pause before each ping gives every thread on the way time to sleep. */
    public RoundTrips roundTrips(Duration leadIn, Duration duration, Duration pause) {
        near.order(Worker.Order.PING, leadIn, duration, pause);
        long[] figures = near.awaitFigures(leadIn.plus(duration));
        return new RoundTrips(figures[0], figures[1], figures[2], figures[3], figures[4]);
    }

    /** Streams from the near process to the far one, as fast as it goes. */
    public OneWay oneWay(Duration leadIn, Duration duration) {
        near.order(Worker.Order.STREAM, leadIn, duration);
        long sent = near.awaitFigures(leadIn.plus(duration))[0];
        long[] figures = far.awaitFigures(duration);
        var run = new OneWay(figures[0], figures[1], figures[2]);
        if (run.total() != sent) {
            throw new BenchException(
                    "%d messages were sent and %d came, so the run does not count.".formatted(sent, run.total()));
        }
        return run;
    }

    public List<ProcessHandle> processes() {
        return List.of(near.handle(), far.handle());
    }

    @Override
    public void close() {
        near.close();
        far.close();
    }
}
