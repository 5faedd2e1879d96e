package dev.weft.streams.journal;

import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Refusal.Code;
import dev.weft.streams.cluster.Replica;
import dev.weft.streams.cluster.ReplicatedLog;
import dev.weft.streams.format1.Format1Log;
import dev.weft.streams.loop.Loop;
import dev.weft.streams.state.Checkpoint;
import dev.weft.streams.state.Storage;
import dev.weft.streams.state.StoredStream;
import dev.weft.streams.state.StreamTable;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A storage broker's part in the replicated streams. The leader offers its entries to the log, and the others apply them once they are
 * committed. A leader that is deposed with entries open, and any member whose disk fails, opens its table again and has the log replayed.
 */
public final class ReplicatedJournal extends Journal {
    private static final System.Logger LOG = System.getLogger(ReplicatedJournal.class.getName());
    private static final int TICKS_BETWEEN_REPLAYS = 2;

    /** An entry costs every member a sync and many wake-ups, so a shorter one waits for those before it, though not for longer than this. */
    private static final int WORTH_AN_ENTRY = 128 * 1024;

    private static final long LONGEST_WAIT_NS = TimeUnit.MILLISECONDS.toNanos(5);

    private final Path directory;
    private final Snapshots snapshots = new Snapshots();
    private final ApplyQueue queue;
    private final ReplicatedLog log;
    private final GroupCommit group = new GroupCommit();
    private long writtenNs;
    private boolean isLeading;
    private long leadingSince;
    private boolean isCheckpointing;
    private boolean isClosed;

    /** Of the last entry that has been applied or committed here. */
    private long position;

    private long uncoveredBytes;
    private int ticksToReplay = -1;
    private long soundTicks;
    private String failure = "";
    private @Nullable CompletableFuture<Replica.Snapshot> wanted;

    /** Call it on the store's thread, which then hears from the log only once this is whole. The directory must exist. */
    @SuppressWarnings("this-escape") // as above
    public ReplicatedJournal(
            Path directory,
            Loop loop,
            Storage storage,
            Listener listener,
            long memtableBytes,
            Function<Replica, ReplicatedLog> starter)
            throws IOException {
        super(loop, storage, listener, memtableBytes, 0);
        this.directory = directory;
        openTable(directory, true);
        queue = new ApplyQueue(loop, this, storage.limits().memoryBytes() / 8);
        log = starter.apply(queue);
    }

    public ReplicatedLog log() {
        return log;
    }

    @Override
    public boolean leads() {
        return isLeading && table() != null;
    }

    @Override
    public boolean leads(StoredStream stream) {
        return leads() && snapshots.knows(stream.id);
    }

    /** Whether it knows which streams there are. */
    public boolean hasCaughtUp() {
        return table() != null
                && (isLeading || (position > 0 && log.status().role().equals("follower")));
    }

    @Override
    public String trouble() {
        return failure.isEmpty() ? log.status().detail() : failure;
    }

    @Override
    public void requireRoom(long bytes, String broker) {
        Refusal full = lackOfRoom("nothing was stored");
        if (full != null) {
            throw full;
        }
        super.requireRoom(bytes, broker);
    }

    /** Null unless full disks stand in the way of a majority. */
    public @Nullable Refusal lackOfRoom(String consequence) {
        List<String> full = log.fullDisks();
        return full.isEmpty()
                ? null
                : new Refusal(
                        Code.STORAGE,
                        "Too many storage brokers' disks are full (" + String.join(", ", full) + "), so " + consequence
                                + ". Free some space there, or purge or limit a stream.");
    }

    @Override
    public void confirmLead(long stream) {
        openEntry(stream);
    }

    /** The log must have been closed. */
    public void close() {
        isClosed = true;
        guard(() -> {
            storage.disk().awaitBackground();
            if (table() != null && isIdle() && !isCheckpointing) {
                new Checkpoint(Objects.requireNonNull(table())).write();
            }
        });
        drop(Refusal.notNow("The store has stopped."));
    }

    Replica.Health health() {
        return new Replica.Health(
                failure, position > 0 && streams().stream().allMatch(stream -> stream.holdings.wanted.isEmpty()));
    }

    void restore(byte[] snapshot, long at) throws IOException {
        if (!isIdle()) {
            drop(Refusal.notNow("The leader has changed."));
        }
        ticksToReplay = -1;
        if (isClosed) {
            return;
        }
        StreamTable table = table();
        snapshots.restore(snapshot, table == null ? openTable(directory, true) : table);
        position = Math.max(1, at);
        listener.onAllChanged(this);
    }

