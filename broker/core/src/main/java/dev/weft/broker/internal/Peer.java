package dev.weft.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.broker.DropReason;
import dev.weft.broker.PeerStatus;
import dev.weft.fabric.Link;
import dev.weft.fabric.Text;
import dev.weft.protocol.Hop;
import dev.weft.protocol.Identity;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.SubjectRules;
import dev.weft.protocol.Terms;
import java.lang.System.Logger.Level;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.agrona.DirectBuffer;
import org.agrona.collections.Long2ObjectHashMap;

/** Another broker: what it wants, what it holds, and the one outlet that all its interests share. */
final class Peer extends Party {
    private static final System.Logger LOG = System.getLogger(Peer.class.getName());

    private static final int MAX_CLIENTS_IN_MESH = 1_000_000;

    private static final long OUT_OF_CHAINS_NS = TimeUnit.SECONDS.toNanos(10);

    private final Gossip gossip;
    private final Map<String, Interest> interests = new LinkedHashMap<>();
    private final Long2ObjectHashMap<Holds.Hold> holds = new Long2ObjectHashMap<>();
    private final Holds.Holder asker = new Holds.Holder("peer", remote.name());
    private int members;
    private boolean mayHaveStaleMessages;
    private int fencedSyncs;
    private long syncedToken;
    private boolean leftInOrder;
    private boolean isSuccessor;
    private boolean wasToldMissed;
    private long inChainsFromNs;

    Peer(Identity local, Identity remote, long sessionId, Link link, Hub hub, Gossip gossip) {
        super(local, remote, sessionId, link, SubjectRules.ALL, hub);
        this.gossip = gossip;
        inChainsFromNs = hub.clock.nanoTime();
    }

    /** Tells it all that the other peers have been told. */
    void welcome() {
        isSuccessor = hub.absentees.isSuccessor(this);
        hub.absentees.onJoining(this);
        hub.directory.onPeerJoined(this);
        hub.groups.onPeerJoined(this);
        gossip.onPeerJoined(this);
    }

    /** Once is enough for all clients, and no client can then keep ending the peer's subscriptions. */
    void tellMissed() {
        if (!wasToldMissed) {
            wasToldMissed = true;
            control().missed(remote.incarnation(), true);
        }
    }

    long syncedToken() {
        return syncedToken;
    }

    /** Its first answer to a sync travels behind its interests, so they are all known from then on. */
    boolean isConnected() {
        return syncedToken > 0 && session().link() != null;
    }

    boolean mayBeInChains() {
        return isConnected() && hub.clock.nanoTime() - inChainsFromNs >= 0;
    }

    /** For a while, so that one slow or unreachable peer does not delay every large message to the others. */
    void leaveOutOfChains() {
        inChainsFromNs = hub.clock.nanoTime() + OUT_OF_CHAINS_NS;
    }

    PeerStatus status() {
        return new PeerStatus(
                remote.name(),
                traffic().fabric(),
                Text.printable(link().remote()),
                session().whyThisLink(),
                session().roundTripNs());
    }

    @Override
    public void onInterest(boolean wanted, byte[] pattern) {
        String key = new String(pattern, UTF_8);
        Interest known = interests.get(key);
        if (wanted && known == null && interests.size() < Subscriptions.MAX) {
            var interest = new Interest(outlet, pattern);
            interests.put(key, interest);
            hub.router.add(interest);
        } else if (!wanted && known != null) {
            interests.remove(key);
            mayHaveStaleMessages |= !outlet.isEmpty();
            hub.router.remove(known);
        } else {
            throw new ProtocolException("an interest is repeated, unknown or one too many");
        }
    }

    @Override
    public void onMembership(boolean present, Terms terms) {
        if (!terms.isGroup() || members > Subscriptions.MAX) {
            throw new ProtocolException("a member has no group, or is one too many");
        }
        Group group = hub.groups.obtain(terms);
        group.wake();
        members += present ? 1 : -1;
        if (present) {
            group.seats.add(this, terms.memberId());
        } else if (!group.seats.remove(this, terms.memberId())) {
            throw new ProtocolException("an unknown member leaves");
        }
    }

