package dev.weft.streams.journal;

import dev.weft.fabric.ErrorId;
import dev.weft.protocol.store.Call;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Records;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Refusal.Code;
import dev.weft.streams.disk.IoTask;
import dev.weft.streams.index.DamagedIndexException;
import dev.weft.streams.loop.Loop;
import dev.weft.streams.loop.Mesh;
import dev.weft.streams.state.Command;
import dev.weft.streams.state.Storage;
import dev.weft.streams.state.StoredStream;
import dev.weft.streams.state.StreamTable;
import dev.weft.streams.state.Upkeep;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.agrona.collections.Long2ObjectHashMap;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Makes the changes to one table durable. Its leader changes the table at once, so that the next request sees the change, and holds back
 * whatever it says about that stream until the change is committed. All commands of one cycle share an entry. If an entry fails, or the disk
 * does at any point, the table is dropped and opened again as after a crash, so there is one way to recover.
 */
public abstract class Journal {
    private static final System.Logger LOG = System.getLogger(Journal.class.getName());

    public final Listener listener;

    protected final Loop loop;
    protected final Storage storage;

    private final long memtableBytes;
    private final int headerLength;
    private final Loop.Timer flusher;
    private final ArrayDeque<Entry> uncommitted = new ArrayDeque<>();
    private final Long2ObjectHashMap<Entry> latestByStream = new Long2ObjectHashMap<>();
    private @Nullable Entry open;
    private @Nullable StreamTable table;
    private @Nullable Upkeep upkeep;
    private byte @Nullable [] spare;
    private long storedBytes;
    private int deferred;
    private boolean isUpkeepDue;
    private boolean isFlushDue;

    /** Hears one of the two. */
    public interface Waiter {
        void onCommitted() throws IOException;

        default void onFailed(Refusal why) {}
    }

    /** Hears what there is to serve. */
    public interface Listener {
        /** A stream has been made, changed, indexed, mended or removed. A change may not be committed yet. */
        void onStreamChanged(Journal journal, long id);

        /** It has been removed, and has not moved. */
        void onGone(long id);

        /** The table has been opened or dropped, or the lead has changed. */
        void onAllChanged(Journal journal);
    }

    /** Commands that take effect together. */
    protected static final class Entry {
        public final ByteWriter bytes;
        public boolean needsSync;
        long messages;

        private final List<Waiter> waiters = new ArrayList<>();
        private final LongArrayList streams = new LongArrayList();

        private Entry(ByteWriter bytes) {
            this.bytes = bytes;
        }
    }

    /** An entry begins behind so many bytes. */
    @SuppressWarnings("this-escape") // the timer only keeps it for later
    protected Journal(Loop loop, Storage storage, Listener listener, long memtableBytes, int headerLength) {
        this.loop = loop;
        this.storage = storage;
        this.listener = listener;
        this.memtableBytes = memtableBytes;
        this.headerLength = headerLength;
        flusher = loop.timer(this::planFlush);
    }

    public static Refusal refusalOf(IOException cause) {
        return cause instanceof DamagedIndexException
                ? Refusal.notNow("An index is being made anew.")
                : new Refusal(
                        Code.STORAGE,
                        "The store's disk failed: " + cause.getMessage() + ". Check the disk and its free space.");
    }

    /** Acts, or else refuses the call. */
    public static Waiter answering(Call call, IoTask then) {
        return new Waiter() {
            @Override
            public void onCommitted() throws IOException {
                then.run();
            }

            @Override
            public void onFailed(Refusal why) {
                Mesh.refuse(call, why);
            }
        };
    }

    /** Null while it is not open. */
    public final @Nullable StreamTable table() {
        return table;
    }

    public final @Nullable StoredStream find(long id) {
        return table == null ? null : table.find(id);
    }

    public final Collection<StoredStream> streams() {
        return table == null ? List.of() : table.streams();
    }

    /** Whether this store works out its commands now. */
    public abstract boolean leads();

    /** Whether it has a leader that may serve this stream. */
    public boolean leads(StoredStream stream) {
        return leads();
    }

    /** For people: what is wrong, or else empty. */
    public abstract String trouble();

    /** The disk is asked once for each entry. */
    public final boolean hasRoomFor(long bytes) {
        StreamTable present = Objects.requireNonNull(table);
        if (open == null) {
            present.measureRoom();
        }
        return present.room() > bytes;
    }

    /** Throws a {@link Refusal} unless so much more may be stored. */
    public void requireRoom(long bytes, String broker) {
        if (!hasRoomFor(bytes)) {
            throw new Refusal(
                    Code.STORAGE,
                    "The disk of the broker " + broker
                            + " is full, so nothing was stored. Free some space, or purge or limit a stream.");
        }
    }

