package dev.weft.broker.internal;

import dev.weft.protocol.sbe.Role;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Where each client of the mesh is, so that replies can find it, and who must hear when it has gone. */
final class Directory {
    private final Mesh mesh;
    private final Long2ObjectHashMap<Party> places = new Long2ObjectHashMap<>();

    /** Two brokers may both tell a newcomer of a client that is moving between them. One of them soon takes it back. */
    private final Long2ObjectHashMap<Party> secondPlaces = new Long2ObjectHashMap<>();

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
        Party place = find(client.id());
        onGone(client.id(), client);
        if (client.equals(place) || (place != null && place.isPeer() && client.hasMoved())) {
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
        secondPlaces.remove(clientId);
    }

    void onPresent(long clientId, Peer peer) {
        Party known = places.get(clientId);
        if (!peer.equals(known)) {
            (known == null ? places : secondPlaces).put(clientId, peer);
        }
    }

    /** Changes nothing if the client has moved on from there. */
    void onGone(long clientId, Party from) {
        Party second = secondPlaces.get(clientId);
        if (from.equals(second)) {
            secondPlaces.remove(clientId);
        } else if (from.equals(places.get(clientId)) && second != null) {
            place(clientId, second);
        } else if (from.equals(places.get(clientId))) {
            places.remove(clientId);
            local.forEach(client -> client.onGone(clientId));
        }
    }

    void onPeerJoined(Peer peer) {
        for (Client client : local) {
            if (client.equals(find(client.id()))) {
                peer.control().presence(client.id(), true);
            }
        }
    }

    void onPeerSilent(Peer peer) {
        local.forEach(client -> client.onPeerSilent(peer));
    }

    void tellClients(Consumer<Client> telling) {
        local.forEach(telling);
    }

    void onPeerLeft(Peer peer, boolean inOrder) {
        List.copyOf(places.keySet()).forEach(clientId -> onGone(clientId, peer));
        if (!inOrder) {
            local.forEach(Client::onPeerLost);
        }
    }
}
