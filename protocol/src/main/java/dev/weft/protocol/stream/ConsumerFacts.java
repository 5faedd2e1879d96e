package dev.weft.protocol.stream;

/**
 * A consumer at one moment.
 *
 * @param position the first message that it is not done with
 * @param lag how many messages that match its filter it is not done with
 * @param state {@value #OK}, {@value #BEHIND}, {@value #UNATTENDED} while messages wait, or {@value #PAUSED}
 * @param waitedMs how long the oldest of its messages has waited, at least
 * @param clients the id of each member's client
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record ConsumerFacts(
        long id,
        String name,
        String filter,
        long position,
        long lag,
        int unacknowledged,
        long missed,
        boolean byKey,
        String state,
        long waitedMs,
        long[] clients) {
    public static final String OK = "ok";
    public static final String BEHIND = "behind";
    public static final String UNATTENDED = "no members";
    public static final String PAUSED = "paused";

    public boolean isPaused() {
        return state.equals(PAUSED);
    }
}
