package dev.weft.broker.internal;

import dev.weft.protocol.Terms;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Every group that has a member somewhere in the mesh. Those at rest cost a cycle nothing. */
final class Groups {
    /** Choosing a member looks at each, so their number is limited. */
    static final int MAX_LOCAL_MEMBERS = 1024;

    private final Hub hub;
    private final Map<Long, Group> inOrder = new LinkedHashMap<>();
    private final Long2ObjectHashMap<Group> byId = new Long2ObjectHashMap<>();
    private final List<Group> awake = new ArrayList<>();
    private boolean evacuating;

    Groups(Hub hub) {
        this.hub = hub;
    }

    @Nullable
    Group find(long id) {
        return byId.get(id);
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
        for (Group group : inOrder.values()) {
            group.seats.local.forEach(member -> peer.control().membership(true, member.terms));
            wake(group);
        }
    }

    void onPeerLeft(Peer peer) {
        for (Group group : inOrder.values()) {
            group.seats.forget(peer);
            wake(group);
        }
    }

    /** From now on, what has no member here goes to a peer whether or not that has room. */
    void evacuate() {
        evacuating = true;
    }

    boolean isEvacuating() {
        return evacuating;
    }

    boolean areEmpty() {
        return awake.stream().allMatch(group -> group.waiting() == 0);
    }

    int doWork() {
        int work = 0;
        int kept = 0;
        for (int i = 0; i < awake.size(); i++) {
            Group group = awake.get(i);
            work += group.doWork();
            if (group.seats.isEmpty()) {
                group.close();
                byId.remove(group.id);
                inOrder.remove(group.id);
                hub.router.remove(group.interest);
                work++;
            } else if (group.isAtRest()) {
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
    }
}
