package dev.weft.protocol;

import dev.weft.fabric.Capabilities;
import dev.weft.fabric.Link;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.agrona.concurrent.NanoClock;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * An ordered stream of records each way between two incarnations, which either arrives whole or ends.
 *
 * <p>Frames are numbered. A resumable session keeps them until they are acknowledged, and sends them again whenever it
 * moves to another link. The receiver takes frames from any of its links and drops repeats, so each end picks its
 * cheapest link without asking the other.
 *
 * <p>A session never calls back to say that it has ended, since that may happen in the middle of its owner's work. The
 * owner reads {@link #endReason} in each cycle.
 */
public final class Session {
    /** Pings keep an idle session alive, and several may be lost or late. */
    private static final int PINGS_PER_SILENCE_LIMIT = 5;

    private static final int ACKNOWLEDGE_AFTER_FRAMES = 16;
    private static final int MAX_LINKS = 8;

    /** Control records are never refused, so an end that stops reading them is cut off at this backlog. */
    private static final int MAX_LOG_BYTES = 64 * 1024 * 1024;

    private final long id;
    private final Kind kind;
    private final NanoClock clock;
    private final Consumer<RecordReader> records;
    private final FrameLog log = new FrameLog();
    private final List<Connection> connections = new ArrayList<>();
    private final long[] recentRoundTripsNs = new long[4];
    private @Nullable Connection current;
    private @Nullable String endReason;
    private boolean cutOff;
    private long remoteId;
    private long received;
    private long acknowledged;
    private long silentNs;
    private long lastTickNs;
    private long lastPingNs;
    private long roundTripNs;
    private long roundTrips;
    private long oneWayNs;

    /** The two kinds of session. */
    public enum Kind {
        /** Between a client and its broker. It ends with its link. */
        CLIENT(false, 32 * 1024, 15),
        /** Between brokers. It outlives its links until the silence is too long. */
        PEER(true, 1024 * 1024, 5);

        private final boolean resumable;
        private final int dataLimit;
        private final int silenceLimitSeconds;

        Kind(boolean resumable, int dataLimit, int silenceLimitSeconds) {
            this.resumable = resumable;
            this.dataLimit = dataLimit;
            this.silenceLimitSeconds = silenceLimitSeconds;
        }

        private long silenceLimitNs() {
            return TimeUnit.SECONDS.toNanos(silenceLimitSeconds);
        }
    }

    /** The id is not zero, and is never used again by this incarnation. */
    Session(long id, Kind kind, NanoClock clock, Consumer<RecordReader> records) {
        this.id = id;
        this.kind = kind;
        this.clock = clock;
        this.records = records;
        lastTickNs = clock.nanoTime();
        lastPingNs = lastTickNs - kind.silenceLimitNs();
    }

    /** The link that frames are sent on, if there is one now. */
    public @Nullable Link link() {
        return current == null ? null : current.link();
    }

    /** Whether the handshake has ever been completed. */
    public boolean wasOpened() {
        return remoteId != 0;
    }

    /** Why the session has ended, or null while it has not. */
    public @Nullable String endReason() {
        return endReason;
    }

    /** Whether this end gave the other up for its silence or its conduct. */
    public boolean wasCutOff() {
        return cutOff;
    }

    /** The latest round trip through both ends' polling threads, or zero before the first. */
    public long roundTripNs() {
        return roundTripNs;
    }

    /** How many round trips have been measured. */
    public long roundTrips() {
        return roundTrips;
    }

    /** Whether records wait for a link to take them. */
    public boolean hasUnsent() {
        return log.hasUnsent();
    }

    /** Ends the session, and tells the other end why where a link has room. */
    public void end(String reason) {
        if (endReason == null) {
            endReason = reason;
            List.copyOf(connections).forEach(connection -> connection.refuse(reason));
        }
    }

    /** Sends what has been written, as far as the link takes it, and returns the number of frames. */
    public int flush() {
        Connection connection = current;
        if (connection == null) {
            return 0;
        }
        int frames = log.transmit(connection.link(), received);
        if (frames > 0) {
            connection.link().flush();
            acknowledged = received;
            if (!kind.resumable) {
                log.release(log.highestSent());
            }
        } else if (kind.resumable && received - acknowledged >= ACKNOWLEDGE_AFTER_FRAMES) {
            acknowledge(connection);
        }
        return frames;
    }

    /**
     * Runs the timers. On one host a link tells of death by itself, so there a process may stay paused, as in a debugger,
     * unless memory is reserved for it.
     */
    void tick(long nowNs, boolean keepsMemory) {
        if (!sharesClock() || keepsMemory) {
            silentNs += Wire.fairElapsedNs(lastTickNs, nowNs);
        }
        lastTickNs = nowNs;
        if (silentNs > kind.silenceLimitNs()) {
            cutOff("One end heard nothing for " + kind.silenceLimitSeconds
                    + " s, because the other was paused or cut off.");
        } else if (current != null && nowNs - lastPingNs >= kind.silenceLimitNs() / PINGS_PER_SILENCE_LIMIT) {
            lastPingNs = nowNs;
            current.ping(clock.nanoTime());
        } else if (current != null && kind.resumable && received != acknowledged) {
            acknowledge(current);
        }
    }

    void cutOff(String reason) {
        cutOff |= endReason == null;
        end(reason);
    }

    /** Whether data may be written. Control records may be written regardless. */
    boolean hasRoom() {
        return log.size() < kind.dataLimit && endReason == null;
    }

    /** Like {@link #hasRoom}, but leaves half for small messages, so that they pass large ones. */
    boolean hasRoomForChunk() {
        return log.size() < kind.dataLimit / 2 && endReason == null;
    }

    /** Makes room for a record in {@link #buffer} and returns its offset. The caller fills it at once. */
    int append(int recordLength) {
        if (!log.fits(recordLength)) {
            flush();
            if (log.size() > MAX_LOG_BYTES) {
                cutOff("One end stopped reading, and " + (MAX_LOG_BYTES >> 20) + " MiB of control records piled up.");
            }
        }
        return log.append(recordLength);
    }

    /** Identifies the record that was appended last, for {@link #extend}. */
    long lastRecord() {
        return log.edition();
    }

    /** Makes room at the end of a record and returns its offset; or -1 unless the record is still last and it fits. */
    int extend(long record, int length) {
        return record == log.edition() && log.fits(length) ? log.extend(length) : -1;
    }

    UnsafeBuffer buffer() {
        return log.buffer();
    }

    /** Whether both ends read the same monotonic clock. */
    boolean sharesClock() {
        return current != null && current.link().capabilities().reach() == Capabilities.Reach.HOST;
    }

    long id() {
        return id;
    }

    long remoteId() {
        return remoteId;
    }

    long received() {
        return received;
    }

    /** Takes charge of a link whose other end has said who it is, but has not sent Open yet. */
    void expect(Connection connection) {
        connections.add(connection);
        if (connections.size() > MAX_LINKS) {
            connection.refuse("There are " + MAX_LINKS + " links to this broker. List fewer of its addresses.");
        }
    }

    boolean join(Connection connection, long theirId, long theirIdForUs) {
        if (theirId == 0) {
            throw new ProtocolException("a session has the id 0");
        }
        if (remoteId != 0 && remoteId != theirId) {
            end("The other end had given the session up.");
            return false;
        }
        if (theirIdForUs != 0 && theirIdForUs != id) {
            // They end their stale session when they read our Open, which is on its way.
            connection.close("The other end tried to resume a session that had ended.");
            return false;
        }
        remoteId = theirId;
        silentNs = 0;
        if (current == null || cost(connection) < cost(current)) {
            moveTo(connection);
        }
        return true;
    }

    void onClosed(Connection connection, String reason) {
        connections.remove(connection);
        if (!kind.resumable && endReason == null) {
            endReason = reason;
        }
        if (connection.equals(current)) {
            Connection best = null;
            for (Connection other : connections) {
                if (other.isJoined() && (best == null || cost(other) < cost(best))) {
                    best = other;
                }
            }
            moveTo(best);
        }
    }

    void onFrame(long sequence, long theirAcknowledged, RecordReader reader) {
        silentNs = 0;
        if (theirAcknowledged > log.highestSent()) {
            throw new ProtocolException("frame " + theirAcknowledged + " was acknowledged but never sent");
        }
        log.release(theirAcknowledged);
        if (sequence > received + 1) {
            throw new ProtocolException("frame " + sequence + " came after frame " + received);
        }
        if (sequence == received + 1) {
            received = sequence;
            while (endReason == null && reader.next()) {
                records.accept(reader);
            }
        }
    }

    void onPong(long sentNs) {
        roundTripNs = Math.max(1, clock.nanoTime() - sentNs);
        recentRoundTripsNs[(int) (roundTrips++ % recentRoundTripsNs.length)] = roundTripNs;
        oneWayNs = Arrays.stream(recentRoundTripsNs).filter(ns -> ns > 0).min().orElseThrow() / 2;
    }

    /** Half of the shortest recent round trip, which leaves out a ping that met a pause. */
    long oneWayNs() {
        return oneWayNs;
    }

    private void acknowledge(Connection connection) {
        if (connection.acknowledge()) {
            acknowledged = received;
        }
    }

    private void moveTo(@Nullable Connection connection) {
        current = connection;
        log.rewind();
        acknowledged = 0; // the last acknowledgement may have died with the old link
    }

    private static int cost(Connection connection) {
        return connection.link().capabilities().cost();
    }
}
