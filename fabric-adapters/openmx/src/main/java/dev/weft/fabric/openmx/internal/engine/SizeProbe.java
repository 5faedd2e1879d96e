package dev.weft.fabric.openmx.internal.engine;

import static dev.weft.fabric.openmx.internal.wire.PullRequestPacket.BLOCK_FRAMES;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.weft.fabric.openmx.internal.wire.Rendezvous;
import dev.weft.fabric.openmx.internal.wire.Sizes;

/**
 * Finds out whether a real node was built for our MTU. One that was not would put the parts of a long message in the wrong places, and not
 * notice. It is asked for blocks of a region that it does not have: it refuses those that it could serve, and drops those that are too long.
 */
public final class SizeProbe {
    /** The last id, which a node opens only with all others in use. */
    private static final int REGION = Rendezvous.region(255, 0);

    /** So many that even heavy loss does not pass for silence. */
    private static final int ROUNDS = 16;

    private static final int MAX_BURSTS = 20;
    private static final long INTERVAL_NS = MILLISECONDS.toNanos(50);

    // The questions of a round, in their order.
    private static final int TOO_LONG_FOR_ALL = 0;
    private static final int LONGER_THAN_OURS = 1;
    private static final int OURS = 2;
    private static final int SHORTEST = 3;

    private final FrameWriter writer;
    private final int firstHandle;
    private final long[] lengths;
    private final int[] answers = new int[SHORTEST + 1];
    private Finding finding = Finding.NONE_YET;
    private int bursts;
    private long dueNs;

    public enum Finding {
        NONE_YET,
        SAME,
        OTHER,
        /** It answers every length alike, or none. */
        UNTOLD
    }

    SizeProbe(FrameWriter writer, Sizes own, int firstHandle) {
        this.writer = writer;
        this.firstHandle = firstHandle;
        long block = (long) BLOCK_FRAMES * own.reply();
        lengths = new long[] {2L * BLOCK_FRAMES * Sizes.MAX_MTU, block + 1, block, 1};
    }

    Finding finding() {
        return finding;
    }

    /** Returns whether the answer is to one of its questions. */
    boolean onAnswer(int handle) {
        int question = handle - firstHandle;
        if (question < 0 || question > SHORTEST) {
            return false;
        }

        if (++answers[question] == ROUNDS && question == SHORTEST && finding == Finding.NONE_YET) {
            finding = answers[TOO_LONG_FOR_ALL] > 0
                    ? Finding.UNTOLD
                    : answers[OURS] > 0 && answers[LONGER_THAN_OURS] == 0 ? Finding.SAME : Finding.OTHER;
        }
        return true;
    }

    long idleLimitNs(long nowNs) {
        return finding != Finding.NONE_YET ? Long.MAX_VALUE : bursts == 0 ? 0 : Math.max(0, dueNs - nowNs);
    }

    int onTime(long nowNs) {
        if (idleLimitNs(nowNs) > 0) {
            return 0;
        } else if (bursts++ == MAX_BURSTS) {
            finding = Finding.UNTOLD;
            return 1;
        }

        dueNs = nowNs + INTERVAL_NS;
        for (int round = answers[SHORTEST]; round < ROUNDS; round++) {
            for (int question = 0; question <= SHORTEST; question++) {
                writer.addPullRequest(REGION, (int) lengths[question], firstHandle + question, 0, lengths[question]);
            }
        }
        return 1;
    }
}
