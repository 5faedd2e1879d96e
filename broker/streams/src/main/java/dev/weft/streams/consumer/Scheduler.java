package dev.weft.streams.consumer;

import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.stream.Reply;
import dev.weft.streams.log.Cursor;
import dev.weft.streams.log.SequenceSet;
import dev.weft.streams.log.StoredMessage;
import dev.weft.streams.serve.ServedStream;
import dev.weft.streams.serve.Views;
import dev.weft.streams.state.ConsumerState;
import dev.weft.streams.state.Lease;
import dev.weft.streams.state.StoredStream;
import java.io.IOException;
import java.util.Arrays;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the next message of one consumer: first those that are due again or whose keys have become free, and then new ones. Under order
 * by key it parks those whose key has a message out, and looks past them for as far as the store's memory goes.
 */
final class Scheduler {
    /** The most that a consumer has out. */
    static final int MAX_LEASES = 65_536;

    /** So many it may have out however short the store is of memory. */
    private static final int LEAST_LEASES = 16;

    private static final int LEASE_COST = 128;
    private static final int PARKED_COST = 16;
    private static final int LOOKS_AT_ONCE = 8192;

    final ConsumerState state;
    final Views.View view;

    /** At the message that was last chosen. */
    final Cursor cursor;

    /** The messages that it has finished since somebody last took them. */
    final LongArrayList finished = new LongArrayList();

    Reply.@Nullable Gap gap;

    private final ServedStream served;
    private final StoredStream stream;
    private final MemoryPool memory;
    /** The leases that are due, and those of them that have never been sent. */
    private final SequenceSet ready = new SequenceSet();

    private final SequenceSet fresh = new SequenceSet();
    private final KeyQueues keys = new KeyQueues();

    /** The parked messages that are in no key's queue yet. */
    private final SequenceSet unsorted;

    private long charged;
    private int looks;
    private long deletedWhenFull;

    /** Why no message was chosen. */
    enum Stop {
        /** There is none, it has as many out as it may, or the next is being fetched from another replica. */
        NOTHING,
        /** It has passed over {@link #gap}. */
        GAP,
        NO_MEMORY,
        /** It has looked at many, and others should have a turn. */
        TIRED
    }

    Stop stop = Stop.NOTHING;

    Scheduler(ServedStream served, ConsumerState state) throws IOException {
        this.served = served;
        this.state = state;
        stream = served.stream;
        memory = served.shared.consumers;
        cursor = stream.content.log.cursor();
        unsorted = state.parked.copy();
        if (state.byKey) {
            findKeys();
        }
        view = served.views.open(state.filter, state.next);
        charge();
    }

    void close(Runnable waiter) {
        view.release(waiter);
        memory.give(charged);
        charged = 0;
    }

    /** Notes the keys of the messages that are out. */
    void findKeys() throws IOException {
        for (long sequence : state.leases.values().stream()
                .mapToLong(lease -> lease.sequence)
                .sorted()
                .toArray()) {
            Lease lease = state.leases.get(sequence);
            StoredMessage message =
                    lease.key == 0 && stream.isKept(sequence) ? stream.content.read(cursor, sequence) : null;
            if (message != null) {
                state.lease(sequence).key = KeyQueues.keyOf(message, served.shared.headers);
            }
            if (lease.key != 0) {
                keys.onOut(lease.key);
            }
        }
    }

    /** For a message that has been driven here again. */
    void add(long sequence) {
        state.park(sequence);
        unsorted.add(sequence);
    }

    void beginTurn() {
        looks = LOOKS_AT_ONCE;
    }

    /** Returns a lease, with the cursor at its message. The caller gives it out, or {@linkplain #makeReady makes it ready}. If it returns null, {@link #stop} says why. */
    @Nullable
    Lease choose() throws IOException {
        gap = null;
        while (gap == null && looks-- > 0) {
            boolean isReady = !ready.isEmpty();
            long sequence = isReady ? ready.first() : nextUnleased();
            if (sequence == SequenceSet.NONE) {
                return null;
            } else if (!stream.isKept(sequence)) {
                gap = sequence < stream.droppedBefore() ? served.dropped(sequence, sequence + 1) : null;
                state.missed += gap == null ? 0 : 1;
                finish(sequence);
            } else if (!stream.content.find(cursor, sequence)) {
                if (!onUnreadable(sequence)) {
                    return null;
                }
            } else if (isReady) {
                unready(sequence);
                return state.leases.get(sequence);
            } else if (!state.byKey) {
                return lease(sequence, 0);
            } else {
                StoredMessage message = stream.content.read(cursor, sequence);
                long key = message == null ? 0 : KeyQueues.keyOf(message, served.shared.headers);
                if (key != 0 && !keys.isBusy(key)) {
                    keys.onOut(key);
                    return lease(sequence, key);
                } else if (key != 0 && !tryPark(sequence, key)) {
                    return null;
                }
            }
        }
        stop = gap == null ? Stop.TIRED : Stop.GAP;
        return null;
    }

