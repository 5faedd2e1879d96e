package dev.weft.client.internal.connection;

import dev.weft.protocol.PeerEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Keeps a client that has reconnected from sending until its new broker has the peers of the old one. A broker that has
 * only just started waits a moment by itself, but cannot know whom the client has seen. Every
 * method needs the client's lock.
 */
final class MeshWait {
    /** After a stop in good order. It outlasts a broker's pauses between tries to reach a peer. */
    private static final long LIMIT_NS = TimeUnit.SECONDS.toNanos(5);

    private static final long LIMIT_AFTER_CRASH_NS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long REFRESH_NS = TimeUnit.SECONDS.toNanos(3);

    /** A longer list is asked for less often. */
    private static final int PEERS_PER_REFRESH = 50;

    private List<PeerEntry> expected = List.of();
    private String brokerName = "";
    private long leftNs;
    private long sinceRefreshNs = REFRESH_NS;
    private boolean waiting;
    private boolean asking;

    boolean isOver() {
        return !waiting;
    }

    /** Notes the broker's peers, unless those of an earlier one are still awaited. */
    void refresh(BrokerConnection connection) {
        sinceRefreshNs = 0;
        connection.listPeers(peers -> {
            if (peers != null && !waiting) {
                expect(connection, peers);
            }
        });
    }

    void onBreak(boolean inGoodOrder) {

        waiting = !expected.isEmpty();
        leftNs = inGoodOrder ? LIMIT_NS : LIMIT_AFTER_CRASH_NS;
    }

    /** Is called at a new connection, and then each tick. */
    void poll(BrokerConnection connection, long elapsedNs, Runnable onOver) {
        sinceRefreshNs += elapsedNs;
        leftNs -= elapsedNs;
        if (!waiting
                && sinceRefreshNs >= REFRESH_NS * (1 + expected.size() / PEERS_PER_REFRESH)
                && !connection.channel.session().isDormant()) {
            refresh(connection);
        } else if (waiting && !asking) {
            asking = true;
            connection.listPeers(peers -> {
                asking = false;
                if (peers != null && endsWith(connection, peers)) {
                    onOver.run();
                }
            });
        }
    }

    private boolean endsWith(BrokerConnection connection, List<PeerEntry> peers) {
        if (!absent(connection, peers).isEmpty() && leftNs > 0) {
            return false;
        }
        waiting = false;
        expect(connection, peers);
        return true;
    }

    /** A peer that has restarted is known by its name. Names need not be unique, so each newcomer stands for one peer at most. */
    private List<PeerEntry> absent(BrokerConnection connection, List<PeerEntry> peers) {
        Map<Long, String> newcomers = new HashMap<>(
                Map.of(connection.broker().incarnation(), connection.broker().name()));
        peers.forEach(peer -> newcomers.put(peer.incarnation(), peer.name()));
        List<PeerEntry> absent = new ArrayList<>(expected);
        absent.removeIf(peer -> newcomers.remove(peer.incarnation()) != null);
        newcomers.values().remove(brokerName);
        absent.removeIf(peer -> newcomers.values().remove(peer.name()));
        return absent;
    }

    private void expect(BrokerConnection connection, List<PeerEntry> peers) {
        expected = peers;
        brokerName = connection.broker().name();
    }
}
