package dev.weft.streams.serve;

import dev.weft.protocol.stream.StoreHeaders;
import dev.weft.streams.disk.LruCache;
import dev.weft.streams.log.SequenceSet;
import dev.weft.streams.log.StoredMessage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.agrona.collections.LongArrayList;

/**
 * Finds the messages that new ones push beyond the limit for each subject. For a low limit it counts in the index. For a high one that would
 * take too long at each publish, so the numbers of the subjects that were published to last are kept in memory.
 */
final class SubjectLimit {
    /** A limit is high if it is above this part of a step: 1,024 as a rule. */
    private static final int BYTES_PER_COUNTED = 256;

    private final ServedStream served;
    private final SequenceSet live;
    private final LruCache<Key, Numbers> cache;

    /** How many messages the stream would have if it had lost none but those that were found here. */
    private long expected;

    /** Changes when it has lost others. */
    private long edition;

    private boolean hasCached;

    record Key(SubjectLimit owner, ByteBuffer subject) {}

    /** All of a subject's messages, and those that it has lost since the edition. */
    static final class Numbers {
        /** With its key, and what a set takes beside its numbers. */
        private static final int OVERHEAD = 768;

        private SequenceSet all = new SequenceSet();
        private long edition;
        private long memoryBytes;
        private long untilWeighed;

        long memoryBytes() {
            return memoryBytes;
        }
    }

    /** What one subject has got in a batch. */
    private static final class Added {
        final LongArrayList sequences = new LongArrayList();

        /** The last message that replaces all earlier ones, or zero. */
        long floor;
    }

    SubjectLimit(ServedStream served) {
        this.served = served;
        live = served.stream.holdings.live;
        cache = served.shared.subjects;
    }

    void close() {
        if (hasCached) {
            cache.removeIf(key -> key.owner.equals(this));
        }
    }

    /** It must be told of every message that is stored, and the caller deletes what it returns. */
    SequenceSet superseded(List<StoredMessage> stored, long limit) throws IOException {
        var bySubject = new LinkedHashMap<ByteBuffer, Added>();
        for (StoredMessage message : stored) {
            Added added = bySubject.computeIfAbsent(ByteBuffer.wrap(message.subject()), subject -> new Added());
            added.sequences.addLong(message.sequence());
            if (served.shared.headers.read(message.body()).has(StoreHeaders.Option.ROLL_UP)) {
                added.floor = message.sequence();
            }
        }
        edition += live.size() == expected + stored.size() ? 0 : 1;
        var superseded = new SequenceSet();
        for (Map.Entry<ByteBuffer, Added> each : bySubject.entrySet()) {
            if (limit > served.shared.limits.stepBytes() / BYTES_PER_COUNTED) {
                findInMemory(each.getKey().array(), each.getValue(), limit, superseded);
            } else {
                findInIndex(each.getKey().array(), each.getValue(), limit, superseded);
            }
        }
        expected = live.size() - superseded.size();
        return superseded;
    }

    /** The subject was within its limit before, so the search ends as many places beyond that as it has got messages. */
    private void findInIndex(byte[] subject, Added added, long limit, SequenceSet into) throws IOException {
        long[] rank = {0};
        served.stream.content.queries.newestFirst(subject, sequence -> {
            if (rank[0] >= limit || sequence < added.floor) {
                into.add(sequence);
            }
            return ++rank[0] - added.sequences.size() < limit;
        });
    }

    private void findInMemory(byte[] subject, Added added, long limit, SequenceSet into) throws IOException {
        var key = new Key(this, ByteBuffer.wrap(subject));
        Numbers numbers = cache.get(key);
        if (numbers == null) {
            numbers = load(subject);
        }
        added.sequences.forEachOrderedLong(numbers.all::add);
        if (numbers.edition != edition && (numbers.all.size() > limit || added.floor > 0)) {
            numbers.all = numbers.all.common(live);
            numbers.edition = edition;
        }
        for (long oldest; (oldest = numbers.all.first()) < added.floor || numbers.all.size() > limit; ) {
            numbers.all.remove(oldest);
            into.add(oldest);
        }
        numbers.untilWeighed -= added.sequences.size();
        if (numbers.untilWeighed < 0) {
            cache.remove(key);
            numbers.memoryBytes = Numbers.OVERHEAD + 2 * numbers.all.memoryBytes();
            numbers.untilWeighed = numbers.all.size() / 4;
            cache.put(key, numbers);
            hasCached = true;
        }
    }

    private Numbers load(byte[] subject) throws IOException {
        var numbers = new Numbers();
        numbers.edition = edition;
        served.stream.content.queries.newestFirst(subject, sequence -> {
            numbers.all.add(sequence);
            return true;
        });
        return numbers;
    }
}
