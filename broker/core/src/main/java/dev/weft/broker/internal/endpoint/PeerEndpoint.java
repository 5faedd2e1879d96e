package dev.weft.broker.internal.endpoint;

import dev.weft.broker.DropReason;
import dev.weft.broker.internal.client.Captures;
import dev.weft.broker.internal.client.Client;
import dev.weft.broker.internal.client.ConsumerLags;
import dev.weft.broker.internal.client.Directory;
import dev.weft.broker.internal.client.Moves;
import dev.weft.broker.internal.client.Subscriptions;
import dev.weft.broker.internal.discovery.Gossip;
import dev.weft.broker.internal.discovery.Readiness;
import dev.weft.broker.internal.flow.Holds;
import dev.weft.broker.internal.flow.QueuedMessage;
import dev.weft.broker.internal.group.Group;
import dev.weft.broker.internal.group.Groups;
import dev.weft.broker.internal.mesh.Mesh;
import dev.weft.broker.internal.mesh.Peer;
import dev.weft.broker.internal.mesh.PeerHolds;
import dev.weft.broker.internal.publisher.Publisher;
import dev.weft.broker.internal.recovery.CatchUp;
import dev.weft.broker.internal.recovery.LostBrokers;
import dev.weft.broker.internal.recovery.Publishers;
import dev.weft.broker.internal.relay.Relays;
import dev.weft.broker.internal.routing.Journal;
import dev.weft.broker.internal.routing.Route;
import dev.weft.broker.internal.routing.Router;
import dev.weft.broker.internal.routing.RoutingTable;
import dev.weft.broker.internal.session.Handshake;
import dev.weft.broker.internal.session.SendQueues;
import dev.weft.fabric.Loggers;
import dev.weft.fabric.Text;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.Hop;
import dev.weft.protocol.MessageNumber;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.Resume;
import dev.weft.protocol.Terms;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.sbe.Policy;
import java.lang.System.Logger.Level;
import java.util.List;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/** Acts on the records of one peer. */
public final class PeerEndpoint extends Peer {
    private static final System.Logger LOG = Loggers.of(PeerEndpoint.class);
    private static final int MAX_CLIENTS_IN_MESH = 1_000_000;

    private final Services services;
    private final CatchUp catchUp;
    private final PeerHolds holds;
    private int memberCount;
    private boolean mayHaveStaleMessages;
    private int fencedSyncs;
    private boolean leftInOrder;
    private final long streamsDigest;

    /** What a peer's records call on. */
    public record Services(
            RoutingTable table,
            Router router,
            Journal journal,
            Holds holds,
            Subscriptions subscriptions,
            Groups groups,
            Directory directory,
            Moves moves,
            Mesh mesh,
            Gossip gossip,
            Readiness readiness,
            Relays relays,
            Publishers publishers,
            LostBrokers lostBrokers,
            Captures captures,
            ConsumerLags lags,
            SendQueues queues,
            NanoClock clock) {}

    /** Joins the mesh, and tells the peer all that the others have been told. */
    public PeerEndpoint(Handshake handshake, Services services) {
        super(
                handshake,
                services.lostBrokers.wholeNsOf(handshake.remote().incarnation()),
                services.mesh,
                services.queues);
        this.services = services;
        holds = new PeerHolds(services.holds, remote.name());
        catchUp = new CatchUp(this, services.subscriptions, services.groups, services.journal, services.clock);
        streamsDigest = services.captures.digest();
        services.captures.patterns().forEach(catchUp::onCaptured);
        mesh.add(this);
        services.gossip.onPeerJoined(this);
        recovery().summary(mesh.watch.alarms(), streamsDigest, mesh.size(), services.gossip.digestFor(this));

        services.directory.tellClients(Client::tellOfMesh);
        services.lostBrokers.onPeerJoined(this);
        services.publishers.onPeerJoined(this);
        services.directory.onPeerJoined(this);
        services.groups.onPeerJoined(this);

        mesh.syncs.onJoined(this);
    }

