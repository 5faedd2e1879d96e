package dev.weft.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.broker.PeerStatus;
import dev.weft.protocol.Identity;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The peers, and what they have been told that this broker wants. Each pattern is told once, however many want it. */
final class Mesh {
    private final List<Peer> peers = new ArrayList<>();
    private final Map<String, Integer> subscribersByPattern = new LinkedHashMap<>();
    private long lastToken;
    private boolean syncDue;

    int size() {
        return peers.size();
    }

    /** The living session with this incarnation, if there is one. */
    @Nullable
    Peer find(Identity remote) {
        for (Peer peer : peers) {
            if (peer.remote.incarnation() == remote.incarnation()
                    && peer.session().endReason() == null) {
                return peer;
            }
        }
        return null;
    }

    void add(Peer newcomer) {
        for (Peer peer : peers) {
            // Names need not be unique, but a namesake with no link is not worth waiting for.
            if (peer.remote.name().equals(newcomer.remote.name())
                    && peer.session().wasOpened()
                    && peer.session().link() == null) {
                peer.session().end("It was restarted.");
            }
        }
        peers.add(newcomer);
        subscribersByPattern.keySet().forEach(pattern -> newcomer.control().interest(true, pattern.getBytes(UTF_8)));
        syncDue = true;
    }

    void remove(Party party) {
        peers.remove(party);
    }

    /** Counts one more subscriber, and returns the token that {@link #hasSynced} once every peer knows. */
    long want(byte[] pattern) {
        if (subscribersByPattern.merge(new String(pattern, UTF_8), 1, Integer::sum) == 1) {
            peers.forEach(peer -> peer.control().interest(true, pattern));
        }
        syncDue = true;
        return lastToken + 1;
    }

    void stopWanting(byte[] pattern) {
        if (subscribersByPattern.computeIfPresent(
                        new String(pattern, UTF_8), (key, count) -> count == 1 ? null : count - 1)
                == null) {
            peers.forEach(peer -> peer.control().interest(false, pattern));
        }
    }

    boolean hasSynced(long token) {
        for (int i = 0; i < peers.size(); i++) {
            Peer peer = peers.get(i);
            if (peer.session().wasOpened() && peer.syncedToken() < token) {
                return false;
            }
        }
        return true;
    }

    /** Sends one sync for all the changes of this cycle. */
    void doWork() {
        if (syncDue) {
            syncDue = false;
            lastToken++;
            peers.forEach(peer -> peer.control().sync(lastToken));
        }
    }

    void sayGoodbye(boolean clientsLeftInOrder) {
        peers.forEach(peer -> peer.sayGoodbye(clientsLeftInOrder));
    }

    List<PeerStatus> status() {
        return peers.stream().filter(Peer::isConnected).map(Peer::status).toList();
    }
}