    /** It is done with, and the next of its key is ready. */
    void finish(long sequence) {
        abandon(sequence);
        finished.addLong(sequence);
    }

    /** Likewise, but the work is not done, so a work queue keeps the message. */
    void abandon(long sequence) {
        Lease lease = state.leases.get(sequence);
        state.finish(sequence);
        unready(sequence);
        pass(sequence);
        long following = lease == null || lease.key == 0 ? 0 : keys.onDone(lease.key);
        if (lease != null && following > 0) {
            makeReady(lease(following, lease.key));
        }
    }

    void makeReady(Lease lease) {
        ready.add(lease.sequence);
        if (lease.attempts == 0) {
            fresh.add(lease.sequence);
        }
    }

    void unready(long sequence) {
        if (ready.remove(sequence)) {
            fresh.remove(sequence);
        }
    }

    /** How many wait to be sent again. */
    long readyCount() {
        return ready.size() - fresh.size();
    }

    /** How many messages that match it has never sent. */
    long pending() {
        return view.count(state.next) + keptOf(state.parked) + keptOf(fresh);
    }

    private long keptOf(SequenceSet some) {
        return some.isEmpty()
                ? 0
                : some.common(stream.holdings.live).size()
                        + some.common(stream.holdings.hidden).size();
    }

    /** Tells the store how much it keeps. */
    void charge() {
        memory.give(charged);
        charged = cost();
        memory.take(charged);
    }

    /** Returns false if it has to wait for the message. */
    private boolean onUnreadable(long sequence) {
        Reply.Gap loss = served.lost(sequence);
        stop = Stop.NOTHING;
        if (loss == null) {
            return false;
        }
        gap = loss;
        boolean isNew = sequence >= state.next && stream.holdings.live.contains(sequence);
        state.missed += isNew ? view.from(sequence).count(sequence, loss.next()) : 1;
        finish(sequence);
        state.next = isNew ? loss.next() : state.next;
        return true;
    }

    private long nextUnleased() {
        if (unsorted.isEmpty() && view.hasDropped(state.next)) {
            gap = served.dropped(state.next, stream.droppedBefore());
            state.missed += stream.droppedBefore() - state.next;
            state.next = stream.droppedBefore();
            stop = Stop.GAP;
            return SequenceSet.NONE;
        }
        long sequence = unsorted.isEmpty() ? view.next(state.next) : unsorted.first();
        stop = sequence == SequenceSet.NONE ? Stop.NOTHING : Stop.NO_MEMORY;
        if (sequence == SequenceSet.NONE) {
            state.next = Math.max(state.next, stream.next());
        }
        int out = state.leases.size();
        if (state.config.maxUnacknowledged() > 0 && out >= state.config.maxUnacknowledged() && !forgetsDeleted()) {
            stop = Stop.NOTHING;
            return SequenceSet.NONE;
        }
        return out < LEAST_LEASES || (out < MAX_LEASES && freeBytes() > 0) ? sequence : SequenceSet.NONE;
    }

    /** Returns whether a message that is out has been deleted, which then no longer counts. It looks only if the stream has lost any. */
    private boolean forgetsDeleted() {
        long deleted = stream.next() - stream.holdings.live.size();
        if (deleted == deletedWhenFull || state.byKey) {
            return false;
        }
        deletedWhenFull = deleted;
        long[] gone = state.leases.values().stream()
                .mapToLong(lease -> lease.sequence)
                .filter(sequence -> !stream.isKept(sequence))
                .sorted()
                .toArray();
        Arrays.stream(gone).forEach(this::finish);
        return state.leases.size() < state.config.maxUnacknowledged();
    }

    /** Half of the memory is left for leases. */
    private boolean tryPark(long sequence, long key) {
        if (freeBytes() < memory.limit() / 2 && keys.waiting() >= LEAST_LEASES) {
            stop = Stop.NO_MEMORY;
            return false;
        }
        keys.park(key, sequence);
        if (!unsorted.contains(sequence)) {
            state.park(sequence);
        }
        pass(sequence);
        return true;
    }

    private Lease lease(long sequence, long key) {
        Lease lease = state.lease(sequence);
        lease.key = key;
        lease.dueNs = Long.MAX_VALUE;
        pass(sequence);
        return lease;
    }

    /** One that has been driven here again may lie beyond messages that it has not looked at. */
    private void pass(long sequence) {
        if (!unsorted.remove(sequence) && sequence >= state.next && stream.holdings.live.contains(sequence)) {
            state.next = sequence + 1;
        }
    }

    private long freeBytes() {
        return memory.limit() - memory.used() + charged - cost();
    }

    private long cost() {
        return (long) LEASE_COST * state.leases.size() + PARKED_COST * keys.waiting();
    }
}
