package dev.weft.streams.state;

import dev.weft.protocol.stream.StreamConfig;

/**
 * What a stream is, apart from its content.
 *
 * @param edition how often this has changed
 * @param movingTo the number of replicas that it is to have, or zero
 * @param destination the broker that is to keep it, if that number is 1
 */
public record Settings(long id, long edition, StreamConfig config, Phase phase, int movingTo, String destination) {
    public enum Phase {
        OPEN,
        /** A backup is being loaded into it, so that it takes nothing else. */
        RESTORING,
        /** It is the unfinished copy of a stream that moves, and the mesh does not know of it. */
        ARRIVING,
        /** It has stopped, so that its copy can be finished. */
        LEAVING
    }

    public static Settings of(long id, StreamConfig config, Phase phase) {
        return new Settings(id, 0, config, phase, 0, "");
    }

    public Settings with(StreamConfig changed) {
        return new Settings(id, edition + 1, changed, phase, movingTo, destination);
    }

    public Settings in(Phase next) {
        return new Settings(id, edition + 1, config, next, movingTo, destination);
    }

    public Settings movingTo(int replicas, String broker) {
        return new Settings(id, edition + 1, config, phase, replicas, broker);
    }
}
