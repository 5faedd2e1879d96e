package dev.weft.fabric.libfabric;

import dev.weft.fabric.FabricException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** The endpoints that one endpoint has links with. Each stays in the address vector until its last link has gone. */
final class Peers implements AutoCloseable {
    private final Map<String, Peer> byName = new HashMap<>();
    private final Endpoint endpoint;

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

        void endVisit() {
            if (gate != null) {
                gate.endVisit();
            }
        }
    }

    Peers(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    Peer acquire(byte[] address) {
        Peer peer = byName.computeIfAbsent(new String(address, StandardCharsets.ISO_8859_1), name -> {
            Gate gate = endpoint.provider().equals(ShmFiles.PROVIDER) ? Gate.ofPeer(ShmFiles.gateOf(name)) : null;
            try {
                return new Peer(name, endpoint.insert(address), gate);
            } catch (FabricException e) {
                CloseHelper.close(gate);
                throw e;
            }
        });
        peer.links++;
        return peer;
    }

    void release(Peer peer) {
        if (--peer.links == 0) {
            byName.remove(peer.name);
            endpoint.remove(peer.number);
            CloseHelper.close(peer.gate);
        }
    }

    @Override
    public void close() {
        byName.values().forEach(peer -> CloseHelper.close(peer.gate));
        byName.clear();
    }
}
