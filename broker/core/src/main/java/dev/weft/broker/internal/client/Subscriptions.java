package dev.weft.broker.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.broker.DropReason;
import dev.weft.broker.internal.discovery.Readiness;
import dev.weft.broker.internal.flow.MessagePool;
import dev.weft.broker.internal.group.Groups;
import dev.weft.broker.internal.mesh.Mesh;
import dev.weft.broker.internal.mesh.Peer;
import dev.weft.broker.internal.routing.Interest;
import dev.weft.broker.internal.routing.RoutingTable;
import dev.weft.broker.internal.session.SendQueue;
import dev.weft.broker.internal.session.SendQueues;
import dev.weft.broker.internal.stats.Counters;
import dev.weft.fabric.Loggers;
import dev.weft.fabric.Text;
import dev.weft.protocol.Terms;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Policy;
import dev.weft.protocol.sbe.Trouble;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.agrona.concurrent.NanoClock;

/** The life of a broker's subscriptions: becoming active, being told of gaps, overflowing and stalling. */
public final class Subscriptions {
    private static final int MAX = Wire.MAX_BROKER_SUBSCRIPTIONS;

    private static final System.Logger LOG = Loggers.of(Subscriptions.class);

    public final Set<Capture> captures = new LinkedHashSet<>();

    final RoutingTable table;
    final Mesh mesh;
    final Groups groups;
    final MessagePool messages;
    final Counters counters;
    final NanoClock clock;
    final Duration stallLimit;
    final Consumer<Subscription> onIntakeStopped;

    private final Readiness readiness;
    private final SendQueues queues;
    private final Map<SendQueue, Subscription> byQueue = new LinkedHashMap<>();
    private final ArrayDeque<Subscription> becomingActive = new ArrayDeque<>();

    private final Map<Mesh.Wish, Set<Subscription>> dropping = new HashMap<>();

    /** The buffered ones where messages wait. */
    private final Set<BufferedSubscription> buffering = new LinkedHashSet<>();

    private boolean wasExhausted;

    /** A store's interest in a stream's pattern, which has gaps as a subscription does. */
    public interface Capture {
        Interest interest();

        void reportGap(String detail);
    }

    public Subscriptions(
            Readiness readiness,
            SendQueues queues,
            RoutingTable table,
            Mesh mesh,
            Groups groups,
            MessagePool messages,
            Counters counters,
            NanoClock clock,
            Duration stallLimit,
            Consumer<Subscription> onIntakeStopped) {
        this.readiness = readiness;
        this.queues = queues;
        this.table = table;
        this.mesh = mesh;
        this.groups = groups;
        this.messages = messages;
        this.counters = counters;
        this.clock = clock;
        this.stallLimit = stallLimit;
        this.onIntakeStopped = onIntakeStopped;
    }

    public int size() {
        return byQueue.size();
    }

    public Collection<Subscription> all() {
        return byQueue.values();
    }

    /** Tells the client if there is a reason not to. */
    public void add(Client client, int id, int credit, Terms terms) {
        String refusal = client.access.refusalOf(terms);
        if (refusal != null) {
            client.control().notice(id, Trouble.DENIED, refusal);
            return;
        }
        if (size() >= MAX || groups.isFull(terms)) {
            String detail =
                    "A broker may have %d subscriptions, and %d members of one group. Cancel some, or use wildcards."
                            .formatted(MAX, Groups.MAX_LOCAL_MEMBERS);
            client.control().notice(id, Trouble.LIMIT, detail);
            return;
        }
        Subscription subscription = terms.isGroup()
                ? new MemberSubscription(this, client, id, credit, terms)
                : terms.policy() == Policy.HOLD
                        ? new Subscription(this, client, id, credit, terms)
                        : new BufferedSubscription(this, client, id, credit, terms);
        client.own.put(id, subscription);
        byQueue.put(subscription.sendQueue, subscription);
        if (subscription instanceof BufferedSubscription) {
            dropping.computeIfAbsent(Mesh.Wish.of(subscription.terms), wish -> new LinkedHashSet<>())
                    .add(subscription);
        }
        subscription.start();
        if (becomingActive.size() > 2 * MAX) {
            becomingActive.removeIf(each -> each.ended);
        }
        becomingActive.add(subscription);
    }

    /** Ends it at the client's wish. The client has taken this many of the messages that it was sent. */
    public void cancel(Subscription subscription, long taken) {
        subscription.cancel(taken);
        forget(subscription);
    }

    public void end(Subscription subscription, DropReason reason) {
        forget(subscription);
        subscription.end(reason);
    }

