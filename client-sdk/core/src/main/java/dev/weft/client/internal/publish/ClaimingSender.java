package dev.weft.client.internal.publish;

import dev.weft.client.Sender;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.lane.LaneWriter;
import dev.weft.client.internal.loop.EventLoop;
import dev.weft.client.internal.loop.PollingThread;
import dev.weft.client.internal.message.Topic;
import dev.weft.fabric.Spin;
import dev.weft.fabric.Text;
import dev.weft.protocol.Body;
import dev.weft.protocol.lane.RunLease;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Claims in the subject's lane while there is one, and otherwise in an array of its own, which is copied to the broker. */
public final class ClaimingSender implements Sender, PendingMessage.Sender {
    private static final byte[] NOTHING = {};

    /** Reading the clock for each message would be a large part of its cost. */
    private static final int MESSAGES_PER_SAMPLE = 256;

    private static final long PAUSE_NS = TimeUnit.MICROSECONDS.toNanos(50);
    private static final long LONGEST_PAUSE_NS = TimeUnit.MILLISECONDS.toNanos(1);

    /** An inline handler cannot wait, not even for a lane to open, so this much may wait in its place. */
    private static final int MAX_SPILLED_BYTES = 4 * 1024 * 1024;

    private final Outbox outbox;
    private final EventLoop loop;
    private final Topic topic;
    private final ReentrantLock lock;
    private final UnsafeBuffer buffer = new UnsafeBuffer(NOTHING);
    private final Body body = Body.of(NOTHING);
    private final Spin spin = new Spin();
    private final RunLease lease = new RunLease();
    private @Nullable LaneWriter lender;
    private byte[] array = NOTHING;
    private @Nullable LaneWriter claimedIn;
    private @Nullable Spill claimedSpill;
    private boolean claiming;
    private int claimsSinceSample = MESSAGES_PER_SAMPLE;
    private long publishedNs;

    // Guarded by the client's lock.
    private boolean arrayWaits;
    private long spilledBytes;
    private @Nullable WeftException failure;

    /** A message in an array that is used once. */
    private final class Spill implements PendingMessage.Sender {
        final Body payload;

        Spill(byte[] bytes) {
            payload = Body.of(bytes);
        }

        void send() {
            spilledBytes += topic.cost(payload);
            outbox.send(topic, payload, this);
        }

        @Override
        public void onSent() {
            spilledBytes -= topic.cost(payload);
        }

        @Override
        public void onFailed(WeftException cause) {
            onSent();
            fail(cause);
        }

        @Override
        public boolean isSingle() {
            return false;
        }
    }

    public ClaimingSender(Outbox outbox, Topic topic) {
        this.outbox = outbox;
        loop = outbox.loop;
        this.topic = topic;
        lock = loop.lock;
    }

    @Override
    public @Nullable MutableDirectBuffer tryClaim(int length) {
        requireClaimable(length);
        if (lease.claim(length, buffer)) {
            claimedIn = lender;
            claiming = true;
            claimsSinceSample++;
            return buffer;
        }
        return claimUnderLock(length);
    }

    private @Nullable MutableDirectBuffer claimUnderLock(int length) {
        lock.lock();
        try {
            requireWorking();
            boolean isSampleDue = claimsSinceSample >= MESSAGES_PER_SAMPLE;
            publishedNs = isSampleDue ? outbox.sampler.sample() : 0;
            claimsSinceSample = isSampleDue ? 0 : claimsSinceSample;
            claiming = !arrayWaits && place(length);
            if (!claiming) {
                loop.sendNow();
                return null;
            }
        } finally {
            lock.unlock();
        }
        claimsSinceSample++;
        return buffer;
    }

    @Override
    public MutableDirectBuffer claim(int length) {
        MutableDirectBuffer claim = tryClaim(length);
        if (claim != null) {
            return claim;
        }
        if (PollingThread.isCurrent() && loop.read(() -> spilledBytes < MAX_SPILLED_BYTES)) {
            return claimSpill(length);
        }
        long startNs = System.nanoTime();
        spin.expectWork(startNs);
        for (; claim == null; claim = tryClaim(length)) {
            long nowNs = System.nanoTime();
            if (nowNs - startNs > loop.options.publishTimeout().toNanos()
                    || PollingThread.isCurrent()
                    || Thread.currentThread().isInterrupted()) {
                throw new WeftException(
                        Reason.HELD,
                        "No message to %s could be claimed in %d ms, because of a slow subscriber, or a broker that is full or away. Try again, or use tryClaim."
                                .formatted(Text.quoted(topic.name()), TimeUnit.NANOSECONDS.toMillis(nowNs - startNs)));
            }
            if (spin.isWorthIt(nowNs)) {
                spin.letOthersRun();
            } else {
                LockSupport.parkNanos(Math.max(PAUSE_NS, Math.min(LONGEST_PAUSE_NS, (nowNs - startNs) / 8)));
            }
        }
        if (outbox.meters != null && claimedIn != null) {
            outbox.meters.onHeld(System.nanoTime() - startNs); // the outbox sees no wait for a lane
        }
        return claim;
    }

