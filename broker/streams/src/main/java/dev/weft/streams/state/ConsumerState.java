package dev.weft.streams.state;

import dev.weft.protocol.stream.ConsumerConfig;
import dev.weft.protocol.stream.ConsumerStatus;
import dev.weft.protocol.stream.Reply;
import dev.weft.streams.log.SequenceSet;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.agrona.collections.Long2ObjectHashMap;
import org.agrona.collections.LongArrayList;

/**
 * How far one consumer has got. It is done with each message before {@code next} that is neither leased nor parked. The leader changes it in
 * place, and {@link #takeProgress} gives what the other replicas must then do.
 */
public final class ConsumerState {
    // In the place of a message's attempts.
    private static final long DONE = -1;
    private static final long PARKED = -2;
    private static final long ABANDONED = -3;

    public final long id;
    public final String name;
    public final String filter;
    public final ConsumerConfig config;
    public final long createdMs;
    public final Long2ObjectHashMap<Lease> leases = new Long2ObjectHashMap<>();

    /** The messages that wait behind others of their keys, or have been driven here again. */
    public final SequenceSet parked;

    /** Those whose attempts are spent, in a stream that would drop them if it were done with them. */
    public final SequenceSet abandoned;

    public final Backlog backlog = new Backlog();

    /** Tells a repeat of the order that last reset it. */
    public final long resetToken;

    /** The first message that it has not looked at. */
    public long next;

    public long missed;
    public long ackWaitMs;
    public boolean byKey;
    public boolean isPaused;

    /** How many deliveries it has made, and the furthest message of those. */
    public long delivered;

    private long furthest;

    private List<Reply.Gap> gaps = List.of();
    private boolean hasGapsChanged;
    private final LongArrayList changed = new LongArrayList();

    /** Its fields, and the state of some messages, in four arrays of one length. Attempts count twice, and one more if the last has been begun. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Progress(
            long next,
            long missed,
            long ackWaitMs,
            boolean byKey,
            boolean isPaused,
            long[] sequences,
            long[] attempts,
            long[] members,
            long[] keys,
            long delivered,
            long furthest,
            List<Reply.Gap> gaps) {
        /** Of a consumer that has yet to look at the next message, and will send none before the first. */
        public static Progress starting(long next, long first, boolean byKey) {
            var none = new long[0];
            return new Progress(next, 0, 0, byKey, false, none, none, none, none, 0, first - 1, List.of());
        }

