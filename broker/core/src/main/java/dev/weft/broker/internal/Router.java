package dev.weft.broker.internal;

import dev.weft.broker.DropReason;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.LargePayload;
import dev.weft.protocol.MessageNumber;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.SubjectRules;
import dev.weft.protocol.sbe.Kind;
import org.jspecify.annotations.Nullable;

/** The data path: copies each run of messages to the outlets that have room, and keeps one copy for the other sinks. */
final class Router {
    private static final byte[] NO_SUBJECT = {};

    static final String PUBLISHER_GAP =
            "Messages may be missing, because another client lost or changed its connection.";

    private final SubjectTrie<Interest> trie = new SubjectTrie<>();
    private final Hub hub;
    private long version;

    Router(Hub hub) {
        this.hub = hub;
    }

    void add(Interest interest) {
        hub.lanes.onNewInterest(interest.pattern);
        trie.add(interest.pattern, interest);
        onRoutesChanged();
    }

    void remove(Interest interest) {
        trie.remove(interest.pattern, interest);
        onRoutesChanged();
    }

    void onRoutesChanged() {
        version++;
    }

    /** Where this sender's messages to a subject would go now. */
    Route resolve(Party sender, byte[] subject) {
        var route = new Route(sender, SubjectRules.ALL);
        route.lookUp(MessageView.of(Envelope.of(Kind.PUBLISH, subject, 0, 0, 0, 0)), trie, version);
        return route;
    }

    /** Whether a subscription or a peer would get what a store passes on. */
    boolean hasAudience(byte[] subject) {
        hub.journal.onPublished(subject); // for the peers that this broker does not know yet
        boolean[] found = {false};
        trie.match(subject, subject.length, interest -> found[0] |= !interest.captures);
        return found[0];
    }

    /** Brings the sender's route up to date for this message. */
    Route routeOf(Party sender, MessageView message) {
        Route route = sender.route;
        if (!route.isFor(message, version)) {
            route.lookUp(message, trie, version);
        }
        return route;
    }

    void route(Party sender, MessageView message) {
        sender.traffic().in().count(message.count(), message.totalBytes());
        Kind kind = message.kind();
        if (Envelope.isDirect(kind)) {
            routeToClient(sender, message);
            return;
        }
        routeOf(sender, message);
        if (sender instanceof Client client && !client.toldHolds.isEmpty() && kind != Kind.GAP) {
            Holds.charge(client, message, message.large() != null);
        }
        if (message.target() != 0) {
            routeToGroup(sender, message);
        } else if (kind == Kind.GAP) {
            routeGap(sender, message);
        } else if (kind != Kind.PUBLISH || sender.route.isReserved) {
            routeBySubject(sender, message, null);
        } else {
            routePublished(sender, message);
        }
    }

    /** Counts a message that a group will never get to, and tells the requester if it is a request. */
    void drop(KeptMessage message, DropReason reason, Kind answer) {
        hub.counters.countDropped(reason, 1);
        Party requester = Envelope.isRequest(message.kind) ? hub.directory.find(message.publisherId) : null;
        if (requester != null) {
            byte[] envelope = Envelope.of(answer, NO_SUBJECT, message.publisherId, message.callId, 0, 0);
            KeptMessage kept = hub.store.keep(MessageView.of(envelope), message.intake, message.fabric);
            requester.outlet.enqueue(kept, null);
            kept.release();
        }
    }

    private void routePublished(Party sender, MessageView message) {
        Route route = sender.route;
        Publisher publisher = publisherOf(sender, message);
        Publisher.Verdict verdict = publisher.admit(message.callId(), message.count(), route.subjectKey);
        if (verdict != Publisher.Verdict.NEW) {
            routeAgain(sender, message, publisher, verdict);
            return;
        }
        if (!publisher.equals(route.feeder)) {
            route.feeder = publisher;
            for (int i = 0; i < route.interests.size(); i++) {
                route.interests.get(i).onFedBy(publisher);
            }
            for (int i = 0; i < route.groups.size(); i++) {
                route.groups.get(i).interest.onFedBy(publisher);
            }
        }
        routeBySubject(sender, message, publisher);
    }

    private Publisher publisherOf(Party sender, MessageView message) {
        if (!(sender instanceof Client client)) {
            return hub.publishers.of(sender, MessageNumber.publisherOf(message.publisherId(), message.callId()));
        }
        Publisher publisher = client.publishing.onPublished(message.kind() == Kind.PUBLISH ? message.callId() : 0);
        publisher.onSentTo(sender.route.peers);
        sender.route.journal(hub.journal, hub.cycleNs);
        return publisher;
    }

