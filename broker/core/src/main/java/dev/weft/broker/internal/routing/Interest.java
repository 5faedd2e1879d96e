package dev.weft.broker.internal.routing;

import dev.weft.broker.internal.publisher.Publisher;
import dev.weft.protocol.MessageNumber;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.SubjectTrie;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.sbe.Policy;
import java.util.function.Predicate;
import org.agrona.collections.ObjectHashSet;
import org.jspecify.annotations.Nullable;

/** A sink's wish for the subjects that match a pattern. A subscription or a group has one, and a peer many. */
public final class Interest extends SubjectTrie.Value {
    private static final int FEEDERS_BETWEEN_SWEEPS = 16;

    public final Sink sink;
    public final byte[] pattern;

    /** Whether it gets every message, one share of them, or what it has room for. */
    public final Policy policy;

    /** For a peer's that does not hold publishers: how much its subscriptions would let wait. */
    public int bufferBytes;

    /** The peer's slot if it is a peer's, and otherwise -1. */
    final int peerSlot;

    /** Whether it is a store's. That wants no copies of requests, and nothing that is marked as stored. */
    public boolean captures;

    /** Whether it is that of a gateway's clients, who answer requests as they do any message with a reply subject. */
    public boolean answers;

    // The publishers whose messages have come here. Most interests have one, and so no set.
    private @Nullable Publisher feeder;
    private @Nullable ObjectHashSet<Publisher> earlierFeeders;

    public Interest(Sink sink, byte[] pattern, Policy policy) {
        this(sink, pattern, policy, -1);
    }

    public Interest(Sink sink, byte[] pattern, Policy policy, int peerSlot) {
        this.sink = sink;
        this.pattern = pattern;
        this.policy = policy;
        this.peerSlot = peerSlot;
    }

    boolean wants(MessageView message) {
        return !captures || (message.kind() == Kind.PUBLISH && (message.callId() & MessageNumber.STORED) == 0);
    }

    public void onFedBy(Publisher publisher) {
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

    public boolean isFedBy(Publisher publisher) {
        return publisher.equals(feeder) || (earlierFeeders != null && earlierFeeders.contains(publisher));
    }

    public boolean isFedByAny(Predicate<Publisher> which) {
        return (feeder != null && which.test(feeder))
                || (earlierFeeders != null && earlierFeeders.stream().anyMatch(which));
    }
}
