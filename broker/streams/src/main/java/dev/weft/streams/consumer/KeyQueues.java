package dev.weft.streams.consumer;

import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.StoreHeaders;
import dev.weft.streams.disk.Checksums;
import dev.weft.streams.log.StoredMessage;
import java.util.Objects;
import org.agrona.collections.Long2ObjectHashMap;
import org.agrona.collections.LongArrayQueue;
import org.jspecify.annotations.Nullable;

/** For order by key: the keys that have a message out, and the messages that wait behind each. */
final class KeyQueues {
    private final Long2ObjectHashMap<Key> busy = new Long2ObjectHashMap<>();
    private long waiting;

    private static final class Key {
        /** More than one only if the consumer had no order when they went out. */
        int out;

        @Nullable
        LongArrayQueue behind;
    }

    /** A hash of its key, or else of its subject, and never zero. Keys that share one merely wait for each other. */
    static long keyOf(StoredMessage message, StoreHeaders headers) {
        Bytes key =
                Objects.requireNonNullElseGet(headers.read(message.body()).key(), () -> Bytes.of(message.subject()));
        return (long) (key.length() + 1) << Integer.SIZE | Integer.toUnsignedLong(Checksums.of(key));
    }

    long waiting() {
        return waiting;
    }

    boolean isBusy(long key) {
        return busy.containsKey(key);
    }

    void onOut(long key) {
        busy.computeIfAbsent(key, each -> new Key()).out++;
    }

    void park(long key, long sequence) {
        Key found = Objects.requireNonNull(busy.get(key));
        found.behind = found.behind == null ? new LongArrayQueue() : found.behind;
        found.behind.addLong(sequence);
        waiting++;
    }

    /** Returns the message that takes the place of the one that is done with, or zero. */
    long onDone(long key) {
        Key found = busy.get(key);
        if (found == null || --found.out > 0) {
            return 0;
        } else if (found.behind == null || found.behind.isEmpty()) {
            busy.remove(key);
            return 0;
        }
        found.out = 1;
        waiting--;
        return found.behind.pollLong();
    }
}
