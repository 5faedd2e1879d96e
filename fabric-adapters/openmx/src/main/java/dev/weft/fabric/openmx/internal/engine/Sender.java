package dev.weft.fabric.openmx.internal.engine;

import static dev.weft.fabric.openmx.internal.engine.SendQueue.slot;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.weft.fabric.openmx.internal.wire.AckPacket;
import dev.weft.fabric.openmx.internal.wire.Seqnum;

/**
 * Decides which messages of a queue go out, and which go out again.
 *
 * <p>A partner that reports gaps gets back just what it lacks: a message is lost once one that left after it has
 * arrived. Its silence draws only a probe, since it may merely be off its core. Any other partner gets everything again
 * when the timer runs out, as a real node needs.
 */
final class Sender {
    /** A Weft end delays an ack by half a millisecond, which its sleep may round up. */
    private static final long WEFT_ACK_DELAY_NS = MILLISECONDS.toNanos(2);

    private static final long REAL_ACK_DELAY_NS = MILLISECONDS.toNanos(30);
    private static final int REAL_EARLY_RANGE = 255;
    private static final long NONE = -1;
    private static final byte IN_FLIGHT = 0;
    private static final byte LOST = 1;
    private static final byte ARRIVED = 2;

    private final Partner partner;
    private final SendQueue queue;
    private final int fragmentLength;
    private final ResendTimer timer = new ResendTimer();
    private final byte[] states = new byte[SendQueue.MAX_MESSAGES];
    private final boolean[] resent = new boolean[SendQueue.MAX_MESSAGES];

    /** When each message last left, on a clock that ticks once per departure. */
    private final long[] departures = new long[SendQueue.MAX_MESSAGES];

    private int firstSeqnum;
    private long unsent;
    private int framesInFlight;
    private int lostCount;
    private long lastDeparture;
    private long lastDepartureThatArrived;
    private int lastAcknum;
    private long timedMessage = NONE;
    private long timedSinceNs;
    private long firstUntimed;

    Sender(Partner partner, SendQueue queue, int fragmentLength) {
        this.partner = partner;
        this.queue = queue;
        this.fragmentLength = fragmentLength;
    }

    void startAt(int seqnum) {
        firstSeqnum = seqnum;
    }

    boolean isOfThisSession(int seqnum) {
        return Seqnum.sameSession(seqnum, firstSeqnum);
    }

    /** Whether the partner has moved on to later session bits, as opposed to an old request of its being late. */
    boolean isSupersededBy(int startSeqnum) {
        return Seqnum.sameSession(startSeqnum, Seqnum.nextSession(firstSeqnum))
                || (!isOfThisSession(startSeqnum) && startSeqnum > firstSeqnum);
    }

    int lastAcknowledged() {
        return seqnumOf(queue.head() - 1);
    }

    boolean hasUnsent() {
        return unsent < queue.tail();
    }

    boolean isInFlight(int seqnum) {
        return isOfThisSession(seqnum) && Seqnum.distance(seqnumOf(queue.head()), seqnum) < unsent - queue.head();
    }

    /** Whether {@link #transmit} has anything to do. */
    boolean canTransmit(int window) {
        return lostCount > 0 || (hasUnsent() && fitsInWindow(unsent, window));
    }

    /** Sends what was lost, and then what the window allows. Returns how many messages left. */
    int transmit(int window) {
        int count = 0;
        for (long message = queue.head(); lostCount > 0; message++) {
            if (states[slot(message)] == LOST) {
                if (!resend(message)) {
                    return count;
                }
                depart(message);
                lostCount--;
                count++;
            }
        }
        while (hasUnsent() && fitsInWindow(unsent, window) && partner.emit(unsent, seqnumOf(unsent), frames(unsent))) {
            resent[slot(unsent)] = false;
            framesInFlight += frames(unsent);
            depart(unsent++);
            count++;
        }
        return count;
    }

    void onAck(int ack, long nowNs) {
        int count = Seqnum.distance(seqnumOf(queue.head()), ack);
        if (count == 0 || count > unsent - queue.head()) {
            return;
        }
        for (int i = 0; i < count; i++) {
            onArrived(queue.head(), nowNs);
            framesInFlight -= frames(queue.head());
            queue.removeHead();
        }
        timer.onProgress();
    }

