package dev.weft.client.internal.publish;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.message.Topic;
import dev.weft.client.internal.session.BrokerSession;
import dev.weft.protocol.Body;
import dev.weft.protocol.Digest;
import dev.weft.protocol.MessageNumber;
import dev.weft.protocol.Resume;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Kind;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.agrona.concurrent.NanoClock;

/**
 * The client as one publisher through all its sessions: it numbers what it publishes, has that confirmed, and after a break sends the rest
 * again under the same numbers, by which brokers know repeats. Every method needs the client's lock.
 */
public final class Sequencer {
    private static final int MAX_FORMER_BROKERS = 8;

    public final long publisherId;

    private final long key;
    private final NanoClock clock;
    private final PendingQueues queues;
    private final Flushes flushes;
    private final ResendBuffer buffer;
    private final PendingMessage.Sender resender = new Resender();

    /** When each broker that it has left last confirmed anything, the earliest first. */
    private final Map<Long, Long> formerBrokers = new LinkedHashMap<>();

    private long nextNumber = 1;
    private int epoch;
    private long broker;
    private long firstNumberThere = 1;
    private long syncedNs;
    private int toResend;
    private long ceiling = 1;
    private long toldFloor = 1;
    private long resentSinceNs;
    private boolean awaitsResumed;
    private boolean gapsEverywhere;
    private boolean isInMesh;
    private boolean isOnHost;

    private boolean toldIdle = true;

    private final class Resender implements PendingMessage.Sender {
        @Override
        public void onSent() {
            toResend--;
        }

        @Override
        public void onFailed(WeftException cause) {
            toResend--;
            flushes.onLost(cause);
        }

        @Override
        public boolean isSingle() {
            return false;
        }
    }

    Sequencer(long key, NanoClock clock, PendingQueues queues, Flushes flushes, long maxKeptBytes) {
        this.key = key;
        this.clock = clock;
        syncedNs = clock.nanoTime();
        this.queues = queues;
        this.flushes = flushes;
        publisherId = MessageNumber.publisherId(key);
        buffer = new ResendBuffer(clock, maxKeptBytes);
    }

    /** Whether the broker has yet to find out what may be sent again. */
    boolean holds(Topic topic) {
        return awaitsResumed && topic.isNumbered;
    }

    /** Whether any of its brokers has had a peer. */
    public boolean isInMesh() {
        return isInMesh;
    }

    public void onMeshed() {
        isInMesh = true;
    }

    boolean isResent(PendingMessage message) {
        return resender.equals(message.sender);
    }

    /** Whether the broker has been told that nothing is under way, so that the end of the connection is no gap. */
    boolean isKnownIdle() {
        return toldIdle;
    }

    /** For a new message, or zero if it gets none. */
    long numberFor(Topic topic) {
        return topic.isNumbered ? nextNumber++ : 0;
    }

    long callId(Topic topic, long number) {
        return number == 0 ? 0 : MessageNumber.callId(number, epoch) | topic.callId();
    }

    /** The whole message is in the session. A lone broker on this host is lost only with all its subscriptions, so a copy would serve nobody. */
    void onSent(Topic topic, Body payload, long number, BrokerSession session) {
        flushes.onSending();
        if (number == 0) {
            if (topic.kind == Kind.GAP) {
                buffer.noteUnkept(topic);
            }
            return;
        }
        toldIdle = false;
        if (isInMesh || !isOnHost) {
            buffer.keep(topic, payload, number);
        } else {
            buffer.noteUnkept(topic);
        }
        if (buffer.wantsCheckpoint()) {
            checkpoint(session, false);
        }
    }

    void onSentWithNoCopy(Topic topic) {
        flushes.onSending();
        buffer.noteUnkept(topic);
    }

    /** Asks the broker to confirm what has been sent, unless it has been asked. If the client dies idle, that is no gap. */
    void checkpoint(BrokerSession session, boolean idle) {
        if (flushes.hasSentSince() || (idle && !toldIdle) || toldFloor < buffer.floor()) {

            long token = flushes.nextCheckpoint();

            toldIdle |= idle;
            buffer.onCheckpoint(
                    token, toResend > 0 ? buffer.floor() : Math.min(nextNumber, queues.lowestNumberUnderWay()));
            toldFloor = buffer.floor();
            session.recovery.checkpoint(token, toldFloor, idle);
        }
    }