    /** Changes a stream now. */
    public final void apply(Command command, boolean needsSync) throws IOException {
        note(command, needsSync);
        Objects.requireNonNull(table).apply(command, true);
        if (command instanceof Command.Append append) {
            storedBytes += append.blocks().length();
            Objects.requireNonNull(upkeep).onGrown(Objects.requireNonNull(find(command.stream())));
        }
    }

    /** For a change that the caller has made. */
    public final void note(Command command, boolean needsSync) {
        Entry entry = openEntry(command.stream());
        Records.write(entry.bytes, Command.class, command);
        entry.needsSync |= needsSync;
        entry.messages += command instanceof Command.Append append ? append.until() - append.from() : 0;
        planFlush();
        StoredStream stream = find(command.stream());
        if (stream != null) {
            Objects.requireNonNull(table).touch(stream);
        }
    }

    /** For a command that makes or removes a directory, which cannot be taken back: it is applied once it is committed. */
    public final void submit(Command command, Waiter then) {
        note(command, true);
        deferred++;
        whenCommitted(command.stream(), new Waiter() {
            @Override
            public void onCommitted() throws IOException {
                deferred--;
                Objects.requireNonNull(table).apply(command, true);
                then.onCommitted();
            }

            @Override
            public void onFailed(Refusal why) {
                then.onFailed(why);
            }
        });
    }

    /** Acts when all changes to the stream so far are committed, behind those who have asked before. */
    public final void whenCommitted(long stream, Waiter waiter) {
        Entry entry = latestByStream.get(stream);
        if (entry != null) {
            entry.waiters.add(waiter);
        } else {
            guard(waiter::onCommitted);
        }
    }

    /** Has what is said next about the stream wait until this store is known to have led at this moment. */
    public void confirmLead(long stream) {}

    /** Runs a step that may change the table. A {@link Refusal}, or a complaint about a request, must come before any change. */
    public final void guard(IoTask step) {
        try {
            step.run();
        } catch (IOException e) {
            fail(e);
        } catch (RuntimeException e) {
            ErrorId id = ErrorId.next();
            LOG.log(Level.ERROR, "The store failed (" + id + ").", e);
            assert false : e;
            drop(new Refusal(Code.STORAGE, "The store failed. " + id.forRequester()));
        }
    }

    /** Likewise, and if the step fails, so does the call. */
    public final void attempt(Call call, IoTask step) {
        guard(() -> {
            try {
                step.run();
            } catch (IOException e) {
                Mesh.refuse(call, refusalFor(refusalOf(e)));
                throw e;
            } catch (RuntimeException e) {
                Mesh.refuse(call, new Refusal(Code.STORAGE, "The store failed. See its broker's log."));
                throw e;
            }
        });
    }

    public final boolean isIdle() {
        return uncommitted.isEmpty();
    }

    /** Once a second. */
    public final void tick() {
        guard(() -> {
            if (upkeep != null) {
                upkeep.tick();
                planUpkeep();
            }
            onTick();
        });
    }

    /** Has the stream's index caught up, or its space given back, without waiting for a tick. */
    public final void hurry(StoredStream stream) {
        Objects.requireNonNull(upkeep).hurry(stream);
        planUpkeep();
    }

    /** Catches the stream's index up, if that takes no longer than a start does. Returns whether it is whole. */
    public final boolean indexNow(StoredStream stream) throws IOException {
        long step = storage.limits().stepBytes();
        for (long left = 4 * storage.limits().checkpointBytes();
                left > 0 && stream.content.indexMore(step);
                left -= step) {
            Objects.requireNonNull(upkeep).onGrown(stream);
        }
        hurry(stream);
        listener.onStreamChanged(this, stream.id);
        return stream.content.isIndexed();
    }

    /** Writes the open entry, if there is one. */
    protected final void flush() throws IOException {
        Entry entry = open;
        if (entry != null) {
            open = null;
            storage.writes().flush();
            write(entry);
        }
    }

    /** How much longer the open entry should wait for more commands. It is asked again after each. */
    protected long lingerNs(Entry entry) {
        return 0;
    }

    /** It calls {@link #onCommitted}, now or later, unless it drops the table. */
    protected abstract void write(Entry entry) throws IOException;

    protected abstract void onTick() throws IOException;

    /** The table has been dropped, and should be opened again. */
    protected abstract void onDropped(Refusal why);

