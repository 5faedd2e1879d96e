package dev.weft.fabric.openmx.internal.engine;

import static dev.weft.fabric.openmx.internal.wire.EndpointPacket.ACK_WANTED;
import static dev.weft.fabric.openmx.internal.wire.EndpointPacket.REPEATED;

import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.LinkFigures;
import dev.weft.fabric.openmx.internal.engine.PartnerHandler.Cause;
import dev.weft.fabric.openmx.internal.wire.AckPacket;
import dev.weft.fabric.openmx.internal.wire.EndpointPacket;
import dev.weft.fabric.openmx.internal.wire.Seqnum;
import dev.weft.fabric.openmx.internal.wire.Sizes;

/**
 * Decides which messages of a queue go out, and which go out again.
 *
 * <p>A Weft partner reports gaps, and gets back just what it lacks. Its silence draws only a probe, since it may merely
 * be off its core. A real node gets everything again when the timer runs out, or it might never answer.
 */
final class Sender {
    private static final int FIRST_WINDOW = 32;
    private static final int ACKS_PER_WINDOW = 4;
    private static final int REAL_EARLY_RANGE = 255;

    /** A real node sits on its ack until it has this many messages, so the window must let them through. */
    private static final int MESSAGES_PER_REAL_ACK = 4;

    /** The golden ratio, whose multiples spread most evenly over any number of fragments. */
    private static final double ROTATION_STEP = 0.618034;

    private final Scoreboard board;
    private final Stall stall = new Stall();
    private final Partner partner;
    private final FrameWriter writer;
    private final SendQueue queue;
    private int firstSeqnum;
    private int lastAcknum;
    private int framesSinceAckWanted;
    private long repeats;

    /**
     * How far into a message a repeat begins, from 0 to below 1. It moves at each timeout, or a queue that is shorter than
     * the message would drop the same fragments every time.
     */
    private double rotation;