        /** With these messages due at once, after so many attempts. */
        public static Progress of(long next, long missed, long[] sequences, long[] attempts) {
            return new Progress(
                    next,
                    missed,
                    0,
                    false,
                    false,
                    sequences,
                    Arrays.stream(attempts).map(each -> 2 * each).toArray(),
                    new long[sequences.length],
                    new long[sequences.length],
                    0,
                    next - 1,
                    List.of());
        }
    }

    /** The progress has all its leases. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Saved(
            long id,
            String name,
            String filter,
            long resetToken,
            byte[] parked,
            Progress progress,
            ConsumerConfig config,
            long createdMs,
            byte[] abandoned) {
        /** Of one that has abandoned nothing. */
        public Saved(
                long id,
                String name,
                String filter,
                long resetToken,
                byte[] parked,
                Progress progress,
                ConsumerConfig config,
                long createdMs) {
            this(id, name, filter, resetToken, parked, progress, config, createdMs, new SequenceSet().encode());
        }

        /** Of one that was not declared. */
        public Saved(long id, String name, String filter, long resetToken, byte[] parked, Progress progress) {
            this(id, name, filter, resetToken, parked, progress, ConsumerConfig.DEFAULT, 0);
        }

        Saved withoutMembers() {
            Progress was = progress;
            return new Saved(
                    id,
                    name,
                    filter,
                    resetToken,
                    parked,
                    new Progress(
                            was.next,
                            was.missed,
                            was.ackWaitMs,
                            was.byKey,
                            was.isPaused,
                            was.sequences,
                            was.attempts,
                            new long[was.members.length],
                            was.keys,
                            was.delivered,
                            was.furthest,
                            was.gaps),
                    config,
                    createdMs,
                    abandoned);
        }
    }

    ConsumerState(Saved saved) {
        id = saved.id;
        name = saved.name;
        filter = saved.filter;
        config = saved.config;
        createdMs = saved.createdMs;
        resetToken = saved.resetToken;
        parked = SequenceSet.decode(saved.parked);
        abandoned = SequenceSet.decode(saved.abandoned);
        apply(saved.progress);
    }

    /** The first message that it has looked at and is not done with, or else {@link SequenceSet#NONE}. */
    public long firstOpen() {
        long first = parked.first();
        for (Lease lease : leases.values()) {
            first = Math.min(first, lease.sequence);
        }
        return first;
    }

    public boolean isDoneWith(long sequence) {
        return sequence < next && !leases.containsKey(sequence) && !parked.contains(sequence);
    }

    /** Finds or makes the message's lease, which the caller is about to change. */
    public Lease lease(long sequence) {
        onChanged(sequence);
        parked.remove(sequence);
        Lease lease = leases.get(sequence);
        if (lease == null) {
            lease = new Lease(sequence);
            leases.put(sequence, lease);
        }
        return lease;
    }

    /** The message goes out, for one more attempt. */
    public void deliver(Lease lease, long member) {
        onChanged(lease.sequence);
        lease.member = member;
        lease.attempts = (int) Math.min(Integer.MAX_VALUE, lease.attempts + 1L);
        delivered++;
        lease.delivery = lease.attempts == 1 ? delivered : lease.delivery;
        furthest = Math.max(furthest, lease.sequence);
    }

    public ConsumerStatus.Place deliveredPlace() {
        return new ConsumerStatus.Place(delivered, furthest);
    }

    /** How long a client that has pulled a message has for this attempt. */
    public long pulledWaitNs(int attempt) {
        long ownNs = config.ackWaitNs(attempt);
        return ownNs > 0
                ? ownNs
                : ackWaitMs > 0 ? TimeUnit.MILLISECONDS.toNanos(ackWaitMs) : ConsumerConfig.DEFAULT_ACK_WAIT_NS;
    }

    public void park(long sequence) {
        onChanged(sequence);
        leases.remove(sequence);
        parked.add(sequence);
    }

    public void finish(long sequence) {
        onChanged(sequence);
        leases.remove(sequence);
        parked.remove(sequence);
        abandoned.remove(sequence);
    }

    public void abandon(long sequence) {
        finish(sequence);
        abandoned.add(sequence);
    }

    /** Those that it has passed over, and that no member has confirmed. */
    public List<Reply.Gap> gaps() {
        return gaps;
    }

    public void openGap(Reply.Gap gap) {
        gaps = Stream.concat(gaps.stream(), Stream.of(gap)).toList();
        hasGapsChanged = true;
    }

    public void closeGap(long gapId) {
        if (!gaps.isEmpty()) {
            List<Reply.Gap> others =
                    gaps.stream().filter(gap -> gap.id() != gapId).toList();
            hasGapsChanged |= others.size() < gaps.size();
            gaps = others;
        }
    }

    public boolean hasChanged() {
        return hasGapsChanged || !changed.isEmpty();
    }

    /** What has changed since the last call. */
    public Progress takeProgress() {
        Progress progress = progressOf(changed.toLongArray(), byKey);
        changed.clear();
        hasGapsChanged = false;
        return progress;
    }

    /** What it would be if it began anew at this message, and with those of the set. */
    public Saved resetTo(long sequence, SequenceSet kept, long token) {
        var none = new long[0];
        return new Saved(
                id,
                name,
                filter,
                token,
                kept.encode(),
                new Progress(
                        sequence,
                        missed,
                        ackWaitMs,
                        byKey,
                        isPaused,
                        none,
                        none,
                        none,
                        none,
                        delivered,
                        sequence - 1,
                        gaps),
                config,
                createdMs);
    }

    /** What it would be with other settings. */
    public Saved with(String otherFilter, ConsumerConfig otherConfig, boolean ordersByKey) {
        return new Saved(
                id,
                name,
                otherFilter,
                resetToken,
                parked.encode(),
                progressOf(
                        leases.values().stream()
                                .mapToLong(lease -> lease.sequence)
                                .sorted()
                                .toArray(),
                        ordersByKey),
                otherConfig,
                createdMs,
                abandoned.encode());
    }

    Saved save() {
        return with(filter, config, byKey);
    }

    void apply(Progress progress) {
        next = progress.next;
        missed = progress.missed;
        ackWaitMs = progress.ackWaitMs;
        byKey = progress.byKey;
        isPaused = progress.isPaused;
        delivered = progress.delivered;
        furthest = progress.furthest;
        gaps = progress.gaps;
        for (int i = 0; i < progress.sequences.length; i++) {
            if (progress.attempts[i] == DONE) {
                finish(progress.sequences[i]);
            } else if (progress.attempts[i] == ABANDONED) {
                abandon(progress.sequences[i]);
            } else if (progress.attempts[i] == PARKED) {
                park(progress.sequences[i]);
            } else {
                Lease lease = lease(progress.sequences[i]);
                lease.attempts = (int) (progress.attempts[i] / 2);
                lease.isBegun = progress.attempts[i] % 2 == 1;
                lease.member = progress.members[i];
                lease.key = progress.keys[i];
            }
        }
        changed.clear();
    }

    private Progress progressOf(long[] sequences, boolean ordersByKey) {
        var attempts = new long[sequences.length];
        var members = new long[sequences.length];
        var keys = new long[sequences.length];
        for (int i = 0; i < sequences.length; i++) {
            Lease lease = leases.get(sequences[i]);
            if (lease == null) {
                attempts[i] =
                        parked.contains(sequences[i]) ? PARKED : abandoned.contains(sequences[i]) ? ABANDONED : DONE;
            } else {
                attempts[i] = 2L * lease.attempts + (lease.isBegun ? 1 : 0);
                members[i] = lease.member;
                keys[i] = lease.key;
            }
        }
        return new Progress(
                next,
                missed,
                ackWaitMs,
                ordersByKey,
                isPaused,
                sequences,
                attempts,
                members,
                keys,
                delivered,
                furthest,
                gaps);
    }

    private void onChanged(long sequence) {
        if (changed.isEmpty() || changed.getLong(changed.size() - 1) != sequence) {
            changed.addLong(sequence);
        }
    }
}