    void onExplicitAck(AckPacket packet, long nowNs) {
        if (!isOfThisSession(packet.ack()) || packet.acknum() - lastAcknum <= 0) {
            return;
        }
        lastAcknum = packet.acknum();
        onAck(packet.ack(), nowNs);
        if (!partner.reportsGaps() || packet.ack() != seqnumOf(queue.head())) {
            return;
        }
        for (int word = 0; packet.isGapReport() && word < AckPacket.REPORT_WORDS; word++) {
            for (long held = packet.held(word); held != 0; held &= held - 1) {
                long message = queue.head() + (long) word * Long.SIZE + Long.numberOfTrailingZeros(held);
                if (message < unsent) {
                    onArrived(message, nowNs);
                }
            }
        }
        markOvertakenAsLost();
    }

    /** Runs the timer. Messages leave at moments whose time is not known, so they are timed from here. */
    void onTime(long nowNs) {
        if (queue.head() == unsent) {
            return;
        }
        if (timedMessage == NONE && firstUntimed < unsent && states[slot(unsent - 1)] == IN_FLIGHT) {
            timedMessage = unsent - 1;
            timedSinceNs = nowNs;
        }
        firstUntimed = unsent;
        if (!timer.hasExpired(nowNs, partner.reportsGaps() ? WEFT_ACK_DELAY_NS : REAL_ACK_DELAY_NS)) {
            return;
        }
        if (partner.reportsGaps()) {
            probe();
        } else {
            for (long message = queue.head(); message < unsent; message++) {
                markAsLost(message);
            }
        }
    }

    long idleLimitNs(long nowNs) {
        return queue.head() == unsent ? Long.MAX_VALUE : timer.remainingNs(nowNs);
    }

    /**
     * Repeats the message that left last, whose ack shows up every loss before it. A probe is no new departure: the ack
     * may be for the original, and must not make the messages between the two look overtaken.
     */
    private void probe() {
        long latest = queue.head();
        long latestDeparture = 0;
        for (long message = queue.head(); message < unsent; message++) {
            if (states[slot(message)] == IN_FLIGHT && departures[slot(message)] > latestDeparture) {
                latest = message;
                latestDeparture = departures[slot(message)];
            }
        }
        // A receiver with no memory left for early messages takes only the oldest.
        if (latest != queue.head() && timer.hasExpiredRepeatedly()) {
            resend(queue.head());
        }
        resend(latest);
    }

    private void markOvertakenAsLost() {
        for (long message = queue.head(); message < unsent; message++) {
            if (departures[slot(message)] < lastDepartureThatArrived) {
                markAsLost(message);
            } else if (!resent[slot(message)]) {
                return; // all the rest left later still
            }
        }
    }

    private void markAsLost(long message) {
        if (states[slot(message)] == IN_FLIGHT) {
            states[slot(message)] = LOST;
            lostCount++;
        }
    }

    private void onArrived(long message, long nowNs) {
        int slot = slot(message);
        if (states[slot] == ARRIVED) {
            return;
        }
        if (states[slot] == LOST) {
            lostCount--;
        }
        states[slot] = ARRIVED;
        lastDepartureThatArrived = Math.max(lastDepartureThatArrived, departures[slot]);
        timer.onProgress();
        if (message == timedMessage) {
            timedMessage = NONE;
            if (!resent[slot]) {
                timer.onRoundTrip(nowNs - timedSinceNs);
            }
        }
    }

    private boolean resend(long message) {
        if (!partner.emit(message, seqnumOf(message), frames(message))) {
            return false;
        }
        resent[slot(message)] = true;
        partner.countRetransmit();
        return true;
    }

    private void depart(long message) {
        states[slot(message)] = IN_FLIGHT;
        departures[slot(message)] = ++lastDeparture;
    }

    private boolean fitsInWindow(long message, int window) {
        int limit = partner.reportsGaps() ? window : Math.min(window, REAL_EARLY_RANGE);
        return framesInFlight == 0 || framesInFlight + frames(message) <= limit;
    }

    private int frames(long message) {
        int length = queue.length(message);
        return length <= fragmentLength ? 1 : Math.ceilDiv(length, fragmentLength);
    }

    private int seqnumOf(long message) {
        return Seqnum.plus(firstSeqnum, message);
    }
}
