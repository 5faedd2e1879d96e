package dev.weft.client.internal;

import dev.weft.client.Profile;
import dev.weft.client.Weft;
import dev.weft.fabric.Capabilities;
import dev.weft.fabric.Commons;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Polling;
import dev.weft.protocol.Channel;
import dev.weft.protocol.Connection;
import dev.weft.protocol.ControlWriter;
import dev.weft.protocol.Digest;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.Identity;
import dev.weft.protocol.LaneOffer;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.Outbound;
import dev.weft.protocol.PeerEntry;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.RecordHandler;
import dev.weft.protocol.RecoveryWriter;
import dev.weft.protocol.Session;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.sbe.Role;
import dev.weft.protocol.sbe.Trouble;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One session with one broker. It hands each record to the part of the client that it is for, under the client's lock. */
final class Line implements RecordHandler {
    final FabricUrl url;

    /** The place of its URL in the client's list. */
    final int rank;

    /** The secret that the client's id is made from, which lets nobody else move its session. */
    final long key;

    final long clientId;
    final Channel channel;
    final ControlWriter control;
    final RecoveryWriter recovery;
    final Outbound outbound;
    final HeldPatterns holds = new HeldPatterns();
    final SendingRules rules = new SendingRules();
    final Inspections inspections;

    /** What the broker has said of streams before it became the present one. */
    final Map<Long, List<String>> captured = new HashMap<>();

    // What the broker has said, for Roaming to act on.
    boolean askedToLeave;
    boolean saidGoodbye;
    long settledMove;
    long markedMove;

    /** The move that the broker was last asked to settle. */
    long settlingMove;

    private final ClientAgent agent;
    private final Connection connection;
    private final ArrayDeque<Consumer<@Nullable List<PeerEntry>>> peerQueries = new ArrayDeque<>();

    /** What the new broker says during a move takes effect behind the old one's last message. */
    private @Nullable List<Runnable> deferred;

    private @Nullable Identity broker;

    /**
     * Starts to connect.
     *
     * @throws dev.weft.fabric.FabricException if the URL cannot work
     */
    Line(ClientAgent agent, FabricUrl url, int rank, Role role, long key) {
        this.agent = agent;
        this.url = url;
        this.rank = rank;
        this.key = key;
        clientId = Digest.of(key);
        channel = new Channel(1, Session.Type.CLIENT, agent.intake, agent.clock, this);
        if (!agent.options.reconnectLimit().isZero()) {
            channel.session().outlastSilence(Wire.OUTAGE_LIMIT_NS);
        }
        control = channel.control();
        recovery = channel.recovery();
        inspections = new Inspections(control, agent.workers);
        outbound = channel.outbound();
        outbound.publishAs(clientId, agent.outbox.numbering.publisherId);
        if (role == Role.MOVER) {
            deferred = new ArrayList<>();
            channel.inbound().pause();
        }
        connection = new Connection(Identity.ofClient(role, clientId, agent.options.name()), (link, remote) -> {
            broker = remote;
            return channel.session();
        });
        connection.dialled(agent.fabrics.connect(url, connection));
    }

    Identity broker() {
        return Objects.requireNonNull(broker);
    }

    boolean isJoined() {
        return connection.isJoined();
    }

    /** Whether the broker is paused, dead or cut off, which cannot be told apart. */
    boolean isSilent() {
        return channel.session().isSilent();
    }

    boolean isOnThisHost() {
        return connection.link().capabilities().reach() == Capabilities.Reach.HOST;
    }

    @Nullable
    String closeReason() {
        return connection.closeReason();
    }

    /** Tells a broker on this host what it needs to know for lanes, and of spinning threads. */
    void tellTraits() {
        if (isOnThisHost()) {
            control.traits(
                    agent.options.hasLanes() && connection.link().commons() != null,
                    agent.options.profile() == Profile.LATENCY,
                    Runtime.getRuntime().availableProcessors());
        }
    }

    /** The answer is null if the line closes first. */
    void listPeers(Consumer<@Nullable List<PeerEntry>> answer) {
        peerQueries.add(answer);
        control.listPeers();
    }

    /** Lets a line that the client has moved to bring messages. */
    void open() {
        channel.inbound().resume();
        List<Runnable> waiting = Objects.requireNonNull(deferred);
        deferred = null;
        waiting.forEach(Runnable::run);
    }

