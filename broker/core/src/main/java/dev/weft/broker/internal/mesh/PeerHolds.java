package dev.weft.broker.internal.mesh;

import dev.weft.broker.internal.flow.Holds;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.Wire;
import java.util.LinkedHashMap;
import java.util.Map;
import org.agrona.collections.Long2ObjectHashMap;

/** The holds that one peer has asked for. They lapse while it is silent, so that it delays nobody, and apply again when it is back. */
public final class PeerHolds {
    private final Holds holds;
    private final Holds.Holder asker;
    private final Map<Long, byte[]> lapsed = new LinkedHashMap<>();
    private final Long2ObjectHashMap<Holds.Hold> placed = new Long2ObjectHashMap<>();

    private boolean wantsSlowStart;
    private boolean hasSlowStart;

    public PeerHolds(Holds holds, String name) {
        this.holds = holds;
        asker = new Holds.Holder("peer", name);
    }

    public void onHold(long holdId, int permit, byte[] pattern) {
        restore();
        Holds.Hold hold = placed.get(holdId);
        if (hold != null) {
            hold.permit(permit);
        } else if (placed.size() < Wire.MAX_BROKER_SUBSCRIPTIONS) {
            placed.put(holdId, holds.place(pattern, false, asker));
        } else {
            throw new ProtocolException("there are more holds than there can be subscriptions");
        }
    }

    public void onRelease(long holdId) {
        restore();
        Holds.Hold hold = placed.remove(holdId);
        if (hold == null) {
            throw new ProtocolException("an unknown hold is released");
        }
        holds.release(hold);
    }

    public void onSlowStart(boolean on) {
        wantsSlowStart = on;
        restore();
    }

    public void lapse() {
        applySlowStart(false);
        placed.forEach((holdId, hold) -> {
            lapsed.put(holdId, hold.pattern());
            holds.release(hold);
        });
        placed.clear();
    }

    public void restore() {
        applySlowStart(wantsSlowStart);
        if (!lapsed.isEmpty()) {
            lapsed.forEach((holdId, pattern) -> placed.put(holdId, holds.place(pattern, false, asker)));
            lapsed.clear();
        }
    }

    private void applySlowStart(boolean on) {
        if (on != hasSlowStart) {
            hasSlowStart = on;
            holds.onPeerShortOfMemory(on);
        }
    }
}
