package dev.weft.nats.connection;

import dev.weft.nats.connection.Subscription.Feed;
import dev.weft.nats.wire.Failure;
import dev.weft.nats.wire.HeaderBlock;
import dev.weft.nats.wire.NatsSubjects;
import dev.weft.nats.wire.Violation;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.SubjectTrie;
import dev.weft.protocol.Terms;
import dev.weft.protocol.Wire;
import dev.weft.protocol.gateway.ClientPort;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.sbe.Policy;
import dev.weft.protocol.sbe.Trouble;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.EncodedHeaders;
import dev.weft.protocol.stream.Slice;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** One client's subscriptions. Credit goes back as its socket takes the messages, so one that reads slowly holds its publishers. */
final class Subscriptions {
    private static final int CREDIT = 512 * 1024;

    /** The jobs that a member is sent before its socket has taken the last ones. */
    private static final int JOBS_AHEAD = 256;

    /** What may wait in the broker for a client that may not hold publishers. Then it is closed, as NATS closes a slow consumer. */
    private static final int BUFFER_BYTES = 32 << 20;

    private static final byte[] NO_QUEUE = {};
    private static final int MAX_SID_LENGTH = 128;

    final Client client;

    private final ClientPort port;
    private final Output output;
    private final Shared shared;
    private final Map<ByteBuffer, Subscription> bySid = new HashMap<>(2);
    private final Int2ObjectHashMap<Feed> feeds = new Int2ObjectHashMap<>();
    private final ArrayDeque<Feed> due = new ArrayDeque<>(1);

    /** The feeds that wait to hear that they are active or finished, each with the count of such changes at that time. The oldest is first. */
    private final Map<Feed, Long> unsettled = new LinkedHashMap<>(2);

    /** Those that are in no queue group. It is made when the client first needs an answer found. */
    private @Nullable SubjectTrie<Subscription> inboxes;

    private long changes;
    private int lastId;

    Subscriptions(Client client, ClientPort port, Output output, Shared shared) {
        this.client = client;
        this.port = port;
        this.output = output;
        this.shared = shared;
    }

    /** Returns whether the client may be told that it is done. */
    boolean subscribe(Bytes subject, @Nullable Bytes queue, Bytes sid) {
        if (sid.length() > MAX_SID_LENGTH) {
            throw new Violation(
                    Failure.LINE_TOO_LONG, "the id of a subscription has over " + MAX_SID_LENGTH + " bytes");
        } else if (bySid.containsKey(ByteBuffer.wrap(sid.copy()))) {
            return true;
        }
        byte[] pattern = NatsSubjects.toWeft(subject, true);
        if (pattern == null || feeds.size() + 2 > Wire.MAX_SUBSCRIPTIONS) {
            output.line((pattern == null ? Failure.BAD_PATTERN : Failure.TOO_MANY_SUBSCRIPTIONS).line());
            return false;
        } else if (queue != null && queue.length() > Wire.MAX_NAME_LENGTH) {
            throw new ProtocolException("The name of a queue has " + queue.length() + " bytes. Shorten it to "
                    + Wire.MAX_NAME_LENGTH + " or fewer.");
        }
        var subscription =
                new Subscription(this, sid.copy(), subject.copy(), pattern, queue == null ? NO_QUEUE : queue.copy());
        bySid.put(ByteBuffer.wrap(subscription.sid), subscription);
        if (queue == null) {
            addInbox(subscription);
            addFeed(subscription, port.mayHold() ? Policy.HOLD : Policy.FAIL);
        } else {
            addFeed(subscription, Policy.GROUP);
            addFeed(subscription, Policy.RESPONDER);
        }
        if (subscription.isOpen()) {
            shared.jetStream.onSubscribed(subscription);
        }
        return true;
    }

    /** With a count above zero, that is when it has had so many in all. */
    void unsubscribe(Bytes sid, long max) {
        Subscription subscription = bySid.get(ByteBuffer.wrap(sid.copy()));
        if (subscription != null && max > subscription.delivered) {
            subscription.max = max;
            subscription.feeds.forEach(this::demand);
        } else if (subscription != null) {
            finish(subscription);
        }
    }

    /** They still get what is on its way. */
    void finishAll() {
        List.copyOf(bySid.values()).forEach(this::finish);
    }

    /** The jobs that were not written go to other members. */
    void cancelAll() {
        for (Feed feed : new ArrayList<>(feeds.values())) {
            end(feed);
        }
        forgetAll();
    }

    /** Says nothing to the broker. */
    void forgetAll() {
        if (!bySid.isEmpty()) {
            List.copyOf(bySid.values()).forEach(this::forget);
        }
    }

    boolean has(int id) {
        return feeds.containsKey(id);
    }

    /** Counts the subscriptions that have been made or ended. */
    long changes() {
        return changes;
    }

    /** Whether every broker knows of so many changes, and the client has all that came before them. */
    boolean hasSettled(long count) {
        return unsettled.isEmpty() || unsettled.values().iterator().next() > count;
    }

    /** Those that get this subject and are in no queue group. */
    List<Subscription> matching(byte[] subject) {
        if (inboxes == null) {
            inboxes = new SubjectTrie<>();
            bySid.values().forEach(this::addInbox);
        }
        var found = new ArrayList<Subscription>(1);
        Objects.requireNonNull(inboxes).match(subject, subject.length, found::add);
        found.removeIf(Subscription::isSpent);
        return found;
    }

