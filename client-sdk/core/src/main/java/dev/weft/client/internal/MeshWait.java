package dev.weft.client.internal;

import dev.weft.protocol.PeerEntry;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Keeps a client that has reconnected from sending until its new broker has the peers of the old one. A broker that has
 * only just started would drop what had waited, and that behind any gap that their subscribers have been told of. Every
 * method needs the client's lock.
 */
final class MeshWait {
    /** No gap is reported after a stop in good order, so this outlasts a broker's pauses between tries to reach a peer. */
    private static final long LIMIT_NS = TimeUnit.SECONDS.toNanos(5);

    private static final long LIMIT_AFTER_CRASH_NS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long REFRESH_NS = TimeUnit.SECONDS.toNanos(3);

    private List<PeerEntry> expected = List.of();
    private long leftNs;
    private long sinceRefreshNs = REFRESH_NS;
    private boolean waiting;
    private boolean asking;
    private boolean peersHadNoGap;

    boolean isOver() {
        return !waiting;
    }

    /** Notes the broker's peers, unless those of an earlier one are still awaited. */
    void refresh(Line line) {
        sinceRefreshNs = 0;
        line.listPeers(peers -> {
            if (peers != null && !waiting) {
                expected = peers;
            }
        });
    }

    void onBreak(boolean inGoodOrder) {
        peersHadNoGap = inGoodOrder || (waiting && peersHadNoGap);
        waiting = !expected.isEmpty();
        leftNs = inGoodOrder ? LIMIT_NS : LIMIT_AFTER_CRASH_NS;
    }

    /** Is called at a new connection, and then each tick. */
    void poll(Line line, long elapsedNs, Runnable onOver) {
        sinceRefreshNs += elapsedNs;
        leftNs -= elapsedNs;
        if (!waiting && sinceRefreshNs >= REFRESH_NS) {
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
        var present = new HashSet<String>(Set.of(line.broker().name()));
        peers.forEach(peer -> present.add(peer.name()));
        List<PeerEntry> absent =
                expected.stream().filter(peer -> !present.contains(peer.name())).toList();
        if (!absent.isEmpty() && leftNs > 0) {
            return false;
        }
        if (peersHadNoGap) {
            absent.forEach(peer -> line.control.missed(peer.incarnation()));
        }
        waiting = false;
        expected = peers;
        return true;
    }
}
