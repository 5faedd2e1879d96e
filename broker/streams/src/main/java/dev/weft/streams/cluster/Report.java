package dev.weft.streams.cluster;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What a member tells the others about itself.
 *
 * @param term in which it leads or follows, or else -1
 * @param votedTerm the highest in which it has taken part in a ballot
 * @param start of its log
 * @param appended what a leader has sent
 * @param synced how far its log is on its disk
 * @param committed how far it knows the log to be on a majority's disks
 * @param full whether its disk has room for little more than the log's own upkeep
 * @param fit whether it is well enough to lead
 */
record Report(
        State state,
        long term,
        long votedTerm,
        long start,
        long appended,
        long synced,
        long committed,
        boolean full,
        boolean fit) {
    /** Sent by its place in this list. */
    enum State {
        /** It has no log, and no sign of ever having had one. */
        BLANK,
        /** It has given up its log. */
        LOST,
        FAILED,
        ELECTING,
        FOLLOWER,
        LEADER
    }

    static Report of(State state, boolean full) {
        return new Report(state, -1, -1, 0, 0, 0, 0, full, false);
    }

    static @Nullable Report take(ByteBuffer in) {
        int state = in.get();
        if (state < 0 || state >= State.values().length) {
            return null;
        }
        return new Report(
                State.values()[state],
                in.getLong(),
                in.getLong(),
                in.getLong(),
                in.getLong(),
                in.getLong(),
                in.getLong(),
                in.get() != 0,
                in.get() != 0);
    }

    @SuppressWarnings("EnumOrdinal") // the order is part of the format
    ByteBuffer put(ByteBuffer out) {
        out.put((byte) state.ordinal()).putLong(term).putLong(votedTerm).putLong(start);
        return out.putLong(appended)
                .putLong(synced)
                .putLong(committed)
                .put((byte) (full ? 1 : 0))
                .put((byte) (fit ? 1 : 0));
    }

    /** Whether its log is a part of that leader's, and it has promised nothing to a later one. */
    boolean backs(long leaderTerm) {
        return term == leaderTerm && votedTerm <= leaderTerm;
    }

    boolean hasLog() {
        return state == State.ELECTING || state == State.FOLLOWER || state == State.LEADER;
    }

    /** Whether it knows of no election, ever. */
    boolean isNew() {
        return state == State.BLANK || (state == State.ELECTING && votedTerm <= 0 && synced == 0);
    }
}
