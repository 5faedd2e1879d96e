package dev.weft.streams.cluster;

import java.util.concurrent.CompletableFuture;

/**
 * What a {@link ReplicatedLog} feeds. Calls come from one thread at a time and never wait, since that would stop the
 * member's heartbeats.
 *
 * <p>A replica keeps its own data on disk, which may be ahead of the snapshot that it is given, or behind it. It skips the
 * commands that it has applied before, and fetches from other replicas what the snapshot names and it lacks.
 */
public interface Replica {
    /**
     * Comes first each time that the log starts, in this process too. The commands after the snapshot follow.
     *
     * @param snapshot empty if there has been none
     */
    void restore(byte[] snapshot);

    /** Takes a committed command, and keeps the array. Returns false if it is busy; the log then offers it again soon. */
    boolean apply(byte[] command);

    /**
     * Gives the state after the commands so far, once their effects are on disk. No command is applied meanwhile. If it
     * fails, the log keeps what it has.
     */
    CompletableFuture<byte[]> snapshot();

    /**
     * With true, this member leads, and every command of earlier leaders that will ever be applied has been given to
     * {@link #apply}. Each command that is offered from then on is applied here, in order, unless false comes first.
     */
    void onLeading(boolean leading);
}
