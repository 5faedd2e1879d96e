package dev.weft.broker.internal;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The members of one group in the whole mesh, as this broker knows them, and the choice of one for a message. */
final class Seats {
    final List<Member> local = new ArrayList<>(1);
    final List<Branch> branches = new ArrayList<>(0);

    /** In the order in which they came. A member that is moving has two. */
    private final List<Seat> all = new ArrayList<>(1);

    private int turn;

    /** Exactly one of the member and the branch is there. */
    record Seat(
            long memberId,
            @Nullable Member member,
            @Nullable Branch branch) {}

    boolean isEmpty() {
        return all.isEmpty();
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
        }
        return known;
    }

    void forget(Peer peer) {
        all.removeIf(seat -> seat.branch != null && seat.branch.peer.equals(peer));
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
            if (branch.members > 0 && branch.room(withSpare) > most) {
                best = branch;
                most = branch.room(withSpare);
            }
        }
        return best;
    }

    /**
     * The owner of a key, by rendezvous hashing: only a newcomer's or a leaver's own keys change hands. Of a moving
     * member's seats the newer gets the key, except that what a peer has sent here stays here, to keep its order.
     */
    Seat ownerOf(int keyHash, boolean fromPeer) {
        Seat best = all.get(0);
        long highest = score(keyHash, best.memberId);
        for (int i = 1; i < all.size(); i++) {
            Seat seat = all.get(i);
            long score = score(keyHash, seat.memberId);
            if (score > highest || (score == highest && !(fromPeer && best.member != null && seat.member == null))) {
                best = seat;
                highest = score;
            }
        }
        return best;
    }

    /** The finishing step of SplitMix64, which is one to one, so that only equal ids tie. */
    private static long score(int keyHash, long memberId) {
        long mixed = memberId + keyHash * 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ mixed >>> 30) * 0xBF58476D1CE4E5B9L;
        mixed = (mixed ^ mixed >>> 27) * 0x94D049BB133111EBL;
        return mixed ^ mixed >>> 31;
    }
}
