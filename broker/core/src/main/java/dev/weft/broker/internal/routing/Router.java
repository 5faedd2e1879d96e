package dev.weft.broker.internal.routing;

import dev.weft.broker.DropReason;
import dev.weft.broker.internal.flow.Holds;
import dev.weft.broker.internal.flow.MessagePool;
import dev.weft.broker.internal.flow.QueuedMessage;
import dev.weft.broker.internal.publisher.Publisher;
import dev.weft.broker.internal.stats.Counters;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.LargePayload;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.Outbound;
import dev.weft.protocol.Transfer;
import dev.weft.protocol.sbe.Kind;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The data path: copies each run of messages to the sinks that have room, and keeps one copy for the others. */
public final class Router {
    private static final byte[] NO_SUBJECT = {};

    private final Addresses addresses;
    private final MessagePool messages;
    private final Holds holds;
    private final Journal journal;
    private final Counters counters;
    private final RelayPlanner relays;
    private volatile BooleanSupplier isStoreComing = () -> false;
    private long cycleNs;

    /** Where the messages of calls go. */
    @FunctionalInterface
    public interface Addresses {
        /** The client, or the peer that has it. There is no sender for what this broker says itself. */
        @Nullable
        Endpoint find(long clientId, @Nullable Endpoint sender);
    }

    /** Decides whether peers pass a large payload on to each other. */
    @FunctionalInterface
    public interface RelayPlanner {
        @Nullable
        BiConsumer<Outbound, Transfer> plan(LargePayload payload, List<Interest> interests);
    }

    public Router(
            Addresses addresses,
            MessagePool messages,
            Holds holds,
            Journal journal,
            Counters counters,
            RelayPlanner relays) {

        this.addresses = addresses;
        this.messages = messages;
        this.holds = holds;
        this.journal = journal;
        this.counters = counters;
        this.relays = relays;
    }

    /** While this holds, a request that finds no store may be made again. Any thread may call it. */
    public void expectStore(BooleanSupplier isComing) {
        isStoreComing = isComing;
    }

    public void onCycle(long nowNs) {
        cycleNs = nowNs;
    }

    /** In place of routing a message that nobody wants, which a peer that this broker does not know yet may have wanted. */
    public void noteUnheard(Route route) {
        journal.onPublished(route.subject, route.subjectLength, route.journalEntry, cycleNs);
    }

    /** For a message that goes by its subject, with the route that the table has just given for it. */
    public void route(Endpoint sender, MessageView message, Route route) {
        Kind kind = message.kind();
        if (kind == Kind.GAP) {
            routeGap(sender, message, route);
            return;
        }
        holds.charge(sender.ingress().credit, route.subject, route.holds, message);
        if (kind == Kind.PUBLISH && !route.isReserved) {
            routePublished(sender, message, route);
        } else {
            routeBySubject(sender, message, route, null);
        }
    }

    /** Whether no hold stops the sender's next message on this route. */
    public boolean permits(Endpoint sender, Route route) {
        return holds.permits(sender.ingress().credit, route.subject, route.subjectLength, route.holds);
    }

    /** For a request that the subscribers have had as a published message. */
    public void routeToResponder(Endpoint sender, MessageView request, Route route) {
        holds.charge(sender.ingress().credit, route.subject, route.holds, request);
        QueuedMessage kept = keep(sender, request);
        routeToResponder(kept, route);
        kept.release();
    }

    /** For a message of a call that is addressed to one client. */
    public void routeToClient(Endpoint sender, MessageView message) {
        Endpoint receiver = addresses.find(message.target(), sender);
        if (receiver == null || (receiver.ingress().isPeer && sender.ingress().isPeer)) {
            counters.countDropped(DropReason.NO_SUBSCRIBER, message.count());
        } else if (message.large() != null || !receiver.tryDeliver(message, sender.fabric())) {
            QueuedMessage kept = keep(sender, message);
            receiver.deliver(kept);
            kept.release();
        }
        if (message.kind() == Kind.ACCEPTED) {
            sender.watch(message.target());
            if (receiver != null) {
                receiver.watch(message.publisherId());
            }
        }
    }

    /** Counts a message that a group will never get to, and tells the requester if it is a request. */
    public void drop(QueuedMessage message, DropReason reason, Kind answer) {
        counters.countDropped(reason, 1);
        Endpoint requester = Envelope.isRequest(message.kind) ? addresses.find(message.publisherId, null) : null;
        if (requester != null) {
            byte[] envelope = Envelope.of(answer, NO_SUBJECT, message.publisherId, message.callId, 0, 0);
            QueuedMessage kept = messages.keep(MessageView.of(envelope), message.intake, message.fabric);
            requester.deliver(kept);
            kept.release();
        }
    }

