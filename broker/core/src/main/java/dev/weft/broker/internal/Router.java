package dev.weft.broker.internal;

import dev.weft.broker.DropReason;
import dev.weft.protocol.MessageView;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/** The data path: copies each run of messages to the outlets that have room, and keeps one copy for those that have none. */
final class Router {
    private final SubjectTrie<Interest> trie = new SubjectTrie<>();
    private final MessageStore store = new MessageStore();
    private final Counters counters;
    private long version;

    Router(Counters counters) {
        this.counters = counters;
    }

    void add(Interest interest) {
        trie.add(interest.pattern, interest);
        version++;
    }

    void remove(Interest interest) {
        trie.remove(interest.pattern, interest);
        version++;
    }

    void route(Party sender, MessageView message, byte @Nullable [] largePayload) {
        Route route = sender.route;
        if (!route.isFor(message, version)) {
            route.lookUp(message, trie, version);
        }
        Counters.Traffic traffic = sender.traffic();
        traffic.in().count(message.count(), largePayload == null ? message.payloadBytes() : largePayload.length);
        ArrayList<Interest> interests = route.interests;
        if (interests.isEmpty()) {
            counters.countDropped(DropReason.NO_SUBSCRIBER, message.count());
        }
        KeptMessage kept = null;
        for (int i = 0; i < interests.size(); i++) {
            Interest interest = interests.get(i);
            if (largePayload != null || !interest.outlet.trySend(message, traffic.fabric())) {
                if (kept == null) {
                    kept = store.keep(message, largePayload, sender.intake, traffic.fabric());
                }
                interest.outlet.enqueue(kept, interest);
            }
        }
    }
}