    /** For a message from before its publisher's latest break. Each peer decides for its own subscriptions. */
    private void routeAgain(Party sender, MessageView message, Publisher publisher, Publisher.Verdict verdict) {
        KeptMessage kept = keep(sender, message);
        kept.publisher = publisher;
        for (Interest interest : sender.route.interests) {
            if (!(interest.sink instanceof Subscription subscription)) {
                interest.sink.enqueue(kept, interest);
            } else if (interest.wants(message)) {
                subscription.onResent(kept, publisher, verdict);
            }
        }
        for (Group group : sender.route.groups) {
            group.onResent(kept, publisher);
        }
        kept.release();
    }

    private void routeBySubject(Party sender, MessageView message, @Nullable Publisher publisher) {
        Route route = sender.route;
        String fabric = sender.traffic().fabric();
        KeptMessage kept = null;
        LargePayload large = message.large();
        if (large != null) {
            kept = keep(sender, message);
            kept.broadcast = hub.relays.plan(large, route.interests);
        }
        for (int i = 0; i < route.interests.size(); i++) {
            Interest interest = route.interests.get(i);
            if (interest.wants(message) && (large != null || !interest.sink.trySend(message, fabric))) {
                kept = kept == null ? keep(sender, message) : kept;
                interest.sink.enqueue(kept, interest);
            }
        }
        if (message.kind() != Kind.PUBLISH && !sender.isPeer()) {
            kept = kept == null ? keep(sender, message) : kept;
            if (route.responders == null) {
                boolean mayPass = route.isReserved && hub.isStoreComing.getAsBoolean();
                drop(kept, DropReason.NO_SUBSCRIBER, mayPass ? Kind.RESPONDER_LOST : Kind.NO_RESPONDER);
            } else {
                route.responders.enqueue(kept, route.responders.interest);
            }
        } else if (route.interests.isEmpty() && route.groups.isEmpty()) {
            hub.counters.countDropped(DropReason.NO_SUBSCRIBER, message.count());
        } else {
            for (int i = 0; i < route.groups.size(); i++) {
                kept = kept == null ? keep(sender, message) : kept;
                kept.publisher = publisher;
                route.groups.get(i).enqueue(kept, route.groups.get(i).interest);
            }
        }
        if (kept != null) {
            kept.release();
        }
    }

    private void routeToGroup(Party sender, MessageView message) {
        if (!(sender instanceof Peer peer) || message.count() != 1) {
            throw new ProtocolException("a message names a target that it may not");
        }
        Group group = hub.groups.find(message.target());
        KeptMessage kept = keep(sender, message);
        if (group == null) {
            drop(kept, DropReason.NO_SUBSCRIBER, Kind.NO_RESPONDER);
        } else if (kept.kind == Kind.GAP) {
            group.reportGapHere();
        } else {
            kept.publisher = kept.kind == Kind.PUBLISH && !group.isReserved
                    ? hub.publishers.obtain(MessageNumber.publisherOf(kept.publisherId, kept.callId))
                    : null;
            group.onArrival(peer, kept);
        }
        kept.release();
    }

    private void routeGap(Party sender, MessageView message) {
        hub.counters.countGap();
        if (!sender.isPeer() && !sender.route.isReserved) {
            publisherOf(sender, message);
        }
        KeptMessage kept = keep(sender, message);
        for (Interest interest : sender.route.interests) {
            if (interest.sink instanceof Subscription subscription) {
                subscription.reportGap(PUBLISHER_GAP);
            } else {
                interest.sink.enqueue(kept, interest);
            }
        }
        sender.route.groups.forEach(Group::reportGap);
        kept.release();
    }

    private void routeToClient(Party sender, MessageView message) {
        Party receiver = hub.moves.oldSessionFor(message.target(), sender);
        if (receiver == null) {
            receiver = hub.directory.find(message.target());
        }
        if (receiver == null || (receiver.isPeer() && sender.isPeer())) {
            hub.counters.countDropped(DropReason.NO_SUBSCRIBER, message.count());
        } else if (message.large() != null
                || !receiver.outlet.trySend(message, sender.traffic().fabric())) {
            KeptMessage kept = keep(sender, message);
            receiver.outlet.enqueue(kept, null);
            kept.release();
        }
        if (message.kind() == Kind.ACCEPTED) {
            if (sender instanceof Client responder) {
                responder.onWatch(message.target());
            }
            if (receiver instanceof Client requester) {
                requester.onWatch(message.publisherId());
            }
        }
    }

    KeptMessage keep(Party sender, MessageView message) {
        KeptMessage kept =
                hub.store.keep(message, sender.intake, sender.traffic().fabric());
        if (Envelope.isRequest(kept.kind)) {
            kept.arrivedNs = hub.clock.nanoTime();
        }
        return kept;
    }
}
