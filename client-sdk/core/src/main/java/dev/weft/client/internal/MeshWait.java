package dev.weft.client.internal;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * After a broker has stopped in good order, its peers report no gap. So a client that comes back sends nothing until its
 * new broker has the same peers, or what had waited would miss their subscribers. Every method needs the client's lock.
 */
final class MeshWait {
    /** Longer than the pause between a broker's tries to reach a peer. One that takes longer may be gone for good. */
    private static final long LIMIT_NS = TimeUnit.SECONDS.toNanos(5);

    private final Set<String> expected = new HashSet<>();
    private long waitedNs;
    private boolean asking;

    void remember(Line leaving) {
        waitedNs = 0;
        leaving.listPeers(peers -> {
            if (peers != null) {
                peers.forEach(peer -> expected.add(peer.name()));
            }
        });
    }

    boolean isOver() {
        return expected.isEmpty();
    }

    /** Asks the broker, and acts once it has them all. */
    void poll(Line line, long elapsedNs, Runnable onOver) {
        waitedNs += elapsedNs;
        if (asking) {
            return;
        }
        asking = true;
        line.listPeers(peers -> {
            asking = false;
            if (peers == null) {
                return;
            }
            var missing = new HashSet<>(expected);
            missing.remove(line.broker().name());
            peers.forEach(peer -> missing.remove(peer.name()));
            if (missing.isEmpty() || waitedNs >= LIMIT_NS) {
                expected.clear();
                onOver.run();
            }
        });
    }
}
