package dev.weft.broker.internal.client;

import dev.weft.broker.internal.mesh.Peer;
import dev.weft.broker.internal.routing.Endpoint;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One client's move, at its old broker or its new one, or at a broker that is both.
 *
 * <p>Each broker of the mesh cuts the stream of its own clients' messages once, and sends a marker to its peers at that
 * place. The old session gets what comes before each marker, and the new one what comes after.
 */
final class Move {
    final long id;

    @Nullable
    Client from;

    @Nullable
    Client to;

    /** The peers whose markers have not come. */
    final Set<Peer> awaited = new LinkedHashSet<>();

    /** The peers that were silent when it began, and are not waited for. */
    final Set<Peer> silent = new LinkedHashSet<>();

    boolean cutHere;
    boolean begun;
    int ticks;

    Move(long id) {
        this.id = id;
    }

    /** Whether what comes from this sender now is for the new session. */
    boolean isPastCut(@Nullable Endpoint sender) {
        return sender instanceof Peer peer ? begun && !awaited.contains(peer) : cutHere;
    }
}
