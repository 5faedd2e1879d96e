package dev.weft.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.broker.DropReason;
import dev.weft.broker.PeerStatus;
import dev.weft.fabric.Link;
import dev.weft.fabric.Loggers;
import dev.weft.fabric.Text;
import dev.weft.protocol.Hop;
import dev.weft.protocol.Identity;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.Resume;
import dev.weft.protocol.SubjectRules;
import dev.weft.protocol.Terms;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Policy;
import java.lang.System.Logger.Level;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;

/** Another broker: what it wants, what it holds, and the one outlet that all its interests share. */
final class Peer extends Party {
    private static final System.Logger LOG = Loggers.of(Peer.class);

    private static final int MAX_CLIENTS_IN_MESH = 1_000_000;

    private static final long OUT_OF_CHAINS_NS = TimeUnit.SECONDS.toNanos(10);

    /** Stands for it in a set of peers. Beyond 64 peers it is shared, which only makes a confirmation wait for more of them. */
    final long bit;

    final Receipts receipts;
    final CatchUp catchUp;
    final Outage outage;

    boolean isStopping;

    private final Gossip gossip;
    private final Map<String, Interest> interests = new LinkedHashMap<>();
    private final PeerHolds holds;
    private int members;
    private boolean mayHaveStaleMessages;
    private int fencedSyncs;
    private long syncedToken;
    private boolean leftInOrder;
    private boolean hasAskedFirst;
    private final long joinedNs;
    private long inChainsFromNs;

    Peer(Identity local, Identity remote, long sessionId, Link link, Hub hub, Gossip gossip) {
        super(local, remote, sessionId, link, SubjectRules.ALL, hub);
        this.gossip = gossip;
        inChainsFromNs = hub.clock.nanoTime();
        joinedNs = inChainsFromNs;
        bit = hub.mesh.freeBit();
        holds = new PeerHolds(hub.holds, remote.name());
        receipts = new Receipts(this, hub.sightings.wholeNsOf(remote.incarnation()));
        catchUp = new CatchUp(this);
        outage = new Outage(this);
    }

    /** Tells it all that the other peers have been told. */
    void welcome() {
        hub.directory.tellClients(Client::tellOfMesh);
        hub.sightings.onPeerJoined(this);
        hub.publishers.onPeerJoined(this);
        hub.captures.tell(this);
        hub.directory.onPeerJoined(this);
        hub.groups.onPeerJoined(this);
        gossip.onPeerJoined(this);
    }

    /** Whether it has shaken hands, and has neither fallen silent nor gone. */
    boolean isLive() {
        return session().wasOpened() && !outage.isOn() && session().endReason() == null;
    }

    @Override
    boolean isSilent() {
        return outage.isOn();
    }

    /** Whether it has sent its first sync, from the answer to which on its subscriptions take this broker's messages. */
    boolean hasAskedFirst() {
        return hasAskedFirst;
    }

    long heardNs() {
        return outage.heardNs();
    }

    /** Whether this may be the broker that has taken the place of the other. Names need not be unique. */
    boolean maySucceed(Peer other) {
        return !equals(other)
                && isLive()
                && remote.name().equals(other.remote.name())
                && remote.incarnation() != other.remote.incarnation()
                && joinedNs - other.session().heardNs() >= 0;
    }

    @Override
    void onKept(KeptMessage message) {
        if (outage.isOn()) {
            outage.onKept(message);
        }
    }

