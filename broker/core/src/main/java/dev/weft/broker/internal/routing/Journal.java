package dev.weft.broker.internal.routing;

import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.StreamSubjects;
import java.util.Arrays;
import org.agrona.concurrent.NanoClock;

/**
 * When something was last published to each subject, so that a peer that was not there can be told what it has missed.
 *
 * <p>It has a fixed size. A subject sets several slots, chosen by hashes of its prefixes and of its tokens, and a pattern reads those that
 * all its subjects set. Subjects may share a slot, so a time may be too late, and is never too early.
 */
public final class Journal {
    public static final long NEVER = Long.MIN_VALUE;

    private static final int SLOTS = 1 << 16;
    private static final long SEED = 0xCBF29CE484222325L;
    private static final long PRIME = 0x100000001B3L;

    private final NanoClock clock;
    private final long originNs;

    /** Since the origin, and zero for never. Most brokers of a large mesh have no publisher, and so no slots. */
    private long[] times = {};

    /** The slots of one subject, and when it last set them. */
    static final class Entry {
        private int[] slots = new int[8];
        private int count;
        private long setNs;

        void forget() {
            count = 0;
        }

        Entry of(byte[] name, int length) {
            count = 0;
            long prefix = SEED;
            boolean isLiteral = true;
            int position = 0;
            add(prefix);
            for (int at = 0; at < length; at++, position++) {
                if (name[at] == Subjects.ANY_REST) {
                    return this;
                }
                boolean isWild = name[at] == Subjects.ANY_TOKEN;
                long token = position;
                for (; at < length && name[at] != Subjects.SEPARATOR; at++) {
                    token = 257 * token + name[at];
                }
                isLiteral &= !isWild;
                prefix = (Long.rotateLeft(prefix, 23) ^ token) * PRIME;
                if (isLiteral && at < length) {
                    add(prefix);
                }
                if (!isWild && position > 0) {
                    add(token);
                }
            }

            add(isLiteral ? ~prefix : SEED);
            add(-position);
            return this;
        }

        private void add(long hash) {
            if (count == slots.length) {
                slots = Arrays.copyOf(slots, 2 * count);
            }
            slots[count++] = (int) ((hash * 0x9E3779B97F4A7C15L) >>> 48);
        }
    }

    public Journal(NanoClock clock) {
        this.clock = clock;
        originNs = clock.nanoTime() - 1;
    }

    /** For the subject in the first {@code length} bytes. The entry is its own, or has been forgotten. */
    void onPublished(byte[] subject, int length, Entry entry, long nowNs) {
        if (entry.count == 0) {
            entry.of(subject, length);
        } else if (entry.setNs == nowNs) {
            return;
        }
        if (times.length == 0) {
            times = new long[SLOTS];
        }
        entry.setNs = nowNs;
        for (int i = 0; i < entry.count; i++) {
            times[entry.slots[i]] = Math.max(1, nowNs - originNs);
        }
    }

    public void onPublished(byte[] subject) {
        onPublished(subject, subject.length, new Entry(), clock.nanoTime());
    }

    /** Or {@link #NEVER}. */
    public long lastPublishedNs(byte[] pattern) {
        if (times.length == 0 || StreamSubjects.isReserved(pattern, pattern.length)) {
            return NEVER;
        }
        Entry entry = new Entry().of(pattern, pattern.length);
        long time = Long.MAX_VALUE;
        for (int i = 0; i < entry.count; i++) {
            time = Math.min(time, times[entry.slots[i]]);
        }
        return time == 0 ? NEVER : originNs + time;
    }
}
