package dev.weft.client.internal.publish;

import dev.weft.client.internal.message.Topic;
import dev.weft.protocol.Body;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.agrona.concurrent.NanoClock;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Copies of the messages that have been sent and are not confirmed, to be sent again after a break. Every method needs the client's lock.
 *
 * <p>It never makes a publisher wait, or one slow peer would hold up every subject. When it is full, the oldest copies go, and a break then
 * means a gap on their subjects.
 */
final class ResendBuffer {
    /** How much is sent between two checkpoints at most. */
    private static final int SEGMENT_BYTES = 128 * 1024;

    private static final int SEGMENT_SUBJECTS = 4096;

    private static final int FIRST_CAPACITY = 1024;
    private static final int MAX_SPARE_BYTES = 8 * 1024 * 1024;
    private static final int MAX_GAP_SUBJECTS = 65_536;

    // An entry is the payload's length, the number, the envelope's length or 0 if it is that of the last entry, the
    // envelope and the payload.
    private static final int NUMBER_AT = Integer.BYTES;
    private static final int ENVELOPE_LENGTH_AT = NUMBER_AT + Long.BYTES;
    private static final int HEADER_LENGTH = ENVELOPE_LENGTH_AT + Short.BYTES;

    private final NanoClock clock;
    private final long limit;
    private final ArrayDeque<Segment> sealed = new ArrayDeque<>();
    private final ArrayDeque<Segment> spares = new ArrayDeque<>();

    /** For each subject whose copies have had to go, the checkpoint that makes that harmless. */
    private final Map<String, Long> evicted = new LinkedHashMap<>();

    private Segment open = new Segment();
    private byte @Nullable [] lastEnvelope;
    private long sealedBytes;
    private long spareBytes;
    private long floor = 1;
    private long stretch = 1;
    private long tooManyUntilToken;

    /** What was sent between two checkpoints. */
    private static final class Segment {
        final UnsafeBuffer bytes = new UnsafeBuffer(new byte[FIRST_CAPACITY]);

        /** The subjects of what was sent with no copy. */
        final List<String> unkept = new ArrayList<>(0);

        int length;
        long firstNs;
        long token;
        long floorAfter;
    }

    /** A message that is to be sent again. */
    record Copy(Topic topic, Body payload, long number) {}

    /**
     * What a break leaves to do.
     *
     * @param gaps the subjects of unconfirmed messages of which there is no copy
     * @param gapsEverywhere whether those are too many to list
     * @param sinceNs when the first copy was made
     */
    record Remains(List<Copy> copies, Set<String> gaps, boolean gapsEverywhere, long sinceNs) {}

    ResendBuffer(NanoClock clock, long limit) {
        this.clock = clock;
        this.limit = limit;
    }

    /** No message with a lower number will be sent again. */
    long floor() {
        return floor;
    }

    boolean wantsCheckpoint() {
        return open.length >= SEGMENT_BYTES || open.unkept.size() >= SEGMENT_SUBJECTS;
    }

    @SuppressWarnings("ReferenceEquality") // a miss only copies the envelope again
    void keep(Topic topic, Body payload, long number) {
        Segment segment = open;
        if (payload.length() > limit) {
            noteUnkept(topic);
            return;
        }
        if (segment.length == 0) {
            segment.firstNs = clock.nanoTime();
            lastEnvelope = null;
        }
        int envelopeLength = topic.envelope == lastEnvelope ? 0 : topic.envelope.length;
        int at = segment.length;
        segment.length += HEADER_LENGTH + envelopeLength + payload.length();
        UnsafeBuffer bytes = segment.bytes;
        if (segment.length > bytes.capacity()) {
            bytes.wrap(Arrays.copyOf(bytes.byteArray(), segment.length + Math.min(segment.length, SEGMENT_BYTES)));
        }
        bytes.putInt(at, payload.length());
        bytes.putLong(at + NUMBER_AT, number);
        bytes.putShort(at + ENVELOPE_LENGTH_AT, (short) envelopeLength);
        if (envelopeLength > 0) {
            lastEnvelope = topic.envelope;
            bytes.putBytes(at + HEADER_LENGTH, topic.envelope);
        }
        payload.copyTo(bytes, at + HEADER_LENGTH + envelopeLength);
    }

