package dev.weft.client.internal.subscribe;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.Subscribe;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.message.SubjectNames;
import dev.weft.protocol.ControlWriter;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.Terms;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Policy;
import dev.weft.protocol.sbe.Trouble;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** The client's subscriptions, and what becomes of them when its broker changes. Every method needs the client's lock. */
public final class Subscriptions {
    final Inbox inbox;

    /** Is run before a broker hears that requests have been taken. */
    final Runnable beforeReport;

    private final LaneReaders lanes;
    private final RandomGenerator random;
    private final Int2ObjectHashMap<BrokerSubscription> byId = new Int2ObjectHashMap<>();

    /** A gap may still be on its way to the id that a subscription had, until the broker confirms the new one. */
    private final Map<Integer, BrokerSubscription> byFormerId = new HashMap<>();

    private @Nullable ControlWriter present;

    /** The broker that the client is moving to, from the cut until the move is done. */
    private @Nullable ControlWriter next;

    private final SubjectNames names = new SubjectNames();
    private @Nullable BrokerSubscription latest;
    private int lastId;
    private boolean finishing;

    public Subscriptions(Inbox inbox, LaneReaders lanes, RandomGenerator random, Runnable beforeReport) {
        this.inbox = inbox;
        this.lanes = lanes;
        this.random = random;
        this.beforeReport = beforeReport;
    }

    public boolean isEmpty() {
        return byId.isEmpty();
    }

    /** Where credit and demand go. There is no such place during a break or a move. */
    @Nullable
    ControlWriter control() {
        return next == null ? present : null;
    }

    Delivery deliveryFor(String pattern, Subscribe options, Delivery.Form form) {
        return new Delivery(inbox, pattern, options, form, policyOf(options) != Policy.HOLD);
    }

    @Nullable
    public Delivery find(int id) {
        BrokerSubscription subscription = byId.get(id);
        return subscription == null ? null : subscription.account.delivery;
    }

    void add(byte[] pattern, Subscribe options, Inbox.Account account) {
        byte[] group = options.groupName().orElse("").getBytes(UTF_8);
        add(
                new Terms(
                        pattern,
                        policyOf(options),
                        group,
                        random.nextLong(),
                        options.bufferMessages(),
                        options.bufferBytes()),
                account);
    }

    /** Joins the responders to a pattern. */
    public void addResponder(byte[] pattern, Inbox.Account account) {
        add(new Terms(pattern, Policy.RESPONDER, new byte[0], random.nextLong(), 1, 1), account);
    }

    private void add(Terms terms, Inbox.Account account) {
        if (finishing) {
            throw new WeftException(Reason.CLOSED, "The client is draining. Connect again to subscribe.");
        }
        if (byId.size() >= Wire.MAX_SUBSCRIPTIONS) {
            throw new WeftException(
                    Reason.LIMIT,
                    "A client may have " + Wire.MAX_SUBSCRIPTIONS + " subscriptions. Cancel some, or use wildcards.");
        }
        var subscription = new BrokerSubscription(this, terms, account);
        inbox.open(account, subscription);
        Delivery delivery = account.delivery;
        if (delivery.meters != null) {
            delivery.meters.onOpened(
                    delivery,
                    () -> delivery.requested == Long.MAX_VALUE
                            ? Double.POSITIVE_INFINITY
                            : Math.max(0, delivery.unmetDemand()));
        }
        renumber(subscription);
        if (next != null) {
            subscription.announce(next);
        } else if (present != null) {
            subscription.announce(present);
            subscription.open(present);
        }
    }

    /** Gives it a new id, so that what is on its way to the old one is ignored. */
    void renumber(BrokerSubscription subscription) {
        if (byId.remove(subscription.id) != null) {
            byFormerId.put(subscription.id, subscription);
        }
        latest = null;
        do {
            lastId++;
        } while (lastId == 0 || byId.containsKey(lastId));
        subscription.id = lastId;
        byId.put(lastId, subscription);
    }

    void remove(BrokerSubscription subscription, boolean givesBack) {
        byId.remove(subscription.id);
        latest = null;
        byFormerId.values().removeIf(subscription::equals);
        inbox.close(subscription.account);
        Delivery delivery = subscription.account.delivery;
        lanes.leave(delivery);
        if (delivery.meters != null) {
            delivery.meters.onClosed(delivery);
        }
        if (present != null) {
            subscription.withdraw(present, subscription.id, givesBack);
        }
        if (next != null) {
            next.unsubscribe(subscription.id, 0);
        }
    }

    /** A message for an unknown subscription was on its way when that was cancelled. */
    public void onMessage(MessageView message, byte @Nullable [] largePayload) {
        BrokerSubscription subscription = latest;
        if (subscription == null || subscription.id != message.target()) {
            subscription = byId.get((int) message.target());
            latest = subscription;
        }
        if (subscription != null) {
            subscription.onMessage(names.subjectOf(message), message, largePayload);
        }
    }

