package dev.weft.client.internal;

import dev.weft.protocol.PeerEntry;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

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

    private Set<String> expected = Set.of();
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
                expected = names(peers);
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
        if (!waiting && sinceRefreshNs >= REFRESH_NS) {
            refresh(line);
        } else if (waiting && !asking) {
            asking = true;
            line.listPeers(peers -> {
                asking = false;
                if (peers != null
                        && (leftNs <= 0
                                || expected.stream()
                                        .allMatch(name ->
                                                name.equals(line.broker().name())
                                                        || names(peers).contains(name)))) {
                    waiting = false;
                    expected = names(peers);
                    onOver.run();
                }
            });
        }
    }

    private static Set<String> names(List<PeerEntry> peers) {
        return peers.stream().map(PeerEntry::name).collect(Collectors.toSet());
    }
}
