package dev.weft.fabric.openmx.internal.engine;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.function.BooleanSupplier;

/**
 * Which items of a numbered series are in flight, lost or have arrived, and so the window and the timer. The items are
 * the messages that we send, or the frames that we pull. An item is lost once one that left after it has arrived.
 */
final class Scoreboard {
    /** How far the newest item may be from the oldest. */
    static final int RANGE = 512;

    /** A real node delays an ack by up to 25 ms. */
    private static final long REAL_SLACK_NS = MILLISECONDS.toNanos(30);

    /** A Weft end delays one by half a millisecond, which its sleep may round up. */
    private static final long WEFT_SLACK_NS = MILLISECONDS.toNanos(2);

    /** On a path that loses frames we ask for acks at once, and so need not wait for delayed ones. */
    private static final long LOSSY_SLACK_NS = MICROSECONDS.toNanos(40);

    private static final int DEPARTURES_UNTIL_LOSS_IS_FORGOTTEN = 2048;

    /** Where fewer frames are lost, a long round trip is more likely a busy host than a port that too many share. */
    private static final double CROWDED_LOSS_RATE = 0.08;

    /** No busy host explains this, however few are lost. */
    private static final long CROWDED_ROUND_TRIP_NS = MILLISECONDS.toNanos(10);

    private static final double LOSS_RATE_WEIGHT = 1.0 / 64;

    private static final long NONE = -1;
    private static final byte IN_FLIGHT = 0;
    private static final byte LOST = 1;
    private static final byte ARRIVED = 2;

    private final ResendTimer timer = new ResendTimer();
    private final CongestionWindow window;
    private final BooleanSupplier isWithWeft;
    private final byte[] states = new byte[RANGE];
    private final byte[] frames = new byte[RANGE];
    private final boolean[] repeated = new boolean[RANGE];

    /** When each item last left, on a clock that ticks once per departure. */
    private final long[] departures = new long[RANGE];

    private long head;
    private long next;
    private int framesInFlight;
    private int lostCount;
    private long lastDeparture;
    private long lastDepartureThatArrived;
    private long lossyUntilDeparture;
    private double lossRate;
    private long timedItem = NONE;
    private long timedSinceNs;
    private boolean timedSinceExpiry;

    /** One that has left since the timer last ran, and whose answer cannot be to an earlier departure. */
    private long untimedItem = NONE;

    private boolean isPaused;
    private long pausedUntilNs;

    private long lastDepartureBeforeExpiry;
    private boolean hasProbed;

    Scoreboard(int firstWindow, BooleanSupplier isWithWeft) {
        this.isWithWeft = isWithWeft;
        window = new CongestionWindow(firstWindow);
    }

    /** The oldest item that is kept. */
    long head() {
        return head;
    }

    /** The first item that has never left. */
    long next() {
        return next;
    }

    int size() {
        return (int) (next - head);
    }

    int framesInFlight() {
        return framesInFlight;
    }

    /** It is zero during a pause. */
    int window(int limit) {
        return isPaused ? 0 : Math.min(window.frames(), limit);
    }

    long roundTripNs() {
        return timer.roundTripNs();
    }

    boolean hasLost() {
        return lostCount > 0;
    }

    boolean isLost(long item) {
        return states[slot(item)] == LOST;
    }

    boolean hasArrived(long item) {
        return states[slot(item)] == ARRIVED;
    }

    /** Whether the path has lost a frame lately. */
    boolean isLossy() {
        return lastDeparture < lossyUntilDeparture;
    }

    /** The first lost item from this one on. There must be one. */
    long firstLost(long from) {
        long item = from;
        while (!isLost(item)) {
            item++;
        }
        return item;
    }

    /** The item in flight that left last, or else the oldest. */
    long latest() {
        long latest = head;
        long latestDeparture = 0;
        for (long item = head; item < next; item++) {
            if (states[slot(item)] == IN_FLIGHT && departures[slot(item)] > latestDeparture) {
                latest = item;
                latestDeparture = departures[slot(item)];
            }
        }
        return latest;
    }

    void departNext(int frameCount) {
        frames[slot(next)] = (byte) frameCount;
        repeated[slot(next)] = false;
        untimedItem = untimedItem != NONE && repeated[slot(untimedItem)] ? untimedItem : next;
        depart(next++);
    }

    void departAgain(long lostItem) {
        lostCount--;
        repeated[slot(lostItem)] = true;
        depart(lostItem);
        // Only a Weft end reports a loss for certain. A full queue may take nothing but repetitions.
        untimedItem = isWithWeft.getAsBoolean() && untimedItem == NONE ? lostItem : untimedItem;
    }

