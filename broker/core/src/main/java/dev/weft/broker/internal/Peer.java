package dev.weft.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.broker.DropReason;
import dev.weft.broker.PeerStatus;
import dev.weft.fabric.Link;
import dev.weft.fabric.Text;
import dev.weft.protocol.Identity;
import dev.weft.protocol.ProtocolException;
import java.lang.System.Logger.Level;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Another broker: what it wants, what it holds, and the one outlet that all its interests share. */
final class Peer extends Party {
    private static final System.Logger LOG = System.getLogger(Peer.class.getName());

    private final Outlet outlet;
    private final Consumer<String> onGap;
    private final Map<String, Interest> interests = new LinkedHashMap<>();
    private final Map<Long, Holds.Hold> holds = new LinkedHashMap<>();
    private long syncedToken;
    private boolean leftInOrder;

    Peer(Identity remote, long sessionId, Link link, Hub hub, Consumer<String> onGap) {
        super(remote, sessionId, link, hub);
        this.onGap = onGap;
        outlet = new Outlet(this, 0, Long.MAX_VALUE, hub);
    }

    long syncedToken() {
        return syncedToken;
    }

    /** Its first answer to a sync travels behind its interests, so they are all known from then on. */
    boolean isConnected() {
        return syncedToken > 0 && session().link() != null;
    }

    PeerStatus status() {
        return new PeerStatus(
                remote.name(),
                traffic().fabric(),
                Text.printable(link().remote()),
                session().roundTripNs());
    }

    @Override
    public void onInterest(boolean wanted, byte[] pattern) {
        String key = new String(pattern, UTF_8);
        Interest known = interests.get(key);
        if (wanted && known == null && interests.size() < Subscriptions.MAX) {
            var interest = new Interest(outlet, pattern);
            interests.put(key, interest);
            hub.router().add(interest);
        } else if (!wanted && known != null) {
            interests.remove(key);
            hub.router().remove(known);
        } else {
            throw new ProtocolException("an interest is repeated, unknown or one too many");
        }
    }

    @Override
    public void onHold(long holdId, int permit, byte[] pattern) {
        Holds.Hold hold = holds.get(holdId);
        if (hold != null) {
            hold.permit(permit);
        } else if (holds.size() < Subscriptions.MAX) {
            holds.put(holdId, hub.holds().place(pattern, false));
        } else {
            throw new ProtocolException("there are more holds than there can be subscriptions");
        }
    }

    @Override
    public void onRelease(long holdId) {
        Holds.Hold hold = holds.remove(holdId);
        if (hold == null) {
            throw new ProtocolException("an unknown hold is released");
        }
        hub.holds().release(hold);
    }

    @Override
    public void onSynced(long token) {
        if (syncedToken == 0) {
            LOG.log(Level.INFO, () -> "Peer " + remote.name() + " joined at " + status().address() + ".");
        }
        syncedToken = token;
    }

    @Override
    public void onGoodbye(boolean complete) {
        leftInOrder = complete;
        session().end(complete ? "It stopped." : "It stopped before it had passed everything on.");
    }

    /** Tells the peer that this broker stops, and whether anything that it wanted may be lost. */
    void sayGoodbye(boolean clientsLeftInOrder) {
        leftInOrder = true;
        control().goodbye(clientsLeftInOrder && outlet.isEmpty());
    }

    @Override
    void onEnded(String reason) {
        interests.values().forEach(hub.router()::remove);
        holds.values().forEach(hub.holds()::release);
        outlet.close(DropReason.PEER_GONE);
        if (leftInOrder) {
            LOG.log(Level.INFO, () -> "Parted from peer " + remote.name() + " in good order.");
        } else if (session().wasOpened()) {
            LOG.log(Level.WARNING, () -> "Lost peer " + remote.name() + ": " + reason);
            onGap.accept("Messages from broker " + Text.quoted(remote.name()) + " may be missing. " + reason);
        }
    }
}
