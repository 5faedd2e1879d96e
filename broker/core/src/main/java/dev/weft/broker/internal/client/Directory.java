package dev.weft.broker.internal.client;

import dev.weft.broker.internal.mesh.Mesh;
import dev.weft.broker.internal.mesh.Peer;
import dev.weft.broker.internal.routing.Endpoint;
import dev.weft.broker.internal.session.SessionEndpoint;
import dev.weft.protocol.sbe.Role;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Where each client of the mesh is, so that replies can find it, and who must hear when it has gone. */
public final class Directory {
    private final Mesh mesh;
    private final Long2ObjectHashMap<SessionEndpoint> places = new Long2ObjectHashMap<>();

    /** Two brokers may both tell a newcomer of a client that is moving between them. One of them soon takes it back. */
    private final Long2ObjectHashMap<SessionEndpoint> secondPlaces = new Long2ObjectHashMap<>();

    private final Set<Client> local = new LinkedHashSet<>();
    private final Map<Long, Set<Client>> watchers = new HashMap<>();

    private @Nullable Resident resident;

    /** A party to calls that lives in this broker, with no session: its store. */
    public interface Resident extends Endpoint {
        long id();

        void onClientGone(long clientId);

        void onPeerMet();
    }

    public Directory(Mesh mesh) {
        this.mesh = mesh;
    }

    /** The client's session, or the peer that has that. */
    @Nullable
    public SessionEndpoint find(long clientId) {
        return places.get(clientId);
    }

    /** The incarnation of the peer that has the client, or zero unless there is just one such. */
    long onlyPeerOf(long clientId) {
        return find(clientId) instanceof Peer peer && !secondPlaces.containsKey(clientId)
                ? peer.remote.incarnation()
                : 0;
    }

    public int size() {
        return places.size();
    }

    public @Nullable Resident residentOf(long clientId) {
        return resident != null && resident.id() == clientId ? resident : null;
    }

    public void settle(Resident newcomer) {
        resident = newcomer;
        mesh.tell(peer -> peer.control().presence(newcomer.id(), true));
    }

    /** Its end is told behind its last replies. */
    public void unsettle() {
        long id = Objects.requireNonNull(resident).id();
        resident = null;
        tellWatchers(id);
        mesh.tell(peer -> peer.sendQueue.fence(() -> peer.control().presence(id, false)));
    }

    public void onPeerMet() {
        if (resident != null) {
            resident.onPeerMet();
        }
    }

    /** A client that is moving here is placed by its cut instead. */
    public void add(Client client) {
        local.add(client);
        if (client.remote.role() == Role.CLIENT) {
            place(client.id(), client);
            mesh.tell(peer -> peer.control().presence(client.id(), true));
        }
    }

    public void remove(Client client) {
        local.remove(client);
        for (long watched : client.watched) {
            watchers.computeIfPresent(watched, (id, all) -> all.remove(client) && all.isEmpty() ? null : all);
        }
        SessionEndpoint place = find(client.id());
        onGone(client.id(), client);
        if (client.equals(place) || (place != null && place.isPeer() && client.hasMoved())) {
            mesh.tell(peer -> {
                Runnable tell = () -> peer.control().presence(client.id(), false);
                if (client.hasReplied) {
                    peer.sendQueue.fence(tell);
                } else {
                    tell.run();
                }
            });
        }
    }

    void watch(Client watcher, long clientId) {
        if (find(clientId) == null && residentOf(clientId) == null) {
            watcher.onGone(clientId);
        } else if (watcher.watched.add(clientId)) {
            watchers.computeIfAbsent(clientId, id -> new LinkedHashSet<>()).add(watcher);
        }
    }

    void place(long clientId, SessionEndpoint endpoint) {
        places.put(clientId, endpoint);
        secondPlaces.remove(clientId);
    }

    public void onPresent(long clientId, Peer peer) {
        SessionEndpoint known = places.get(clientId);
        if (!peer.equals(known)) {
            (known == null ? places : secondPlaces).put(clientId, peer);
        }
    }

    /** Changes nothing if the client has moved on from there. */
    public void onGone(long clientId, SessionEndpoint from) {
        SessionEndpoint second = secondPlaces.get(clientId);
        if (from.equals(second)) {
            secondPlaces.remove(clientId);
        } else if (from.equals(places.get(clientId)) && second != null) {
            place(clientId, second);
        } else if (from.equals(places.get(clientId))) {
            places.remove(clientId);
            tellWatchers(clientId);
            if (resident != null) {
                resident.onClientGone(clientId);
            }
        }
    }

    public void onPeerJoined(Peer peer) {
        if (resident != null) {
            peer.control().presence(resident.id(), true);
        }
        for (Client client : local) {
            if (client.equals(find(client.id()))) {
                peer.control().presence(client.id(), true);
            }
        }
    }

    public void onPeerSilent(Peer peer) {
        local.forEach(client -> client.onPeerSilent(peer));
    }

    public void tellClients(Consumer<Client> telling) {
        local.forEach(telling);
    }

    public void onPeerLeft(Peer peer, boolean inOrder) {
        List.copyOf(places.keySet()).forEach(clientId -> onGone(clientId, peer));
        if (!inOrder) {
            local.forEach(Client::onPeerLost);
        }
    }

    private void tellWatchers(long clientId) {
        Objects.requireNonNullElse(watchers.remove(clientId), Set.<Client>of())
                .forEach(client -> client.onGone(clientId));
    }
}
