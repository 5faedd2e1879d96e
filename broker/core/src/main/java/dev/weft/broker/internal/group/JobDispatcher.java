package dev.weft.broker.internal.group;

import dev.weft.broker.DropReason;
import dev.weft.broker.internal.flow.QueuedMessage;
import dev.weft.broker.internal.flow.RunQueue;
import dev.weft.broker.internal.mesh.Peer;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.sbe.Policy;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Gives one group's waiting messages to members that have room: a local one if possible, or else those at peers in turn. A message that comes
 * from a peer is treated alike, so it travels on if the room has gone meanwhile.
 */
final class JobDispatcher {
    private final Group group;
    private final Groups groups;
    private final GroupMembership members;
    private final GroupQueue queue;
    private int ticksSinceLocal = 2;

    /** The sync after which the peers know that this broker has members; zero once they do. */
    private long hostingToken;

    JobDispatcher(Group group, Groups groups) {
        this.group = group;
        this.groups = groups;
        members = group.members;
        queue = group.queue;
    }

    void onFirstLocalMember() {
        if (!group.isOfResponders() && groups.mesh.size() > 0) {
            hostingToken = groups.mesh.syncs.request();
        }
    }

    boolean isKnownAsHostBy(Peer peer) {
        return !members.local.isEmpty() && peer.syncedToken() >= hostingToken;
    }

    /** Whether messages may become free to go without the group being woken. */
    boolean needsPolling() {
        for (int i = 0; i < members.local.size(); i++) {
            if (members.local.get(i).isBlocked()) {
                return true;
            }
        }
        return hostingToken != 0 && queue.waiting() > 0 && !members.local.isEmpty();
    }

    void tick() {
        ticksSinceLocal = Math.min(2, ticksSinceLocal + 1);
    }

    /** Dispatches or drops the next message, and returns whether that could be done. */
    boolean dispatchNext(boolean isUnattended) {
        RunQueue from = queue.next();
        QueuedMessage next = from.head();
        if (Envelope.isRequest(next.kind)
                && groups.clock.nanoTime() - next.arrivedNs > TimeUnit.MILLISECONDS.toNanos(next.argument)) {
            groups.counters.countDropped(DropReason.EXPIRED, 1);
            from.skip();
            return true;
        }
        if (isUnattended) {
            // A broker that stops leaves what it has kept with a peer.
            Peer heir = group.isOfResponders() ? null : groups.heir();
            return send(from, heir == null ? null : members.hostOf(heir));
        }
        if (group.terms.policy() == Policy.KEYED_GROUP) {
            GroupMembership.Slot owner = members.ownerOf(next.keyHash(), from.equals(queue.arrived));
            return owner.member() == null ? send(from, owner.host()) : hand(from, owner.member());
        }
        GroupMember member = members.nextWithRoom(next.publisherId);
        if (member != null) {
            return hand(from, member);
        } else if (members.allRefuseFrom(next.publisherId)) {
            groups.counters.countDropped(DropReason.NO_SUBSCRIBER, 1);
            from.skip();
            return true;
        }
        // What has come from a peer takes no spare place, or two full brokers would pass it to and fro.
        boolean starved = members.local.isEmpty() || (ticksSinceLocal > 1 && queue.arrived.isEmpty());
        return send(
                from,
                members.nextHostWithRoom(
                        starved, groups.isEvacuating() && members.local.isEmpty() ? Long.MIN_VALUE : 0));
    }

    /** Tells the peers of the room that is left here. */
    void advertiseRoom() {
        if (members.local.isEmpty() || groups.mesh.size() == 0 || group.terms.policy() == Policy.KEYED_GROUP) {
            return;
        }
        long free = 0;
        for (int i = 0; i < members.local.size(); i++) {
            free += members.local.get(i).room();
        }
        // Without a spare place, publishers here that never rest would leave none to those elsewhere.
        int spare = !queue.own.isEmpty() && queue.arrived.isEmpty() ? 1 : 0;
        group.room.advertise((int) Math.min(Integer.MAX_VALUE, free), spare);
    }

    private boolean hand(RunQueue from, GroupMember member) {
        if (!mayHandOut(from.head())) {
            return false;
        }
        QueuedMessage job = take(from);
        ticksSinceLocal = 0;
        if (job.publisher != null) {
            job.setCallId(job.publisher.claim(group.id, job.callId));
        }
        member.hand(job);
        job.release();
        return true;
    }

    private boolean send(RunQueue from, @Nullable GroupHost host) {
        if (host == null) {
            return false;
        }
        QueuedMessage job = take(from);
        host.send(job, group.interest);
        job.release();
        return true;
    }

    private QueuedMessage take(RunQueue from) {
        QueuedMessage job = from.take();
        job.groupId = group.id;
        queue.onDispatched(from, job.cost);
        return job;
    }

    /** Should this broker be lost, its peers must know that its members may have done a job, or it would be sent again. */
    private boolean mayHandOut(QueuedMessage job) {
        if (hostingToken != 0 && groups.mesh.syncs.haveAllSynced(hostingToken)) {
            hostingToken = 0;
        }
        return hostingToken == 0
                || (groups.mesh.syncs.hasSynced(hostingToken)
                        && (job.publisher == null || !job.publisher.maySendAgain(job.callId)));
    }
}