    @Override
    public void onRoom(long groupId, int free, int spare, int arrived) {
        Group group = hub.groups.find(groupId);
        if (group != null) {
            group.seats.branchOf(this).onRoom(free, spare, arrived);
        }
    }

    @Override
    public void onGroupStalled(long groupId) {
        Group group = hub.groups.find(groupId);
        if (group != null) {
            group.endStalledMembers();
        }
    }

    @Override
    public void onPresence(long clientId, boolean present) {
        if (!present) {
            hub.directory.onGone(clientId, this);
        } else if (hub.directory.size() < MAX_CLIENTS_IN_MESH) {
            hub.directory.onPresent(clientId, this);
        } else {
            throw new ProtocolException("a mesh may have " + MAX_CLIENTS_IN_MESH + " clients");
        }
    }

    @Override
    public void onBarrier(long token, boolean answer) {
        if (answer) {
            hub.mesh.onBarrierPassed(this, token);
        } else {
            outlet.fence(() -> control().barrier(token, true));
        }
    }

    @Override
    public void onCut(long moveId, long clientId, long key, List<Long> peers) {
        hub.moves.onCut(this, moveId, clientId, peers);
    }

    @Override
    public void onMarker(long moveId) {
        hub.moves.onMarker(this, moveId);
    }

    @Override
    public void onMissed(long incarnation, boolean certain) {
        if (certain || isSuccessor) {
            hub.subscriptions.reportGap("Messages from broker " + Text.quoted(remote.name())
                    + " may be missing. Its clients sent them before it could reach this broker.");
        }
    }

    @Override
    public void onChain(List<Hop> hops) {
        hub.relays.onChain(hops);
    }

    @Override
    public void onPart(long sessionId, int transferId, int start, DirectBuffer bytes) {
        hub.relays.onPart(sessionId, transferId, start, bytes);
    }

    @Override
    public void onAddress(long incarnation, String url) {
        gossip.onAddress(this, incarnation, url);
    }

    @Override
    public void onHold(long holdId, int permit, byte[] pattern) {
        Holds.Hold hold = holds.get(holdId);
        if (hold != null) {
            hold.permit(permit);
        } else if (holds.size() < Subscriptions.MAX) {
            holds.put(holdId, hub.holds.place(pattern, false, asker));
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
        hub.holds.release(hold);
    }

    /** What still waits for an interest that was withdrawn goes ahead, or a new subscription would get that and then a hole. */
    @Override
    public void onSync(long token) {
        if (mayHaveStaleMessages || fencedSyncs > 0) {
            mayHaveStaleMessages = false;
            fencedSyncs++;
            outlet.fence(() -> {
                fencedSyncs--;
                control().synced(token);
            });
        } else {
            control().synced(token);
        }
    }

    @Override
    public void onSynced(long token) {
        if (syncedToken == 0) {
            hub.absentees.onJoined(this);
            LOG.log(Level.INFO, () -> "Peer " + remote.name() + " joined at " + status().address() + ".");
        }
        syncedToken = token;
        hub.router.onRoutesChanged();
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
        interests.values().forEach(hub.router::remove);
        holds.values().forEach(hub.holds::release);
        outlet.discard(DropReason.PEER_GONE);
        hub.groups.onPeerLeft(this);
        hub.directory.onPeerLeft(this, leftInOrder || !session().wasOpened());
        gossip.onPeerLeft(this, leftInOrder);
        if (leftInOrder) {
            hub.absentees.onStoppedInOrder(this);
            hub.mesh.onStoppedInOrder(this);
            LOG.log(Level.INFO, () -> "Parted from peer " + remote.name() + " in good order.");
        } else if (session().wasOpened()) {
            hub.mesh.onLost(this);
            LOG.log(Level.WARNING, () -> "Lost peer " + remote.name() + ": " + reason);
            hub.subscriptions.reportGap(
                    "Messages from broker " + Text.quoted(remote.name()) + " may be missing. " + reason);
        }
        hub.moves.onPeerLeft(this);
    }
}
