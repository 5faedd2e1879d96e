package dev.weft.client.internal.subscribe;

import dev.weft.client.internal.flow.Prefetch;
import dev.weft.protocol.ControlWriter;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.Terms;
import dev.weft.protocol.sbe.Policy;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One subscription, through all the sessions that carry it. Every method needs the client's lock. */
final class BrokerSubscription implements Upstream {
    final Terms terms;
    final Inbox.Account account;
    int id;

    /** Whether the broker is to send what it has and nothing new. */
    boolean finishing;

    boolean wasAnnounced;

    private final Subscriptions subscriptions;
    private final Delivery delivery;
    private final Prefetch prefetch = new Prefetch();

    // Counts of messages since the subscription began. The broker counts from the base.
    private long received;
    private long base;
    private long wanted;
    private long toldClaimed;
    private long receivedAtTick;
    private long claimedAtTick;

    BrokerSubscription(Subscriptions subscriptions, Terms terms, Inbox.Account account) {
        this.subscriptions = subscriptions;
        this.terms = terms;
        this.account = account;
        delivery = account.delivery;
    }

    void onMessage(String subject, MessageView message, byte @Nullable [] largePayload) {
        received += message.count();
        subscriptions.inbox.onMessage(account, subject, message, largePayload);
    }

    /** Asks a broker for the messages, which it keeps until {@link #open}. */
    void announce(ControlWriter control) {
        wasAnnounced = true;
        control.subscribe(id, 0, terms);
    }

    void open(ControlWriter control) {
        control.credit(id, account.firstCredit());
        if (delivery.claims != null) {
            base = received;
            wanted = received;
            prefetch.reset(received);
            claims().tellDemandAt(received);
            delivery.signal();
        }
        if (finishing) {
            control.finish(id);
        }
    }

    /** Leaves a broker. If asked to and able, it gives the group back the messages that the subscriber has not begun. */
    void withdraw(ControlWriter control, int oldId, boolean givesBack) {
        long taken = received;
        if (givesBack && terms.isGroup()) {
            taken = claims().recall(received);
            delivery.signal();
        }
        subscriptions.beforeReport.run();
        control.unsubscribe(oldId, taken - base);
    }

    /** Whether all that waits came from the present broker, which could therefore take it back. */
    boolean canGiveBack() {
        return delivery.claims == null || claims().claimed() >= base;
    }

    /** The broker has told the requesters that these will not be answered. */
    void dropRequests() {
        if (terms.policy() == Policy.RESPONDER) {
            claims().recall(received);
            delivery.signal();
        }
    }

    @Override
    public void onCredit(int bytes) {
        ControlWriter control = subscriptions.control();
        if (control != null) {
            control.credit(id, bytes);
            // The broker keeps a group's messages until it hears this, and a few large ones are much memory.
            if (terms.isGroup() && claims().claimed() != toldClaimed) {
                tell(control, claims().claimed());
            }
        }
    }

    @Override
    public void onDemand() {
        ControlWriter control = subscriptions.control();
        long claimed = claims().claimed();
        if (control == null) {
            claims().tellDemandAt(Long.MAX_VALUE); // until it is opened again
            return;
        }
        long ahead = prefetch.ahead(
                claimed, delivery.unmetDemand(), claims().waitedNs(), subscriptions.inbox.loop.clock.nanoTime());
        wanted = Math.max(wanted, claimed + ahead);
        claims().tellDemandAt(claimed + (wanted - claimed + 1) / 2);
        tell(control, claimed);
    }

    /** A member that has left a message waiting for a whole tick, and begun none, gives back all that it has. */
    @Override
    public void onTick() {
        ControlWriter control = subscriptions.control();
        if (control == null || !terms.isGroup()) {
            return;
        }
        long claimed = claims().claimed();
        if (claimed == claimedAtTick
                && claimed < receivedAtTick
                && terms.policy() != Policy.KEYED_GROUP
                && !finishing
                && canGiveBack()) {
            int oldId = id;
            subscriptions.renumber(this);
            announce(control);
            withdraw(control, oldId, true);
            open(control);
        } else if (claimed != toldClaimed) {
            tell(control, claimed);
        }
        claimedAtTick = claims().claimed();
        receivedAtTick = received;
    }

    @Override
    public void finish() {
        subscriptions.finish(this);
    }

    @Override
    public void cancel() {
        subscriptions.remove(this, true);
    }

    private Claims claims() {
        return Objects.requireNonNull(delivery.claims);
    }

    /** Once the broker hears that a request was taken, only the requester can notice this client's death. */
    private void tell(ControlWriter control, long claimed) {
        subscriptions.beforeReport.run();
        toldClaimed = claimed;
        control.demand(id, Math.max(0, claimed - base), wanted - base);
    }
}
