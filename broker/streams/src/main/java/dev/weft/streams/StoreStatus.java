package dev.weft.streams;

import dev.weft.protocol.stream.StreamFacts;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A store at one moment.
 *
 * @param streams those that it serves: its own, and the replicated ones while it leads
 * @param bytes what all its streams take on disk, copies included
 * @param freeBytes how much more it may store
 * @param damages how many damaged places it has met since it started
 * @param replica null unless it is a storage broker
 */
public record StoreStatus(
        List<StreamFacts> streams,
        long bytes,
        long freeBytes,
        long damages,
        @Nullable Replica replica) {
    /**
     * A storage broker's part in replication.
     *
     * @param role {@code leader}, {@code follower}, {@code electing}, {@code refilling} or {@code failed}
     * @param missingMessages how many it has yet to copy from the others
     * @param absentReplicas known to a leader alone: how many of the others do not answer
     * @param lagBytes likewise: how far the slowest of the rest is behind in the log
     * @param trouble for people: what is wrong and what to do, or else empty
     */
    public record Replica(String role, long missingMessages, int absentReplicas, long lagBytes, String trouble) {}
}
