package dev.weft.broker.internal.group;

import dev.weft.broker.internal.mesh.Peer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongConsumer;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/** The members of one group in the whole mesh, as this broker knows them, and the choice of one for a message. */
final class GroupMembership {
    private static final int MAX_FORMER_HOSTS = 256;

    final List<GroupMember> local = new ArrayList<>(1);

    /** The peers that have members. */
    final List<GroupHost> hosts = new ArrayList<>(0);

    private final Map<Peer, GroupHost> byPeer = new HashMap<>(0);

    /** In the order in which they came. A member that is moving has two. */
    private final List<Slot> all = new ArrayList<>(1);

    private int turn;
    private int remoteTurn;
    private final NanoClock clock;

    /** When each broker that has had members lost its last, the earliest first. */
    private final Map<Long, Long> formerHosts = new LinkedHashMap<>();

    /** Exactly one of the member and the host is there. */
    record Slot(
            long memberId,
            @Nullable GroupMember member,
            @Nullable GroupHost host) {}

    GroupMembership(NanoClock clock) {
        this.clock = clock;
    }

    boolean isEmpty() {
        return all.isEmpty();
    }

    /** Whether there is a member whose broker is not silent. */
    boolean anyAvailable() {
        for (int i = 0; local.isEmpty() && i < hosts.size(); i++) {
            if (hosts.get(i).isAvailable()) {
                return true;
            }
        }
        return !local.isEmpty();
    }

    /** Tells of each other broker that has had a member since then. */
    void forEachHostSince(long sinceNs, LongConsumer incarnations) {
        hosts.forEach(host -> incarnations.accept(host.peer.remote.incarnation()));
        formerHosts.forEach((host, leftNs) -> {
            if (leftNs - sinceNs >= 0) {
                incarnations.accept(host);
            }
        });
    }

    boolean hasOnlyOneLocal() {
        return all.size() == 1 && local.size() == 1;
    }

    void add(GroupMember member) {
        local.add(member);
        all.add(new Slot(member.terms().memberId(), member, null));
    }

    void remove(GroupMember member) {
        local.remove(member);
        all.remove(new Slot(member.terms().memberId(), member, null));
        if (local.isEmpty()) {
            byPeer.values().forEach(GroupHost::onLastLocalMemberLeft);
        }
    }

    void add(Peer peer, long memberId) {
        GroupHost host = hostOf(peer);
        if (host.memberCount++ == 0) {
            hosts.add(host);
        }
        all.add(new Slot(memberId, null, host));
    }

    /** Returns whether the member was there. */
    boolean remove(Peer peer, long memberId) {
        GroupHost host = hostOf(peer);
        boolean known = all.remove(new Slot(memberId, null, host));
        if (known && --host.memberCount == 0) {
            hosts.remove(host);
            host.onLastMemberLeft();
            onHostLeft(peer);
        }
        return known;
    }

    void forget(Peer peer) {
        if (all.removeIf(slot -> slot.host != null && slot.host.peer.equals(peer))) {
            onHostLeft(peer);
        }
        hosts.remove(byPeer.remove(peer));
    }

    GroupHost hostOf(Peer peer) {
        return byPeer.computeIfAbsent(peer, GroupHost::new);
    }

    /** The next local member that has room, in turn. */
    @Nullable
    GroupMember nextWithRoom(long publisherId) {
        for (int i = 0; i < local.size(); i++) {
            turn = (turn + 1) % local.size();
            if (local.get(turn).room() > 0 && !local.get(turn).refusesFrom(publisherId)) {
                return local.get(turn);
            }
        }
        return null;
    }

    /** Whether it has members, and none in the mesh wants this client's jobs. */
    boolean allRefuseFrom(long clientId) {
        for (int i = 0; i < local.size(); i++) {
            if (!local.get(i).refusesFrom(clientId)) {
                return false;
            }
        }
        return !local.isEmpty() && local.size() == all.size();
    }

    /** The peer of the next member elsewhere, in turn, whose broker has more room than the least. */
    @Nullable
    GroupHost nextHostWithRoom(boolean withSpare, long least) {
        boolean any = false;
        for (int i = 0; !any && i < hosts.size(); i++) {
            any = hosts.get(i).hasRoom(withSpare, least);
        }
        while (any) {
            remoteTurn = (remoteTurn + 1) % all.size();
            GroupHost host = all.get(remoteTurn).host;
            if (host != null && host.hasRoom(withSpare, least)) {
                return host;
            }
        }
        return null;
    }

    /**
     * The owner of a key, by rendezvous hashing: only a newcomer's or a leaver's own keys change hands. Of a moving
     * member's slots the newer gets the key, except that what a peer has sent here stays here, to keep its order. Some slot must be available.
     */
    Slot ownerOf(int keyHash, boolean fromPeer) {
        Slot best = null;
        long highest = 0;
        for (int i = 0; i < all.size(); i++) {
            Slot slot = all.get(i);
            if (slot.host != null && !slot.host.isAvailable()) {
                continue;
            }
            long score = score(keyHash, slot.memberId);
            if (best == null
                    || score > highest
                    || (score == highest && !(fromPeer && best.member != null && slot.member == null))) {
                best = slot;
                highest = score;
            }
        }
        return Objects.requireNonNull(best);
    }

    private void onHostLeft(Peer peer) {
        formerHosts.remove(peer.remote.incarnation());
        formerHosts.put(peer.remote.incarnation(), clock.nanoTime());
        if (formerHosts.size() > MAX_FORMER_HOSTS) {
            formerHosts.remove(formerHosts.keySet().iterator().next());
        }
    }

    /** The finishing step of SplitMix64, which is one to one, so that only equal ids tie. */
    private static long score(int keyHash, long memberId) {
        long mixed = memberId + keyHash * 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ mixed >>> 30) * 0xBF58476D1CE4E5B9L;
        mixed = (mixed ^ mixed >>> 27) * 0x94D049BB133111EBL;
        return mixed ^ mixed >>> 31;
    }
}
