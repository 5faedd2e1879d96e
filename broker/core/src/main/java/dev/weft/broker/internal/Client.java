package dev.weft.broker.internal;

import dev.weft.broker.DropReason;
import dev.weft.fabric.Link;
import dev.weft.protocol.Identity;
import dev.weft.protocol.PeerEntry;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.sbe.Trouble;
import java.lang.System.Logger.Level;
import java.util.List;
import org.agrona.collections.Int2ObjectHashMap;

/** A connected service. */
final class Client extends Party {
    private static final System.Logger LOG = System.getLogger(Client.class.getName());
    private static final int MAX_SUBSCRIPTIONS = 200_000;

    private final Subscriptions all;
    private final Mesh mesh;
    private final Int2ObjectHashMap<Subscription> own = new Int2ObjectHashMap<>();

    Client(Identity remote, long sessionId, Link link, Hub hub, Subscriptions all, Mesh mesh) {
        super(remote, sessionId, link, hub);
        this.all = all;
        this.mesh = mesh;
    }

    @Override
    public void onSubscribe(int subscriptionId, int credit, byte[] pattern) {
        if (own.containsKey(subscriptionId)) {
            throw new ProtocolException("the subscription id " + subscriptionId + " is in use");
        }
        if (own.size() >= MAX_SUBSCRIPTIONS || all.size() >= Subscriptions.MAX) {
            control()
                    .notice(
                            subscriptionId,
                            Trouble.LIMIT,
                            "A client may have %d subscriptions, and a broker %d. Cancel some, or use wildcards."
                                    .formatted(MAX_SUBSCRIPTIONS, Subscriptions.MAX));
            return;
        }
        var subscription = new Subscription(this, subscriptionId, credit, pattern);
        own.put(subscriptionId, subscription);
        all.add(subscription);
    }

    /** The id may be that of a subscription which the broker has ended meanwhile; likewise for credit. */
    @Override
    public void onUnsubscribe(int subscriptionId) {
        end(subscriptionId, DropReason.SUBSCRIBER_GONE);
    }

    @Override
    public void onCredit(int subscriptionId, int bytes) {
        Subscription subscription = own.get(subscriptionId);
        if (subscription != null) {
            subscription.outlet().addCredit(bytes);
        }
    }

    @Override
    public void onListPeers() {
        control()
                .peerList(mesh.status().stream()
                        .map(peer -> new PeerEntry(peer.name(), peer.fabric(), peer.address(), peer.roundTripNs()))
                        .toList());
    }

    @Override
    public void onGoodbye(boolean complete) {
        session().end("It stopped.");
    }

    void end(int subscriptionId, DropReason reason) {
        Subscription subscription = own.remove(subscriptionId);
        if (subscription != null) {
            all.remove(subscription, reason);
        }
    }

    @Override
    void onEnded(String reason) {
        List.copyOf(own.keySet()).forEach(id -> end(id, DropReason.SUBSCRIBER_GONE));
        LOG.log(
                session().wasCutOff() ? Level.WARNING : Level.DEBUG,
                () -> "Client " + remote.name() + " left: " + reason);
    }
}
