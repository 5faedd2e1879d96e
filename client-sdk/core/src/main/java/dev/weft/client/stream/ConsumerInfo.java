package dev.weft.client.stream;

import dev.weft.protocol.stream.ConsumerFacts;

/**
 * A durable consumer at one moment.
 *
 * @param position the sequence number before which every message is acknowledged
 * @param lag how many messages that match its filter are not acknowledged
 * @param unacknowledged how many of those have been delivered
 * @param missed how many were removed or damaged before it had acknowledged them
 * @param byKey whether it keeps the messages of each key in order
 * @param state {@code ok}; {@code behind} if 1,000 messages wait to be delivered, or one has waited 10 s; {@code no members} while messages wait; or {@code paused}
 * @param members how many take part in it now
 */
public record ConsumerInfo(
        String name,
        String filter,
        long position,
        long lag,
        int unacknowledged,
        long missed,
        boolean byKey,
        String state,
        int members) {
    /** Of one that has no order and no members, and is not paused. */
    public ConsumerInfo(String name, String filter, long position, long lag, int unacknowledged, long missed) {
        this(
                name,
                filter,
                position,
                lag,
                unacknowledged,
                missed,
                false,
                lag > 0 ? ConsumerFacts.UNATTENDED : ConsumerFacts.OK,
                0);
    }

    /** Whether it gives out no messages. */
    public boolean isPaused() {
        return state.equals(ConsumerFacts.PAUSED);
    }
}