    @Override
    public int doWork() {
        if (outage.poll()) {
            sendQueue.holdPublishers(!outage.isOn());
            services.table.invalidateAll();
            services.groups.onSilenceChanged(this);
            services.gossip.gateways.onPeersChanged();
            if (outage.isOn()) {
                holds.lapse();
                services.directory.onPeerSilent(this);
                mesh.syncs.onSilent(this);
            } else {
                holds.restore();
            }
        }
        return super.doWork();
    }

    /** If its digest of streams is the same, it is not told of them, and is known to have the same. */
    @Override
    public void onSummary(long alarms, long streams, int peers, byte[] addresses) {
        mesh.watch.onAlarm(alarms);
        services.readiness.onPeerJoined(this, Math.max(peers, mesh.size()));
        services.gossip.onPeerCount(this, peers);
        services.gossip.onDigest(this, addresses);
        if (streams != streamsDigest) {
            catchUp.forgetCaptured();
            services.captures.tell(this);
        }
    }

    @Override
    public void onAlarm(long number) {
        mesh.watch.onAlarm(number);
    }

    @Override
    public void onUnused(boolean on) {
        isUnused = on;
    }

    @Override
    public void onRoots(long bits) {
        roots = bits;
    }

    @Override
    public Publisher publisherOf(MessageView message, Route route) {
        return services.publishers.of(this, MessageNumber.publisherOf(message.publisherId(), message.callId()));
    }

    @Override
    public void onMessage(MessageView message, byte @Nullable [] largePayload) {
        count(message);
        if (Envelope.isDirect(message.kind())) {
            services.router.routeToClient(this, message);
        } else {
            Route route = services.table.routeOf(this, message); // also checks the subject
            if (message.target() == 0) {
                services.router.route(this, message, route);
            } else {
                onJob(message);
            }
        }
        tellHolds();
    }

    /** What waits for the peer may be dropped or not by what it wanted before, so a new subscription must begin behind that. */
    @Override
    public void onInterest(boolean wanted, Policy policy, int bufferBytes, byte[] pattern) {
        mayHaveStaleMessages |= wanted ? sendQueue.droppableBytes() > 0 : !sendQueue.isEmpty();
        if (!wanted) {
            interests.remove(policy, bufferBytes, pattern);
            return;
        }
        interests.add(policy, bufferBytes, pattern);
        if (!hasAskedFirst) {
            catchUp.onAsk(0, pattern);
        }
    }

    @Override
    public void onShed(long messages, Policy policy, int bufferBytes, byte[] pattern) {
        if (messages < 1) {
            throw new ProtocolException("no message was shed");
        }
        services.subscriptions.onShed(this, Mesh.Wish.of(policy, bufferBytes, pattern), messages);
    }

    @Override
    public void onMembership(boolean present, Terms terms) {
        if (!terms.isGroup() || memberCount > Wire.MAX_BROKER_SUBSCRIPTIONS) {
            throw new ProtocolException("a member has no group, or is one too many");
        }
        Group group = services.groups.obtain(terms);
        group.wake();
        memberCount += present ? 1 : -1;
        group.onMembership(this, terms.memberId(), present);
        if (present && !hasAskedFirst && terms.policy() != Policy.RESPONDER) {
            catchUp.onAsk(group.id, terms.pattern());
        }
    }

    @Override
    public void onRoom(long groupId, int free, int spare, int arrived) {
        Group group = services.groups.find(groupId);
        if (group != null) {
            group.onRoom(this, free, spare, arrived);
        }
    }

    @Override
    public void onGroupStalled(long groupId) {
        Group group = services.groups.find(groupId);
        if (group != null) {
            group.endStalledMembers();
        }
    }

    @Override
    public void onVacancy(long leftNs, Terms terms) {
        if (terms.policy() != Policy.GROUP && terms.policy() != Policy.KEYED_GROUP) {
            throw new ProtocolException("a vacancy is not that of a group");
        }
        services.groups.onVacancy(terms, leftNs);
    }

