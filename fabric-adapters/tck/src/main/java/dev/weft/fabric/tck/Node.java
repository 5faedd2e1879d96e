package dev.weft.fabric.tck;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricProvider;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Fabrics;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The owner of a fabric in a test. Its thread never spins: it sleeps whenever it may, so wake-ups race with it. */
public final class Node implements AutoCloseable {
    private static final long SHORT_TIMER_NS = TimeUnit.MILLISECONDS.toNanos(20);

    private final ReentrantLock lock = new ReentrantLock(true);
    private final List<Probe> probes = new CopyOnWriteArrayList<>();
    private final List<Probe> accepted = new CopyOnWriteArrayList<>();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private final AtomicLong cycles = new AtomicLong();
    private final AtomicLong busyCycles = new AtomicLong();
    private final Thread thread = new Thread(this::loop, "tck-node");
    private final Fabrics fabrics;
    private final IntUnaryOperator lengths;
    private boolean insidePoll;
    private volatile boolean paused;
    private volatile boolean oversleeping;
    private volatile boolean closed;

    /** Starts to poll. The function gives the length of each frame of a link by its number, in both directions. */
    public Node(FabricProvider provider, IntUnaryOperator lengths) {
        this.fabrics = new Fabrics(List.of(provider));
        this.lengths = lengths;
        thread.setDaemon(true);
        thread.start();
    }

    /** Listens, and returns the URL as it was bound. */
    public FabricUrl listen(FabricUrl url) {
        return listen(url, probe -> {});
    }

    /** Listens, and shows each new link's probe to the consumer before the link opens. */
    public FabricUrl listen(FabricUrl url, Consumer<Probe> onAccept) {
        FabricUrl bound = call(() -> fabrics.listen(url, () -> {
            Probe probe = newProbe();
            onAccept.accept(probe);
            accepted.add(probe);
            return probe;
        }));
        wake();
        return bound;
    }

    /** Dials, and does not wait for the link to open. */
    public Probe connect(FabricUrl url) {
        Probe probe = newProbe();
        run(() -> fabrics.connect(url, probe));
        wake();
        return probe;
    }

    /** Waits until the link that was accepted in this place, counting from zero, is open. */
    public Probe accepted(int index) {
        await(() -> assertThat(accepted).as("links accepted").hasSizeGreaterThan(index));
        return accepted.get(index).awaitOpen();
    }

    /** How often the fabric has counted the event. */
    public long count(FabricCounters.Event event) {
        return fabrics.counters().values().iterator().next().get(event);
    }

    /** Stops polling, as a stopped process would. */
    public void pause() {
        run(() -> paused = true);
    }

    /** Polls again after a {@link #pause}. */
    public void resume() {
        paused = false;
        wake();
    }

    /** From now on only short timers end a sleep, so that housekeeping cannot hide a lost wake-up. */
    public void oversleep() {
        oversleeping = true;
    }

    /** Uses the fabric from the calling thread, between two cycles. */
    public void run(Runnable action) {
        lock.lock();
        try {
            action.run();
        } finally {
            lock.unlock();
        }
    }

    /** Closes the fabric, and throws whatever went wrong on the polling thread. */
    @Override
    public void close() {
        if (!closed) {
            closed = true;
            wake();
            Await.until(() -> assertThat(thread.isAlive()).as("still polling").isFalse());
            run(fabrics::close);
            throwFailure();
        }
    }

    <T> T call(Supplier<T> action) {
        var result = new AtomicReference<T>();
        run(() -> result.set(action.get()));
        return Objects.requireNonNull(result.get());
    }

    Fabrics fabrics() {
        return fabrics;
    }

    Probe newProbe() {
        var probe = new Probe(this, lengths);
        probes.add(probe);
        return probe;
    }

    long cycles() {
        return cycles.get();
    }

    long busyCycles() {
        return busyCycles.get();
    }

    void wake() {
        fabrics.poller().wake();
    }

    boolean isInsidePoll() {
        return insidePoll;
    }

    void fail(String problem) {
        failure.compareAndSet(null, new AssertionError(problem));
    }

    void await(Runnable assertions) {
        Await.until(() -> {
            throwFailure();
            assertions.run();
        });
    }

    private void throwFailure() {
        Throwable cause = failure.get();
        if (cause != null) {
            throw new IllegalStateException("The fabric broke its contract: " + cause, cause);
        }
    }

    private void loop() {
        try {
            while (!closed) {
                if (paused) {
                    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
                } else {
                    cycle();
                }
            }
        } catch (RuntimeException | Error e) {
            failure.compareAndSet(null, e);
        }
    }

    private void cycle() {
        long sleepNs;
        lock.lock();
        try {
            if (paused || doWork() > 0) {
                return;
            }
            sleepNs = fabrics.prepareToSleep(System.nanoTime());
        } finally {
            lock.unlock();
        }
        if (sleepNs > 0) {
            fabrics.poller().sleep(oversleeping && sleepNs > SHORT_TIMER_NS ? Long.MAX_VALUE : sleepNs);
        }
        run(fabrics::onAwake);
    }

    private int doWork() {
        insidePoll = true;
        int work = fabrics.poll(System.nanoTime());
        insidePoll = false;
        for (Probe probe : probes) {
            work += probe.pump();
        }
        cycles.incrementAndGet();
        if (work > 0) {
            busyCycles.incrementAndGet();
        }
        return work;
    }
}