    void onArrived(long item, long nowNs) {
        int slot = slot(item);
        if (states[slot] == ARRIVED) {
            return;
        }
        if (states[slot] == LOST) {
            lostCount--;
        } else {
            framesInFlight -= frames[slot];
        }
        states[slot] = ARRIVED;
        lossRate += LOSS_RATE_WEIGHT * ((repeated[slot] ? 1 : 0) - lossRate);
        lastDepartureThatArrived = Math.max(lastDepartureThatArrived, departures[slot]);
        window.onArrival(departures[slot], frames[slot], isQueued());
        if (window.pause() > 0) {
            isPaused = true;
            pausedUntilNs = nowNs + (long) (window.pause() * timer.roundTripNs());
        }
        timer.onProgress();
        if (item == timedItem) {
            timedItem = NONE;
            if (timedSinceExpiry) {
                timer.onRoundTripOfAtLeast(nowNs - timedSinceNs);
            } else {
                timer.onRoundTrip(nowNs - timedSinceNs);
            }
        }
    }

    void removeHead() {
        head++;
        timer.onProgress();
    }

    /** A repetition has made up for a loss, perhaps one that only the timer had suspected. */
    void onRepaired(int limit) {
        lossRate += hasProbed ? LOSS_RATE_WEIGHT * (1 - lossRate) : 0;
        hasProbed = false;
        if (isQueued()) {
            window.onLoss(lastDepartureBeforeExpiry, lastDeparture, limit, true);
        }
        lossyUntilDeparture = lastDeparture + DEPARTURES_UNTIL_LOSS_IS_FORGOTTEN;
        timer.onLossConfirmed();
    }

    void markOvertakenAsLost(int limit) {
        for (long item = head; item < next; item++) {
            if (departures[slot(item)] < lastDepartureThatArrived) {
                markAsLost(item, limit);
            } else if (!repeated[slot(item)]) {
                return; // all the rest left later still
            }
        }
    }

    void markAllAsLost(int limit) {
        for (long item = head; item < next; item++) {
            markAsLost(item, limit);
        }
    }

    /** Ends a pause that is over, and returns whether an answer is overdue. Items leave at moments whose time is not known, so they are timed from here. */
    boolean runTimers(long nowNs) {
        isPaused &= nowNs - pausedUntilNs < 0;
        if (head == next) {
            return false;
        }
        if (timedItem == NONE && untimedItem >= head && states[slot(untimedItem)] == IN_FLIGHT) {
            timedItem = untimedItem;
            timedSinceNs = nowNs;
            timedSinceExpiry = false;
        }
        untimedItem = NONE;
        // Behind a queue, a repetition that comes too soon takes the place of another's frame.
        long weftSlackNs = (isLossy() ? LOSSY_SLACK_NS : WEFT_SLACK_NS)
                + (isQueued() ? (long) ((0.5 + window.pause()) * timer.roundTripNs()) : 0);
        if (!timer.hasExpired(nowNs, isWithWeft.getAsBoolean() ? weftSlackNs : REAL_SLACK_NS)) {
            return false;
        }
        timedSinceNs = nowNs; // its answer may now be one to a repetition
        timedSinceExpiry = true;
        lastDepartureBeforeExpiry = lastDeparture;
        hasProbed = true;
        return true;
    }

    long idleLimitNs(long nowNs) {
        return Math.min(
                head == next ? Long.MAX_VALUE : timer.remainingNs(nowNs),
                isPaused ? Math.max(0, pausedUntilNs - nowNs) : Long.MAX_VALUE);
    }

    /** A real node delays its acks, which would look like a queue. */
    private boolean isQueued() {
        return isWithWeft.getAsBoolean()
                && (lossRate > CROWDED_LOSS_RATE || timer.roundTripNs() > CROWDED_ROUND_TRIP_NS)
                && timer.showsQueue();
    }

    private void markAsLost(long item, int limit) {
        int slot = slot(item);
        if (states[slot] == IN_FLIGHT) {
            states[slot] = LOST;
            lostCount++;
            framesInFlight -= frames[slot];
            lossyUntilDeparture = lastDeparture + DEPARTURES_UNTIL_LOSS_IS_FORGOTTEN;
            window.onLoss(departures[slot], lastDeparture, limit, isQueued());
            timedItem = item == timedItem ? NONE : timedItem;
        }
    }

    private void depart(long item) {
        int slot = slot(item);
        states[slot] = IN_FLIGHT;
        departures[slot] = ++lastDeparture;
        framesInFlight += frames[slot];
        window.onDeparture(lastDeparture, framesInFlight);
    }

    private static int slot(long item) {
        return (int) item & (RANGE - 1);
    }
}
