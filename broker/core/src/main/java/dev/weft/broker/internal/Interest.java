package dev.weft.broker.internal;

import dev.weft.protocol.MessageNumber;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.sbe.Kind;
import java.util.function.Predicate;
import org.agrona.collections.ObjectHashSet;
import org.jspecify.annotations.Nullable;

/** A sink's wish for the subjects that match a pattern. A subscription or a group has one, and a peer many. */
final class Interest extends SubjectTrie.Value {
    private static final int FEEDERS_BETWEEN_SWEEPS = 16;

    final Sink sink;
    final byte[] pattern;

    /** Whether it is a store's. That wants no copies of requests, and nothing that is marked as stored. */
    boolean captures;

    // The publishers whose messages have come here. Most interests have one, and so no set.
    private @Nullable Publisher feeder;
    private @Nullable ObjectHashSet<Publisher> earlierFeeders;

    Interest(Sink sink, byte[] pattern) {
        this.sink = sink;
        this.pattern = pattern;
    }

    boolean wants(MessageView message) {
        return !captures || (message.kind() == Kind.PUBLISH && (message.callId() & MessageNumber.STORED) == 0);
    }

    void onFedBy(Publisher publisher) {
        Publisher last = feeder;
        feeder = publisher;
        if (last == null || last.equals(publisher)) {
            return;
        }
        if (earlierFeeders == null) {
            earlierFeeders = new ObjectHashSet<>();
        }
        if (earlierFeeders.add(last) && earlierFeeders.size() % FEEDERS_BETWEEN_SWEEPS == 0) {
            earlierFeeders.removeIf(Publisher::hasGone);
        }
    }

    boolean isFedBy(Publisher publisher) {
        return publisher.equals(feeder) || (earlierFeeders != null && earlierFeeders.contains(publisher));
    }

    boolean isFedByAny(Predicate<Publisher> which) {
        return (feeder != null && which.test(feeder))
                || (earlierFeeders != null && earlierFeeders.stream().anyMatch(which));
    }
}
