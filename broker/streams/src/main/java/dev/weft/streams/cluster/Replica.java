package dev.weft.streams.cluster;

import java.util.concurrent.CompletableFuture;

/**
 * What a {@link ReplicatedLog} feeds. Calls come from one thread at a time and never wait, since that would stop the
 * member's heartbeats.
 *
 * <p>A replica keeps its own data on disk, which may be ahead of the snapshot that it is given, or behind it. Applying a command again does
 * it no harm, and it fetches from other replicas what the snapshot names and it lacks.
 */
public interface Replica {
    /** The state after the commands up to a position. It is empty if there has been none. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Snapshot(long position, byte[] state) {}

    /**
     * How it is doing.
     *
     * @param trouble why another member should lead, or else empty
     * @param isWhole whether it needs nothing from other replicas
     */
    record Health(String trouble, boolean isWhole) {}

    /** It is asked a few times a second, by a thread other than that of the calls below. */
    Health health();

    /** Comes first each time that the log starts, in this process too. The commands after the snapshot follow. */
    void restore(Snapshot snapshot);

    /** Takes a committed command that ends at this position, and keeps the array. Returns false if it is busy; the log then offers it again soon. */
    boolean apply(byte[] command, long end);

    /**
     * Gives the state after the commands so far or some later one, once their effects are on disk. Commands go on meanwhile. If it
     * fails, the log keeps what it has. If the log starts again first, it may never complete.
     */
    CompletableFuture<Snapshot> snapshot();

    /**
     * With true, this member leads, and every command of earlier leaders that will ever be applied has been given to
     * {@link #apply}. Each command that is offered from then on is applied here, in order, unless false comes first.
     */
    void onLeading(boolean leading);
}
