package dev.weft.broker.internal;

import dev.weft.broker.DropReason;
import dev.weft.protocol.Terms;
import dev.weft.protocol.sbe.Kind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Every group that has a member somewhere in the mesh, or had one within the grace. Those at rest cost a cycle nothing. */
final class Groups {
    /** Choosing a member looks at each, so their number is limited. */
    static final int MAX_LOCAL_MEMBERS = 1024;

    /** Beyond so many groups without a member, the grace of the oldest ends early. */
    private static final int MAX_VACANT = 10_000;

    private final Hub hub;
    private final Map<Long, Group> inOrder = new LinkedHashMap<>();
    private final Long2ObjectHashMap<Group> byId = new Long2ObjectHashMap<>();
    private final List<Group> awake = new ArrayList<>();

    /** When the grace of each group without a member ends. */
    private final Map<Group, Long> vacant = new LinkedHashMap<>();

    private boolean evacuating;

    Groups(Hub hub) {
        this.hub = hub;
    }

    @Nullable
    Group find(long id) {
        return byId.get(id);
    }

    Collection<Group> all() {
        return inOrder.values();
    }

    Group obtain(Terms terms) {
        long id = terms.groupId();
        Group group = byId.get(id);
        if (group == null) {
            group = new Group(terms, id, hub);
            byId.put(id, group);
            inOrder.put(id, group);
            hub.router.add(group.interest);
        }
        return group;
    }

    boolean isFull(Terms terms) {
        Group group = terms.isGroup() ? find(terms.groupId()) : null;
        return group != null && group.seats.local.size() >= MAX_LOCAL_MEMBERS;
    }

    void wake(Group group) {
        if (!group.listed) {
            group.listed = true;
            awake.add(group);
        }
    }

    void onPeerJoined(Peer peer) {
        long nowNs = hub.clock.nanoTime();
        vacant.forEach((group, endNs) -> peer.recovery().vacancy(Math.max(0, endNs - nowNs), group.terms));
        inOrder.values().forEach(group -> group.onPeerJoined(peer));
    }

    void onVacancy(Terms terms, long leftNs) {
        if (find(terms.groupId()) == null && !hub.groupGrace.isZero()) {
            Group group = obtain(terms);
            vacant.put(group, hub.clock.nanoTime() + Math.min(leftNs, hub.groupGrace.toNanos()));
            wake(group);
        }
    }

    /** Jobs and requests turn to other members while a peer is silent. */
    void onSilenceChanged(Peer peer) {
        if (peer.isSilent()) {
            recall(peer);
        }
        inOrder.values().forEach(this::wake);
    }

    void onPeerLeft(Peer peer, boolean hasLeftInOrder) {
        recall(peer);
        inOrder.values().forEach(group -> group.onPeerLeft(peer, hasLeftInOrder));
    }

    void onResume(Publisher publisher) {
        awake.forEach(group -> group.onResume(publisher));
    }

    /** The publisher has left this broker, and will not send again what waits here. */
    void onUnretained(Publisher publisher) {
        awake.stream().filter(group -> group.interest.isFedBy(publisher)).forEach(Group::onUnretained);
    }

    /**
     * Tells the peers of the groups for whose members there the publisher's jobs may wait here, so that its loss is a gap for those.
     *
     * @return the serial of the oldest job that the publisher should keep, or the highest there can be
     */
    long announceBacklogs(Publisher publisher) {
        long oldest = Long.MAX_VALUE;
        for (int i = 0; i < awake.size(); i++) {
            Group group = awake.get(i);
            if (group.queue.own.isEmpty() || !group.seats.local.isEmpty() || !group.interest.isFedBy(publisher)) {
                continue;
            }
            oldest = group.isUnattended() ? oldest : Math.min(oldest, group.queue.own.head().serial);
            for (int j = 0; j < hub.mesh.size(); j++) {
                Peer peer = hub.mesh.peer(j);
                if (peer.isLive() && (group.seats.isEmpty() || group.seats.branchOf(peer).members > 0)) {
                    peer.recovery().backlog(group.id, publisher.id, true);
                    publisher.onSentTo(peer.bit);
                }
            }
        }
        return oldest;
    }

    void reportGapIfVacant(Predicate<Publisher> isLost) {
        vacant.keySet().stream()
                .filter(group -> group.seats.isEmpty() && group.interest.isFedByAny(isLost))
                .forEach(Group::reportGapHere);
    }

    /** From now on, what has no member here goes to a peer whether or not that has room. */
    void evacuate() {
        evacuating = true;
        inOrder.values().forEach(this::wake);
    }

    boolean isEvacuating() {
        return evacuating;
    }

    /** The peer that takes the jobs of groups without a member, once this broker stops. */
    @Nullable
    Peer heir() {
        for (int i = 0; evacuating && i < hub.mesh.size(); i++) {
            if (hub.mesh.peer(i).isLive() && !hub.mesh.peer(i).isStopping) {
                return hub.mesh.peer(i);
            }
        }
        return null;
    }

    /** Whether nothing waits that has somewhere to go. */
    boolean areEmpty() {
        return awake.stream().allMatch(group -> group.queue.waiting() == 0 || (group.isUnattended() && heir() == null));
    }

    void abandonAll() {
        awake.forEach(
                group -> group.dropAll(DropReason.GROUP_ABANDONED, "this broker stops, and no other could take them"));
    }

    int doWork() {
        int work = 0;
        int kept = 0;
        for (int i = 0; i < awake.size(); i++) {
            Group group = awake.get(i);
            work += group.doWork();
            if (group.seats.isEmpty() && (group.isOfResponders() || hub.groupGrace.isZero())) {
                close(group);
                work++;
                continue;
            }
            if (!group.seats.isEmpty()) {
                if (!vacant.isEmpty()) {
                    vacant.remove(group);
                }
            } else if (!vacant.containsKey(group)) {
                vacant.put(group, hub.clock.nanoTime() + hub.groupGrace.toNanos());
            }
            if (group.isAtRest()) {
                group.listed = false;
            } else {
                awake.set(kept++, group);
            }
        }
        while (awake.size() > kept) {
            awake.remove(awake.size() - 1);
        }
        return work;
    }

    void tick(long elapsedNs, boolean memoryExhausted) {
        for (int i = 0; i < awake.size(); i++) {
            awake.get(i).tick(elapsedNs, memoryExhausted);
        }
        if (!vacant.isEmpty()) {
            endGraces(hub.clock.nanoTime());
        }
    }

    private void endGraces(long nowNs) {
        for (Iterator<Map.Entry<Group, Long>> each = vacant.entrySet().iterator(); each.hasNext(); ) {
            Map.Entry<Group, Long> entry = each.next();
            Group group = entry.getKey();
            if (group.seats.isEmpty() && (nowNs - entry.getValue() >= 0 || vacant.size() > MAX_VACANT)) {
                each.remove();
                awake.remove(group);
                close(group);
            }
        }
    }

    private void close(Group group) {
        group.dropAll(DropReason.GROUP_ABANDONED, "no member came back within the group-grace");

        byId.remove(group.id);
        inOrder.remove(group.id);
        hub.router.remove(group.interest);
    }

    private void recall(Peer peer) {
        for (KeptMessage job : peer.outlet.recallJobs()) {
            Group group = find(job.groupId);
            if (group == null) {
                hub.router.drop(job, DropReason.PEER_GONE, Kind.RESPONDER_LOST);
            } else {
                group.seats.branchOf(peer).onRecalled();
                group.takeBack(job);
            }
            job.release();
        }
    }
}
