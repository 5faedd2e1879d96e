package dev.weft.fabric.libfabric;

import dev.weft.fabric.FabricException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * The endpoints that one endpoint has links with. Each stays in the address vector until its last link has gone, and on shm until it
 * is gone itself: in libfabric 2.6 a message that waits here points into its sender's memory, which the removal unmaps.
 */
final class Peers implements AutoCloseable {
    private static final long PRUNE_INTERVAL_NS = TimeUnit.SECONDS.toNanos(1);

    private final List<Peer> unlinked = new ArrayList<>();
    private final Map<String, Peer> byName = new HashMap<>();
    private final Endpoint endpoint;
    private final @Nullable Housemate housemate;
    private long prunedNs;

    static final class Peer {
        private final String name;
        private final long number;
        private final @Nullable Gate gate;
        private int links;

        private Peer(String name, long number, @Nullable Gate gate) {
            this.name = name;
            this.number = number;
            this.gate = gate;
        }

        long number() {
            return number;
        }

        /** Whether the provider may be asked to reach this peer now. If so, {@link #endVisit} follows. */
        boolean visit(int linkId) {
            return gate == null || gate.visit(linkId);
        }

        void knock() {
            if (gate != null) {
                gate.knock();
            }
        }

        void endVisit() {
            if (gate != null) {
                gate.endVisit();
            }
        }
    }

    Peers(Endpoint endpoint) {
        this.endpoint = endpoint;
        housemate = endpoint.provider().equals(ShmFiles.PROVIDER) ? Housemate.arrive(endpoint.name()) : null;
    }

    Peer acquire(byte[] address) {
        Peer peer = byName.computeIfAbsent(text(address), name -> {
            Gate gate = null;
            if (housemate != null) {
                // In this order: if the gate is still there afterwards, the peer had not begun to close.
                housemate.meet(address);
                gate = Gate.ofPeer(ShmFiles.gateOf(name));
            }
            try {
                return new Peer(name, endpoint.insert(address), gate);
            } catch (FabricException e) {
                CloseHelper.close(gate);
                throw e;
            }
        });
        unlinked.remove(peer);
        peer.links++;
        return peer;
    }

    void release(Peer peer) {
        if (--peer.links > 0) {
            return;
        }
        if (housemate == null) {
            remove(peer);
        } else {
            unlinked.add(peer);
        }
    }

    /** While this is so, the completion queue may not be read. */
    boolean owesIntroduction() {
        return housemate != null && !housemate.strangers.isEmpty();
    }

    /** Tries to make the provider ask the next stranger for a connection, by sending it a header of zeroes, which names no link. */
    void introduce(Endpoint.Region zeroes, int offset) {
        Queue<byte[]> strangers = Objects.requireNonNull(housemate).strangers;
        Peer peer;
        try {
            peer = acquire(strangers.element());
        } catch (FabricException e) {
            // It has closed, or there is no room for it. Any link to it fails in the same way.
            strangers.remove();
            return;
        }
        if (peer.visit(Endpoint.MAX_PEERS)) {
            endpoint.inject(zeroes, offset, Header.BYTES, peer.number);
            peer.endVisit();
            strangers.remove();
        }
        release(peer);
        if (ShmFiles.isGone(ShmFiles.gateOf(peer.name))) {
            strangers.removeIf(address -> text(address).equals(peer.name));
        }
    }

    /**
     * Removes the shm peers that have no link and are gone. The owner calls it when it has taken every message, and its gate tells
     * whether that is still so once a peer is known to send no more.
     */
    void prune(Gate own, long nowNs) {
        if (unlinked.isEmpty() || nowNs - prunedNs < PRUNE_INTERVAL_NS) {
            return;
        }
        prunedNs = nowNs;
        for (Peer peer : List.copyOf(unlinked)) {
            if (ShmFiles.isGone(ShmFiles.gateOf(peer.name)) && own.isUntouched()) {
                unlinked.remove(peer);
                remove(peer);
                Objects.requireNonNull(housemate).forget(peer.name.getBytes(StandardCharsets.ISO_8859_1));
            }
        }
    }

    /** Closes the endpoint too, as soon as its peers in this process allow. */
    @Override
    public void close() {
        byName.values().forEach(peer -> CloseHelper.close(peer.gate));
        byName.clear();
        if (housemate == null) {
            endpoint.close();
        } else {
            housemate.leave(endpoint::close);
        }
    }

    private void remove(Peer peer) {
        byName.remove(peer.name);
        endpoint.remove(peer.number);
        CloseHelper.close(peer.gate);
    }

    private static String text(byte[] address) {
        return new String(address, StandardCharsets.ISO_8859_1);
    }
}
