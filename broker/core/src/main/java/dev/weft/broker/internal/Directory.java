package dev.weft.broker.internal;

import dev.weft.protocol.sbe.Role;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Where each client of the mesh is, so that replies can find it, and who must hear when it has gone. */
final class Directory {
    private final Mesh mesh;
    private final Long2ObjectHashMap<Party> places = new Long2ObjectHashMap<>();
    private final Set<Client> local = new LinkedHashSet<>();

    Directory(Mesh mesh) {
        this.mesh = mesh;
    }

    /** The client's session, or the peer that has that. */
    @Nullable
    Party find(long clientId) {
        return places.get(clientId);
    }

    int size() {
        return places.size();
    }

    /** A client that is moving here is placed by its cut instead. */
    void add(Client client) {
        local.add(client);
        if (client.remote.role() == Role.CLIENT) {
            place(client.id(), client);
            mesh.tell(peer -> peer.control().presence(client.id(), true));
        }
    }

    void remove(Client client) {
        local.remove(client);
        if (onGone(client.id(), client)) {
            mesh.tell(peer -> {
                Runnable tell = () -> peer.control().presence(client.id(), false);
                if (client.hasReplied) {
                    peer.outlet.fence(tell);
                } else {
                    tell.run();
                }
            });
        }
    }

    void place(long clientId, Party party) {
        places.put(clientId, party);
    }

    /** Returns false, and does nothing, if the client has moved on from there. */
    boolean onGone(long clientId, Party from) {
        if (!from.equals(places.get(clientId))) {
            return false;
        }
        places.remove(clientId);
        local.forEach(client -> client.onGone(clientId));
        return true;
    }

    void onPeerJoined(Peer peer) {
        for (Client client : local) {
            if (client.equals(find(client.id()))) {
                peer.control().presence(client.id(), true);
            }
        }
    }

    void onPeerLeft(Peer peer, boolean inOrder) {
        List.copyOf(places.keySet()).forEach(clientId -> onGone(clientId, peer));
        if (!inOrder) {
            local.forEach(Client::onPeerLost);
        }
    }
}