    /** Ends those of the client's that it could not make now. */
    public void onRightsChanged(Client client) {
        for (Subscription subscription : List.copyOf(client.own.values())) {
            String refusal = client.access.refusalOf(subscription.terms);
            if (refusal == null) {
                subscription.onRightsChanged();
            } else {
                client.control().notice(subscription.id, Trouble.DENIED, refusal);
                end(subscription, DropReason.SUBSCRIBER_GONE);
            }
        }
    }

    /** Tells those with this wish that the peer has dropped messages. */
    public void onShed(Peer peer, Mesh.Wish wish, long messages) {
        dropping.getOrDefault(wish, Set.of()).stream()
                .filter(each -> each.takesNew() && each.takesFrom(peer))
                .forEach(each -> each.onShed(messages));
    }

    void watch(BufferedSubscription subscription) {
        if (!subscription.isEmpty()) {
            buffering.add(subscription);
        }
    }

    /** Tells those that a loss can have touched. */
    public void reportGap(Predicate<Subscription> isTouched, String detail) {
        List<Subscription> touched = byQueue.values().stream()
                .filter(isTouched)
                .filter(Subscription::takesGaps)
                .toList();
        if (!touched.isEmpty()) {
            counters.countGap();
            touched.forEach(subscription -> subscription.reportGap(detail));
        }
    }

    public void reportGapToCaptures(Predicate<Interest> isTouched, String detail) {
        captures.stream().filter(each -> isTouched.test(each.interest())).forEach(each -> each.reportGap(detail));
    }

    public void reportGapToInactive(Predicate<Subscription> isTouched, String detail) {
        if (becomingActive.stream().anyMatch(isTouched)) {
            reportGap(isTouched, detail);
        }
    }

    public int doWork() {
        int work = 0;
        while (!becomingActive.isEmpty()
                && readiness.isOpen()
                && becomingActive.element().mayActivate()) {
            Subscription subscription = becomingActive.remove();
            if (!subscription.ended) {
                subscription.activate();
            }
            work++;
        }
        return buffering.isEmpty() ? work : work + serveBuffers();
    }

    public void tick(long elapsedNs, boolean memoryExhausted) {
        if (becomingActive.size() > 1 && readiness.isOpen()) {
            activateOutOfTurn();
        }
        if (memoryExhausted) {
            buffering.forEach(BufferedSubscription::shed);
        }
        List<SendQueue> suspects = memoryExhausted || wasExhausted
                ? List.copyOf(byQueue.keySet())
                : queues.backlogged().stream().filter(SendQueue::hasHeld).toList();
        wasExhausted = memoryExhausted;
        for (SendQueue sendQueue : suspects) {
            Subscription subscription = byQueue.get(sendQueue);
            if (subscription != null && subscription.hasStalled(elapsedNs, memoryExhausted)) {
                endStalled(subscription);
            }
        }
    }

    /** If its whole process is paused, the subscriber is not to blame. It then reconnects, and is told of a gap. */
    void endStalled(Subscription subscription) {
        Client client = subscription.client;
        long seconds = stallLimit.toSeconds();
        if (client.session().silence().seemsPaused()) {
            end(subscription, DropReason.SUBSCRIBER_STALLED);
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

    /** One that waits for a slow peer delays only the later ones of its own client. */
    private void activateOutOfTurn() {
        var waiting = new HashSet<Client>();
        for (int left = becomingActive.size(); left > 0; left--) {
            Subscription subscription = becomingActive.remove();
            if (subscription.ended) {
                continue;
            }
            if (!waiting.contains(subscription.client) && subscription.mayActivate()) {
                subscription.activate();
            } else {
                waiting.add(subscription.client);
                becomingActive.add(subscription);
            }
        }
    }

    private void forget(Subscription subscription) {
        subscription.ended = true;
        subscription.client.own.remove(subscription.id);
        byQueue.remove(subscription.sendQueue);
        if (subscription instanceof BufferedSubscription) {
            dropping.computeIfPresent(
                    Mesh.Wish.of(subscription.terms),
                    (wish, all) -> all.remove(subscription) && all.isEmpty() ? null : all);
        }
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
                        "fell behind, or the link to it did, until its buffer was full, and was ended as it had asked. Make the subscriber keep up, or enlarge its buffer.");
            }
            work += subscription.doWork();
            if (subscription.isEmpty()) {
                each.remove();
            }
        }
        return work;
    }

    private void end(Subscription subscription, DropReason reason, Trouble trouble, String what) {
        String detail =
                "The subscription to " + Text.quoted(new String(subscription.terms.pattern(), UTF_8)) + " " + what;
        Client client = subscription.client;
        LOG.log(Level.WARNING, () -> "Client " + client.remote.name() + ": " + detail);
        client.control().notice(subscription.id, trouble, detail);
        end(subscription, reason);
    }
}
