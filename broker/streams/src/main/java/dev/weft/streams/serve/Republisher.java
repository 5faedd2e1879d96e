package dev.weft.streams.serve;

import dev.weft.protocol.store.Outlet;
import dev.weft.protocol.stream.StoreHeaders;
import dev.weft.streams.log.SequenceSet;
import dev.weft.streams.log.StoredMessage;
import dev.weft.streams.loop.Mesh;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.BiPredicate;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Publishes durable messages to the subscribers of their subjects, once they are stored. No publisher waits for that: while a slow subscriber
 * holds a subject, only the numbers of its messages are kept, and they are read from the stream again as it lets go. All but {@link #load}
 * runs on the broker's thread.
 */
@SuppressWarnings("ByteBufferBackingArray") // they wrap whole subjects, as keys
public final class Republisher {
    /** Beyond so many subjects that are behind, all of a stream's later messages wait in one line. */
    private static final int MAX_BEHIND = 16_384;

    private static final int MESSAGES_AT_ONCE = 1024;
    private static final int MESSAGES_OF_A_SUBJECT = 256;
    private static final int BYTES_AT_ONCE = 256 * 1024;
    private static final long PAUSE_NS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Mesh mesh;
    private final Source source;
    private final StoreHeaders headers = new StoreHeaders();
    private final Map<Long, Backlog> backlogs = new LinkedHashMap<>();
    private int behind;
    private volatile boolean isIdle = true;

    /** Reads on the store's thread. */
    @FunctionalInterface
    public interface Source {
        /** Gives a copy of each of the messages for as long as the taker says true, and null for one that is gone. It may stop at any. */
        void read(long stream, SequenceSet sequences, BiPredicate<Long, @Nullable StoredMessage> taker);
    }

    /** One stream's. */
    private static final class Backlog {
        final Map<ByteBuffer, SequenceSet> bySubject = new LinkedHashMap<>();

        /** They come after all of those. */
        final SequenceSet line = new SequenceSet();

        boolean isLoading;
    }

    public Republisher(Mesh mesh, Source source) {
        this.mesh = mesh;
        this.source = source;
    }

    /** From any thread. */
    public boolean isIdle() {
        return isIdle;
    }

    /** From any thread. It keeps the list. */
    public void pass(long stream, List<StoredMessage> messages) {
        mesh.port().withOutlet(outlet -> {
            for (int i = 0; i < messages.size(); i++) {
                StoredMessage message = messages.get(i);
                Backlog backlog = backlogs.isEmpty() ? null : backlogs.get(stream);
                if ((backlog != null && !backlog.line.isEmpty()) || !offer(outlet, stream, backlog, message)) {
                    backlogOf(outlet, stream).line.add(message.sequence());
                }
            }
        });
    }

    /** From any thread. The subscribers that are behind are told of a gap. */
    public void close() {
        mesh.port().withOutlet(outlet -> {
            backlogs.values()
                    .forEach(backlog ->
                            backlog.bySubject.keySet().forEach(subject -> outlet.reportGap(subject.array())));
            if (backlogs.values().stream().anyMatch(backlog -> !backlog.line.isEmpty())) {
                outlet.reportGapToAll();
            }
            backlogs.clear();
        });
    }

    /** Publishes it, or puts it behind those of its subject. Returns false if there is no room for that. */
    private boolean offer(Outlet outlet, long stream, @Nullable Backlog backlog, StoredMessage message) {
        SequenceSet waiting = backlog == null ? null : backlog.bySubject.get(ByteBuffer.wrap(message.subject()));
        if (waiting == null && !publish(outlet, message)) {
            if (behind == MAX_BEHIND) {
                return false;
            }
            behind++;
            waiting = new SequenceSet();
            backlogOf(outlet, stream).bySubject.put(ByteBuffer.wrap(message.subject()), waiting);
        }
        if (waiting != null) {
            waiting.add(message.sequence());
        }
        return true;
    }

    private boolean publish(Outlet outlet, StoredMessage message) {
        return outlet.tryPublish(
                message.subject(),
                message.body(),
                () -> headers.read(message.body()).key());
    }

    private Backlog backlogOf(Outlet outlet, long stream) {
        Backlog backlog = backlogs.get(stream);
        if (backlog == null) {
            backlog = new Backlog();
            backlogs.put(stream, backlog);
            isIdle = false;
            outlet.whenFreer(() -> catchUp(outlet, stream));
        }
        return backlog;
    }

    /** The subjects that are free take turns. */
    private void catchUp(Outlet outlet, long stream) {
        Backlog backlog = backlogs.get(stream);
        if (backlog == null || backlog.isLoading) {
            return;
        }
        var owners = new Long2ObjectHashMap<ByteBuffer>();
        var wanted = new SequenceSet();
        List<ByteBuffer> free = backlog.bySubject.keySet().stream()
                .filter(subject -> outlet.mayPublish(subject.array()))
                .limit(MESSAGES_AT_ONCE)
                .toList();
        for (ByteBuffer subject : free) {
            SequenceSet waiting = Objects.requireNonNull(backlog.bySubject.remove(subject));
            backlog.bySubject.put(subject, waiting);
            SequenceSet some =
                    waiting.between(0, waiting.select(Math.min(MESSAGES_OF_A_SUBJECT, MESSAGES_AT_ONCE / free.size())));
            some.forEach(sequence -> owners.put(sequence, subject));
            wanted.addAll(some);
        }
        if (behind < MAX_BEHIND) {
            wanted.addAll(backlog.line.between(0, backlog.line.select(MESSAGES_AT_ONCE)));
        }
        if (backlog.bySubject.isEmpty() && backlog.line.isEmpty()) {
            backlogs.remove(stream);
            isIdle = backlogs.isEmpty();
        } else if (wanted.isEmpty()) {
            outlet.whenFreer(() -> catchUp(outlet, stream));
        } else {
            backlog.isLoading = true;
            mesh.loop().execute(() -> load(stream, wanted, owners));
        }
    }

    private void load(long stream, SequenceSet wanted, Long2ObjectHashMap<ByteBuffer> owners) {
        var loaded = new LinkedHashMap<Long, @Nullable StoredMessage>();
        long[] bytes = {0};
        source.read(stream, wanted, (sequence, message) -> {
            loaded.put(sequence, message);
            bytes[0] += message == null ? 0 : message.body().length();
            return bytes[0] < BYTES_AT_ONCE;
        });
        mesh.loop()
                .after(
                        loaded.isEmpty() ? PAUSE_NS : 0,
                        () -> mesh.port().withOutlet(outlet -> onLoaded(outlet, stream, loaded, owners)));
    }

    private void onLoaded(
            Outlet outlet,
            long stream,
            Map<Long, @Nullable StoredMessage> loaded,
            Long2ObjectHashMap<ByteBuffer> owners) {
        Backlog backlog = backlogs.get(stream);
        if (backlog == null) {
            return;
        }
        backlog.isLoading = false;
        var missed = new LinkedHashSet<ByteBuffer>();
        boolean hasMissedUnknown = false;
        boolean hasMoved = loaded.isEmpty();
        for (Map.Entry<Long, @Nullable StoredMessage> each : loaded.entrySet()) {
            long sequence = each.getKey();
            StoredMessage message = each.getValue();
            ByteBuffer subject = owners.get(sequence);
            SequenceSet waiting = subject == null ? backlog.line : backlog.bySubject.get(subject);
            if (waiting == null || waiting.first() != sequence) {
                continue;
            } else if (message == null && subject == null && !hasMissedUnknown) {
                hasMissedUnknown = true;
                outlet.reportGapToAll();
            } else if (message == null && subject != null && missed.add(subject)) {
                outlet.reportGap(subject.array());
            } else if (message != null
                    && !(subject == null ? offer(outlet, stream, backlog, message) : publish(outlet, message))) {
                continue;
            }
            hasMoved = true;
            waiting.remove(sequence);
            if (subject != null && waiting.isEmpty()) {
                backlog.bySubject.remove(subject);
                behind--;
            }
        }
        if (hasMoved) {
            catchUp(outlet, stream);
        } else {
            outlet.whenFreer(() -> catchUp(outlet, stream));
        }
    }
}
