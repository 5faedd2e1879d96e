package dev.weft.fabric.openmx.internal.engine;

import static dev.weft.fabric.openmx.internal.wire.PullRequestPacket.BLOCK_FRAMES;

import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.openmx.internal.engine.PartnerHandler.Cause;
import dev.weft.fabric.openmx.internal.wire.PullReplyPacket;
import dev.weft.fabric.openmx.internal.wire.Sizes;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Fetches large messages from one partner. The frames of all its pulls form one series, so that one window runs from each
 * message on into the next. A real node is asked for whole blocks, four at most, as another real node would ask. A Weft
 * end is asked for just the frames that the window allows, or that were lost.
 */
final class Puller {
    private static final int REAL_WINDOW = 4 * BLOCK_FRAMES;

    private final Scoreboard board;
    private final Stall stall = new Stall();
    private final ArrayDeque<Pull> spare = new ArrayDeque<>();
    private final Partner partner;
    private final FrameWriter writer;
    private @Nullable Pull oldest;
    private @Nullable Pull newest;
    private int nextHandle;
    private long seriesEnd;
    private boolean mayHaveLost;

    private static final class Pull {
        @Nullable
        Transfer transfer;

        @Nullable
        Pull next;

        int region;
        int handle;
        int length;

        /** Its frames in the series. */
        long start;

        long end;
    }

    /** Takes a random first handle, so that replies to an earlier session fit no pull. */
    Puller(Partner partner, FrameWriter writer, int firstHandle) {
        this.partner = partner;
        board = new Scoreboard(REAL_WINDOW, partner::isWeft);
        this.writer = writer;
        nextHandle = firstHandle;
    }

    void add(int region, int length, Transfer transfer) {
        Pull pull = spare.isEmpty() ? new Pull() : spare.removeLast();
        pull.transfer = transfer;
        pull.next = null;
        pull.region = region;
        pull.handle = nextHandle++;
        pull.length = length;
        pull.start = seriesEnd;
        seriesEnd += Math.ceilDiv(length, partner.sizes().reply());
        pull.end = seriesEnd;
        if (newest == null) {
            oldest = pull;
        } else {
            newest.next = pull;
        }
        newest = pull;
    }

    boolean isIdle() {
        return oldest == null;
    }

    boolean isAwaiting(int handle) {
        return withHandle(handle) != null;
    }

    void onReply(PullReplyPacket reply, long nowNs) {
        Pull pull = withHandle(reply.handle());
        if (pull == null || pull.transfer == null) {
            return;
        }
        int replyLength = partner.sizes().reply();
        long offset = reply.messageOffset();
        long number = offset / replyLength;
        if (offset >= pull.length
                || offset != number * replyLength
                || reply.frameNumber() != (number & 0xFF)
                || reply.payloadLength() != Math.min(replyLength, pull.length - offset)) {
            partner.onMiscutFrame();
            return;
        }
        long frame = pull.start + number;
        if (frame < board.head() || frame >= board.next() || board.hasArrived(frame)) {
            return;
        }
        pull.transfer.bytes().putBytes((int) offset, reply.buffer(), reply.payloadOffset(), reply.payloadLength());
        board.onArrived(frame, nowNs);
        stall.onProgress();
        while (board.size() > 0 && board.hasArrived(board.head())) {
            board.removeHead();
        }
        // A block that has to be asked for as a whole is judged when it has passed.
        mayHaveLost |= frame >= board.head() && (partner.isWeft() || frame + 1 == blockEnd(pull, frame));
    }

    /** Finishes, asks and runs the timer. Returns the amount of work done. */
    int onTime(long nowNs) {
        int work = finish();
        if (mayHaveLost) {
            mayHaveLost = false;
            board.markOvertakenAsLost(limit());
        }
        while (board.hasLost() ? askAgain() : askForMore()) {
            work++;
        }
        if (board.runTimers(nowNs)) {
            onTimeout(nowNs);
        }
        return work;
    }

    /** Whether {@link #onTime} has something to do besides its timer. */
    boolean hasWork() {
        return mayHaveLost || canFinish() || (board.hasLost() ? mayAskAgain() : newFrames() > 0);
    }