    @Override
    public void commit() {
        endClaim(true, false);
    }

    @Override
    public void commitLater() {
        if (!claiming || !lease.keep()) {
            endClaim(true, true);
            return;
        }
        outbox.countSent(topic, buffer.capacity());
        claiming = false;
        claimedIn = null;
        buffer.wrap(NOTHING);
    }

    @Override
    public void abort() {
        if (claiming) {
            endClaim(false, false);
        }
    }

    @Override
    public void onSent() {
        arrayWaits = false;
    }

    @Override
    public void onFailed(WeftException cause) {
        arrayWaits = false;
        fail(cause);
    }

    @Override
    public boolean isSingle() {
        return false;
    }

    /** The next claim throws it. In case there is none, so does the next flush. */
    private void fail(WeftException cause) {
        failure = cause;
        if (cause.reason() == Reason.DENIED || cause.reason() == Reason.TOO_LARGE) {
            outbox.flushes.onLost(cause);
        }
    }

    private void requireClaimable(int length) {
        if (claiming) {
            throw new IllegalStateException("The last claim is still open. Commit or abort it first.");
        }
        if (length < 0) {
            throw new IllegalArgumentException("The length is " + length + ". Make it zero or more.");
        }
        if (length > loop.maxMessageLength()) {
            throw Topic.tooLarge(length, loop.maxMessageLength());
        }
    }

    private void requireWorking() {
        WeftException cause = failure == null ? loop.refusal() : failure;
        if (cause != null) {
            failure = null;
            throw cause;
        }
    }

    /** Points the buffer at where the message will be, unless its lane is full. */
    private boolean place(int length) {
        LaneWriter lane = outbox.openLaneTo(topic);
        int at = lane == null ? LaneWriter.ENDED : lane.claim(topic, length, publishedNs);
        if (lane != null && at >= 0) {
            claimedIn = lane;
            buffer.wrap(lane.writer.memory(), at, length);
        } else if (at == LaneWriter.ENDED) {
            array = array.length < length ? new byte[length] : array;
            buffer.wrap(array, 0, length);
        }
        return at != LaneWriter.WAIT;
    }

    private MutableDirectBuffer claimSpill(int length) {
        var bytes = new byte[length];
        claimedSpill = new Spill(bytes);
        claiming = true;
        buffer.wrap(bytes);
        return buffer;
    }

    private void endClaim(boolean keeps, boolean moreFollows) {
        if (!claiming) {
            throw new IllegalStateException("There is no claim to commit. Claim a buffer first.");
        }
        LaneWriter lane = claimedIn;
        Spill spill = claimedSpill;
        claimedSpill = null;
        claiming = false;
        lock.lock();
        try {
            // A client that closes may have made its last flush.
            WeftException refusal = keeps ? loop.refusal() : null;
            boolean isInLane = leaveLane(keeps && refusal == null);
            if (refusal != null) {
                throw refusal;
            }
            if (keeps && spill != null) {
                spill.send();
            } else if (keeps && !isInLane) {
                sendArray();
            } else if (keeps) {
                outbox.countSent(topic, buffer.capacity());
            }
            if (moreFollows && !arrayWaits) {
                loop.sendSoon();
                if (lane != null && lane.mayLend() && outbox.isSettled()) {
                    lender = lane;
                    lane.writer.lend(lease);
                }
            } else {
                loop.sendNow();
            }
        } finally {
            lock.unlock();
            buffer.wrap(NOTHING); // a write after the end fails its bounds check
        }
    }

    /** Returns whether the message stays in a lane. If that has ended, the message is moved to the array. */
    private boolean leaveLane(boolean keeps) {
        LaneWriter lane = claimedIn;
        if (lane == null) {
            return false;
        }
        claimedIn = null;
        if (!outbox.isSettled()) {
            loop.wake(); // others have waited for the claim
        }
        if (lane.endClaim(keeps)) {
            return true;
        }
        array = array.length < buffer.capacity() ? new byte[buffer.capacity()] : array;
        buffer.getBytes(0, array, 0, buffer.capacity());
        lane.unmap();
        return false;
    }

    private void sendArray() {
        body.reuse(array, buffer.capacity());
        if (!outbox.trySend(topic, body, publishedNs)) {
            arrayWaits = true;
            outbox.enqueue(topic, body, publishedNs, this);
        }
    }
}