    public void onSubscribed(int id) {
        BrokerSubscription subscription = byId.get(id);
        if (subscription != null) {
            subscription.account.delivery.onActive();
            byFormerId.values().removeIf(subscription::equals);
        }
    }

    public void onDropped(int id, long messages) {
        BrokerSubscription subscription = byId.get(id);
        if (subscription != null) {
            subscription.account.delivery.addDrops(messages);
        }
    }

    public void onNotice(int id, Trouble trouble, String detail) {
        BrokerSubscription subscription =
                trouble == Trouble.GAP ? byFormerId.getOrDefault(id, byId.get(id)) : byId.get(id);
        if (subscription == null) {
            return;
        }
        switch (trouble) {
            case GAP -> onGap(subscription, detail);
            case FINISHED -> {
                if (next == null) {
                    subscription.account.delivery.finish();
                }
            }
            case STALLED -> fail(subscription, Reason.STALLED, detail);
            case DENIED -> fail(subscription, Reason.DENIED, detail);
            case OVERFLOW -> fail(subscription, Reason.OVERFLOW, detail);
            default -> fail(subscription, Reason.LIMIT, detail);
        }
    }

    /** How many an earlier session has carried. */
    public int countAnnounced() {
        return (int) byId.values().stream()
                .filter(subscription -> subscription.wasAnnounced)
                .count();
    }

    /** Those of an earlier session go first, since the broker has been told only how many they are. */
    public void onConnected(ControlWriter control) {
        present = control;
        for (BrokerSubscription subscription : all().stream()
                .sorted(Comparator.comparing(each -> !each.wasAnnounced))
                .toList()) {
            subscription.announce(control);
            subscription.open(control);
        }
    }

    /** Gives a broker that stops the messages that its groups can still pass to others. */
    public void onGoodbye() {
        for (BrokerSubscription subscription : all()) {
            if (present != null && subscription.terms.isGroup()) {
                int oldId = subscription.id;
                renumber(subscription);
                subscription.withdraw(present, oldId, subscription.canGiveBack());
            }
        }
        present = null;
    }

    public void onBreak(String detail) {
        present = null;
        next = null;
        for (BrokerSubscription subscription : all()) {
            subscription.dropRequests();
            onGap(subscription, detail);
            if (subscription.finishing && subscription.account.upstream != null) {
                remove(subscription, false);
                subscription.account.delivery.finish();
            }
        }
    }

    public void onCut(ControlWriter newControl) {
        next = newControl;
        byId.values().forEach(subscription -> subscription.announce(newControl));
    }

    /** A keyed member keeps what it has, since its place in the order is behind nothing else. */
    public void onMoved(ControlWriter oldControl, ControlWriter newControl) {
        present = newControl;
        next = null;
        for (BrokerSubscription subscription : byId.values()) {
            if (subscription.terms.isGroup()) {
                subscription.withdraw(
                        oldControl,
                        subscription.id,
                        subscription.terms.policy() != Policy.KEYED_GROUP && subscription.canGiveBack());
            }
            subscription.open(newControl);
        }
    }

    /** Has each subscription complete once it has had what waits for it. */
    public void finishAll() {
        finishing = true;
        all().forEach(this::finish);
    }

    void finish(BrokerSubscription subscription) {
        if (!subscription.finishing) {
            subscription.finishing = true;
            if (subscription.account.delivery.isOnlyAwaited()) {
                // That wait now fails, so nobody will come for its messages.
                inbox.cancel(subscription.account);
                subscription.account.delivery.complete();
            } else if (present == null) {
                subscription.account.delivery.finish();
            } else if (next == null) {
                present.finish(subscription.id);
            }
        }
    }

    public void completeAll() {
        for (BrokerSubscription subscription : all()) {
            inbox.cancel(subscription.account);
            subscription.account.delivery.complete();
        }
    }

    public void failAll(WeftException cause) {
        all().forEach(subscription -> fail(subscription, cause.reason(), String.valueOf(cause.getMessage())));
    }

    private static Policy policyOf(Subscribe options) {
        if (options.groupName().isPresent()) {
            return options.isByKey() ? Policy.KEYED_GROUP : Policy.GROUP;
        }
        return switch (options.overflow()) {
            case HOLD -> Policy.HOLD;
            case DROP_OLDEST -> Policy.DROP_OLDEST;
            case LATEST -> Policy.LATEST;
            case FAIL -> Policy.FAIL;
        };
    }

    private void onGap(BrokerSubscription subscription, String detail) {
        if (!subscription.account.delivery.addGap(detail)) {
            remove(subscription, subscription.canGiveBack());
            subscription.account.delivery.fail(
                    new WeftException(Reason.GAP, detail + " Subscribe again, or use onGap, to carry on."));
        }
    }

    private void fail(BrokerSubscription subscription, Reason reason, String detail) {
        subscription.dropRequests();
        remove(subscription, false);
        subscription.account.delivery.fail(new WeftException(reason, detail));
    }

    private List<BrokerSubscription> all() {
        return List.copyOf(byId.values());
    }
}