    @Override
    public void onBacklog(long groupId, long publisherId, boolean present) {
        Group group = services.groups.find(groupId);
        if (group != null && publisherId == 0) {
            group.onUnretainedAt(this, present);
        } else if (group != null) {
            group.interest.onFedBy(services.publishers.of(this, publisherId));
        }
    }

    @Override
    public void onLag(byte[] consumer) {
        services.lags.onRecord(this, consumer);
    }

    @Override
    public void onPresence(long clientId, boolean present) {
        if (!present) {
            services.directory.onGone(clientId, this);
        } else if (services.directory.size() < MAX_CLIENTS_IN_MESH) {
            services.directory.onPresent(clientId, this);
        } else {
            throw new ProtocolException("a mesh may have " + MAX_CLIENTS_IN_MESH + " clients");
        }
    }

    @Override
    public void onBarrier(long token, boolean answer) {
        if (answer) {
            mesh.syncs.onBarrierPassed(this, token);
        } else {
            sendQueue.fence(() -> control().barrier(token, true));
        }
    }

    @Override
    public void onCut(long moveId, long clientId, long key, List<Long> peers) {
        services.moves.cut(this, moveId, clientId, key, peers);
    }

    @Override
    public void onMarker(long moveId) {
        services.moves.onMarker(this, moveId);
    }

    /** Its routes are looked up again, since subscriptions may have forgotten a publisher that was gone. */
    @Override
    public void onResume(Resume resume) {
        services.table.invalidate(this);
        services.publishers.onResumeAt(this, resume);
    }

    @Override
    public void onClaims(long publisherId, long groupId, List<Long> numbers) {
        services.publishers.onAnswer(this, publisherId, answer -> answer.claims(groupId, numbers));
    }

    @Override
    public void onHosted(long publisherId, long groupId, long incarnation) {
        services.publishers.onAnswer(this, publisherId, answer -> answer.hosted(groupId, incarnation));
    }

    @Override
    public void onResumed(long publisherId, int epoch, boolean knewFormer, List<Long> peers) {
        if (services.publishers.ofJob(publisherId).epoch() == epoch) {
            services.publishers.onAnswer(this, publisherId, answer -> answer.end(knewFormer, peers));
        }
    }

    @Override
    public void onFloor(long publisherId, long floor) {
        services.publishers.of(this, publisherId).onFloor(floor);
    }

    @Override
    public void onDeparture(long publisherId, boolean lossy, boolean unstored, long ageNs) {
        services.publishers.onDeparture(this, publisherId, lossy, unstored, ageNs);
    }

    @Override
    public void onSighting(long incarnation, long ageNs) {
        services.lostBrokers.onSighting(incarnation, ageNs, false);
    }

    @Override
    public void onDischarged(long incarnation) {
        services.lostBrokers.onDischarged(incarnation, incarnation == remote.incarnation());
    }

    @Override
    public void onLeave() {
        isStopping = true;
        services.gossip.gateways.onPeersChanged();
    }

    @Override
    public void onFence() {
        mayHaveStaleMessages |= !sendQueue.isEmpty();
    }

