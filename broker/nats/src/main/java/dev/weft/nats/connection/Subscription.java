package dev.weft.nats.connection;

import dev.weft.nats.jetstream.JetStream;
import dev.weft.nats.jetstream.Receiver;
import dev.weft.nats.wire.Failure;
import dev.weft.protocol.SubjectTrie;
import dev.weft.protocol.sbe.Policy;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Slice;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One SUB, and the subscriptions at the broker that feed it: one, and for a queue group another that takes the SDK's requests. */
final class Subscription extends SubjectTrie.Value implements Receiver {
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

    private final Subscriptions owner;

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

    Subscription(Subscriptions owner, byte[] sid, byte[] subject, byte[] pattern, byte[] queue) {
        this.owner = owner;
        this.sid = sid;
        this.subject = subject;
        this.pattern = pattern;
        this.queue = queue;
    }

    boolean isSpent() {
        return delivered >= max;
    }

    @Override
    public byte[] pattern() {
        return pattern;
    }

    @Override
    public byte[] queue() {
        return queue;
    }

    @Override
    public boolean isOpen() {
        return !isLeaving && !isSpent();
    }

    @Override
    public int deliver(Bytes name, @Nullable Bytes reply, Slice message) {
        return isSpent() ? 0 : owner.deliver(this, name, reply, message);
    }

    @Override
    public JetStream jetStream() {
        return owner.client.jetStream();
    }

    static byte[] denial(byte[] subject, byte[] queue) {
        return queue.length == 0
                ? Failure.SUBSCRIPTION_DENIED.line(subject)
                : Failure.MEMBERSHIP_DENIED.line(subject, queue);
    }
}
