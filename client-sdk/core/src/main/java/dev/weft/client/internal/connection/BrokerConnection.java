package dev.weft.client.internal.connection;

import dev.weft.client.Profile;
import dev.weft.client.Weft;
import dev.weft.client.internal.session.BrokerSession;
import dev.weft.fabric.Capabilities;
import dev.weft.fabric.Commons;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Polling;
import dev.weft.protocol.Connection;
import dev.weft.protocol.Digest;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.Identity;
import dev.weft.protocol.LaneOffer;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.PeerEntry;
import dev.weft.protocol.ProtocolException;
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

/** Hands each record of one session to the part of the client that it is for, under the client's lock. */
final class BrokerConnection extends BrokerSession {
    final FabricUrl url;

    /** The place of its URL in the client's list. */
    final int rank;

    /** The secret that the client's id is made from, which lets nobody else move its session. */
    final long key;

    final long clientId;

    final ReportQueries reports;

    /** What the broker has said of streams before it became the present one. */
    private @Nullable Map<Long, List<String>> captured = new HashMap<>();

    // What the broker has said, for ConnectionManager to act on.
    boolean askedToLeave;
    boolean saidGoodbye;
    long settledMove;
    long markedMove;

    /** The move that the broker was last asked to settle. */
    long settlingMove;

    private final Services services;
    private final Connection connection;
    private final ArrayDeque<Consumer<@Nullable List<PeerEntry>>> peerQueries = new ArrayDeque<>();
    private final List<PeerEntry> peersSoFar = new ArrayList<>(0);
    private boolean morePeersFollow;

    /** What the new broker says during a move takes effect behind the old one's last message. */
    private @Nullable List<Runnable> deferred;

    private @Nullable Identity broker;

    /**
     * Starts to connect.
     *
     * @throws dev.weft.fabric.FabricException if the URL cannot work
     */
    BrokerConnection(Services services, FabricUrl url, int rank, Role role, long key) {
        super(services.intake(), services.loop().clock);
        this.services = services;
        this.url = url;
        this.rank = rank;
        this.key = key;
        clientId = Digest.of(key);

        if (!services.loop().options.reconnectLimit().isZero()) {
            channel.session().silence().outlast(Wire.OUTAGE_LIMIT_NS);
        }

        reports = new ReportQueries(control, services.loop().workers);

        if (services.loop().options.urls().contains(",")) {
            channel.session().probeWhileDormant();
        }
        outbound.publishAs(clientId, services.outbox().sequencer.publisherId);
        if (role == Role.MOVER) {
            deferred = new ArrayList<>();
            channel.inbound().pause();
        }
        connection = new Connection(
                Identity.ofClient(role, clientId, services.loop().options.name()), (link, remote) -> {
                    broker = remote;
                    return channel.session();
                });
        connection.dialled(services.fabrics().connect(url, connection));
    }

    @Override
    public Identity broker() {
        return Objects.requireNonNull(broker);
    }

    boolean isJoined() {
        return connection.isJoined();
    }

    /** Whether the broker is paused, dead or cut off, which cannot be told apart. */
    boolean isSilent() {
        return channel.session().isSilent();
    }

    @Override
    public boolean isOnThisHost() {
        return connection.link().capabilities().reach() == Capabilities.Reach.HOST;
    }

    /** Whether its broker is about to stop, or one of its certificates is going out of use. */
    boolean mustBeLeft() {
        return askedToLeave || connection.link().isOutdated();
    }

    @Nullable
    String closeReason() {
        return connection.closeReason();
    }

    /** It has become the present one. */
    void onAdopted() {
        services.outbox().completions.onConnected(this);
        services.outbox()
                .copies
                .onConnected(
                        Objects.requireNonNull(captured),
                        services.outbox().sequencer.isInMesh());
        captured = null;
        tellTraits();
    }

    /** Tells a broker on this host what it needs to know for lanes, and of spinning threads. */
    private void tellTraits() {
        if (isOnThisHost()) {
            control.traits(
                    services.loop().options.hasLanes() && connection.link().commons() != null,
                    services.loop().options.profile() == Profile.LATENCY,
                    Runtime.getRuntime().availableProcessors());
        }
    }

    /** The answer is null if the session closes first. */
    void listPeers(Consumer<@Nullable List<PeerEntry>> answer) {
        peerQueries.add(answer);
        control.listPeers();
    }

