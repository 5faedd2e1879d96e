package dev.weft.streams.journal;

import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Refusal;
import dev.weft.streams.disk.Disk;
import dev.weft.streams.disk.IoTask;
import dev.weft.streams.log.WriteAheadLog;
import dev.weft.streams.loop.Loop;
import dev.weft.streams.state.Checkpoint;
import dev.weft.streams.state.Storage;
import dev.weft.streams.state.StreamTable;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.Objects;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** The journal of the streams with one replica. It syncs on the store's thread, since a hand-off would cost more than it hides. */
public final class LocalJournal extends Journal {
    private static final System.Logger LOG = System.getLogger(LocalJournal.class.getName());

    /** While a checkpoint is being written, the journal may grow to so many times its usual size. Then the store waits. */
    private static final int MOST_BEHIND = 4;

    private final Path streams;
    private final Path directory;
    private final Disk disk;
    private final Ballast ballast;
    private final GroupCommit group = new GroupCommit();
    private @Nullable WriteAheadLog log;
    private @Nullable Background checkpoint;
    private boolean isSyncing;
    private boolean isClosed;

    /** Since the last tick. A disk that fails again is not tried without a pause. */
    private boolean hasFailed;

    private long stateBytes;
    private long damages;

    /** Behind this position, what is in the files has failed. */
    private long committed = Long.MAX_VALUE;

    private @Nullable Refusal failure;

    /** Both directories must exist. */
    public LocalJournal(
            Path streams, Path directory, Loop loop, Storage storage, Listener listener, long memtableBytes) {
        super(loop, storage, listener, memtableBytes, WriteAheadLog.HEADER_LENGTH);
        this.streams = streams;
        this.directory = directory;
        disk = storage.disk();
        ballast = new Ballast(directory.resolve("ballast"), disk, storage.limits());
    }

    /** Opens the streams, and repairs what a crash has left. */
    public void open() throws IOException {
        ballast.dropIfNeeded(disk.freeBytes(directory));
        StreamTable table = openTable(streams, false);
        var opened = new WriteAheadLog(directory, disk);
        try {
            opened.recover(committed, new WriteAheadLog.Replay() {
                @Override
                public void onEntry(Bytes entry, long epoch) throws IOException {
                    replay(entry, epoch);
                }

                @Override
                public void onDamage(Path file) {
                    damages++;
                    LOG.log(
                            Level.ERROR,
                            "The journal " + file
                                    + " is damaged. Messages that were stored just before the last stop may be missing, and others may be delivered again. Check the disk.");
                }

                @Override
                public void onTornTail(Path file) {
                    LOG.log(
                            Level.WARNING,
                            "Repaired a torn tail: the last entry of " + file + " was not finished, and is left out.");
                }
            });

            WriteAheadLog.Start covered = opened.nextEpoch();
            table.touchSavedAfter(covered.epoch());
            new Checkpoint(table, covered.epoch()).write();
            opened.forgetBefore(covered);
            layBallast();
        } catch (IOException | RuntimeException e) {
            opened.close();
            throw e;
        }
        log = opened;
        committed = opened.position();
        failure = null;
        listener.onAllChanged(this);
    }

    /** Tries to open the streams again if the disk has failed, and throws a {@link Refusal} if it still does. */
    public void requireOpen() {
        reopen();
        if (failure != null) {
            throw failure;
        }
    }

    public long damages() {
        return damages;
    }

    @Override
    public boolean leads() {
        return log != null && table() != null;
    }

    @Override
    public String trouble() {
        return failure == null ? "" : failure.text();
    }

    /** Leaves nothing for the next start to replay. */
    public void close() {
        isClosed = true;
        guard(() -> {
            flush();
            if (log != null) {
                awaitCheckpoint();
                beginCheckpoint();
                awaitCheckpoint();
            }
        });
        drop(Refusal.notNow("The store has stopped."));
    }

    @Override
    protected void write(Entry entry) throws IOException {
        WriteAheadLog open = Objects.requireNonNull(log);
        open.write(entry.bytes);
        if (entry.needsSync) {
            long beganNs = loop.nowNs();
            open.syncTask().run();
            open.onSynced(open.position());
            group.onSynced(entry.messages, beganNs, loop.nowNs(), loop.cycles());
        }
        committed = open.position();
        onCommitted();
        planUpkeep();
        if (open.equals(log) && open.epochBytes() > epochLimit()) {
            if (open.epochBytes() > MOST_BEHIND * epochLimit()) {
                awaitCheckpoint();
            }
            loop.last(() -> guard(this::beginCheckpoint));
        }
    }

    @Override
    protected long lingerNs(Entry entry) {
        return entry.needsSync ? group.lingerNs(entry.messages, loop.nowNs(), loop.cycles()) : 0;
    }

    @Override
    protected void onTick() throws IOException {
        hasFailed = false;
        reopen();
        WriteAheadLog open = log;
        if (open == null) {
            return;
        }
        open.noteSynced();
        committed = open.position();
        layBallast();
        if (Checkpoint.wouldFreeSpace(Objects.requireNonNull(table()))) {
            loop.last(() -> guard(this::beginCheckpoint));
        }
        if (open.hasUnsynced() && !isSyncing) {
            isSyncing = true;
            long position = open.position();
            inBackground(open.syncTask(), () -> {
                isSyncing = false;
                open.onSynced(position);
            });
        }
    }

    @Override
    protected void onDropped(Refusal why) {
        boolean wasOpen = log != null;
        CloseHelper.quietClose(log);
        log = null;
        checkpoint = null;
        isSyncing = false;
        failure = why;
        if (wasOpen && !hasFailed) {
            loop.soon(this::reopen);
        }
        hasFailed = true;
    }

    private void layBallast() throws IOException {
        if (Objects.requireNonNull(table()).room() > 0) {
            ballast.lay();
        }
    }

    private void reopen() {
        if (log == null && !isClosed) {
            guard(this::open);
        }
    }

    /** Saving much state is put off for longer. On a disk that is nearly full, the journal must not grow. */
    private long epochLimit() {
        long usual = Math.max(storage.limits().checkpointBytes(), 4 * stateBytes);
        return Math.min(
                usual,
                Math.max(
                        storage.limits().reserveBytes() / 64,
                        Objects.requireNonNull(table()).room() / 8));
    }

    private void beginCheckpoint() throws IOException {
        flush();
        WriteAheadLog open = log;
        if (open == null || (checkpoint != null && !checkpoint.isDone()) || !isIdle()) {
            return;
        }
        awaitCheckpoint();
        WriteAheadLog.Start covered = open.nextEpoch();
        var taken = new Checkpoint(Objects.requireNonNull(table()), covered.epoch());
        stateBytes = taken.stateBytes();
        checkpoint = inBackground(
                () -> {
                    taken.write();
                    open.forgetBefore(covered);
                },
                () -> open.onSynced(covered.position()));
    }

    private void awaitCheckpoint() throws IOException {
        if (checkpoint != null && !checkpoint.isDone()) {
            disk.awaitBackground();
        }
        if (checkpoint != null) {
            checkpoint.requireNoFailure();
        }
    }

    private Background inBackground(IoTask job, Runnable then) {
        WriteAheadLog open = log;
        return Background.run(disk, loop, job, failed -> {
            if (Objects.equals(open, log) && failed == null) {
                then.run();
            } else if (Objects.equals(open, log) && failed != null) {
                fail(failed);
            }
        });
    }
}