    long idleLimitNs(long nowNs) {
        return isIdle() ? Long.MAX_VALUE : board.idleLimitNs(nowNs);
    }

    private boolean canFinish() {
        return oldest != null && oldest.end <= board.head() && partner.hasRoomForRendezvous();
    }

    private int finish() {
        int count = 0;
        for (Pull pull = oldest; pull != null && canFinish(); pull = oldest) {
            Transfer transfer = pull.transfer;
            pull.transfer = null;
            oldest = pull.next;
            newest = oldest == null ? null : newest;
            spare.addLast(pull);
            partner.queueNotify(pull.region, pull.length);
            if (transfer != null) {
                transfer.onTransferred(pull.length);
            }
            count++;
        }
        return count;
    }

    private boolean askForMore() {
        int count = newFrames();
        if (count == 0 || !ask(board.next(), count)) {
            return false;
        }
        for (int i = 0; i < count; i++) {
            board.departNext(1);
        }
        return true;
    }

    /** How many frames the next request is for, or zero if it has to wait. */
    private int newFrames() {
        if (board.next() == seriesEnd) {
            return 0;
        }
        int window = board.window(limit());
        int wanted = (int) Math.min(BLOCK_FRAMES, owning(board.next()).end - board.next());
        if (!partner.isWeft()) {
            return board.size() + BLOCK_FRAMES <= Math.max(BLOCK_FRAMES, window) ? wanted : 0;
        }
        int room = Math.min(window - board.framesInFlight(), Scoreboard.RANGE - board.size());
        return room >= Math.min(wanted, Math.ceilDiv(window, 4)) ? Math.min(wanted, room) : 0;
    }

    private boolean mayAskAgain() {
        return !partner.isWeft() || board.framesInFlight() < board.window(limit());
    }

    private boolean askAgain() {
        if (!mayAskAgain()) {
            return false;
        }
        long first = board.firstLost(board.head());
        Pull pull = owning(first);
        long end = blockEnd(pull, first);
        if (partner.isWeft()) {
            long bound = Math.min(Math.min(end, board.next()), first + board.window(limit()) - board.framesInFlight());
            end = first + 1;
            while (end < bound && board.isLost(end)) {
                end++;
            }
        }
        long start = partner.isWeft() ? first : first - (first - pull.start) % BLOCK_FRAMES;
        if (!ask(start, (int) (end - start))) {
            return false;
        }
        for (long frame = first; frame < end; frame++) {
            if (board.isLost(frame)) {
                board.departAgain(frame);
                partner.count(Event.RETRANSMIT);
            }
        }
        return true;
    }

    private void onTimeout(long nowNs) {
        stall.onTimeout(nowNs, partner.acksHeard(), board.roundTripNs());
        if (stall.isDeadEnd() && owning(board.head()).length > Sizes.SMALLEST.reply()) {
            partner.fail(Cause.LONG_FRAMES_LOST);
            return;
        }
        if (!partner.isWeft()) {
            board.markAllAsLost(limit());
        } else {
            for (int i = 0; i < stall.copies() && ask(board.latest(), 1); i++) {
                partner.count(Event.RETRANSMIT);
            }
        }
        if (stall.isLasting()) {
            partner.ping();
        }
    }

    private boolean ask(long first, int count) {
        Pull pull = owning(first);
        long replyLength = partner.sizes().reply();
        long number = first - pull.start;
        long length = Math.min(count * replyLength, pull.length - number * replyLength);
        return writer.addPullRequest(pull.region, pull.length, pull.handle, number, length);
    }

    private int limit() {
        return partner.isWeft() ? partner.share() : REAL_WINDOW;
    }

    private static long blockEnd(Pull pull, long frame) {
        return Math.min(pull.end, frame - (frame - pull.start) % BLOCK_FRAMES + BLOCK_FRAMES);
    }

    private Pull owning(long frame) {
        for (Pull pull = oldest; pull != null; pull = pull.next) {
            if (frame < pull.end) {
                return pull;
            }
        }
        throw new IllegalStateException("No pull has frame " + frame);
    }

    private @Nullable Pull withHandle(int handle) {
        for (Pull pull = oldest; pull != null && pull.start < board.next(); pull = pull.next) {
            if (pull.handle == handle) {
                return pull;
            }
        }
        return null;
    }
}
