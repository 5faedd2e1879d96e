package dev.weft.broker.internal;

import dev.weft.broker.DropReason;
import dev.weft.fabric.Loggers;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.Terms;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.sbe.Policy;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A subscription in a {@link Group}. Each message that it is sent is kept until its subscriber has taken it, so that the
 * others can go back to the group.
 */
final class Member extends Subscription {
    /** The most messages that a member is sent ahead of its subscriber, unless its group is keyed. */
    private static final int MAX_AHEAD = 4096;

    private static final System.Logger LOG = Loggers.of(Member.class);

    private final ArrayDeque<KeptMessage> untaken = new ArrayDeque<>(1);
    private @Nullable Group group;
    private long wanted;
    private long handed;
    private long lastProgressNs;

    Member(Client client, int id, int credit, Terms terms) {
        super(client, id, credit, terms);
        outlet.keepStrictOrder();
        lastProgressNs = hub.clock.nanoTime();
    }

    /** How many messages it wants now. */
    int room() {
        return outlet.isReady() ? (int) Math.max(0, Math.min(wanted - handed, MAX_AHEAD - untaken.size())) : 0;
    }

    /** Whether it wants messages that it cannot be sent yet. Nothing tells the group when that ends. */
    boolean isBlocked() {
        return wanted > handed && !outlet.isReady();
    }

    long idleNs() {
        return hub.clock.nanoTime() - lastProgressNs;
    }

    void hand(KeptMessage job) {
        if (untaken.size() - outlet.size() > Group.MAX_UNTAKEN) {
            client.session().cutOff("The client took no notice of " + Group.MAX_UNTAKEN + " messages of a group.");
        }
        job.retain();
        untaken.add(job);
        handed++;
        outlet.enqueue(job, terms.policy() == Policy.KEYED_GROUP ? interest : null);
    }

    @Override
    void onCredit(int bytes) {
        super.onCredit(bytes);
        wake();
    }

    @Override
    void onDemand(long taken, long nowWanted) {
        forget(taken);
        wanted = nowWanted;
        wake();
    }

    /** A negative count is of messages from its last session, which it has not begun and cannot give back. */
    @Override
    void cancel(long taken) {
        forget(taken);
        giveBack(untaken.size(), DropReason.SUBSCRIBER_GONE);
        Group heir = hub.groups.find(terms.groupId());
        if (taken < 0) {
            hub.counters.countDropped(DropReason.SUBSCRIBER_GONE, -Math.max(taken, -Group.MAX_UNTAKEN));
        }
        if (taken < 0 && heir != null) {
            heir.reportGap();
        }
    }

    /** What the client was sent may have been begun, so it goes to nobody else. */
    @Override
    void end(DropReason reason) {
        outlet.drain(); // a large message whose last chunk has left may still be listed
        long lost = untaken.size() - outlet.size();
        giveBack(outlet.size(), reason);
        Group heir = hub.groups.find(terms.groupId());
        if (lost > 0 && heir != null && takesGaps()) {
            LOG.log(
                    Level.WARNING,
                    () -> "Client " + client.remote.name() + " was lost with " + lost + " jobs of " + heir
                            + ". It may have begun them, so they go to nobody else.");
            if (heir.seats.isEmpty()) {
                heir.reportGap();
            }
        }
    }

    @Override
    boolean keepsMemory() {
        return !untaken.isEmpty();
    }

    @Override
    long queuedBytes() {
        return super.queuedBytes() + (group == null ? 0 : group.queue.queuedBytes());
    }

    @Override
    boolean isHolding() {
        return super.isHolding() || (group != null && group.queue.isHolding());
    }

    @Override
    long stalledNs() {
        return Math.max(super.stalledNs(), group == null ? 0 : group.stalledNs());
    }

    @Override
    boolean isFedBy(Predicate<Publisher> which) {
        return group != null && group.interest.isFedByAny(which);
    }

    @Override
    void join() {
        group = hub.groups.obtain(terms);
        group.add(this);
    }

    @Override
    void leave() {
        Objects.requireNonNull(group).remove(this);
        group = null;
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
            lastProgressNs = hub.clock.nanoTime();
        }
        while (handed - untaken.size() < taken) {
            untaken.remove().release();
        }
    }

    private void giveBack(long newest, DropReason reason) {
        stopIntake();
        outlet.discard(null);
        Group heir = hub.groups.find(terms.groupId());
        for (long i = 0; !untaken.isEmpty(); i++) {
            KeptMessage job = untaken.removeLast();
            if (i < newest && heir != null) {
                heir.takeBack(job);
            } else {
                hub.router.drop(job, reason, Kind.RESPONDER_LOST);
            }
            job.release();
        }
    }
}
