package dev.weft.protocol.stream;

/**
 * A consumer at one moment, as JetStream's clients see it.
 *
 * @param delivered its latest delivery, and the furthest message that it has sent
 * @param floor up to where all is acknowledged
 * @param waiting how many pulls, subscribers and members it has
 * @param pending how many messages that match it has never sent
 */
public record ConsumerStatus(
        String name,
        String filter,
        boolean byKey,
        boolean isPaused,
        ConsumerConfig config,
        long createdMs,
        long ackWaitNs,
        Place delivered,
        Place floor,
        int unacknowledged,
        int redelivered,
        int waiting,
        long pending) {
    /** The number of a delivery, which counts repeats too, and that of a message in the stream. */
    public record Place(long delivery, long sequence) {}
}
