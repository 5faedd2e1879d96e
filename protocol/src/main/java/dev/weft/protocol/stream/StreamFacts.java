package dev.weft.protocol.stream;

import java.util.List;

/**
 * A stream at one moment.
 *
 * @param edition how often its settings have changed
 * @param gaps how often plain messages may have passed without being captured
 * @param isMoving whether it is being copied to another number of replicas
 */
public record StreamFacts(
        long id,
        long edition,
        StreamConfig config,
        String broker,
        long first,
        long last,
        long messages,
        long bytes,
        long delayed,
        long gaps,
        List<ConsumerFacts> consumers,
        String trouble,
        boolean isMoving) {
    /** Of one whose figures are not known. */
    public static StreamFacts away(long id, StreamConfig config, String broker, String trouble) {
        return new StreamFacts(id, 0, config, broker, 1, 0, 0, 0, 0, 0, List.of(), trouble, false);
    }
}
