package dev.weft.client.internal;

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
    void refresh(Line line) {
        sinceRefreshNs = 0;
        line.listPeers(peers -> {
            if (peers != null && !waiting) {
                expect(line, peers);
            }
        });
    }

    void onBreak(boolean inGoodOrder) {

        waiting = !expected.isEmpty();
        leftNs = inGoodOrder ? LIMIT_NS : LIMIT_AFTER_CRASH_NS;
    }

    /** Is called at a new connection, and then each tick. */
    void poll(Line line, long elapsedNs, Runnable onOver) {
        sinceRefreshNs += elapsedNs;
        leftNs -= elapsedNs;
        if (!waiting && sinceRefreshNs >= REFRESH_NS && !line.channel.session().isDormant()) {
            refresh(line);
        } else if (waiting && !asking) {
            asking = true;
            line.listPeers(peers -> {
                asking = false;
                if (peers != null && endsWith(line, peers)) {
                    onOver.run();
                }
            });
        }
    }

    private boolean endsWith(Line line, List<PeerEntry> peers) {
        if (!absent(line, peers).isEmpty() && leftNs > 0) {
            return false;
        }
        waiting = false;
        expect(line, peers);
        return true;
    }

    /** A peer that has restarted is known by its name. Names need not be unique, so each newcomer stands for one peer at most. */
    private List<PeerEntry> absent(Line line, List<PeerEntry> peers) {
        Map<Long, String> newcomers =
                new HashMap<>(Map.of(line.broker().incarnation(), line.broker().name()));
        peers.forEach(peer -> newcomers.put(peer.incarnation(), peer.name()));
        List<PeerEntry> absent = new ArrayList<>(expected);
        absent.removeIf(peer -> newcomers.remove(peer.incarnation()) != null);
        newcomers.values().remove(brokerName);
        absent.removeIf(peer -> newcomers.values().remove(peer.name()));
        return absent;
    }

    private void expect(Line line, List<PeerEntry> peers) {
        expected = peers;
        brokerName = line.broker().name();
    }
}