    @Override
    int doWork() {
        if (outage.poll()) {
            outlet.holdPublishers(!outage.isOn());
            hub.router.onRoutesChanged();
            hub.groups.onSilenceChanged(this);
            if (outage.isOn()) {
                holds.lapse();
                hub.directory.onPeerSilent(this);
                hub.mesh.onSilent(this);
            } else {
                holds.restore();
            }
        }
        return super.doWork();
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
            if (!hasAskedFirst) {
                catchUp.onAsk(0, pattern);
            }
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
            if (!hasAskedFirst && terms.policy() != Policy.RESPONDER) {
                catchUp.onAsk(group.id, terms.pattern());
            }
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
    public void onVacancy(long leftNs, Terms terms) {
        if (terms.policy() != Policy.GROUP && terms.policy() != Policy.KEYED_GROUP) {
            throw new ProtocolException("a vacancy is not that of a group");
        }
        hub.groups.onVacancy(terms, leftNs);
    }

    @Override
    public void onBacklog(long groupId, long publisherId, boolean present) {
        Group group = hub.groups.find(groupId);
        if (group != null && publisherId == 0) {
            group.seats.branchOf(this).hasUnretained = present;
        } else if (group != null) {
            group.interest.onFedBy(hub.publishers.of(this, publisherId));
        }
    }

    @Override
    public void onResume(Resume resume) {
        long id = resume.publisher();
        Publisher publisher = hub.publishers.onResume(this, id, resume);
        if (publisher != null && resume.resends()) {
            Takeover.answer(hub, localIncarnation, publisher, resume, Takeover.to(this, id, resume.epoch()));
        }
    }

    @Override
    public void onClaims(long publisherId, long groupId, List<Long> numbers) {
        answering(publisherId, answer -> answer.claims(groupId, numbers));
    }

    @Override
    public void onHosted(long publisherId, long groupId, long incarnation) {
        answering(publisherId, answer -> answer.hosted(groupId, incarnation));
    }

    @Override
    public void onResumed(long publisherId, int epoch, boolean knewFormer, List<Long> peers) {
        if (hub.publishers.obtain(publisherId).epoch() == epoch) {
            answering(publisherId, answer -> answer.end(knewFormer, peers));
        }
    }

    @Override
    public void onFloor(long publisherId, long floor) {
        hub.publishers.of(this, publisherId).onFloor(floor);
    }

    @Override
    public void onDeparture(long publisherId, boolean lossy, boolean unstored, long ageNs) {
        hub.publishers.onDeparture(this, publisherId, lossy, unstored, ageNs);
    }

    @Override
    public void onSighting(long incarnation, long ageNs) {
        hub.sightings.onSighting(incarnation, ageNs, false);
    }

    @Override
    public void onDischarged(long incarnation) {
        hub.sightings.onDischarged(incarnation, incarnation == remote.incarnation());
    }

    @Override
    public void onLeave() {
        isStopping = true;
    }

    @Override
    public void onFence() {
        mayHaveStaleMessages |= !outlet.isEmpty();
    }

    @Override
    public void onReceipt(long token, boolean answer) {
        if (answer) {
            receipts.onAnswer(token);
        } else {
            recovery().receipt(token, true);
        }
    }

    @Override
    public void onAsk(long groupId, byte[] pattern) {
        catchUp.onAsk(groupId, pattern);
    }

    @Override
    public void onMissing(long groupId, long ageNs, byte[] pattern) {
        catchUp.onMissing(groupId, ageNs, pattern);
    }

    @Override
    public void onCaptured(long streamId, List<String> patterns) {
        catchUp.onCaptured(patterns);
        hub.captures.onTold(streamId, patterns);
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
        holds.onHold(holdId, permit, pattern);
    }

    @Override
    public void onRelease(long holdId) {
        holds.onRelease(holdId);
    }

    /** What still waits for an interest that was withdrawn goes ahead, or a new subscription would get that and then a hole. */
    @Override
    public void onSync(long token) {
        catchUp.answer(hasAskedFirst ? Journal.NEVER : receipts.wholeNs());
        hasAskedFirst = true;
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
        catchUp.onSynced(token, syncedToken == 0);
        if (syncedToken == 0) {
            hub.sightings.onPeerSynced(this);
            hub.publishers.onSuccessor(this);
            LOG.log(Level.INFO, () -> "Peer " + remote.name() + " joined at " + status().address() + ".");
        }
        syncedToken = token;
        hub.router.onRoutesChanged();
    }

    @Override
    public void onGoodbye(boolean complete) {
        leftInOrder = complete;
        if (!complete) {
            hub.subscriptions.reportGap(
                    each -> true,
                    "Messages from broker " + Text.quoted(remote.name())
                            + " may be missing. It stopped before it had passed everything on.");
        }
        session().end(complete ? "It stopped." : "It stopped before it had passed everything on.");
    }

    /** Tells the peer that this broker stops, and whether anything that it wanted may be lost. */
    void sayGoodbye() {
        leftInOrder = true;
        control().goodbye(outlet.isEmpty());
        if (isSilent()) {
            leftInOrder = false;
            session().end("This broker stops, and cannot wait for it any longer.");
        }
    }

    @Override
    void onEnded(String reason) {
        interests.values().forEach(hub.router::remove);
        holds.lapse();
        hub.groups.onPeerLeft(this, leftInOrder);
        outlet.discard(DropReason.PEER_GONE);
        hub.directory.onPeerLeft(this, leftInOrder || !session().wasOpened());
        gossip.onPeerLeft(this, leftInOrder);
        long nowNs = hub.clock.nanoTime();
        hub.publishers.onPeerLeft(
                this,
                nowNs
                        + Math.max(
                                0,
                                session().silenceLimitNs()
                                        + Wire.OUTAGE_LIMIT_NS
                                        - session().silentNs()));
        if (syncedToken > 0) {
            hub.sightings.onPeerLeft(
                    this,
                    leftInOrder,
                    leftInOrder ? nowNs : heardNs(),
                    receipts.wholeNs(),
                    !leftInOrder && outage.mayOwe());
        }
        if (leftInOrder) {
            LOG.log(Level.INFO, () -> "Parted from peer " + remote.name() + " in good order.");
        } else if (session().wasOpened()) {
            LOG.log(Level.WARNING, () -> "Lost peer " + remote.name() + ": " + reason);
        }
        hub.moves.onPeerLeft(this);
    }

    /** An answer that comes after the publisher has gone on is of no use. */
    private void answering(long publisherId, Consumer<Takeover.Answer> part) {
        Takeover takeover = hub.publishers.obtain(publisherId).takeover;
        if (takeover != null) {
            part.accept(takeover.from(remote.incarnation()));
        }
    }
}