    /** Lets a session that the client has moved to bring messages. */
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
        reports.close();
    }

    @Override
    public void onMessage(MessageView message, byte @Nullable [] largePayload) {
        Kind kind = message.kind();
        if (!Envelope.isDirect(kind)) {
            services.subscriptions().onMessage(message, largePayload);
        } else if (kind == Kind.DEMAND || kind == Kind.CANCEL) {
            services.responses().onMessage(message);
        } else {
            services.requests().onMessage(message, largePayload);
        }
    }

    @Override
    public void onSynced(long token) {
        services.outbox().sequencer.onSynced(token);
        credit.nextRound();
    }

    @Override
    public void onConfirmed(long token) {
        services.outbox().sequencer.onConfirmed(token);
    }

    @Override
    public void onResumed(long publisherId, int epoch, boolean knewFormer, List<Long> peers) {
        services.outbox().sequencer.onResumed();
    }

    @Override
    public void onSilent(long otherId) {
        inOrder(() -> services.requests().onSilent(otherId));
    }

    @Override
    public void onMeshed() {
        services.outbox().sequencer.onMeshed();
    }

    @Override
    public void onCaptured(long streamId, List<String> patterns) {
        if (captured == null) {
            services.outbox().copies.onCaptured(streamId, patterns);
        } else {
            captured.put(streamId, patterns);
        }
    }

    @Override
    public void onSubscribed(int subscriptionId) {
        services.subscriptions().onSubscribed(subscriptionId);
    }

    @Override
    public void onDropped(int subscriptionId, long messages) {
        inOrder(() -> services.subscriptions().onDropped(subscriptionId, messages));
    }

    @Override
    public void onNotice(int subscriptionId, Trouble trouble, String detail) {
        inOrder(
                subscriptionId == 0
                        ? services.requests()::onBrokerLost
                        : () -> services.subscriptions().onNotice(subscriptionId, trouble, detail));
    }

    @Override
    public void onPresence(long otherId, boolean present) {
        services.requests().onGone(otherId);
        services.responses().onGone(otherId);
    }

    @Override
    public void onPeerList(List<PeerEntry> entries) {
        if (peerQueries.isEmpty()) {
            throw new ProtocolException("a list of peers came unasked");
        }
        if (peersSoFar.size() > Wire.MAX_PEERS) {
            throw new ProtocolException("a list of peers is too long");
        }
        peersSoFar.addAll(entries);
        if (!morePeersFollow) {
            List<PeerEntry> all = List.copyOf(peersSoFar);
            peersSoFar.clear();
            peerQueries.remove().accept(all);
        }
        morePeersFollow = false;
    }

    @Override
    public void onMorePeers() {
        morePeersFollow = true;
    }

    @Override
    public void onDisconnected(boolean found, String denial) {
        reports.onDisconnected(found, denial);
    }

    @Override
    public void onReport(byte[] part, boolean last, boolean denied) {
        reports.onPart(part, last, denied);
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
        services.loop()
                .workers
                .execute(() -> System.getLogger(Weft.class.getName())
                        .log(System.Logger.Level.WARNING, Polling.crowded(threads, cores)));
    }

    @Override
    public void onLaneOffer(LaneOffer offer) {
        Commons commons = connection.link().commons();
        if (commons == null) {
            throw new ProtocolException("a lane is offered on a link that has none");
        }
        try {
            if (offer.slot() == LaneOffer.WRITER) {
                services.outbox().lanes.onOffer(offer, commons, channel);
            } else {
                services.lanes()
                        .onOffer(offer, services.subscriptions().find(offer.subscriptionId()), commons, control);
            }
        } catch (FabricException | ProtocolException e) {
            System.getLogger(Weft.class.getName()).log(System.Logger.Level.DEBUG, e::getMessage);
            control.laneAnswer(offer.laneId(), offer.slot(), false);
        }
    }

    @Override
    public void onLaneOpen(long laneId, int slot) {
        if (slot == LaneOffer.WRITER) {
            services.outbox().lanes.onOpen(laneId);
        } else {
            services.lanes().onOpen(laneId, slot);
        }
    }

    @Override
    public void onLaneClosed(long laneId, long readerId, long readTo) {
        services.outbox().lanes.onClosed(laneId);
        services.lanes().onClosed(laneId);
        services.requests().onLaneClosed(laneId, readerId, readTo, control);
    }

    private void inOrder(Runnable effect) {
        if (deferred == null) {
            effect.run();
        } else {
            deferred.add(effect);
        }
    }
}
