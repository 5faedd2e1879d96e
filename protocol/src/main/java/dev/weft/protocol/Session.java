package dev.weft.protocol;

import dev.weft.fabric.Capabilities;
import dev.weft.fabric.Link;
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
 * {@linkplain Links link} without asking the other.
 *
 * <p>A session never calls back to say that it has ended, since that may happen in the middle of its owner's work. The
 * owner reads {@link #endReason} in each cycle.
 */
public final class Session {

    private static final long PROBE_INTERVAL_NS = TimeUnit.SECONDS.toNanos(10);
    private static final int ACKNOWLEDGE_AFTER_FRAMES = 16;
    private static final int MAX_LINKS = 8;

    /** Control records are never refused, so an end that stops reading them is cut off at this backlog. */
    private static final int MAX_LOG_BYTES = 64 * 1024 * 1024;

    private final long id;
    private final Type type;
    private final NanoClock clock;
    private final Consumer<RecordReader> records;
    private final FrameLog log = new FrameLog();
    private final Links links = new Links();
    private final RoundTrips roundTrips = new RoundTrips();
    private final PingSchedule pings;
    private final Silence silence;
    private @Nullable String endReason;
    private @Nullable Runnable onWork;
    private boolean cutOff;
    private boolean isDormant;
    private boolean probesWhileDormant;
    private boolean isProbing;
    private int linkChanges;
    private boolean unflushed;
    private long remoteId;
    private long received;
    private long acknowledged;
    private long highestAcknowledged;

    /** The two types of session. */
    public enum Type {
        /** Between a client and its broker. It ends with its link. */
        CLIENT(false, 32 * 1024),
        /** Between brokers. It outlives its links, and a silence, until the outage is too long. */
        PEER(true, 1024 * 1024);

        private final boolean resumable;
        private final int dataLimit;

        Type(boolean resumable, int dataLimit) {
            this.resumable = resumable;
            this.dataLimit = dataLimit;
        }
    }

    /** The id is not zero, and is never used again by this incarnation. */
    Session(long id, Type type, NanoClock clock, Consumer<RecordReader> records) {
        this.id = id;
        this.type = type;
        this.clock = clock;
        this.records = records;
        silence = new Silence(clock, type.resumable);
        pings = new PingSchedule(clock.nanoTime());
    }

    /** The link that frames are sent on, if there is one now. */
    public @Nullable Link link() {
        return links.current == null ? null : links.current.link();
    }

    /** Every link that has completed its handshake. */
    public List<LinkState> links() {
        return links.states();
    }

    /** Rises whenever a link joins or closes. */
    public int linkChanges() {
        return linkChanges;
    }

    /** How often it has had to leave the link in use. */
    public long failovers() {
        return links.failovers();
    }

    /** What has been written, and is not known to have arrived. */
    public int unacknowledgedBytes() {
        return log.size();
    }

    /** Why {@link #link} is the one in use, for people. */
    public String whyThisLink() {
        return links.whyThisOne();
    }

    /** Whether the other end has passed the silence limit, and is waited for. */
    public boolean isSilent() {
        return silence.isPastLimit();
    }

    /** Runs the action, once, when a record next comes or is written, or the session ends. So an owner of many need not poll them all. */
    public void onNextWork(Runnable action) {
        onWork = action;
    }

    /** Whether it does without pings until either end has a record to send. It does not notice the other end's silence then. */
    public boolean isDormant() {
        return isDormant || isProbing;
    }

    /** For a client that could go elsewhere: pings now and then while it is dormant, since a paused broker keeps its link. */
    public void probeWhileDormant() {
        probesWhileDormant = true;
    }

    /**
     * Makes it {@linkplain #isDormant dormant} if nothing is under way. A client must just have been heard or count as silent already, and is told to do
     * likewise. A peer must be answering, and decides for itself.
     */
    public void tryDoze() {
        if (links.current == null || hasUnsent()) {
            return;
        }
        if (!type.resumable) {
            if ((isSilent() || silence.nanos() <= 2 * Wire.TICK_NS) && links.current.tellDormant()) {
                onDormant(log.highestWritten());
            }
        } else if (log.size() == 0
                && received == acknowledged
                && !silence.isPresumed()
                && !sharesClock()
                && links.allAnswer()) {
            silence.presume();
            isDormant = true;
            log.trim();
        }
    }

    /** Wakes it. If it has been dormant, the other end is no longer presumed to have been there after this time. */
    public void doubtSince(long sinceNs) {
        wake();
        silence.doubtSince(sinceNs);
    }

    public Silence silence() {
        return silence;
    }

    public boolean isShakingHands() {
        return links.current == null && !links.all.isEmpty();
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
        return roundTrips.latestNs();
    }

    /** How many round trips have been measured. */
    public long roundTrips() {
        return roundTrips.count();
    }

    /** Whether records wait for a link to take them, or for a flush. */
    public boolean hasUnsent() {
        return unflushed || log.hasUnsent();
    }

    /** The number of the frame that the last record is in. */
    public long lastFrameWritten() {
        return log.highestWritten();
    }

    /** The number of the last frame that a link has taken. */
    public long lastFrameSent() {
        return log.highestSent();
    }

    /** Ends the session, and tells the other end why where a link has room. */
    public void end(String reason) {
        if (endReason == null) {
            endReason = reason;
            wake();
            List.copyOf(links.all).forEach(connection -> connection.refuse(reason));
        }
    }

    /** Sends what has been written, as far as the link takes it, and returns the number of frames. */
    public int flush() {
        Connection connection = links.current;
        if (connection == null) {
            return 0;
        }
        int frames = transmit();
        if (unflushed) {
            unflushed = false;
            connection.link().flush();
        } else if (type.resumable && received - acknowledged >= ACKNOWLEDGE_AFTER_FRAMES) {
            acknowledge(connection);
        }
        return frames;
    }

    /** Hands frames to the link, which may gather them into full packets and few system calls until {@link #flush}. */
    int transmit() {
        int frames = links.current == null ? 0 : log.transmit(links.current.link(), received);
        if (frames > 0) {
            unflushed = true;
            acknowledged = received;
            if (!type.resumable) {
                log.release(log.highestSent());
            }
        }
        return frames;
    }

    /**
     * Runs the timers. On one host a link tells of death by itself, so there a process may stay paused, as in a debugger,
     * unless memory is reserved for it.
     */
    void tick(long nowNs, boolean keepsMemory) {
        if (isDormant && probesWhileDormant && nowNs - silence.lastTickNs() >= PROBE_INTERVAL_NS) {
            wake();
            isProbing = true;
        }
        if (isDormant) {
            return;
        }
        long elapsedNs = silence.tick(nowNs);
        boolean local = sharesClock();
        Silence.Verdict verdict =
                local && !keepsMemory && !type.resumable ? Silence.Verdict.WAIT : silence.judge(local, wasOpened());
        if (verdict == Silence.Verdict.GIVE_UP) {
            cutOff(silence.reason());
            return;
        }
        if (verdict == Silence.Verdict.NEWLY_SILENT && type.resumable) {
            wake();
            // A link that has gone unanswered tries ever more seldom. A new one opens as soon as the other end is back.
            List.copyOf(links.all).forEach(connection -> connection.close(silence.reason()));
        }
        boolean pingDue = pings.take(nowNs, local, links.all.size());
        for (int i = 0; i < links.all.size(); i++) {
            Connection connection = links.all.get(i);
            connection.unansweredNs += elapsedNs;
            if (pingDue && connection.isJoined()) {
                connection.ping(clock.nanoTime());
            }
        }
        if (links.all.size() > 1) {
            links.measure(nowNs, log.releasedBytes(), log.size() >= type.dataLimit / 4);
            chooseLink();
        }
        if (links.current != null && type.resumable && received != acknowledged && !pingDue) {
            acknowledge(links.current);
        }
    }

    /** Ends the session for the other end's silence or conduct. */
    public void cutOff(String reason) {
        cutOff |= endReason == null;
        end(reason);
    }

    /** Reads no records until {@link #catchUp}, though it answers pings. */
    public void postpone() {
        links.all.forEach(Connection::postpone);
    }

    /** Whether the other end has closed its link meanwhile. */
    public boolean isEndPostponed() {
        return links.current != null && links.current.isEndPostponed;
    }

    public void catchUp() {
        List.copyOf(links.all).forEach(Connection::catchUp);
    }

    /** Whether data may be written. Control records may be written regardless. */
    boolean hasRoom() {
        return log.size() < type.dataLimit && endReason == null;
    }

    /** Like {@link #hasRoom}, but leaves half for small messages, so that they pass large ones. */
    boolean hasRoomForChunk() {
        return log.size() < type.dataLimit / 2 && endReason == null;
    }

    /** Makes room for a record in {@link #buffer} and returns its offset. The caller fills it at once. */
    int append(int recordLength) {
        wake();
        if (!log.fits(recordLength)) {
            transmit();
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

    /** The number of the last frame that has come. */
    long received() {
        return received;
    }

    UnsafeBuffer buffer() {
        return log.buffer();
    }

    /** Whether both ends read the same monotonic clock. */
    public boolean sharesClock() {
        return links.current != null && links.current.link().capabilities().reach() == Capabilities.Reach.HOST;
    }

    public long id() {
        return id;
    }

    /** The other end's id for it, or zero before the handshake. */
    public long remoteId() {
        return remoteId;
    }

    /** Takes charge of a link whose other end has said who it is, but has not sent Open yet. */
    void expect(Connection connection, int silenceLimitMs) {
        silence.limit(silenceLimitMs);
        links.all.add(connection);
        if (links.all.size() > MAX_LINKS) {
            connection.refuse("There are " + MAX_LINKS + " links to this broker. List fewer of its addresses.");
        }
    }

    void join(Connection connection, long theirId, long theirIdForUs) {
        if (theirId == 0) {
            throw new ProtocolException("a session has the id 0");
        }
        if (remoteId != 0 && remoteId != theirId) {
            end("The other end had given the session up.");
            return;
        }
        if (theirIdForUs != 0 && theirIdForUs != id) {
            // They end their stale session when they read our Open, which is on its way.
            connection.close("The other end tried to resume a session that had ended.");
            return;
        }
        remoteId = theirId;
        silence.onHeard();
        connection.onJoined();
        linkChanges++;
        wake();
        chooseLink();
    }

    void onClosed(Connection connection, String reason) {
        links.all.remove(connection);
        linkChanges++;
        wake();
        if (!type.resumable && endReason == null) {
            endReason = reason;
        }
        if (connection.equals(links.current)) {
            links.current = null;
            unflushed = false;
            chooseLink();
        }
    }

    void onFrame(Connection connection, long sequence, long theirAcknowledged, RecordReader reader) {
        if (isSilent()) {
            wake();
        }
        silence.onHeard();
        if (isDormant && type.resumable && sequence == 0) {
            silence.presume();
        }
        if (links.all.size() == 1) {
            connection.unansweredNs = 0;
        }
        if (theirAcknowledged > log.highestSent()) {
            throw new ProtocolException("frame " + theirAcknowledged + " was acknowledged but never sent");
        }
        if (theirAcknowledged > highestAcknowledged) {
            highestAcknowledged = theirAcknowledged;
            if (connection.equals(links.current)) {
                connection.unansweredNs = 0; // a busy link may have no room for pings
            }
        }
        log.release(theirAcknowledged);
        if (sequence > received + 1) {
            throw new ProtocolException("frame " + sequence + " came after frame " + received);
        }
        if (sequence == received + 1) {
            received = sequence;
            wake();
            while (endReason == null && reader.next()) {
                records.accept(reader);
            }
        }
    }

    /** Unless a frame of this end's is still on its way, which will wake the other again. */
    void onDormant(long framesReceived) {
        if (framesReceived == log.highestWritten() && !type.resumable) {
            isDormant = true;
            if (!isSilent()) {
                silence.onHeard();
            }
            log.trim();
        }
    }

    /** For an owner that has work for it. */
    public void wake() {
        isProbing = false;
        if (isDormant) {
            isDormant = false;
            silence.onWoken();
        }
        Runnable action = onWork;
        if (action != null) {
            onWork = null;
            action.run();
        }
    }

    void onPingAnswered() {
        pings.onAnswered(clock.nanoTime());
    }

    void onPong(Connection connection, long sentNs) {
        isDormant |= isProbing;
        isProbing = false;
        connection.roundTripNs = Math.max(1, clock.nanoTime() - sentNs);
        if (connection.equals(links.current)) {
            roundTrips.add(connection.roundTripNs);
        }
    }

    /** Half of the shortest recent round trip, which leaves out a ping that met a pause. */
    long oneWayNs() {
        return roundTrips.oneWayNs();
    }

    private void acknowledge(Connection connection) {
        if (connection.acknowledge()) {
            acknowledged = received;
        }
    }

    private void chooseLink() {
        if (links.choose(endReason == null)) {
            log.rewind();
            acknowledged = 0; // the last acknowledgement may have died with the old link
        }
    }
}
