package dev.weft.streams.cluster;

import dev.weft.protocol.store.StorePort;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/** One member's part of the log. Its methods are safe from any thread, and never wait for other members. */
public interface ReplicatedLog extends AutoCloseable {
    /**
     * How this member is doing.
     *
     * @param role {@code leader}, {@code follower}, {@code electing}, {@code refilling} or {@code failed}
     * @param detail for people: the cause and the remedy if something is wrong, or else empty
     * @param lagBytes known to a leader alone: how far each member is behind, or -1 for one that does not answer
     */
    record Status(String role, String detail, List<Long> lagBytes) {}

    /** The longest command, in bytes. */
    int MAX_COMMAND_LENGTH = (1 << 30) + (1 << 26);

    /**
     * Starts a member, which from then on looks after itself until it is closed.
     *
     * @param port through whose mesh it reaches the others
     * @throws UncheckedIOException if the directory cannot be made, or another member uses it
     */
    static ReplicatedLog start(ClusterSettings settings, StorePort port, Replica replica) {
        try {
            return Member.start(settings, port, replica);
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "Cannot keep the replicated log in " + settings.directory() + ": " + Faults.describe(e), e);
        }
    }

    /** Queues a command, and keeps the array. It is dropped if this member does not lead. The caller bounds what is open. */
    void offer(byte[] command);

    /** Has the replica restored from its snapshot, and given the commands since then again. A leader first gives up its lead. */
    void replay();

    Status status();

    /** The members whose disks are full, if there is no majority without them. Offer only what frees space then. */
    List<String> fullDisks();

    /** The names of those that vote now. They differ from the settings while the storage brokers change. */
    List<String> members();

    @Override
    void close();
}
