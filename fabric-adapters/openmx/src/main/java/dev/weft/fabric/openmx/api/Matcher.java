package dev.weft.fabric.openmx.api;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Pairs messages with receives. Whichever comes second takes the oldest of the other kind that matches. */
final class Matcher {
    private static final int EAGER = -1;
    private static final int MIN_CAPACITY = 64;
    private static final int OVERHEAD_BYTES = 128;
    private static final long MAX_SPARE_BYTES = 16 * 1024 * 1024;

    private final RequestList posted = new RequestList();

    /** By the logarithm of their capacity. */
    private final List<ArrayDeque<Unexpected>> spare =
            Stream.generate(ArrayDeque<Unexpected>::new).limit(Integer.SIZE).toList();

    /** Stands before the oldest, and is no message itself. */
    private final Unexpected root = new Unexpected(0);

    private final long limitBytes;
    private Unexpected newest = root;
    private long keptBytes;
    private long spareBytes;

    private static final class Unexpected {
        final UnsafeBuffer bytes;

        @Nullable
        Unexpected next;

        @Nullable
        Session from;

        long match;
        long length;
        int region;

        Unexpected(int capacity) {
            bytes = new UnsafeBuffer(new byte[capacity]);
        }

        int cost() {
            return OVERHEAD_BYTES + bytes.capacity();
        }
    }

    Matcher(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    boolean hasRoomFor(long match, int length) {
        return keptBytes + OVERHEAD_BYTES + capacityFor(length) <= limitBytes || findPosted(match) != null;
    }

    void onMessage(Session from, long match, DirectBuffer buffer, int offset, int length) {
        MxRequest request = findPosted(match);
        if (request == null) {
            keep(from, match, length, EAGER).putBytes(0, buffer, offset, length);
        } else {
            fill(request, from, match, buffer, offset, length);
        }
    }

    void onOffer(Session from, long match, long length, int region) {
        MxRequest request = findPosted(match);
        if (request == null) {
            keep(from, match, length, region);
        } else {
            from.pull(request, match, length, region);
        }
    }

    void receive(MxRequest request) {
        Unexpected before = findBefore(request.match, request.mask);
        Unexpected message = before.next;
        if (message == null) {
            posted.add(request);
            return;
        }
        before.next = message.next;
        newest = message.next == null ? before : newest;
        Session from = Objects.requireNonNull(message.from);
        if (message.region == EAGER) {
            fill(request, from, message.match, message.bytes, 0, (int) message.length);
        } else {
            from.pull(request, message.match, message.length, message.region);
        }
        recycle(message);
    }

    Optional<MxEnvelope> probe(long match, long mask) {
        Unexpected message = findBefore(match, mask).next;
        return message == null
                ? Optional.empty()
                : Optional.of(new MxEnvelope(Objects.requireNonNull(message.from), message.match, message.length));
    }

    boolean cancel(MxRequest request) {
        boolean unmatched = posted.equals(request.list);
        if (unmatched) {
            request.settle(MxRequest.State.IDLE);
        }
        return unmatched;
    }

    void failPosted(String reason) {
        posted.failAll(reason);
    }

    private static void fill(MxRequest request, Session from, long match, DirectBuffer buffer, int offset, int length) {
        int fitting = request.bind(from, match, length);
        request.bytes.putBytes(0, buffer, offset, fitting);
        request.complete(fitting);
    }

    private @Nullable MxRequest findPosted(long match) {
        MxRequest request = posted.first();
        while (request != null && !request.matches(match)) {
            request = request.next;
        }
        return request;
    }

    /** The entry before the oldest that matches, or else the newest. */
    private Unexpected findBefore(long match, long mask) {
        Unexpected before = root;
        while (before.next != null && (before.next.match & mask) != match) {
            before = before.next;
        }
        return before;
    }

    private UnsafeBuffer keep(Session from, long match, long length, int region) {
        int capacity = capacityFor(region == EAGER ? (int) length : 0);
        Unexpected message = spareOf(capacity).pollLast();
        if (message == null) {
            message = new Unexpected(capacity);
        } else {
            spareBytes -= message.cost();
        }
        message.from = from;
        message.match = match;
        message.length = length;
        message.region = region;
        newest.next = message;
        newest = message;
        keptBytes += message.cost();
        return message.bytes;
    }

    private void recycle(Unexpected message) {
        message.next = null;
        message.from = null;
        keptBytes -= message.cost();
        if (spareBytes + message.cost() <= MAX_SPARE_BYTES) {
            spareBytes += message.cost();
            spareOf(message.bytes.capacity()).addLast(message);
        }
    }

    private ArrayDeque<Unexpected> spareOf(int capacity) {
        return spare.get(Integer.numberOfTrailingZeros(capacity));
    }

    private static int capacityFor(int length) {
        return BitUtil.findNextPositivePowerOfTwo(Math.max(MIN_CAPACITY, length));
    }
}
