package dev.weft.streams.cluster;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The thread that makes every call to the replica: it feeds it the committed log, and stores its snapshots. */
final class Applier implements AutoCloseable {
    /** A term in which this member leads. The commands of earlier leaders are before the position. */
    record Lead(long term, long position) {}

    private static final long BUSY_NS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long IDLE_NS = TimeUnit.SECONDS.toNanos(1);
    private static final long ABANDONED_NS = TimeUnit.SECONDS.toNanos(5);

    private final Replica replica;
    private final LogReader log;
    private final CommandReader commands;
    private final Path snapshotFile;
    private final long trimBytes;
    private final Faults faults;
    private final int lineupNumber;
    private final Thread thread = new Thread(this::run, "weft-log-applier");
    private volatile Snapshot snapshot;
    private volatile long committed;
    private volatile long snapshotWanted;
    private volatile @Nullable Lead elected;
    private volatile @Nullable Lead announced;
    private volatile @Nullable Lineup decided;
    private volatile long polledNs = System.nanoTime();
    private volatile boolean closed;
    private byte @Nullable [] refused;
    private @Nullable CompletableFuture<Replica.Snapshot> taking;
    private long askedAt;
    private long nextSnapshotNs = System.nanoTime();

    Applier(
            Replica replica,
            LogDirectory.Log files,
            long start,
            Snapshot snapshot,
            long trimBytes,
            int lineupNumber,
            Faults faults) {
        this.lineupNumber = lineupNumber;
        this.replica = replica;
        this.snapshot = snapshot;
        this.trimBytes = trimBytes;
        this.faults = faults;
        snapshotFile = files.snapshot();
        log = new LogReader(files.archive(), start, snapshot.position());
        commands = new CommandReader(log);
        committed = snapshot.position();
        thread.setDaemon(true);
    }

    void start() {
        thread.start();
    }

    /** The latest that is on disk. */
    Snapshot snapshot() {
        return snapshot;
    }

    long committed() {
        return committed;
    }

    /** The lead that the replica has been told of. */
    @Nullable
    Lead announced() {
        return announced;
    }

    /** The member's thread shows that it runs. Gives the next lineup once the log has decided it. Nothing behind that is applied in this run. */
    @Nullable
    Lineup poll(long nowNs) {
        polledNs = nowNs;
        return decided;
    }

    void onNewStart(long start) {
        log.onNewStart(start);
    }

    void commit(long position) {
        if (position > committed) {
            committed = position;
            LockSupport.unpark(thread);
        }
    }

    void lead(@Nullable Lead lead) {
        elected = lead;
        LockSupport.unpark(thread);
    }

    void requestSnapshot(long leastPosition) {
        snapshotWanted = Math.max(snapshotWanted, leastPosition);
        LockSupport.unpark(thread);
    }

    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(thread);
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void run() {
        try (log) {
            try {
                replica.restore(new Replica.Snapshot(
                        snapshot.position(), snapshot.state().clone()));
                while (!closed && decided == null) {
                    step();
                }
            } finally {
                resign();
            }
        } catch (IOException | RuntimeException | Error e) {
            faults.fail(e);
        }
    }

    private void step() throws IOException {
        if (announced != null && System.nanoTime() - polledNs > ABANDONED_NS) {
            throw new IOException("It stood still for 5 s while it led. Check the disk and the load.");
        }
        // Read first: if it holds a later leader's commands, the end of this member's lead is seen below.
        long limit = committed;
        Lead lead = elected;
        if (!Objects.equals(lead, announced)) {
            resign();
            if (lead != null && refused == null && commands.position() >= lead.position()) {
                announced = lead;
                replica.onLeading(true);
            }
        }
        if (taking != null && taking.isDone()) {
            store(taking.exceptionally(failure -> null).join());
        } else if (taking == null && refused == null && commands.isBetweenCommands() && isSnapshotDue()) {
            askedAt = commands.position();
            taking = replica.snapshot().whenComplete((taken, failure) -> LockSupport.unpark(thread));
        }
        long before = commands.position();
        byte[] command = refused != null ? refused : commands.next(limit);
        if (command != null && commands.isLineup()) {
            Lineup next = Lineup.decode(command);
            decided = next.number() > lineupNumber ? next : null;
        } else if (command != null) {
            refused = replica.apply(command, commands.position()) ? null : command;
        }
        if (refused != null) {
            LockSupport.parkNanos(BUSY_NS);
        } else if (command == null && commands.position() == before && committed == limit && !closed) {
            LockSupport.parkNanos(Objects.equals(elected, lead) ? IDLE_NS : 0);
        }
    }

    private void resign() {
        if (announced != null) {
            announced = null;
            replica.onLeading(false);
        }
    }

    private boolean isSnapshotDue() {
        long last = snapshot.position();
        long wanted = snapshotWanted;
        long due = wanted > last ? Math.min(wanted, last + trimBytes) : last + trimBytes;
        return commands.position() >= due && System.nanoTime() - nextSnapshotNs >= 0;
    }

    /** Between the replica's position and that at which it was asked there is no command. */
    private void store(Replica.@Nullable Snapshot given) throws IOException {
        taking = null;
        if (given == null) {
            nextSnapshotNs = System.nanoTime() + IDLE_NS;
        } else if (given.state().length > Snapshot.MAX_STATE_LENGTH) {
            throw new IOException("A snapshot of " + given.state().length + " bytes is over the limit of 256 MiB.");
        } else {
            var taken = new Snapshot(Math.max(askedAt, given.position()), given.state());
            taken.write(snapshotFile);
            snapshot = taken;
        }
    }
}
