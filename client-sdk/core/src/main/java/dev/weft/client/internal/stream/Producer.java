package dev.weft.client.internal.stream;

import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.Publish;
import dev.weft.fabric.Text;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.StreamSubjects;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Sends durable messages. Those for one stream share a {@link Series} whatever their subjects. A subject whose stream is not known has one of its
 * own, and a subject changes its series only while it has no message on its way, which keeps its order.
 */
final class Producer {
    private static final int LEAST_ROUTES_KEPT = 16_384;

    final Calls calls;

    private final StreamRoutes streams;
    private final long maxWaitingBytes;
    private final Map<String, Route> routes = new ConcurrentHashMap<>();

    // Guarded by this, as each series is.
    private final Map<Long, Series> byStream = new HashMap<>();
    private int sweepAt = LEAST_ROUTES_KEPT;
    private long waitingBytes;

    /** Hears of its messages in order. Only {@link #signal} may run users' code, so that none delays the next batch. */
    interface Listener {
        void onStored(long sequence);

        void onFailed(Throwable error);

        void signal();

        /** Whether its messages that have not left should stay. */
        boolean hasGivenUp();

        /** Whether its messages are {@link CapturedPublishes}. Those share no batch with durable ones. */
        default boolean isCopy() {
            return false;
        }
    }

    /** Where one subject's messages go. */
    static final class Route {
        final String subject;
        final byte[] bytes;

        /** The stream that it was last looked up to have, and the version of the routes then. */
        volatile long stream;

        volatile @Nullable Object version;

        // Guarded by the producer.
        @Nullable
        Series series;

        int open;
        boolean isGone;

        Route(String subject, byte[] bytes) {
            this.subject = subject;
            this.bytes = bytes;
        }
    }

    record Entry(Route route, Item item, Listener listener, long sinceNs) {}

    Producer(Calls calls, StreamRoutes streams, long maxWaitingBytes) {
        this.calls = calls;
        this.streams = streams;
        this.maxWaitingBytes = maxWaitingBytes;
    }

    /** Throws a {@link WeftException} if no stream can have the subject. */
    Route routeOf(String subject) {
        Route route = routes.get(subject);
        if (route == null) {
            route = routes.computeIfAbsent(subject, name -> new Route(name, requireSubject(name)));
        }
        Object version = streams.version();
        if (!version.equals(route.version)) {
            route.stream = streams.streamOf(route.bytes);
            route.version = version;
        }
        return route;
    }

    /** Throws a {@link WeftException} if the message is too large. */
    Item prepare(Payload payload, Publish options) {
        return Item.of(payload, options, calls.weft.maxMessageBytes());
    }

    /**
     * A copy comes under the client's lock, so a worker sends it.
     *
     * @param isBounded whether the sender has a limit of its own. If not, it throws a {@link WeftException} if too much waits
     */
    void add(String subject, Item item, Listener listener, boolean isBounded) {
        long nowNs = System.nanoTime();
        Series series = null;
        boolean sendsNow = false;
        while (series == null) {
            Route route = routeOf(subject);
            synchronized (this) {
                if (!isBounded && waitingBytes > 0 && waitingBytes + item.size() > maxWaitingBytes) {
                    throw new WeftException(
                            Reason.HELD,
                            waitingBytes
                                    + " bytes already wait to be stored, so the message was not sent. Wait for earlier ones, or use publishAll.");
                } else if (!route.isGone) {
                    series = seriesOf(route);
                    route.open++;
                    waitingBytes += item.size();
                    sendsNow = series.add(new Entry(route, item, listener, nowNs));
                }
            }
        }
        if (sendsNow) {
            series.send();
        }
    }

    /** Needs the lock. */
    void onEnded(Entry entry) {
        entry.route.open--;
        waitingBytes -= entry.item.size();
    }

    /** Needs the lock. The stream is not what it was thought to be, so each subject goes its own way. Returns the series that have got messages. */
    Set<Series> scatter(Series series, List<Entry> entries) {
        byStream.values().remove(series);
        var heirs = new LinkedHashSet<Series>();
        for (Entry entry : entries) {
            Route route = entry.route;
            route.stream = 0;
            Series heir = route.series == null || series.equals(route.series) ? new Series(this, 0) : route.series;
            route.series = heir;
            heir.add(entry);
            heirs.add(heir);
        }
        return heirs;
    }

    private Series seriesOf(Route route) {
        Series series = route.series;
        if (series == null || (route.open == 0 && (series.stream != route.stream || series.isScattered))) {
            if (routes.size() > sweepAt) {
                sweep(route);
            }
            series = route.stream == 0
                    ? new Series(this, 0)
                    : byStream.computeIfAbsent(route.stream, id -> new Series(this, id));
            route.series = series;
        }
        return series;
    }

    private void sweep(Route spared) {
        routes.values().removeIf(route -> {
            route.isGone = route.open == 0 && !route.equals(spared);
            return route.isGone;
        });
        sweepAt = Math.max(LEAST_ROUTES_KEPT, 2 * routes.size());
        if (byStream.size() > LEAST_ROUTES_KEPT) {
            byStream.clear();
        }
    }

    private static byte[] requireSubject(String subject) {
        try {
            byte[] bytes = Subjects.requireSubject(subject);
            if (!StreamSubjects.canCapture(bytes)) {
                throw new IllegalArgumentException("No stream can capture " + Text.quoted(subject)
                        + ". Choose a subject of up to " + StreamSubjects.MAX_CAPTURED_LENGTH
                        + " bytes that does not begin with " + StreamSubjects.PREFIX);
            }
            return bytes;
        } catch (IllegalArgumentException e) {
            throw new WeftException(Reason.BAD_SUBJECT, e.getMessage());
        }
    }
}
