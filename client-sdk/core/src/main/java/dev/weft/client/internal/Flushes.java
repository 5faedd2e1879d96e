package dev.weft.client.internal;

import dev.weft.client.WeftException;
import dev.weft.protocol.ControlWriter;
import dev.weft.protocol.sbe.Kind;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.MonoSink;

/**
 * Knows which messages the broker has confirmed, and runs the open flushes. Each of those waits until the messages before
 * it have left, and then for the broker's answer to a sync.
 */
final class Flushes {
    /** Keeps the list of unconfirmed topics short when a client changes its subject with each message. */
    private static final int TOPICS_PER_SYNC = 4096;

    private final Executor workers;
    private final ArrayDeque<Flush> behindMessages = new ArrayDeque<>();
    private final ArrayDeque<Flush> syncing = new ArrayDeque<>();
    private final ArrayDeque<Topic> unconfirmed = new ArrayDeque<>();
    private @Nullable Topic latest;

    // How many topics have ever been listed, and how many of them a sync has followed. A sync's token is such a count.
    private long listed;
    private long asked;
    private @Nullable WeftException untoldLoss;

    /** The mark is first the ticket of the last message to wait for, and then the token of the sync. */
    private record Flush(long mark, MonoSink<Void> sink) {}

    Flushes(Executor workers) {
        this.workers = workers;
    }

    boolean isAllConfirmed() {
        return unconfirmed.isEmpty() && untoldLoss == null;
    }

    boolean hasUntoldLoss() {
        return untoldLoss != null;
    }

    /** A number that changes when the topics sent so far need to be listed again. */
    long syncs() {
        return asked;
    }

    boolean areBehindMessages() {
        return !behindMessages.isEmpty();
    }

    /** Is called before each message is written. */
    @SuppressWarnings("ReferenceEquality") // a miss only lists the topic again
    void onSending(Topic topic, ControlWriter control) {
        if (topic != latest) {
            if (listed - asked >= TOPICS_PER_SYNC) {
                sync(control);
            }
            latest = topic;
            unconfirmed.add(topic);
            listed++;
        }
    }

    /** Asks the broker to confirm what has been sent, unless it has been asked. */
    void sync(ControlWriter control) {
        if (listed != asked) {
            asked = listed;
            latest = null;
            control.sync(asked);
        }
    }

    void add(long ticket, MonoSink<Void> sink) {
        behindMessages.add(new Flush(ticket, sink));
        tellLoss();
    }

    void cancel(MonoSink<Void> sink) {
        behindMessages.removeIf(flush -> flush.sink().equals(sink));
    }

    /** Fails the next flush, for a message whose sender may never look at its failure. */
    void onLost(WeftException cause) {
        untoldLoss = cause;
        tellLoss();
    }

    /** Fails the flushes that wait for a message which has just failed. */
    void onFailed(long ticket, WeftException cause) {
        while (!behindMessages.isEmpty() && behindMessages.getLast().mark() >= ticket) {
            Flush flush = behindMessages.removeLast();
            workers.execute(() -> flush.sink().error(cause));
        }
    }

    void onSentBefore(long oldestWaitingTicket, ControlWriter control) {
        while (!behindMessages.isEmpty() && behindMessages.element().mark() < oldestWaitingTicket) {
            sync(control);
            syncing.add(new Flush(asked, behindMessages.remove().sink()));
        }
        onSynced(listed - unconfirmed.size());
    }

    void onSynced(long token) {
        while (!unconfirmed.isEmpty() && listed - unconfirmed.size() < token) {
            unconfirmed.remove();
        }
        while (!syncing.isEmpty() && syncing.element().mark() <= token) {
            workers.execute(syncing.remove().sink()::success);
        }
    }

    /** Returns a topic for each subject whose published messages may now be lost. */
    Collection<Topic> onBreak(WeftException cause) {
        var lost = new LinkedHashMap<String, Topic>();
        for (Topic topic : unconfirmed) {
            if (topic.kind == Kind.PUBLISH || topic.kind == Kind.GAP) {
                lost.put(topic.name, topic);
            }
            if (topic.kind == Kind.PUBLISH) {
                untoldLoss = cause;
            }
        }
        tellLoss();
        asked = listed;
        latest = null;
        onSynced(listed);
        return lost.values();
    }

    void failAll(WeftException cause) {
        syncing.addAll(behindMessages);
        behindMessages.clear();
        syncing.forEach(flush -> workers.execute(() -> flush.sink().error(cause)));
        syncing.clear();
    }

    private void tellLoss() {
        if (untoldLoss != null && !(syncing.isEmpty() && behindMessages.isEmpty())) {
            failAll(untoldLoss);
            untoldLoss = null;
        }
    }
}
