package dev.weft.nats.connection;

import dev.weft.nats.wire.Failure;
import dev.weft.protocol.SubjectTrie;
import dev.weft.protocol.sbe.Policy;
import java.util.ArrayList;
import java.util.List;

/** One SUB, and the subscriptions at the broker that feed it: one, and for a queue group another that takes the SDK's requests. */
final class Subscription extends SubjectTrie.Value {
    final byte[] sid;

    /** As the client wrote it. */
    final byte[] subject;

    final byte[] pattern;
    final byte[] queue;
    final List<Feed> feeds = new ArrayList<>(1);
    long delivered;
    long max = Long.MAX_VALUE;

    /** Whether the client has unsubscribed, and only gets what was on its way. */
    boolean isLeaving;

    /** One subscription at the broker. */
    static final class Feed {
        final Subscription subscription;
        final int id;
        final Policy policy;
        long taken;

        /** The credit that it has yet to give back. */
        int owed;

        boolean isDue;

        Feed(Subscription subscription, int id, Policy policy) {
            this.subscription = subscription;
            this.id = id;
            this.policy = policy;
        }
    }

    Subscription(byte[] sid, byte[] subject, byte[] pattern, byte[] queue) {
        this.sid = sid;
        this.subject = subject;
        this.pattern = pattern;
        this.queue = queue;
    }

    boolean isSpent() {
        return delivered >= max;
    }

    static byte[] denial(byte[] subject, byte[] queue) {
        return queue.length == 0
                ? Failure.SUBSCRIPTION_DENIED.line(subject)
                : Failure.MEMBERSHIP_DENIED.line(subject, queue);
    }
}
