package dev.weft.client.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.Subscribe;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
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
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** The client's subscriptions, and what becomes of them when its broker changes. Every method needs the client's lock. */
final class Subscriptions {
    private final ClientAgent agent;
    private final Int2ObjectHashMap<Listening> byId = new Int2ObjectHashMap<>();

    /** A gap may still be on its way to the id that a subscription had, until the broker confirms the new one. */
    private final Map<Integer, Listening> byFormerId = new HashMap<>();

    private @Nullable ControlWriter present;

    /** The broker that the client is moving to, from the cut until the move is done. */
    private @Nullable ControlWriter next;

    private final SubjectNames names = new SubjectNames();
    private @Nullable Listening latest;
    private int lastId;
    private boolean finishing;

    Subscriptions(ClientAgent agent) {
        this.agent = agent;
    }

    boolean isEmpty() {
        return byId.isEmpty();
    }

    /** Where credit and demand go. There is no such place during a break or a move. */
    @Nullable
    ControlWriter control() {
        return next == null ? present : null;
    }

    static Delivery deliveryFor(ClientAgent agent, String pattern, Subscribe options, Delivery.Form form) {
        return new Delivery(agent, pattern, options, form, policyOf(options) != Policy.HOLD);
    }

    @Nullable
    Delivery find(int id) {
        Listening listening = byId.get(id);
        return listening == null ? null : listening.account.delivery;
    }

    void add(byte[] pattern, Subscribe options, Inbox.Account account) {
        byte[] group = options.groupName().orElse("").getBytes(UTF_8);
        add(
                new Terms(
                        pattern,
                        policyOf(options),
                        group,
                        agent.random.nextLong(),
                        options.bufferMessages(),
                        options.bufferBytes()),
                account);
    }

    void add(Terms terms, Inbox.Account account) {
        if (finishing) {
            throw new WeftException(Reason.CLOSED, "The client is draining. Connect again to subscribe.");
        }
        if (byId.size() >= Wire.MAX_SUBSCRIPTIONS) {
            throw new WeftException(
                    Reason.LIMIT,
                    "A client may have " + Wire.MAX_SUBSCRIPTIONS + " subscriptions. Cancel some, or use wildcards.");
        }
        var listening = new Listening(agent, terms, account);
        account.upstream = listening;
        if (account.delivery.meters != null) {
            account.delivery.meters.onOpened(account.delivery);
        }
        renumber(listening);
        if (next != null) {
            listening.announce(next);
        } else if (present != null) {
            listening.announce(present);
            listening.open(present);
        }
    }

    /** Gives it a new id, so that what is on its way to the old one is ignored. */
    void renumber(Listening listening) {
        if (byId.remove(listening.id) != null) {
            byFormerId.put(listening.id, listening);
        }
        latest = null;
        do {
            lastId++;
        } while (lastId == 0 || byId.containsKey(lastId));
        listening.id = lastId;
        byId.put(lastId, listening);
    }

    void remove(Listening listening, boolean givesBack) {
        byId.remove(listening.id);
        latest = null;
        byFormerId.values().removeIf(listening::equals);
        agent.inbox.close(listening.account);
        Delivery delivery = listening.account.delivery;
        agent.lanes.leave(delivery);
        if (delivery.meters != null) {
            delivery.meters.onClosed(delivery);
        }
        if (present != null) {
            listening.withdraw(present, listening.id, givesBack);
        }
        if (next != null) {
            next.unsubscribe(listening.id, 0);
        }
    }

    /** A message for an unknown subscription was on its way when that was cancelled. */
    void onMessage(MessageView message, byte @Nullable [] largePayload) {
        Listening listening = latest;
        if (listening == null || listening.id != message.target()) {
            listening = byId.get((int) message.target());
            latest = listening;
        }
        if (listening != null) {
            listening.onMessage(names.subjectOf(message), message, largePayload);
        }
    }

    void onSubscribed(int id) {
        Listening listening = byId.get(id);
        if (listening != null) {
            listening.account.delivery.onActive();
            byFormerId.values().removeIf(listening::equals);
        }
    }