    void close() {
        channel.session().flush();
        channel.session().end("The client left.");
        connection.close("The client left.");
        channel.inbound().close();
        peerQueries.forEach(answer -> answer.accept(null));
        peerQueries.clear();
        inspections.close();
    }

    @Override
    public void onMessage(MessageView message, byte @Nullable [] largePayload) {
        Kind kind = message.kind();
        if (!Envelope.isDirect(kind)) {
            agent.subscriptions.onMessage(message, largePayload);
        } else if (kind == Kind.DEMAND || kind == Kind.CANCEL) {
            agent.responses.onMessage(message);
        } else {
            agent.requests.onMessage(message, largePayload);
        }
    }

    @Override
    public void onHold(long holdId, int permit, byte[] pattern) {
        holds.place(holdId, permit, pattern);
    }

    @Override
    public void onRelease(long holdId) {
        holds.release(holdId);
    }

    @Override
    public void onSlowStart(boolean on) {}

    @Override
    public void onSynced(long token) {
        agent.outbox.numbering.onSynced(token);
    }

    @Override
    public void onConfirmed(long token) {
        agent.outbox.numbering.onConfirmed(token);
    }

    @Override
    public void onResumed(long publisherId, int epoch, boolean knewFormer, List<Long> peers) {
        agent.outbox.numbering.onResumed();
    }

    @Override
    public void onSilent(long otherId) {
        inOrder(() -> agent.requests.onSilent(otherId));
    }

    @Override
    public void onMeshed() {
        agent.outbox.numbering.onMeshed();
    }

    @Override
    public void onCaptured(long streamId, List<String> patterns) {
        if (equals(agent.line())) {
            agent.outbox.copies.onCaptured(streamId, patterns);
        } else {
            captured.put(streamId, patterns);
        }
    }

    @Override
    public void onSubscribed(int subscriptionId) {
        agent.subscriptions.onSubscribed(subscriptionId);
    }

    @Override
    public void onDropped(int subscriptionId, long messages) {
        inOrder(() -> agent.subscriptions.onDropped(subscriptionId, messages));
    }

    @Override
    public void onNotice(int subscriptionId, Trouble trouble, String detail) {
        inOrder(
                subscriptionId == 0
                        ? agent.requests::onBrokerLost
                        : () -> agent.subscriptions.onNotice(subscriptionId, trouble, detail));
    }

    @Override
    public void onPresence(long otherId, boolean present) {
        agent.requests.onGone(otherId);
        agent.responses.onGone(otherId);
    }

    @Override
    public void onPeerList(List<PeerEntry> entries) {
        if (peerQueries.isEmpty()) {
            throw new ProtocolException("a list of peers came unasked");
        }
        peerQueries.remove().accept(entries);
    }

    @Override
    public void onRule(boolean allows, byte[] pattern) {
        rules.add(allows, pattern);
    }

    @Override
    public void onReport(byte[] part, boolean last, boolean denied) {
        inspections.onPart(part, last, denied);
    }

    @Override
    public void onLeave() {
        askedToLeave = true;
    }

    @Override
    public void onGoodbye(boolean complete) {
        saidGoodbye = true;
    }

    @Override
    public void onSettle(long moveId) {
        settledMove = moveId;
    }

    @Override
    public void onMarker(long moveId) {
        markedMove = moveId;
    }

    @Override
    public void onCrowded(int threads, int cores) {
        agent.workers.execute(() -> System.getLogger(Weft.class.getName())
                .log(System.Logger.Level.WARNING, Polling.crowded(threads, cores)));
    }

    @Override
    public void onLaneOffer(LaneOffer offer) {
        Commons commons = connection.link().commons();
        if (commons == null) {
            throw new ProtocolException("a lane is offered on a link that has none");
        }
        agent.lanes.onOffer(offer, commons, control);
    }

    @Override
    public void onLaneOpen(long laneId, int slot) {
        agent.lanes.onOpen(laneId, slot);
    }

    @Override
    public void onLaneClosed(long laneId, long readerId, long readTo) {
        agent.lanes.onClosed(laneId);
        agent.requests.onLaneClosed(laneId, readerId, readTo, control);
    }

    private void inOrder(Runnable effect) {
        if (deferred == null) {
            effect.run();
        } else {
            deferred.add(effect);
        }
    }
}
