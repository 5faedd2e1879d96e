package dev.weft.broker.internal;

import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * A broker that stops in good order causes no gap, so its peers would not know if its successor's clients published before the
 * successor had reached them. This tells each such peer as it joins, ahead of any message. The peer knows the successor by its name.
 * Clients that have given up waiting for a peer name that too, which covers a new name and a second restart.
 */
final class Absentees {
    private static final int MAX = 1024;

    private final Mesh mesh;
    private final Set<Long> incarnations = new LinkedHashSet<>();
    private final ArrayDeque<String> stoppedInOrder = new ArrayDeque<>();
    private boolean published;

    Absentees(Mesh mesh) {
        this.mesh = mesh;
    }

    /** A client has published for the first time. */
    void onPublished() {
        if (!published) {
            published = true;
            mesh.tell(peer -> {
                if (peer.syncedToken() == 0) {
                    onJoining(peer);
                }
            });
        }
    }

    /** @param earlier whether it missed what went to another broker, so that having joined this one is no help */
    void onMissed(long incarnation, boolean earlier) {
        Peer peer = mesh.find(incarnation);
        boolean hasJoined = peer != null && peer.syncedToken() > 0;
        if (!hasJoined && incarnations.add(incarnation) && incarnations.size() > MAX) {
            incarnations.remove(incarnations.iterator().next());
        }
        if (peer != null && (earlier || !hasJoined)) {
            peer.tellMissed();
        }
    }

    void onJoining(Peer peer) {
        if (incarnations.contains(peer.remote.incarnation())) {
            peer.tellMissed();
        } else if (published) {
            peer.control().missed(peer.remote.incarnation(), false);
        }
    }

    /** Only now is it sure to have heard. */
    void onJoined(Peer peer) {
        incarnations.remove(peer.remote.incarnation());
        stoppedInOrder.remove(peer.remote.name());
    }

    void onStoppedInOrder(Peer peer) {
        stoppedInOrder.add(peer.remote.name());
        if (stoppedInOrder.size() > MAX) {
            stoppedInOrder.remove();
        }
    }

    boolean isSuccessor(Peer peer) {
        return stoppedInOrder.contains(peer.remote.name());
    }
}
