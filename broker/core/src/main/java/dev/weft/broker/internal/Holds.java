package dev.weft.broker.internal;

import java.util.ArrayList;
import java.util.List;

/**
 * The patterns that publishers must hold back on, and who has been told.
 *
 * <p>A sender is told when it connects or next sends, so idle clients are not woken by a busy subscription's holds. What
 * it can send before it hears is bounded by its allowance, since the next grant travels behind the hold.
 */
final class Holds {
    private final List<Hold> active = new ArrayList<>();
    private long lastId;

    /** One pattern, held for one reason. */
    static final class Hold {
        private final long id;
        private final byte[] pattern;
        private final boolean forPeersToo;
        private final List<Party> told = new ArrayList<>();

        private Hold(long id, byte[] pattern, boolean forPeersToo) {
            this.id = id;
            this.pattern = pattern;
            this.forPeersToo = forPeersToo;
        }

        /** Lets each sender send this much more, and one message at least. */
        void permit(int bytes) {
            told.forEach(party -> party.control().hold(id, bytes, pattern));
        }
    }

    /** Peers are told only of this broker's own subscriptions, since nothing else here gets their messages. */
    Hold place(byte[] pattern, boolean forPeersToo) {
        var hold = new Hold(++lastId, pattern, forPeersToo);
        active.add(hold);
        return hold;
    }

    void release(Hold hold) {
        active.remove(hold);
        hold.told.forEach(party -> party.control().release(hold.id));
    }

    /** Tells a sender of the holds that are new to it. */
    void tell(Party party) {
        if (party.lastHoldId == lastId) {
            return;
        }
        for (int i = active.size() - 1; i >= 0 && active.get(i).id > party.lastHoldId; i--) {
            Hold hold = active.get(i);
            if (hold.forPeersToo || !party.isPeer()) {
                hold.told.add(party);
                party.control().hold(hold.id, 0, hold.pattern);
            }
        }
        party.lastHoldId = lastId;
    }

    void forget(Party party) {
        active.forEach(hold -> hold.told.remove(party));
    }

    int size() {
        return active.size();
    }
}