    Sender(Partner partner, FrameWriter writer, SendQueue queue) {
        this.partner = partner;
        board = new Scoreboard(FIRST_WINDOW, partner::isWeft);
        this.writer = writer;
        this.queue = queue;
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

    /** How many messages the partner has acknowledged. */
    long acknowledged() {
        return board.head();
    }

    /** A packet here is a message, since that is what is acknowledged and repeated. */
    LinkFigures figures() {
        long windowBytes =
                (long) board.window(partner.share()) * partner.sizes().fragment();
        return new LinkFigures(board.next() + repeats, repeats, windowBytes);
    }

    int lastAcknowledged() {
        return seqnumOf(board.head() - 1);
    }

    boolean hasUnsent() {
        return board.next() < queue.tail();
    }

    boolean isInFlight(int seqnum) {
        return isOfThisSession(seqnum) && Seqnum.distance(seqnumOf(board.head()), seqnum) < board.size();
    }

    /** Whether {@link #transmit} has anything to do. */
    boolean canTransmit() {
        return board.hasLost() ? mayRepeat(board.firstLost(board.head())) : mayDepart();
    }

    /** Sends what was lost, and then what is new, as far as the window allows. Returns how many messages left. */
    int transmit() {
        int count = 0;
        for (long message = board.head(); board.hasLost(); count++) {
            message = board.firstLost(message);
            if (!mayRepeat(message) || !repeat(message)) {
                return count;
            }
            board.departAgain(message);
        }
        while (mayDepart() && depart(board.next())) {
            count++;
        }
        return count;
    }

    void onAck(int ack, long nowNs) {
        int count = Seqnum.distance(seqnumOf(board.head()), ack);
        if (count == 0 || count > board.size()) {
            return;
        }
        for (int i = 0; i < count; i++) {
            board.onArrived(board.head(), nowNs);
            board.removeHead();
            queue.removeHead();
        }
        stall.onProgress();
        if (board.size() == 0) {
            framesSinceAckWanted = 0;
        }
    }

    void onExplicitAck(AckPacket packet, long nowNs) {
        if (packet.acknum() - lastAcknum <= 0) {
            return;
        }
        lastAcknum = packet.acknum();
        onAck(packet.ack(), nowNs);
        if (!partner.isWeft() || packet.ack() != seqnumOf(board.head())) {
            return;
        }
        if ((packet.flags() & EndpointPacket.REPAIRED) != 0) {
            board.onRepaired(partner.share());
            stall.onProgress();
        }
        for (int word = 0; packet.isGapReport() && word < AckPacket.REPORT_WORDS; word++) {
            for (long held = packet.held(word); held != 0; held &= held - 1) {
                long message = board.head() + (long) word * Long.SIZE + Long.numberOfTrailingZeros(held);
                if (message < board.next()) {
                    board.onArrived(message, nowNs);
                }
            }
        }
        board.markOvertakenAsLost(partner.share());
    }

    void onTime(long nowNs) {
        if (!board.runTimers(nowNs)) {
            return;
        }
        long oldest = board.head();
        if (board.hasArrived(oldest)) {
            stall.onProgress(); // the partner has it, and no room to take it
        }
        stall.onTimeout(nowNs, partner.acksHeard(), board.roundTripNs());
        if (stall.isDeadEnd() && queue.length(oldest) > Sizes.SMALLEST.fragment()) {
            partner.fail(Cause.LONG_FRAMES_LOST);
            return;
        }
        rotation = (rotation + ROTATION_STEP) % 1;
        if (partner.isWeft()) {
            probe(oldest);
        } else {
            board.markAllAsLost(partner.share());
        }
        if (stall.isLasting()) {
            partner.ping();
        }
    }

    long idleLimitNs(long nowNs) {
        return board.idleLimitNs(nowNs);
    }

    /**
     * Repeats the message that left last, whose ack shows up every loss before it. A probe is no new departure: the ack
     * may be for the original, and must not make the messages between the two look overtaken.
     */
    private void probe(long oldest) {
        long latest = board.latest();
        // A receiver with no memory left for early messages takes only the oldest.
        for (int i = latest == oldest ? 1 : 0; stall.isLasting() && i < stall.copies(); i++) {
            repeat(oldest);
        }
        repeat(latest);
    }

    private boolean depart(long message) {
        int frames = frames(message);
        int window = board.window(partner.share());
        // Only the sender knows its window, so it asks for an ack four times in each.
        boolean wantsAck = ACKS_PER_WINDOW * (framesSinceAckWanted + frames) >= window
                && (board.framesInFlight() + frames > 1 || window < ACKS_PER_WINDOW);
        wantsAck |= board.isLossy() && message + 1 == queue.tail();
        // The signals of an idle link show how short its round trip can be.
        wantsAck |= queue.length(message) == 0 && partner.isSealed();
        if (!writer.addMessage(queue, message, seqnumOf(message), wantsAck ? ACK_WANTED : 0, 0)) {
            return false;
        }
        framesSinceAckWanted = wantsAck ? 0 : framesSinceAckWanted + frames;
        board.departNext(frames);
        return true;
    }

    private boolean repeat(long message) {
        int firstFragment = (int) (rotation * frames(message));
        if (!writer.addMessage(queue, message, seqnumOf(message), ACK_WANTED | REPEATED, firstFragment)) {
            return false;
        }
        repeats++;
        partner.count(Event.RETRANSMIT);
        return true;
    }

    private boolean mayRepeat(long message) {
        return !partner.isWeft() || fitsInWindow(message);
    }

    private boolean mayDepart() {
        if (!hasUnsent()) {
            return false;
        }
        return partner.isWeft()
                ? (board.size() < Scoreboard.RANGE && fitsInWindow(board.next()))
                : (board.size() < MESSAGES_PER_REAL_ACK
                        || (board.size() < REAL_EARLY_RANGE && fitsInWindow(board.next())));
    }

    private boolean fitsInWindow(long message) {
        int window = board.window(partner.share());
        return board.framesInFlight() == 0 ? window > 0 : board.framesInFlight() + frames(message) <= window;
    }

    private int frames(long message) {
        return partner.sizes().fragmentsOf(queue.length(message));
    }

    private int seqnumOf(long message) {
        return Seqnum.plus(firstSeqnum, message);
    }
}