    /** The caller releases the result. */
    public QueuedMessage keep(Endpoint sender, MessageView message) {
        return messages.keep(message, sender.ingress().intake, sender.fabric());
    }

    private void routePublished(Endpoint sender, MessageView message, Route route) {
        Publisher publisher = publisherOf(sender, message, route);
        Publisher.Verdict verdict = publisher.admit(message.callId(), message.count(), route.subjectHash);
        if (verdict != Publisher.Verdict.NEW) {
            routeAgain(sender, message, route, publisher, verdict);
            return;
        }
        if (!publisher.equals(route.feeder)) {
            route.feeder = publisher;
            for (int i = 0; i < route.interests.size(); i++) {
                route.interests.get(i).onFedBy(publisher);
            }
            for (int i = 0; i < route.groups.size(); i++) {
                route.groups.get(i).onFedBy(publisher);
            }
        }
        routeBySubject(sender, message, route, publisher);
    }

    private Publisher publisherOf(Endpoint sender, MessageView message, Route route) {
        if (!sender.ingress().isPeer) {
            journal.onPublished(route.subject, route.subjectLength, route.journalEntry, cycleNs);
        }
        return sender.publisherOf(message, route);
    }

    private void routeAgain(
            Endpoint sender, MessageView message, Route route, Publisher publisher, Publisher.Verdict verdict) {
        QueuedMessage kept = keep(sender, message);
        kept.publisher = publisher;
        for (Interest interest : route.interests) {
            if (interest.wants(message)) {
                interest.sink.onResent(kept, interest, publisher, verdict);
            }
        }
        for (Interest group : route.groups) {
            group.sink.onResent(kept, group, publisher, verdict);
        }
        kept.release();
    }

    private void routeBySubject(Endpoint sender, MessageView message, Route route, @Nullable Publisher publisher) {
        String fabric = sender.fabric();
        QueuedMessage kept = null;
        LargePayload large = message.large();
        if (large != null) {
            kept = keep(sender, message);
            kept.relay = relays.plan(large, route.interests);
        }
        for (int i = 0; i < route.interests.size(); i++) {
            Interest interest = route.interests.get(i);
            if (interest.wants(message) && (large != null || !interest.sink.trySend(message, fabric))) {
                kept = kept == null ? keep(sender, message) : kept;
                interest.sink.enqueue(kept, interest);
            }
        }
        if (message.kind() != Kind.PUBLISH && !sender.ingress().isPeer) {
            if (route.servedDirectly == null) {
                kept = kept == null ? keep(sender, message) : kept;
                routeToResponder(kept, route);
            }
        } else if (route.interests.isEmpty() && route.groups.isEmpty() && route.servedDirectly == null) {
            // A store's announcements need no listener.
            counters.countDropped(DropReason.NO_SUBSCRIBER, route.isReserved ? 0 : message.count());
        } else {
            for (int i = 0; i < route.groups.size(); i++) {
                kept = kept == null ? keep(sender, message) : kept;
                kept.publisher = publisher;
                kept.isExclusive = i == route.groups.size() - 1 && !kept.isShared();
                route.groups.get(i).sink.enqueue(kept, route.groups.get(i));
            }
        }
        if (kept != null) {
            kept.release();
        }
    }

    private void routeToResponder(QueuedMessage request, Route route) {
        if (route.responders == null && route.hasAnswerers && request.kind == Kind.REQUEST) {
            for (int i = 0; i < route.answeringGroups.size(); i++) {
                route.answeringGroups.get(i).sink.enqueue(request, route.answeringGroups.get(i));
            }
        } else if (route.responders == null) {
            boolean mayPass = route.isReserved && isStoreComing.getAsBoolean();
            drop(request, DropReason.NO_SUBSCRIBER, mayPass ? Kind.RESPONDER_LOST : Kind.NO_RESPONDER);
        } else {
            request.isExclusive = !request.isShared();
            route.responders.sink.enqueue(request, route.responders);
        }
    }

    private void routeGap(Endpoint sender, MessageView message, Route route) {
        counters.countGap();
        if (!sender.ingress().isPeer && !route.isReserved) {
            publisherOf(sender, message, route);
        }
        QueuedMessage kept = keep(sender, message);
        route.interests.forEach(interest -> interest.sink.onGap(kept, interest));
        route.groups.forEach(group -> group.sink.onGap(kept, group));
        kept.release();
    }
}