    public void onSynced(long token) {
        flushes.onSynced(token);
        syncedNs = clock.nanoTime();
        if (nextNumber > firstNumberThere || toResend > 0 || buffer.floor() < ceiling) {
            formerBrokers.put(broker, clock.nanoTime());
        }
    }

    public void onConfirmed(long token) {
        buffer.onConfirmed(token);
    }

    /** The broker that it leaves in good order answers for all that it was sent. */
    public void onHandedOver() {
        onSynced(flushes.asked());
        buffer.onConfirmed(flushes.asked());
    }

    /** Puts what is not confirmed ahead of all that waits, and a gap where there is no copy of that. */
    void onBreak(WeftException cause) {
        if (buffer.lacksAnyAfter(flushes.synced())) {
            flushes.onLost(cause);
        }
        flushes.onBreak();

        boolean wasResending = buffer.floor() < ceiling;
        ResendBuffer.Remains remains = buffer.onBreak();
        resentSinceNs = wasResending ? resentSinceNs : remains.sinceNs();
        List<ResendBuffer.Copy> copies = remains.copies();
        for (int i = copies.size() - 1; i >= 0; i--) {
            ResendBuffer.Copy copy = copies.get(i);
            queues.putAhead(copy.topic(), copy.payload(), resender).number = copy.number();
        }
        toResend += copies.size();
        remains.gaps().forEach(this::putGapAhead);
        gapsEverywhere |= remains.gapsEverywhere();
    }

    /** The old broker had passed on all that it was sent at that time, so an outage of its since then has cost this publisher nothing. */
    public void onMoved(BrokerSession session, long settledNs) {
        onHandedOver();
        formerBrokers.computeIfPresent(broker, (left, seenNs) -> seenNs - settledNs > 0 ? settledNs : seenNs);
        resume(session, 0, clock.nanoTime() - settledNs);
    }

    public void onConnected(BrokerSession session, int resubscriptions) {
        resume(session, resubscriptions, 0);
    }

    private void resume(BrokerSession session, int resubscriptions, long settledForNs) {
        isOnHost = session.isOnThisHost();
        long nowNs = clock.nanoTime();
        if (toResend > 0 && Math.min(nowNs - syncedNs, nowNs - resentSinceNs) > Wire.RESEND_LIMIT_NS) {
            giveUpResending();
        }
        if (toResend == 0) {
            buffer.raiseFloor(nextNumber);
        }
        epoch += nextNumber > 1 ? 1 : 0;
        ceiling = nextNumber;
        awaitsResumed = toResend > 0;
        toldIdle = epoch == 0;
        session.recovery.resume(new Resume(
                key,
                epoch,
                buffer.floor(),
                ceiling,
                awaitsResumed ? nowNs - resentSinceNs : settledForNs,
                broker,
                resubscriptions));
        broker = session.broker().incarnation();
        firstNumberThere = nextNumber;
        formerBrokers.values().removeIf(seenNs -> nowNs - seenNs > Wire.RESEND_LIMIT_NS);
        if (formerBrokers.size() > MAX_FORMER_BROKERS) {
            formerBrokers.remove(formerBrokers.keySet().iterator().next());
        }
        formerBrokers.forEach((former, seenNs) -> {
            if (isInMesh && former != broker) {
                session.recovery.sighting(former, nowNs - seenNs);
            }
        });
        if (gapsEverywhere) {
            gapsEverywhere = false;
            session.recovery.sighting(Digest.of(key, epoch), 0); // a broker that nobody has met
        }
    }

    public void onResumed() {
        awaitsResumed = false;
    }

    /** The brokers may have forgotten which of them they have had. */
    private void giveUpResending() {
        queues.removeIf(this::isResent).stream()
                .map(message -> message.topic.name())
                .distinct()
                .forEach(this::putGapAhead);
        toResend = 0;
        flushes.onLost(
                new WeftException(
                        Reason.DISCONNECTED,
                        "The client had no broker for over " + TimeUnit.NANOSECONDS.toMinutes(Wire.RESEND_LIMIT_NS)
                                + " minutes, and so cannot send its last messages again without the risk of repeats. Publish them again if that is safe."));
    }

    private void putGapAhead(String subject) {
        queues.putAhead(Topic.of(subject).as(Kind.GAP, 0, 0), Body.EMPTY, PendingMessage.Sender.NOBODY);
    }
}