    /** For a message that has not come through the router. A status does not count towards its maximum. */
    int deliver(Subscription subscription, Bytes subject, @Nullable Bytes reply, Slice message) {
        int length = output.message(subject, subscription.sid, reply, message);
        subscription.delivered += message.headersLength() == 0
                        || !EncodedHeaders.isNamed(message.array(), message.offset(), HeaderBlock.STATUS)
                ? 1
                : 0;
        if (subscription.max != Long.MAX_VALUE) {
            subscription.feeds.forEach(this::markDue);
        }
        return length;
    }

    void onMessages(MessageView run, byte @Nullable [] largePayload) {
        Feed feed = feeds.get((int) run.target());
        if (feed == null) {
            return;
        }
        Subscription subscription = feed.subscription;
        feed.owed += run.cost() + (largePayload == null ? 0 : run.totalBytes());
        markDue(feed);
        Bytes subject = NatsSubjects.toNats(run.subjectInPlace());
        for (Slice message : run.messagesInPlace()) {
            if (!subscription.isSpent() && !output.isShut()) {
                output.message(subject, subscription.sid, replyTo(run, message), message);
                subscription.delivered++;
                feed.taken++;
            }
        }
    }

    void onSubscribed(int id) {
        Feed feed = feeds.get(id);
        if (feed != null && !feed.subscription.isLeaving) {
            unsettled.remove(feed);
        }
    }

    /** For one that has been finished or refused. */
    void onEnded(int id, Trouble why) {
        Feed feed = feeds.get(id);
        if (feed == null) {
            return;
        }
        Subscription subscription = feed.subscription;
        if (why != Trouble.FINISHED && subscription.max > 0) {
            output.line(
                    why == Trouble.LIMIT
                            ? Failure.TOO_MANY_SUBSCRIPTIONS.line()
                            : Subscription.denial(subscription.subject, subscription.queue));
            subscription.max = 0;
        }
        unsettled.remove(feed);
        markDue(feed);
    }

    /**
     * Tells the broker what has become of its messages.
     *
     * @param share of what waited for the socket, how much that has taken since the last call: 1 if nothing is left
     */
    void report(double share) {
        for (int left = due.size(); left > 0; left--) {
            Feed feed = due.remove();
            feed.isDue = false;
            Subscription subscription = feed.subscription;
            if (subscription.isSpent()) {
                forget(subscription);
                subscription.feeds.forEach(this::end);
            } else if (subscription.isLeaving && !unsettled.containsKey(feed)) {
                end(feed);
            } else if (share > 0) {
                int credit = (int) Math.ceil(share * feed.owed);
                feed.owed -= credit;
                port.records().onCredit(feed.id, credit);
            }
            if (share == 1) {
                demand(feed);
            } else if (feeds.containsKey(feed.id)) {
                markDue(feed);
            }
        }
    }

    private void addInbox(Subscription subscription) {
        if (inboxes != null && subscription.queue.length == 0) {
            inboxes.add(subscription.pattern, subscription);
        }
    }

    private void forget(Subscription subscription) {
        if (bySid.remove(ByteBuffer.wrap(subscription.sid), subscription)) {
            subscription.isLeaving = true;
            if (inboxes != null && subscription.queue.length == 0) {
                inboxes.remove(subscription.pattern, subscription);
            }
            shared.jetStream.onUnsubscribed(subscription);
            client.onUnsubscribed();
        }
    }

    private void addFeed(Subscription subscription, Policy policy) {
        do {
            lastId = lastId == Integer.MAX_VALUE ? 1 : lastId + 1;
        } while (feeds.containsKey(lastId));
        var feed = new Feed(subscription, lastId, policy);
        feeds.put(feed.id, feed);

        subscription.feeds.add(feed);
        unsettled.put(feed, ++changes);
        long memberId = subscription.queue.length == 0 ? 0 : shared.random.nextLong();
        port.records()
                .onSubscribe(
                        feed.id,
                        CREDIT,
                        new Terms(
                                subscription.pattern,
                                policy,
                                subscription.queue,
                                memberId,
                                Integer.MAX_VALUE,
                                BUFFER_BYTES));
        demand(feed);
    }

    private void finish(Subscription subscription) {
        forget(subscription);
        for (Feed feed : subscription.feeds) {
            if (feeds.containsKey(feed.id) && subscription.max > 0) {
                unsettled.putIfAbsent(feed, ++changes);
                port.records().onFinish(feed.id);
            }
        }
    }

    private void demand(Feed feed) {
        Subscription subscription = feed.subscription;
        if (feed.policy != Policy.HOLD) {
            long ahead = Math.min(
                    subscription.max - subscription.delivered,
                    feed.policy == Policy.FAIL ? Integer.MAX_VALUE : JOBS_AHEAD);
            port.records().onDemand(feed.id, feed.taken, feed.taken + Math.max(0, ahead));
        }
    }

    private void end(Feed feed) {
        if (feeds.remove(feed.id, feed)) {

            unsettled.remove(feed);
            port.records().onUnsubscribe(feed.id, feed.taken);
        }
    }

    private void markDue(Feed feed) {
        if (!feed.isDue) {
            feed.isDue = true;
            due.add(feed);
        }
    }

    /** One that would break its line is left out. Only a client that was written by hand could send that. */
    private static @Nullable Bytes replyTo(MessageView run, Slice message) {
        Bytes reply = message.headersLength() == 0 ? null : EncodedHeaders.find(message.headers(), HeaderBlock.REPLY);
        if (reply == null) {
            return run.kind() == Kind.REQUEST ? new CallAddress(run.publisherId(), run.callId()).subject() : null;
        }
        for (int i = reply.offset(); i < reply.limit(); i++) {
            if (reply.array()[i] >= 0 && reply.array()[i] <= ' ') {
                return null;
            }
        }
        return reply.length() == 0 ? null : reply;
    }
}
