package dev.weft.client.internal.publish;

import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.internal.loop.EventLoop;
import dev.weft.client.internal.message.Subject;
import dev.weft.client.internal.message.Topic;
import dev.weft.client.internal.stream.CapturedPublishes;
import dev.weft.client.internal.stream.StreamRoutes;
import dev.weft.protocol.Body;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.MonoSink;

/**
 * Has what is plainly published to a stream's subjects stored. The message goes to its subscribers as usual, marked so that the stream
 * lets it pass, and a copy goes the way of durable messages, which waits for a stream that is away. The copy would die with the
 * client, so the publish completes only once it is stored. Every method needs the client's lock.
 */
public final class StreamCopies {
    private static final System.Logger LOG = System.getLogger(Weft.class.getName());

    /** A stream that has stored nothing of a subject for this long is away, and further messages wait instead of completing. */
    private static final long PATIENCE_NS = TimeUnit.SECONDS.toNanos(2);

    private static final int MAX_FAILED_SUBJECTS = 1024;

    private final EventLoop loop;
    private final Flushes flushes;
    private final PendingQueues queues;
    private final CapturedPatterns patterns = new CapturedPatterns();

    private final Map<String, Open> openBySubject = new HashMap<>();

    /** Each is told to the subject's next publish. */
    private final Map<String, WeftException> failures = new HashMap<>();

    private @Nullable CapturedPublishes store;
    private @Nullable Supplier<CapturedPublishes> storeSupplier;

    private long outcomes;

    /** The copies of one subject that are on their way. */
    private static final class Open {
        final ArrayDeque<Copy> copies = new ArrayDeque<>();

        long progressNs;
    }

    /** With the publishes that complete once it, and those before it, are stored. */
    private record Copy(long ticket, List<MonoSink<Void>> awaiting) {}

    StreamCopies(EventLoop loop, Flushes flushes, PendingQueues queues) {
        this.queues = queues;
        this.loop = loop;
        this.flushes = flushes;
    }

    /** Is called by the API, through which the copies are sent. */
    public void sendThrough(Supplier<CapturedPublishes> supplier) {
        storeSupplier = supplier;
    }

    boolean isEmpty() {
        return openBySubject.isEmpty();
    }

    /** Whether copies have ever been needed. Their calls then go on while the client closes. */
    public boolean isInUse() {
        return store != null;
    }

    /** A number that changes with each copy that is stored. */
    long progress() {
        return outcomes;
    }

    /** That of the oldest message whose copy is on its way, or the highest there can be. */
    long oldestTicket() {
        long oldest = Long.MAX_VALUE;
        for (Open open : openBySubject.values()) {
            oldest = Math.min(oldest, open.copies.element().ticket);
        }
        return oldest;
    }

    public void onConnected(Map<Long, List<String>> told, boolean isInMesh) {
        patterns.onConnected(isInMesh);
        told.forEach(patterns::put);
        told.clear();
    }

    public void onCaptured(long streamId, List<String> told) {
        patterns.put(streamId, told);
    }

    /** The test says whether the client may publish to a subject, and is asked under its lock. */
    public StreamRoutes routes(Predicate<byte[]> isPermitted) {
        return new StreamRoutes() {
            @Override
            public Object version() {
                return patterns.version();
            }

            @Override
            public long streamOf(byte[] subject) {
                return loop.read(() -> isPermitted.test(subject) ? patterns.streamOf(subject) : 0);
            }
        };
    }

    /** Whether a new message needs a copy. One that no durable publish could carry is left to the stream's own subscription. */
    boolean isNeeded(Topic topic, Body payload) {
        return isCaptured(topic) && store().canCarry(topic.subject.bytes.length, payload.length());
    }

    boolean isCaptured(Topic topic) {
        if (patterns.isEmpty() || !topic.isNumbered || topic.callId() != 0) {
            return false;
        }
        Subject subject = topic.subject;
        if (!patterns.version().equals(subject.capturedAsOf)) {
            subject.capturedAsOf = patterns.version();
            subject.isCaptured = patterns.streamOf(subject.bytes) != 0;
        }
        return subject.isCaptured;
    }

    /** Whether a message that needs a copy has to wait, or to be told of a failure. */
    boolean holds(Topic topic) {
        Open open = openBySubject.get(topic.name());
        return failures.containsKey(topic.name())
                || (open != null && loop.clock.nanoTime() - open.progressNs > PATIENCE_NS)
                || !store().hasRoom();
    }

    /** Why an earlier message of this subject is not stored, once. */
    @Nullable
    WeftException pollFailure(Topic topic) {
        return failures.isEmpty() || !topic.isNumbered ? null : failures.remove(topic.name());
    }

    /** If copies of this subject are on their way or have failed, sees that the publish ends as they do, and returns true. */
    boolean complete(Topic topic, MonoSink<Void> sink) {
        Open open = openBySubject.isEmpty() || !topic.isNumbered ? null : openBySubject.get(topic.name());
        WeftException failure = open == null ? pollFailure(topic) : null;
        if (open != null) {
            open.copies.getLast().awaiting.add(sink);
        } else if (failure != null) {
            loop.workers.execute(() -> sink.error(failure));
        }
        return open != null || failure != null;
    }

    void add(Topic topic, Body payload, long ticket) {
        var bytes = new byte[payload.length()];
        payload.copyTo(new UnsafeBuffer(bytes), 0);
        int split = topic.headersLength();
        Open open = openBySubject.computeIfAbsent(topic.name(), name -> new Open());
        open.progressNs = open.copies.isEmpty() ? loop.clock.nanoTime() : open.progressNs;
        open.copies.add(new Copy(ticket, new ArrayList<>(0)));
        store().add(
                        topic.name(),
                        Arrays.copyOf(bytes, split),
                        split == 0 ? bytes : Arrays.copyOfRange(bytes, split, bytes.length),
                        failure -> loop.change(() -> onOutcome(topic, open, failure)));
    }

    private void onOutcome(Topic topic, Open open, @Nullable WeftException failure) {
        outcomes++;
        Copy copy = open.copies.remove();
        open.progressNs = loop.clock.nanoTime();
        if (open.copies.isEmpty()) {
            openBySubject.remove(topic.name());
        }
        if (!copy.awaiting.isEmpty()) {
            WeftException earlier = failures.remove(topic.name());
            WeftException cause = failure == null ? earlier : failure;
            copy.awaiting.forEach(
                    sink -> loop.workers.execute(cause == null ? sink::success : () -> sink.error(cause)));
        }
        if (failure != null) {
            if (!copy.awaiting.isEmpty()) {
                flushes.onFailed(copy.ticket, failure);
            } else {
                flushes.onLost(failure);
                if (failures.size() < MAX_FAILED_SUBJECTS && failures.put(topic.name(), failure) == null) {
                    loop.workers.execute(() -> LOG.log(System.Logger.Level.WARNING, failure.getMessage()));
                }
            }
            patterns.doubt(topic.subject.bytes);
        }
        if (!queues.isEmpty() || flushes.areBehindMessages()) {
            loop.wake();
        }
    }

    private CapturedPublishes store() {
        if (store == null) {
            store = Objects.requireNonNull(storeSupplier).get();
        }
        return store;
    }
}
