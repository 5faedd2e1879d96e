package dev.weft.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.broker.DropReason;
import dev.weft.fabric.Loggers;
import dev.weft.fabric.Text;
import dev.weft.protocol.sbe.Trouble;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** The life of a broker's subscriptions: becoming active, being told of gaps, overflowing and stalling. */
final class Subscriptions {
    static final int MAX = 1_000_000;

    private static final System.Logger LOG = Loggers.of(Subscriptions.class);

    private final Hub hub;
    private final Map<Outlet, Subscription> byOutlet = new LinkedHashMap<>();
    private final ArrayDeque<Subscription> becomingActive = new ArrayDeque<>();

    /** The buffered ones where messages wait. */
    private final Set<BufferedSubscription> buffering = new LinkedHashSet<>();

    Subscriptions(Hub hub) {
        this.hub = hub;
    }

    int size() {
        return byOutlet.size();
    }

    Collection<Subscription> all() {
        return byOutlet.values();
    }

    void add(Subscription subscription) {
        byOutlet.put(subscription.outlet, subscription);
        subscription.start();
        if (becomingActive.size() > 2 * MAX) {
            becomingActive.removeIf(each -> each.ended);
        }
        if (subscription.client.guard.isStore() && !hub.readiness.isOpen()) {
            subscription.activate(); // the broker is not ready before its store is
        } else {
            becomingActive.add(subscription);
        }
    }

    void forget(Subscription subscription) {
        subscription.ended = true;
        byOutlet.remove(subscription.outlet);
    }

    void watch(BufferedSubscription subscription) {
        if (!subscription.isEmpty()) {
            buffering.add(subscription);
        }
    }

    /** Tells those that a loss can have touched. */
    void reportGap(Predicate<Subscription> isTouched, String detail) {
        List<Subscription> touched = byOutlet.values().stream()
                .filter(isTouched)
                .filter(Subscription::takesGaps)
                .toList();
        if (!touched.isEmpty()) {
            hub.counters.countGap();
            touched.forEach(subscription -> subscription.reportGap(detail));
        }
    }

    void reportGapToInactive(Predicate<Subscription> isTouched, String detail) {
        if (becomingActive.stream().anyMatch(isTouched)) {
            reportGap(isTouched, detail);
        }
    }

    int doWork() {
        int work = 0;
        while (!becomingActive.isEmpty()
                && hub.readiness.isOpen()
                && hub.mesh.hasSynced(becomingActive.element().syncToken)) {
            Subscription subscription = becomingActive.remove();
            if (!subscription.ended) {
                subscription.activate();
            }
            work++;
        }
        return buffering.isEmpty() ? work : work + serveBuffers();
    }

    void tick(long elapsedNs, boolean memoryExhausted) {
        if (memoryExhausted) {
            buffering.forEach(BufferedSubscription::shed);
        }
        for (Outlet outlet : List.copyOf(memoryExhausted ? byOutlet.keySet() : hub.backlog.outlets())) {
            Subscription subscription = byOutlet.get(outlet);
            if (subscription != null && subscription.hasStalled(elapsedNs, memoryExhausted)) {
                endStalled(subscription);
            }
        }
    }

    /** If its whole process is paused, the subscriber is not to blame. It then reconnects, and is told of a gap. */
    void endStalled(Subscription subscription) {
        Client client = subscription.client;
        long seconds = hub.stallLimit.toSeconds();
        if (client.session().seemsPaused()) {
            client.end(subscription, DropReason.SUBSCRIBER_STALLED);
            client.session().cutOff("The client was paused while publishers waited " + seconds + " s for it.");
            return;
        }
        end(
                subscription,
                DropReason.SUBSCRIBER_STALLED,
                Trouble.STALLED,
                "took no message for " + seconds
                        + " s while publishers waited for it, and was ended. Make the subscriber keep up, or raise the broker's stall-limit.");
    }

    private int serveBuffers() {
        int work = 0;
        for (Iterator<BufferedSubscription> each = buffering.iterator(); each.hasNext(); ) {
            BufferedSubscription subscription = each.next();
            if (subscription.hasOverflowed() && !subscription.ended) {
                end(
                        subscription,
                        DropReason.OVERFLOW_FAILED,
                        Trouble.OVERFLOW,
                        "fell behind until its buffer was full, and was ended as it had asked. Make the subscriber keep up, or enlarge its buffer.");
            }
            work += subscription.doWork();
            if (subscription.isEmpty()) {
                each.remove();
            }
        }
        return work;
    }

    private static void end(Subscription subscription, DropReason reason, Trouble trouble, String what) {
        String detail =
                "The subscription to " + Text.quoted(new String(subscription.terms.pattern(), UTF_8)) + " " + what;
        Client client = subscription.client;
        LOG.log(Level.WARNING, () -> "Client " + client.remote.name() + ": " + detail);
        client.control().notice(subscription.id, trouble, detail);
        client.end(subscription, reason);
    }
}