    /** For the oldest entry that has been written. */
    protected final void onCommitted() throws IOException {
        Entry entry = uncommitted.element();
        for (int i = 0; i < entry.waiters.size() && entry.equals(uncommitted.peek()); i++) {
            entry.waiters.get(i).onCommitted();
            entry.waiters.set(i, () -> {});
        }
        if (entry.equals(uncommitted.peek())) {
            uncommitted.remove();
            entry.streams.forEachOrderedLong(stream -> latestByStream.remove(stream, entry));
            spare = entry.bytes.array().length <= storage.limits().memoryBytes() / 16 ? entry.bytes.array() : spare;
        }
    }

    /** Of all entries that are not committed yet, the open one included. */
    protected final Collection<Entry> uncommitted() {
        return uncommitted;
    }

    /** Acts when all entries so far are committed. */
    protected final void whenAllCommitted(Waiter waiter) throws IOException {
        if (uncommitted.isEmpty()) {
            waiter.onCommitted();
        } else {
            uncommitted.getLast().waiters.add(waiter);
        }
    }

    /** Whether the table lacks a change that is in an entry. */
    public final boolean hasDeferred() {
        return deferred > 0;
    }

    protected final Entry openEntry(long stream) {
        if (open == null) {
            open = new Entry(spare == null ? new ByteWriter(256) : new ByteWriter(spare));
            spare = null;
            open.bytes.truncate(headerLength);
            open.bytes.putByte(Command.FORMAT);
            uncommitted.add(open);
            planFlush();
        }
        if (!open.equals(latestByStream.put(stream, open))) {
            open.streams.addLong(stream);
        }
        return open;
    }

    /** The caller tells the listener when it is ready. */
    protected final StreamTable openTable(Path directory, boolean isReplicated) throws IOException {
        table = new StreamTable(directory, storage, isReplicated, new StreamTable.Listener() {
            @Override
            public void onConfigured(StoredStream stream) {
                onKnown(stream.id);
                listener.onStreamChanged(Journal.this, stream.id);
            }

            @Override
            public void onRemoved(long id, boolean hasMoved) {
                onForgotten(id);
                listener.onStreamChanged(Journal.this, id);
                if (!hasMoved) {
                    listener.onGone(id);
                }
            }
        });
        upkeep = new Upkeep(table, memtableBytes, stream -> listener.onStreamChanged(this, stream.id));
        return table;
    }

    protected void onKnown(long stream) {}

    protected void onForgotten(long stream) {}

    /** Applies an entry that another has worked out, or this store before a crash. */
    protected final void replay(Bytes entry, long epoch) throws IOException {
        StreamTable into = Objects.requireNonNull(table);
        into.apply(entry, epoch, Objects.requireNonNull(upkeep));
        storedBytes += entry.length();
        planUpkeep();
    }

    protected final void fail(IOException cause) {
        Refusal why = refusalOf(cause);
        if (table != null) {
            LOG.log(
                    Level.ERROR,
                    "The store opens its streams again, since "
                            + (cause instanceof DamagedIndexException
                                    ? cause.getMessage()
                                    : "its disk failed: " + cause)
                            + ".");
        }
        drop(why);
    }

    /** Forgets all that is not on the disk. */
    protected final void drop(Refusal why) {
        List<Entry> failed = List.copyOf(uncommitted);
        StreamTable was = table;
        uncommitted.clear();
        latestByStream.clear();
        open = null;
        table = null;
        upkeep = null;
        deferred = 0;
        failed.forEach(entry -> entry.waiters.forEach(waiter -> waiter.onFailed(refusalFor(why))));
        if (was != null) {
            listener.onAllChanged(this);
            was.close();
        }
        onDropped(why);
    }

    /** What those are told whose entries have failed. */
    protected Refusal refusalFor(Refusal cause) {
        return cause;
    }

    protected final void planFlush() {
        if (!isFlushDue) {
            isFlushDue = true;
            loop.last(() -> {
                isFlushDue = false;
                long waitNs = open == null ? 0 : lingerNs(open);
                if (waitNs > 0) {
                    flusher.setIn(waitNs);
                } else {
                    flusher.cancel();
                    guard(this::flush);
                }
            });
        }
    }

    protected final void planUpkeep() {
        if (!isUpkeepDue && upkeep != null && upkeep.hasWork()) {
            isUpkeepDue = true;
            loop.last(() -> guard(() -> {
                isUpkeepDue = false;
                flush();
                if (upkeep != null) {
                    upkeep.step(storedBytes);
                    storedBytes = 0;
                    planUpkeep();
                }
            }));
        }
        storedBytes = isUpkeepDue ? storedBytes : 0;
    }
}
