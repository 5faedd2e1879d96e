package dev.weft.broker.internal.discovery;

import dev.weft.broker.MeshSettings;
import dev.weft.broker.internal.mesh.Peer;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Fabrics;
import dev.weft.protocol.LinkState;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.Wire;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Spreads the routed addresses of brokers, so that one seed is enough to learn a whole mesh. Two brokers that meet tell each other where they listen, and compare digests of the other
 * addresses that they know, so that only what differs is sent. A newcomer's first peers also tell all of theirs, in case it cannot dial them.
 */
public final class Gossip {
    /** A listener on every address of its host is reached at the one that its link comes from. */
    private static final Pattern WILDCARD = Pattern.compile("(?:0\\.0\\.0\\.0|\\[[0:]+])(:\\d+(?:\\?[\\w=;]*)?)");

    private static final Pattern LOOPBACK =
            Pattern.compile("\\w+://(?:127\\.[.\\d]+|\\[[0:]+:1]|localhost):\\d+(?:\\?.*)?");

    private static final int BUCKETS = 64;
    private static final int FIRST_PEERS = 3;
    private static final int MAX_KNOWN = 16 * Wire.MAX_PEERS;

    /** How long a broker counts as known that has been told of, and has not become a peer. */
    private static final int HEARSAY_TICKS = 100;

    private final Fabrics fabrics;
    public final GatewayAddresses gateways;
    private final long incarnation;
    private final Listener listener;
    private final Consumer<FabricUrl> vacated;
    private final Map<Long, Known> brokers = new LinkedHashMap<>();

    private long ticks;

    private List<FabricUrl> own = List.of();

    /** Hears of each address, perhaps more than once. */
    @FunctionalInterface
    public interface Listener {
        void onLearnt(FabricUrl url, long incarnation);
    }

    private static final class Known {
        final long incarnation;
        final List<FabricUrl> unplaced = new ArrayList<>(0);

        /** As it has told them itself, or else as others have. */
        final List<FabricUrl> urls = new ArrayList<>(1);

        @Nullable
        Peer peer;

        boolean isFirstHand;
        boolean isNewcomer;
        int digest;
        long heardTick;

        Known(long incarnation) {
            this.incarnation = incarnation;
        }

        void add(FabricUrl url) {
            if (urls.size() < MeshSettings.MAX_ADDRESSES && !urls.contains(url)) {
                urls.add(url);
                digest += Long.hashCode(incarnation * url.toString().hashCode());
            }
        }

        int bucket() {
            return (int) incarnation & (BUCKETS - 1);
        }
    }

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
        brokers.computeIfAbsent(newcomer.remote.incarnation(), Known::new).peer = newcomer;
    }

    /** Of the addresses of all other brokers. */
    public byte[] digestFor(Peer peer) {
        var sums = ByteBuffer.allocate(BUCKETS * Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        for (Known known : brokers.values()) {
            int at = known.bucket() * Integer.BYTES;
            sums.putInt(at, sums.getInt(at) + (peer.equals(known.peer) ? 0 : known.digest));
        }
        return sums.array();
    }

    /** If the peer has few others, it is new to the mesh, and all hear of its addresses. */
    public void onPeerCount(Peer from, int itsPeers) {
        Known known = brokers.get(from.remote.incarnation());
        if (known != null && from.equals(known.peer)) {
            known.isNewcomer = itsPeers <= FIRST_PEERS;
            if (known.isFirstHand) {
                known.urls.forEach(url -> spread(known, url));
            }
        }
    }

    /** Answers with the addresses that the peer may lack. */
    public void onDigest(Peer from, byte[] digest) {
        byte[] ours = digestFor(from);
        if (digest.length != ours.length) {
            throw new ProtocolException("a digest has a wrong length");
        }
        for (Known known : brokers.values()) {
            int at = known.bucket() * Integer.BYTES;
            if (known.isFirstHand
                    && !from.equals(known.peer)
                    && !Arrays.equals(ours, at, at + Integer.BYTES, digest, at, at + Integer.BYTES)) {
                known.urls.forEach(url -> from.control().address(known.incarnation, url.toString()));
            }
        }
    }

    public void onPeerLeft(Peer peer, boolean inOrder) {
        gateways.onPeerLeft(peer);
        Known known = brokers.get(peer.remote.incarnation());
        if (known == null || !peer.equals(known.peer)) {
            return;
        }
        brokers.remove(known.incarnation);

        if (inOrder && known.isFirstHand) {
            known.urls.forEach(vacated);
        }
    }

    public void onAddress(Peer from, long owner, String text) {
        FabricUrl url;
        try {
            url = FabricUrl.parse(text);
        } catch (FabricException e) {
            throw new ProtocolException("an address is no URL");
        }
        if (owner == incarnation
                || !fabrics.isRouted(url)
                || !meansTheSameHere(url, from)
                || gateways.tryLearn(from, url)) {
            return;
        }
        Known known = brokers.size() < MAX_KNOWN ? brokers.computeIfAbsent(owner, Known::new) : brokers.get(owner);
        if (known == null) {
            return;
        }
        if (owner != from.remote.incarnation()) {
            listener.onLearnt(url, owner);
            known.heardTick = ticks;
            if (!known.isFirstHand) {
                known.add(url);
            }
        } else if (!tryPlace(known, url) && known.unplaced.size() < MeshSettings.MAX_ADDRESSES) {

            known.unplaced.add(url);
        }
    }

    /** A new link may show where an address with a wildcard is. */
    public void onLinksChanged(long peer) {
        gateways.onPeersChanged();
        Known known = brokers.get(peer);
        if (known != null) {
            known.unplaced.removeIf(url -> tryPlace(known, url));
        }
    }

    public void tick() {
        gateways.tick();
        if (++ticks % HEARSAY_TICKS == 0) {
            brokers.values().removeIf(known -> known.peer == null && ticks - known.heardTick > HEARSAY_TICKS);
        }
    }

    private boolean tryPlace(Known known, FabricUrl url) {
        FabricUrl placed = place(url, url.scheme(), Objects.requireNonNull(known.peer));
        if (placed == null) {
            return false;
        }
        if (!known.isFirstHand) {
            known.isFirstHand = true;
            known.urls.clear();
            known.digest = 0;
        }
        known.add(placed);
        if (known.urls.contains(placed)) {
            listener.onLearnt(placed, known.incarnation);
            spread(known, placed);
        }
        return true;
    }

    private void spread(Known known, FabricUrl url) {
        if (!known.isNewcomer) {
            return;
        }
        for (Known other : brokers.values()) {
            if (other.peer != null && !other.equals(known)) {
                other.peer.control().address(known.incarnation, url.toString());
            }
        }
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
