package dev.weft.broker.internal.discovery;

import dev.weft.broker.MeshSettings;
import dev.weft.broker.internal.mesh.Peer;
import dev.weft.fabric.FabricUrl;
import dev.weft.protocol.gateway.Gateway;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells peers where this broker's gateway listens, and the gateway where theirs do, so that its clients know where else to go. */
public final class GatewayAddresses {
    private final long incarnation;
    private final Map<Peer, List<FabricUrl>> byPeer = new LinkedHashMap<>();
    private @Nullable Gateway gateway;
    private List<FabricUrl> told = List.of();
    private boolean isStale;

    public GatewayAddresses(long incarnation) {
        this.incarnation = incarnation;
    }

    /** Comes before the first peer. */
    public void attach(Gateway listening) {
        gateway = listening;
    }

    public void onPeerJoined(Peer peer) {
        if (gateway != null) {
            gateway.advertised().forEach(url -> peer.control().address(incarnation, url.toString()));
        }
    }

    public void onPeerLeft(Peer peer) {
        byPeer.remove(peer);
        isStale = true;
    }

    /** A peer has fallen silent, come back, begun to stop or changed its links. */
    public void onPeersChanged() {
        isStale = true;
    }

    /** Returns whether it is the address of a gateway like this broker's. */
    public boolean tryLearn(Peer from, FabricUrl url) {
        if (gateway == null || !gateway.capabilities().scheme().equals(url.scheme())) {
            return false;
        }
        List<FabricUrl> known = byPeer.computeIfAbsent(from, peer -> new ArrayList<>());
        if (known.size() < MeshSettings.MAX_ADDRESSES) {
            known.add(url);
            isStale = true;
        }
        return true;
    }

    public void tick() {
        if (gateway == null || !isStale) {
            return;
        }
        isStale = false;
        var usable = new ArrayList<FabricUrl>();
        byPeer.forEach((peer, urls) -> {
            for (int i = 0; i < urls.size() && peer.isLive() && !peer.isStopping; i++) {
                FabricUrl placed = Gossip.place(urls.get(i), "tcp", peer);
                if (placed != null) {
                    urls.set(i, placed);
                    usable.add(placed);
                }
            }
        });
        if (!usable.equals(told)) {
            told = usable;
            gateway.onSiblings(usable);
        }
    }
}
