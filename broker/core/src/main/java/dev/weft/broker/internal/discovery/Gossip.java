package dev.weft.broker.internal.discovery;

import dev.weft.broker.MeshSettings;
import dev.weft.broker.internal.mesh.Peer;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Fabrics;
import dev.weft.protocol.LinkState;
import dev.weft.protocol.ProtocolException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Spreads the routed addresses of brokers, so that one seed is enough to learn a whole mesh. A broker tells its peers where
 * it listens, and each of them tells its other peers.
 */
public final class Gossip {
    /** A listener on every address of its host is reached at the one that its link comes from. */
    private static final Pattern WILDCARD = Pattern.compile("(?:0\\.0\\.0\\.0|\\[[0:]+])(:\\d+(?:\\?[\\w=;]*)?)");

    private static final Pattern LOOPBACK =
            Pattern.compile("\\w+://(?:127\\.[.\\d]+|\\[[0:]+:1]|localhost):\\d+(?:\\?.*)?");

    private final Fabrics fabrics;
    public final GatewayAddresses gateways;
    private final long incarnation;
    private final Listener listener;
    private final Consumer<FabricUrl> vacated;
    private final Map<Peer, Known> peers = new LinkedHashMap<>();
    private List<FabricUrl> own = List.of();

    /** Hears of each address, perhaps more than once. */
    @FunctionalInterface
    public interface Listener {
        void onLearnt(FabricUrl url, long incarnation);
    }

    private record Known(List<FabricUrl> unplaced, List<FabricUrl> placed) {}

    /** The consumer hears of the addresses of each peer that stops in good order. */
    public Gossip(Fabrics fabrics, long incarnation, Listener listener, Consumer<FabricUrl> vacated) {
        this.vacated = vacated;
        gateways = new GatewayAddresses(incarnation);
        this.fabrics = fabrics;
        this.incarnation = incarnation;
        this.listener = listener;
    }

    public void advertise(List<FabricUrl> urls) {
        own = urls.stream()
                .filter(fabrics::isRouted)
                .limit(MeshSettings.MAX_ADDRESSES)
                .toList();
    }

    public void onPeerJoined(Peer newcomer) {
        gateways.onPeerJoined(newcomer);
        own.forEach(url -> newcomer.control().address(incarnation, url.toString()));
        peers.forEach((peer, known) ->
                known.placed.forEach(url -> newcomer.control().address(peer.remote.incarnation(), url.toString())));
        peers.put(newcomer, new Known(new ArrayList<>(), new ArrayList<>()));
    }

    public void onPeerLeft(Peer peer, boolean inOrder) {
        gateways.onPeerLeft(peer);
        Known known = peers.remove(peer);
        if (known != null && inOrder) {
            known.placed.forEach(vacated);
        }
    }

    public void onAddress(Peer from, long owner, String text) {
        FabricUrl url;
        try {
            url = FabricUrl.parse(text);
        } catch (FabricException e) {
            throw new ProtocolException("an address is no URL");
        }
        Known known = peers.get(from);
        if (known == null
                || owner == incarnation
                || !fabrics.isRouted(url)
                || !meansTheSameHere(url, from)
                || gateways.tryLearn(from, url)) {
            return;
        }
        if (owner != from.remote.incarnation()) {
            listener.onLearnt(url, owner);
        } else if (known.unplaced.size() + known.placed.size() < MeshSettings.MAX_ADDRESSES) {
            known.unplaced.add(url);
        }
    }

    public void tick() {
        gateways.tick();
        peers.forEach((peer, known) -> known.unplaced.removeIf(url -> {
            FabricUrl placed = place(url, url.scheme(), peer);
            if (placed != null) {
                known.placed.add(placed);
                listener.onLearnt(placed, peer.remote.incarnation());
                peers.keySet().forEach(other -> other.control().address(peer.remote.incarnation(), placed.toString()));
            }
            return placed != null;
        }));
    }

    private static boolean meansTheSameHere(FabricUrl url, Peer teller) {
        return !LOOPBACK.matcher(url.toString()).matches()
                || teller.session().links().stream()
                        .anyMatch(
                                state -> LOOPBACK.matcher(state.link().remote()).matches());
    }

    /** Null while the URL has a wildcard, and no link of this scheme shows the peer's host. */
    static @Nullable FabricUrl place(FabricUrl url, String scheme, Peer peer) {
        var wildcard = WILDCARD.matcher(url.address());
        if (!wildcard.matches()) {
            return url;
        }
        for (LinkState state : peer.session().links()) {
            String remote = state.link().remote();
            if (remote.startsWith(scheme + "://")) {
                return FabricUrl.parse(
                        url.scheme() + remote.substring(scheme.length(), remote.lastIndexOf(':')) + wildcard.group(1));
            }
        }
        return null;
    }
}
