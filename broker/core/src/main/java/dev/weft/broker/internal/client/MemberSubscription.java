package dev.weft.broker.internal.client;

import dev.weft.broker.DropReason;
import dev.weft.broker.internal.flow.QueuedMessage;
import dev.weft.broker.internal.group.Group;
import dev.weft.broker.internal.group.GroupMember;
import dev.weft.broker.internal.publisher.Publisher;
import dev.weft.fabric.Loggers;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.Terms;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.sbe.Policy;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A subscription in a {@link Group}. Each message that it is sent is kept until its subscriber has taken it, so that the
 * others can go back to the group.
 */
public final class MemberSubscription extends Subscription implements GroupMember {
    /** More than a client's memory for one subscription holds, unless it never says what it has taken. */
    private static final int MAX_UNTAKEN = 100_000;

    /** The most messages that a member is sent ahead of its subscriber, unless its group is keyed. */
    private static final int MAX_AHEAD = 4096;

    private static final System.Logger LOG = Loggers.of(MemberSubscription.class);

    private final ArrayDeque<QueuedMessage> untaken = new ArrayDeque<>(1);
    private @Nullable Group group;
    /** The group that it has left for as long as its client is silent. */
    private @Nullable Group awayFrom;

    private boolean wasLastWhenSilent;
    private long wanted;
    private long handed;
    private long lastProgressNs;

    MemberSubscription(Subscriptions subscriptions, Client client, int id, int credit, Terms terms) {
        super(subscriptions, client, id, credit, terms);
        sendQueue.keepStrictOrder();
        lastProgressNs = subscriptions.clock.nanoTime();
    }

    @Override
    public Terms terms() {
        return terms;
    }

    @Override
    public int room() {
        return sendQueue.isReady() ? (int) Math.max(0, Math.min(wanted - handed, MAX_AHEAD - untaken.size())) : 0;
    }

    @Override
    public boolean isBlocked() {
        return wanted > handed && sendQueue.hasCredit() && !sendQueue.isReady();
    }

    @Override
    public boolean refusesFrom(long clientId) {
        return !client.echoes && clientId == client.id();
    }

    @Override
    public void onGroupStalled() {
        if (room() == 0 && subscriptions.clock.nanoTime() - lastProgressNs >= subscriptions.stallLimit.toNanos() / 2) {
            subscriptions.endStalled(this);
        }
    }

    /** New jobs go to the other members meanwhile, or wait as if it had left. */
    @Override
    public void onSilenceChanged() {
        Group left = awayFrom;
        if (client.isSilent() && group != null) {
            awayFrom = group;
            group.remove(this);
            wasLastWhenSilent = group.isVacant();
            group = null;
        } else if (!client.isSilent() && left != null && takesNew()) {
            join();
            if (!left.equals(group) && takesGaps()) {
                subscriptions.counters.countGap();
                reportGap(
                        "Jobs of this group may be missing, because it had no member that answered for longer than the group-grace.");
            }
        }
    }

    @Override
    public void hand(QueuedMessage job) {
        if (untaken.size() - sendQueue.size() > MAX_UNTAKEN) {
            client.session().cutOff("The client took no notice of " + MAX_UNTAKEN + " messages of a group.");
        }
        job.retain();
        untaken.add(job);
        handed++;
        sendQueue.enqueue(job, terms.policy() == Policy.KEYED_GROUP ? interest.pattern : null);
    }

    @Override
    public void onCredit(int bytes) {
        super.onCredit(bytes);
        wake();
    }

    @Override
    public void onDemand(long taken, long nowWanted) {
        forget(taken);
        wanted = nowWanted;
        wake();
    }

    /** A negative count is of messages from its last session, which it has not begun and cannot give back. */
    @Override
    void cancel(long taken) {
        forget(taken);
        giveBack(untaken.size(), DropReason.SUBSCRIBER_GONE);
        Group heir = subscriptions.groups.find(terms.groupId());
        if (taken < 0) {
            subscriptions.counters.countDropped(DropReason.SUBSCRIBER_GONE, -Math.max(taken, -MAX_UNTAKEN));
        }
        if (taken < 0 && heir != null) {
            heir.reportGap();
        }
    }

    /** What the client was sent may have been begun, so it goes to nobody else. */
    @Override
    void end(DropReason reason) {
        sendQueue.drain(); // a large message whose last chunk has left may still be listed
        long lost = untaken.size() - sendQueue.size();
        giveBack(sendQueue.size(), reason);
        Group heir = subscriptions.groups.find(terms.groupId());
        if (lost > 0 && takesGaps()) {
            LOG.log(
                    Level.WARNING,
                    () -> "Client " + client.remote.name() + " was lost with " + lost + " jobs of "
                            + Group.describe(terms) + ". It may have begun them, so they go to nobody else.");
            if (heir != null && (heir.isVacant() || wasLastWhenSilent)) {
                heir.reportGap();
            }
        }
    }

    @Override
    public boolean keepsMemory() {
        return !untaken.isEmpty();
    }

    @Override
    public long queuedBytes() {
        return super.queuedBytes() + (group == null ? 0 : group.queuedBytes());
    }

    @Override
    public boolean isHolding() {
        return super.isHolding() || (group != null && group.isHolding());
    }

    @Override
    public long stalledNs() {
        return Math.max(super.stalledNs(), group == null ? 0 : group.stalledNs());
    }

    @Override
    public boolean isFedBy(Predicate<Publisher> which) {
        return group != null && group.interest.isFedByAny(which);
    }

    @Override
    void join() {
        awayFrom = null;
        wasLastWhenSilent = false;
        group = subscriptions.groups.obtain(terms);
        group.add(this);
    }

    @Override
    void leave() {
        if (group != null) {
            group.remove(this);
            group = null;
        }
    }

    private void wake() {
        if (group != null) {
            group.wake();
        }
    }

    private void forget(long taken) {
        if (taken > handed) {
            throw new ProtocolException("more messages were taken than were sent");
        }
        if (handed - untaken.size() < taken) {
            lastProgressNs = subscriptions.clock.nanoTime();
        }
        while (handed - untaken.size() < taken) {
            untaken.remove().release();
        }
    }

    private void giveBack(long newest, DropReason reason) {
        stopIntake();
        sendQueue.discard(null);
        Group heir = subscriptions.groups.find(terms.groupId());
        for (long i = 0; !untaken.isEmpty(); i++) {
            QueuedMessage job = untaken.removeLast();
            if (i < newest && heir != null) {
                heir.takeBack(job);
            } else {
                subscriptions.groups.drop(job, reason, Kind.RESPONDER_LOST);
            }
            job.release();
        }
    }
}
