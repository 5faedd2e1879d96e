package dev.weft.broker.internal;

import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The brokers that clients have given up waiting for. Those saw the clients' last broker stop in good order, and reported no gap.
 * So each is told when it joins, ahead of any message.
 */
final class Absentees {
    private static final int MAX = 1024;

    private final Mesh mesh;
    private final Set<Long> incarnations = new LinkedHashSet<>();

    Absentees(Mesh mesh) {
        this.mesh = mesh;
    }

    void onMissed(long incarnation) {
        Peer peer = mesh.find(incarnation);
        if ((peer != null && peer.syncedToken() > 0) || !incarnations.add(incarnation)) {
            return;
        }
        if (incarnations.size() > MAX) {
            incarnations.remove(incarnations.iterator().next());
        }
        if (peer != null) {
            onJoining(peer);
        }
    }

    void onJoining(Peer peer) {
        if (incarnations.contains(peer.remote.incarnation())) {
            peer.control().missed(peer.remote.incarnation());
        }
    }

    /** Only now is it sure to have heard. */
    void onJoined(Peer peer) {
        incarnations.remove(peer.remote.incarnation());
    }
}
