package dev.weft.broker.internal;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongConsumer;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/** The members of one group in the whole mesh, as this broker knows them, and the choice of one for a message. */
final class Seats {
    private static final int MAX_FORMER_HOSTS = 256;

    final List<Member> local = new ArrayList<>(1);
    final List<Branch> branches = new ArrayList<>(0);

    /** In the order in which they came. A member that is moving has two. */
    private final List<Seat> all = new ArrayList<>(1);

    private int turn;
    private final NanoClock clock;

    /** When each broker that has had members lost its last, the earliest first. */
    private final Map<Long, Long> formerHosts = new LinkedHashMap<>();

    /** Exactly one of the member and the branch is there. */
    record Seat(
            long memberId,
            @Nullable Member member,
            @Nullable Branch branch) {}

    Seats(NanoClock clock) {
        this.clock = clock;
    }

    boolean isEmpty() {
        return all.isEmpty();
    }

    /** Whether there is a member whose broker is not silent. */
    boolean anyAvailable() {
        for (int i = 0; local.isEmpty() && i < branches.size(); i++) {
            if (branches.get(i).isAvailable()) {
                return true;
            }
        }
        return !local.isEmpty();
    }

    /** Tells of each other broker that has had a member since then. */
    void forEachHostSince(long sinceNs, LongConsumer hosts) {
        branches.stream()
                .filter(branch -> branch.members > 0)
                .forEach(branch -> hosts.accept(branch.peer.remote.incarnation()));
        formerHosts.forEach((host, leftNs) -> {
            if (leftNs - sinceNs >= 0) {
                hosts.accept(host);
            }
        });
    }

    boolean hasOnlyOneLocal() {
        return all.size() == 1 && local.size() == 1;
    }

    void add(Member member) {
        local.add(member);
        all.add(new Seat(member.terms.memberId(), member, null));
    }

    void remove(Member member) {
        local.remove(member);
        all.remove(new Seat(member.terms.memberId(), member, null));
        if (local.isEmpty()) {
            branches.forEach(Branch::onLastLocalMemberLeft);
        }
    }

    void add(Peer peer, long memberId) {
        Branch branch = branchOf(peer);
        branch.members++;
        all.add(new Seat(memberId, null, branch));
    }

    /** Returns whether the member was there. */
    boolean remove(Peer peer, long memberId) {
        Branch branch = branchOf(peer);
        boolean known = all.remove(new Seat(memberId, null, branch));
        if (known && --branch.members == 0) {
            branch.onLastMemberLeft();
            onHostLeft(peer);
        }
        return known;
    }

    void forget(Peer peer) {
        if (all.removeIf(seat -> seat.branch != null && seat.branch.peer.equals(peer))) {
            onHostLeft(peer);
        }
        branches.removeIf(branch -> branch.peer.equals(peer));
    }

    Branch branchOf(Peer peer) {
        for (int i = 0; i < branches.size(); i++) {
            if (branches.get(i).peer.equals(peer)) {
                return branches.get(i);
            }
        }
        branches.add(new Branch(peer));
        return branches.get(branches.size() - 1);
    }

    /** The next local member that has room, in turn. */
    @Nullable
    Member nextWithRoom() {
        for (int i = 0; i < local.size(); i++) {
            turn = (turn + 1) % local.size();
            if (local.get(turn).room() > 0) {
                return local.get(turn);
            }
        }
        return null;
    }

    /** The peer with members that has the most room, if that is more than the least. */
    @Nullable
    Branch roomiest(boolean withSpare, long least) {
        Branch best = null;
        long most = least;
        for (int i = 0; i < branches.size(); i++) {
            Branch branch = branches.get(i);
            if (branch.isAvailable() && branch.room(withSpare) > most) {
                best = branch;
                most = branch.room(withSpare);
            }
        }
        return best;
    }

    /**
     * The owner of a key, by rendezvous hashing: only a newcomer's or a leaver's own keys change hands. Of a moving
     * member's seats the newer gets the key, except that what a peer has sent here stays here, to keep its order. Some seat must be available.
     */
    Seat ownerOf(int keyHash, boolean fromPeer) {
        Seat best = null;
        long highest = 0;
        for (int i = 0; i < all.size(); i++) {
            Seat seat = all.get(i);
            if (seat.branch != null && !seat.branch.isAvailable()) {
                continue;
            }
            long score = score(keyHash, seat.memberId);
            if (best == null
                    || score > highest
                    || (score == highest && !(fromPeer && best.member != null && seat.member == null))) {
                best = seat;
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
