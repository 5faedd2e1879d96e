package dev.weft.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.broker.DropReason;
import dev.weft.fabric.Text;
import dev.weft.protocol.sbe.Trouble;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;

/** The life of a broker's subscriptions: becoming active, being told of gaps, and stalling. */
final class Subscriptions {
    static final int MAX = 1_000_000;

    private static final System.Logger LOG = System.getLogger(Subscriptions.class.getName());

    private final Hub hub;
    private final Mesh mesh;
    private final Duration stallLimit;
    private final Map<Outlet, Subscription> byOutlet = new LinkedHashMap<>();
    private final ArrayDeque<Subscription> becomingActive = new ArrayDeque<>();

    Subscriptions(Hub hub, Mesh mesh, Duration stallLimit) {
        this.hub = hub;
        this.mesh = mesh;
        this.stallLimit = stallLimit;
    }

    int size() {
        return byOutlet.size();
    }

    void add(Subscription subscription) {
        byOutlet.put(subscription.outlet(), subscription);
        hub.router().add(subscription.interest);
        subscription.syncToken = mesh.want(subscription.interest.pattern);
        becomingActive.add(subscription);
    }

    void remove(Subscription subscription, DropReason reason) {
        subscription.ended = true;
        byOutlet.remove(subscription.outlet());
        hub.router().remove(subscription.interest);
        mesh.stopWanting(subscription.interest.pattern);
        subscription.outlet().close(reason);
    }

    /** Any subscription may have been waiting for what a lost peer had, so all are told. */
    void reportGap(String detail) {
        hub.counters().countGap();
        byOutlet.keySet().forEach(outlet -> outlet.reportGap(detail));
    }

    /** Confirms the subscriptions that every peer now knows of. */
    int doWork() {
        int work = 0;
        while (!becomingActive.isEmpty() && mesh.hasSynced(becomingActive.element().syncToken)) {
            Subscription subscription = becomingActive.remove();
            if (!subscription.ended) {
                subscription.client.control().subscribed(subscription.id);
            }
            work++;
        }
        return work;
    }

    void tick(long elapsedNs) {
        boolean memoryExhausted = hub.budget().pollExhausted();
        for (Outlet outlet : hub.backlog().outlets()) {
            Subscription subscription = byOutlet.get(outlet);
            if (subscription != null && subscription.stalledNs(elapsedNs, memoryExhausted) >= stallLimit.toNanos()) {
                endStalled(subscription);
            }
        }
    }

    private void endStalled(Subscription subscription) {
        String detail =
                "The subscription to %s took no message for %d s while publishers waited for it, and was ended. Make the subscriber keep up, or raise the broker's stall-limit."
                        .formatted(
                                Text.quoted(new String(subscription.interest.pattern, UTF_8)), stallLimit.toSeconds());
        Client client = subscription.client;
        LOG.log(Level.WARNING, () -> "Client " + client.remote.name() + ": " + detail);
        client.end(subscription.id, DropReason.SUBSCRIBER_STALLED);
        client.control().notice(subscription.id, Trouble.STALLED, detail);
    }
}