    void onDropped(int id, long messages) {
        Listening listening = byId.get(id);
        if (listening != null) {
            listening.account.delivery.addDrops(messages);
        }
    }

    void onNotice(int id, Trouble trouble, String detail) {
        Listening listening = trouble == Trouble.GAP ? byFormerId.getOrDefault(id, byId.get(id)) : byId.get(id);
        if (listening == null) {
            return;
        }
        switch (trouble) {
            case GAP -> onGap(listening, detail);
            case FINISHED -> {
                if (next == null) {
                    listening.account.delivery.finish();
                }
            }
            case STALLED -> fail(listening, Reason.STALLED, detail);
            case DENIED -> fail(listening, Reason.DENIED, detail);
            case OVERFLOW -> fail(listening, Reason.OVERFLOW, detail);
            default -> fail(listening, Reason.LIMIT, detail);
        }
    }

    /** How many an earlier session has carried. */
    int countAnnounced() {
        return (int) byId.values().stream()
                .filter(listening -> listening.wasAnnounced)
                .count();
    }

    /** Those of an earlier session go first, since the broker has been told only how many they are. */
    void onConnected(ControlWriter control) {
        present = control;
        for (Listening listening : all().stream()
                .sorted(Comparator.comparing(each -> !each.wasAnnounced))
                .toList()) {
            listening.announce(control);
            listening.open(control);
        }
    }

    /** Gives a broker that stops the messages that its groups can still pass to others. */
    void onGoodbye() {
        for (Listening listening : all()) {
            if (present != null && listening.terms.isGroup()) {
                int oldId = listening.id;
                renumber(listening);
                listening.withdraw(present, oldId, listening.canGiveBack());
            }
        }
        present = null;
    }

    void onBreak(String detail) {
        present = null;
        next = null;
        for (Listening listening : all()) {
            listening.dropRequests();
            onGap(listening, detail);
            if (finishing && listening.account.upstream != null) {
                remove(listening, false);
                listening.account.delivery.finish();
            }
        }
    }

    void onCut(ControlWriter newControl) {
        next = newControl;
        byId.values().forEach(listening -> listening.announce(newControl));
    }

    /** A keyed member keeps what it has, since its place in the order is behind nothing else. */
    void onMoved(ControlWriter oldControl, ControlWriter newControl) {
        present = newControl;
        next = null;
        for (Listening listening : byId.values()) {
            if (listening.terms.isGroup()) {
                listening.withdraw(
                        oldControl,
                        listening.id,
                        listening.terms.policy() != Policy.KEYED_GROUP && listening.canGiveBack());
            }
            listening.open(newControl);
        }
    }

    /** Has each subscription complete once it has had what waits for it. */
    void finishAll() {
        finishing = true;
        for (Listening listening : all()) {
            listening.finishing = true;
            if (listening.account.delivery.isOnlyAwaited()) {
                // That wait now fails, so nobody will come for its messages.
                agent.inbox.cancel(listening.account);
                listening.account.delivery.complete();
            } else if (present == null) {
                listening.account.delivery.finish();
            } else if (next == null) {
                present.finish(listening.id);
            }
        }
    }

    void completeAll() {
        for (Listening listening : all()) {
            agent.inbox.cancel(listening.account);
            listening.account.delivery.complete();
        }
    }

    void failAll(WeftException cause) {
        all().forEach(listening -> fail(listening, cause.reason(), String.valueOf(cause.getMessage())));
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

    private void onGap(Listening listening, String detail) {
        if (!listening.account.delivery.addGap(detail)) {
            remove(listening, listening.canGiveBack());
            listening.account.delivery.fail(
                    new WeftException(Reason.GAP, detail + " Subscribe again, or use onGap, to carry on."));
        }
    }

    private void fail(Listening listening, Reason reason, String detail) {
        listening.dropRequests();
        remove(listening, false);
        listening.account.delivery.fail(new WeftException(reason, detail));
    }

    private List<Listening> all() {
        return List.copyOf(byId.values());
    }
}