    @Override
    public void onReceipt(long token, boolean answer) {
        if (answer) {
            receipts.onAnswer(token);
        } else {
            tellHolds();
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
        services.captures.onTold(streamId, patterns);
    }

    @Override
    public void onChain(List<Hop> hops) {
        services.relays.onChain(hops);
    }

    @Override
    public void onPart(long sessionId, int transferId, int start, DirectBuffer bytes) {
        services.relays.onPart(sessionId, transferId, start, bytes);
    }

    @Override
    public void onAddress(long incarnation, String url) {
        services.gossip.onAddress(this, incarnation, url);
    }

    @Override
    public void onHold(long holdId, int permit, byte[] pattern) {
        holds.onHold(holdId, permit, pattern);
    }

    @Override
    public void onRelease(long holdId) {
        holds.onRelease(holdId);
    }

    @Override
    public void onSlowStart(boolean on) {
        holds.onSlowStart(on);
    }

    /** What still waits for an interest that was withdrawn goes ahead, or a new subscription would get that and then a hole. */
    @Override
    public void onSync(long token) {
        boolean isFirst = !hasAskedFirst;
        catchUp.answer(isFirst ? receipts.wholeNs() : Journal.NEVER);
        hasAskedFirst = true;
        if (mayHaveStaleMessages || fencedSyncs > 0) {
            mayHaveStaleMessages = false;
            fencedSyncs++;
            sendQueue.fence(() -> {
                fencedSyncs--;
                control().synced(token);
            });
        } else {
            control().synced(token);
        }
        if (isFirst) {
            services.moves.onPeerJoined(this);
        }
    }

    @Override
    public void onSynced(long token) {
        catchUp.onSynced(syncedToken() == 0);
        if (syncedToken() == 0) {
            services.directory.onPeerMet();
            services.lostBrokers.onPeerSynced(this);
            services.publishers.onSuccessor(this);
            LOG.log(Level.INFO, () -> "Peer " + remote.name() + " joined at " + status().address() + ".");
        }
        setSynced(token);
        services.table.invalidate(this);
    }

    @Override
    public void onGoodbye(boolean complete) {
        leftInOrder = complete;
        if (!complete) {
            services.subscriptions.reportGap(
                    each -> true,
                    "Messages from broker " + Text.quoted(remote.name())
                            + " may be missing. It stopped before it had passed everything on.");
        }
        session().end(complete ? "It stopped." : "It stopped before it had passed everything on.");
    }

    @Override
    public void sayGoodbye() {
        leftInOrder = true;
        control().goodbye(sendQueue.isEmpty());
        if (isSilent()) {
            leftInOrder = false;
            session().end("This broker stops, and cannot wait for it any longer.");
        }
    }

    @Override
    protected void onEnded(String reason) {
        mesh.remove(this, leftInOrder);
        services.readiness.onPeerLeft(this);
        interests.removeAll();
        services.table.invalidateAll();
        holds.lapse();
        services.groups.onPeerLeft(this, leftInOrder);
        sendQueue.discard(DropReason.PEER_GONE);
        services.directory.onPeerLeft(this, leftInOrder || !session().wasOpened());
        services.gossip.onPeerLeft(this, leftInOrder);
        long nowNs = services.clock.nanoTime();
        services.publishers.onPeerLeft(this, nowNs + session().silence().untilLostNs());
        if (syncedToken() > 0) {
            services.lostBrokers.onPeerLeft(
                    this,
                    leftInOrder,
                    leftInOrder ? nowNs : heardNs(),
                    receipts.wholeNs(),
                    !leftInOrder && outage.mayOwe());
        }
        if (leftInOrder) {
            LOG.log(Level.INFO, () -> "Parted from peer " + remote.name() + " gracefully.");
        } else if (session().wasOpened()) {
            LOG.log(Level.WARNING, () -> "Lost peer " + remote.name() + ": " + reason);
        }
        services.moves.onPeerLeft(this);
    }

    private void onJob(MessageView message) {
        if (message.count() != 1) {
            throw new ProtocolException("a run names a group");
        }
        Group group = services.groups.find(message.target());
        QueuedMessage job = services.router.keep(this, message);
        if (group == null) {
            services.router.drop(job, DropReason.NO_SUBSCRIBER, Kind.NO_RESPONDER);
        } else if (job.kind == Kind.GAP) {
            group.reportGapHere();
        } else {
            job.publisher = job.kind == Kind.PUBLISH && !group.isReserved
                    ? services.publishers.ofJob(MessageNumber.publisherOf(job.publisherId, job.callId))
                    : null;
            job.isExclusive = true;
            group.onArrival(this, job);
        }
        job.release();
    }
}