    void noteUnkept(Topic topic) {
        if (topic.subject.unkeptIn != stretch) {
            topic.subject.unkeptIn = stretch;
            open.unkept.add(topic.name());
        }
    }

    /** @param floorAfter the lowest number that is still to be sent */
    void onCheckpoint(long token, long floorAfter) {
        stretch++;
        open.token = token;
        open.floorAfter = floorAfter;
        sealed.add(open);
        sealedBytes += open.bytes.capacity();
        while (sealedBytes > limit && sealed.size() > 1) {
            evict(sealed.element());
            releaseOldest();
        }
        open = spares.isEmpty() ? new Segment() : spares.removeLast();
        spareBytes = Math.max(0, spareBytes - open.bytes.capacity());
    }

    void onConfirmed(long token) {
        while (!sealed.isEmpty() && sealed.element().token <= token) {
            releaseOldest();
        }
        if (!evicted.isEmpty()) {
            evicted.values().removeIf(until -> until <= token);
        }
        tooManyUntilToken = tooManyUntilToken <= token ? 0 : tooManyUntilToken;
    }

    /** Whether a message that was sent after this checkpoint has no copy. */
    boolean lacksAnyAfter(long token) {
        return tooManyUntilToken > token
                || !open.unkept.isEmpty()
                || evicted.values().stream().anyMatch(until -> until > token)
                || sealed.stream().anyMatch(segment -> segment.token > token && !segment.unkept.isEmpty());
    }

    /** Empties it, and leaves the floor. */
    Remains onBreak() {
        var copies = new ArrayList<Copy>();
        var gaps = new LinkedHashSet<>(evicted.keySet());
        long sinceNs = clock.nanoTime();
        sealed.add(open);
        for (Segment segment : sealed) {
            sinceNs = copies.isEmpty() && segment.length > 0 ? segment.firstNs : sinceNs;
            gaps.addAll(segment.unkept);
            read(
                    segment,
                    (topic, number, at, length) -> copies.add(new Copy(
                            topic.copy(),
                            Body.of(Arrays.copyOfRange(segment.bytes.byteArray(), at, at + length)),
                            number)));
        }
        var remains = new Remains(copies, gaps, tooManyUntilToken > 0, sinceNs);
        stretch++;
        sealed.clear();
        evicted.clear();
        open = new Segment();
        sealedBytes = 0;
        tooManyUntilToken = 0;
        return remains;
    }

    /** The messages below this number will not be sent again after all. */
    void raiseFloor(long number) {
        floor = number;
    }

    private void evict(Segment segment) {
        Consumer<String> note = subject -> {
            if (evicted.size() < MAX_GAP_SUBJECTS || evicted.containsKey(subject)) {
                evicted.put(subject, segment.token);
            } else {
                tooManyUntilToken = segment.token;
            }
        };
        segment.unkept.forEach(note);
        read(segment, (topic, number, at, length) -> note.accept(topic.name()));
    }

    private void releaseOldest() {
        Segment segment = sealed.remove();
        sealedBytes -= segment.bytes.capacity();
        floor = segment.floorAfter;
        segment.length = 0;
        segment.unkept.clear();
        if (spareBytes + segment.bytes.capacity() <= Math.min(limit, MAX_SPARE_BYTES)) {
            spareBytes += segment.bytes.capacity();
            spares.add(segment);
        }
    }

    @FunctionalInterface
    private interface Entries {
        void accept(Topic topic, long number, int payloadAt, int payloadLength);
    }

    private static void read(Segment segment, Entries entries) {
        UnsafeBuffer bytes = segment.bytes;
        Topic topic = null;
        for (int at = 0; at < segment.length; ) {
            int payloadAt = at + HEADER_LENGTH + bytes.getShort(at + ENVELOPE_LENGTH_AT);
            if (topic == null || payloadAt > at + HEADER_LENGTH) {
                topic = Topic.ofEnvelope(Arrays.copyOfRange(bytes.byteArray(), at + HEADER_LENGTH, payloadAt));
            }
            entries.accept(topic, bytes.getLong(at + NUMBER_AT), payloadAt, bytes.getInt(at));
            at = payloadAt + bytes.getInt(at);
        }
    }
}
