package dev.weft.protocol.stream;

/**
 * A consumer at one moment.
 *
 * @param position the first message that it is not done with
 * @param lag how many messages that match its filter it is not done with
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
        boolean isPaused,
        long[] clients) {}