    void apply(byte[] entry, long end) throws IOException {
        StreamTable table = table();
        if (table == null) {
            return;
        }
        position = end;
        uncoveredBytes += entry.length;
        if (isLeading) {
            group.expect(uncommitted().stream().mapToLong(each -> each.messages).sum(), writtenNs, loop.nowNs());
            onCommitted();
            planFlush();
            planUpkeep();
        } else if (entry[0] == Format1Log.VERSION) {
            Format1Log.apply(entry, table);
        } else {
            replay(Bytes.of(entry), Long.MAX_VALUE);
        }
        if (uncoveredBytes > 2 * storage.limits().checkpointBytes() || (wanted != null && !needsLog())) {
            loop.last(() -> guard(this::beginCheckpoint));
        }
    }

    void snapshot(CompletableFuture<Replica.Snapshot> result) {
        wanted = result;
        loop.last(() -> guard(this::beginCheckpoint));
    }

    void onLeading(boolean leading, long change) {
        isLeading = leading;
        leadingSince = change;
        LOG.log(
                Level.INFO,
                leading
                        ? "This broker now leads the replicated streams."
                        : "This broker no longer leads the replicated streams.");
        if (!isIdle()) {
            drop(Refusal.notNow("The leader has changed."));
        }
        listener.onAllChanged(this);
        for (StoredStream stream : streams()) {
            if (leading && !snapshots.knows(stream.id)) {
                LOG.log(
                        Level.ERROR,
                        "The replicated log does not know the stream " + stream.name()
                                + ", so its files are kept and it is not served. Bring back the logs, or restore it from a backup.");
            }
        }
    }

    @Override
    protected void write(Entry entry) {
        writtenNs = loop.nowNs();
        queue.ifStill(leadingSince, () -> log.offer(entry.bytes.toArray()));
    }

    @Override
    protected long lingerNs(Entry entry) {
        if (entry.bytes.length() >= WORTH_AN_ENTRY) {
            return 0;
        }
        return uncommitted().size() > 1
                ? writtenNs + LONGEST_WAIT_NS - loop.nowNs()
                : group.lingerNs(entry.messages, loop.nowNs(), loop.cycles());
    }

    @Override
    protected void onTick() {
        if (ticksToReplay >= 0 && ticksToReplay-- == 0) {
            log.replay();
        }
        StreamTable table = table();
        soundTicks = table == null ? 0 : soundTicks + 1;
        failure = soundTicks > TICKS_BETWEEN_REPLAYS ? "" : failure;
        if (table != null && soundTicks > TICKS_BETWEEN_REPLAYS && table.room() > 0 && needsLog()) {
            drop(Refusal.notNow("The log is read again, for the messages that there was no room for."));
            return;
        }
        if (table != null && ((wanted != null && !needsLog()) || Checkpoint.wouldFreeSpace(table))) {
            loop.last(() -> guard(this::beginCheckpoint));
        }
    }

    /** A disk that keeps failing is not tried without a pause. */
    @Override
    protected void onDropped(Refusal why) {
        if (why.code() == Code.STORAGE && !failure.isEmpty()) {
            ticksToReplay = TICKS_BETWEEN_REPLAYS;
        } else if (!isClosed) {
            log.replay();
        }
        failure = why.code() == Code.STORAGE ? why.text() : failure;
        isCheckpointing = false;
        soundTicks = 0;
        position = 0;
    }

    /** Another leader may do better. */
    @Override
    protected Refusal refusalFor(Refusal cause) {
        return Refusal.notNow("The leader has changed, or its disk has failed.");
    }

    @Override
    protected void onKnown(long stream) {
        snapshots.onKnown(stream);
    }

    @Override
    protected void onForgotten(long stream) {
        snapshots.onRemoved(stream);
    }

    /** While it does, it gives no snapshot, so that the log is not trimmed. */
    private boolean needsLog() {
        return streams().stream().anyMatch(StoredStream::needsLog);
    }

    /** A leader's table is ahead of the log, so what is taken now is written only when the log has come as far. */
    private void beginCheckpoint() throws IOException {
        StreamTable table = table();
        if (table == null || isCheckpointing || hasDeferred() || position == 0) {
            return;
        }
        flush();
        isCheckpointing = true;
        uncoveredBytes = 0;
        CompletableFuture<Replica.Snapshot> result = needsLog() ? null : wanted;
        wanted = result == null ? wanted : null;
        byte[] state = result == null ? new byte[0] : snapshots.take(table);
        var taken = new Checkpoint(table);
        whenAllCommitted(() -> {
            var snapshot = new Replica.Snapshot(position, state);
            Background.run(storage.disk(), loop, taken::write, failed -> {
                if (table.equals(table()) && failed != null) {
                    fail(failed);
                } else if (table.equals(table())) {
                    isCheckpointing = false;
                    Objects.requireNonNullElseGet(result, CompletableFuture<Replica.Snapshot>::new)
                            .complete(snapshot);
                }
            });
        });
    }
}
