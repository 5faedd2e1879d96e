package dev.weft.broker.internal;

import dev.weft.broker.BrokerCounters;
import dev.weft.broker.BrokerSettings;
import dev.weft.broker.BrokerStatus;
import dev.weft.broker.LatencyListener;
import dev.weft.broker.MeshSettings;
import dev.weft.broker.internal.access.AccessControl;
import dev.weft.broker.internal.access.Grants;
import dev.weft.broker.internal.client.Captures;
import dev.weft.broker.internal.client.ConsumerLags;
import dev.weft.broker.internal.client.Directory;
import dev.weft.broker.internal.client.Moves;
import dev.weft.broker.internal.client.SpinningThreads;
import dev.weft.broker.internal.client.Subscriptions;
import dev.weft.broker.internal.discovery.Connector;
import dev.weft.broker.internal.discovery.Gossip;
import dev.weft.broker.internal.discovery.Readiness;
import dev.weft.broker.internal.endpoint.ClientEndpoint;
import dev.weft.broker.internal.endpoint.PeerEndpoint;
import dev.weft.broker.internal.flow.Holds;
import dev.weft.broker.internal.flow.MemoryBudget;
import dev.weft.broker.internal.flow.MessagePool;
import dev.weft.broker.internal.group.Groups;
import dev.weft.broker.internal.lane.Lanes;
import dev.weft.broker.internal.mesh.Mesh;
import dev.weft.broker.internal.recovery.LostBrokers;
import dev.weft.broker.internal.recovery.Publishers;
import dev.weft.broker.internal.relay.Relays;
import dev.weft.broker.internal.routing.Journal;
import dev.weft.broker.internal.routing.Router;
import dev.weft.broker.internal.routing.RoutingTable;
import dev.weft.broker.internal.session.SendQueues;
import dev.weft.broker.internal.stats.Counters;
import dev.weft.broker.internal.stats.LatencyHistogram;
import dev.weft.broker.internal.store.StoreEndpoint;
import dev.weft.broker.report.ConsumerReport;
import dev.weft.broker.report.Report;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Fabrics;
import dev.weft.fabric.PollingLoop;
import dev.weft.protocol.Identity;
import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.Wire;
import dev.weft.protocol.gateway.Gateway;
import dev.weft.protocol.sbe.Role;
import dev.weft.protocol.store.StorePort;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/** A whole broker as one duty cycle. It has no thread and no clock of its own, so a simulation can drive it. */
public final class BrokerAgent implements PollingLoop.DutyCycle {
    private static final int STREAMING_FRAMES = 48;
    private static final int MAX_POLLS = 8;

    private final BrokerSettings settings;
    private final Fabrics fabrics;
    private final long incarnation;
    private final NanoClock clock;
    private final Counters counters;
    private final AccessControl accessControl;
    private final MemoryBudget budget;
    private final Holds holds;
    private final SendQueues queues;
    private final RoutingTable table;
    private final Router router;
    private final Mesh mesh;
    private final Relays relays;
    private final Gossip gossip;
    private final Connector connector;
    private final Readiness readiness;
    private final Groups groups;
    private final Subscriptions subscriptions;
    private final Moves moves;
    private final Captures captures;
    private final ConsumerLags lags;
    private final Lanes lanes;
    private final LostBrokers lostBrokers;
    private final Publishers publishers;
    private final Reporter reporter;
    private final Shutdown shutdown;
    private final List<FabricUrl> urls;
    private final Sessions sessions = new Sessions();
    private final LongConsumer linkListener = this::onLinksChanged;
    private final StoreEndpoint.Services forStore;
    private @Nullable StoreEndpoint store;
    private LongConsumer debtListener = debtor -> {};
    private long lastTickNs;

    /**
     * Starts to listen and to connect.
     *
     * @throws dev.weft.fabric.FabricException if a URL cannot be used
     */
    public BrokerAgent(
            BrokerSettings settings,
            long incarnation,
            Fabrics fabrics,
            NanoClock clock,
            LatencyListener latencyListener) {
        this.settings = settings;
        this.fabrics = fabrics;
        this.incarnation = incarnation;
        this.clock = clock;
        MeshSettings meshSettings = settings.mesh();
        var identity = new Identity(
                Role.BROKER, incarnation, settings.name(), settings.maxMessageBytes(), meshSettings.name(), (int)
                        meshSettings.silenceLimit().toMillis());

        counters = new Counters(fabrics.counters());
        var latencies = new LatencyHistogram(latencyListener);
        accessControl = new AccessControl(settings.permissions(), counters);
        budget = new MemoryBudget(settings);
        var messages = new MessagePool(clock);
        holds = new Holds(budget);
        queues = new SendQueues(budget, holds, counters, latencies, clock);
        var journal = new Journal(clock);
        lanes = new Lanes(settings.tuning().lanes(), messages, journal, counters, latencies);
        table = new RoutingTable(lanes::onInterestChanged);
        mesh = new Mesh(incarnation, meshSettings.silenceLimit(), table, budget, messages, counters, clock);
        relays = new Relays(mesh);
        gossip = new Gossip(fabrics, incarnation, this::onLearnt, this::onVacated);
        readiness = new Readiness(mesh, clock, settings.tlsDir() != null);
        var directory = new Directory(mesh);
        moves = new Moves(mesh, directory, table);
        captures = new Captures(mesh, directory);
        lags = new ConsumerLags(directory, clock);
        router = new Router(moves, messages, holds, journal, counters, relays);
        groups = new Groups(settings, mesh, table, router, journal, messages, holds, budget, counters, clock);
        subscriptions = new Subscriptions(
                readiness,
                queues,
                table,
                mesh,
                groups,
                messages,
                counters,
                clock,
                settings.stallLimit(),
                lanes::onLeft);
        lostBrokers = new LostBrokers(mesh, subscriptions, journal, clock, incarnation);
        publishers = new Publishers(subscriptions, budget, mesh, groups, lostBrokers, readiness, messages, clock);

        connector = new Connector(fabrics, identity, newAdmission(identity, directory, journal), mesh);
        reporter = new Reporter(
                settings, subscriptions, mesh, holds, budget, counters, latencies, clock, sessions, connector, lags);
        shutdown = new Shutdown(sessions, mesh, groups, lanes, lostBrokers, readiness, queues, incarnation);

        forStore = new StoreEndpoint.Services(
                table,
                router,
                moves,
                directory,
                subscriptions,
                groups,
                mesh,
                holds,
                captures,
                readiness,
                budget,
                messages,
                clock);
        urls = settings.listen().stream()
                .map(url -> fabrics.listen(url, connector))
                .toList();
        gossip.advertise(meshSettings.advertise().isEmpty() ? urls : meshSettings.advertise());
        connector.onListening(urls.stream().anyMatch(url -> !fabrics.isOnHost(url)));
        settings.peers().forEach(connector::keepConnected);
        readiness.onListening();
        lastTickNs = clock.nanoTime();
    }

    public List<FabricUrl> urls() {
        return urls;
    }

    public BrokerCounters counters() {
        return counters;
    }

    public BrokerStatus status() {
        return new BrokerStatus(
                settings.name(),
                sessions.clientCount(),
                subscriptions.size(),
                holds.size(),
                budget.usedBytes(),
                settings.memoryBudgetBytes(),
                mesh.status());
    }

    /** Completes, on the broker's thread, once the peers that it knows of have answered. Until then publishers wait. */
    public CompletionStage<Void> ready() {
        return readiness.ready();
    }

    /** Why it is not ready although it has had time: the mesh refuses it, or clients cannot reach it. */
    public @Nullable String refusal() {
        String refusal = readiness.refusal();
        return refusal == null ? connector.trouble() : refusal;
    }

    /** Keeps it from being ready until its store has announced the streams. Call it before the first cycle. */
    public void awaitCatalog() {
        readiness.awaitCatalog(true);
    }

    /**
     * At each tick the listener gets its incarnation if a peer that it has lost touch with may lack what it has confirmed, and otherwise zero. If it
     * is gone before they meet, only its successor may be able to tell that peer.
     */
    public void onDebt(LongConsumer listener) {
        debtListener = listener;
    }

    /** The last broker in this one's place was {@linkplain #onDebt in debt} until so long ago. */
    public void onPredecessor(long debtor, Duration age) {
        lostBrokers.onSighting(debtor, age.toNanos(), true);
    }

    /** Gives the broker's one store its place. The action ends the broker's sleep. */
    public StorePort attachStore(long id, Runnable wake) {
        if (store != null && !store.isClosed()) {
            throw new IllegalStateException("The broker has a store already.");
        }
        readiness.onUsed();
        store = new StoreEndpoint(settings, forStore, id, wake);
        return store;
    }

    /** Has a gateway listen, whose fabric is among its own. Call it before the first cycle. */
    public void attach(Gateway gateway) {
        gateway.onAttached(
                settings.name(), settings.maxClients(), settings.maxMessageBytes(), new MemoryPool(budget.lend()));
        gateway.urls().forEach(url -> fabrics.listen(url, connector));
        gossip.gateways.attach(gateway);
        table.watchSystemPatterns(gateway::onSystemInterest);
    }

    /** Its thread has ended. */
    public void onStopped() {
        if (store != null) {
            store.abandon();
        }
    }

    public void expectStore(BooleanSupplier isComing) {
        router.expectStore(isComing);
    }

    public void onConsumers(List<ConsumerReport> worst, int count) {
        lags.onOwn(worst, count);
    }

    /** The lanes are closed, since the broker does not see what passes them. Those that are still allowed open again. */
    public void setPermissions(Grants grants) {
        accessControl.replace(grants);
        lanes.closeAll();
        List.copyOf(sessions.clients()).forEach(ClientEndpoint::onPermissionsChanged);
    }

    public Report report() {
        return reporter.report(shutdown.hasBegun());
    }

    /** Begins an orderly stop, which further cycles complete. */
    public void stop() {
        shutdown.begin(clock.nanoTime());
    }

    @Override
    public int doWork(long nowNs) {
        if (nowNs - lastTickNs > Wire.TICK_NS + mesh.marginNs) {
            onOwnPause();
        }
        router.onCycle(nowNs);
        int work = pollFabrics(nowNs);
        if (readiness.poll(nowNs, connector)) {
            List.copyOf(sessions.clients()).forEach(ClientEndpoint::onBrokerReady);
        }
        if (nowNs - lastTickNs >= Wire.TICK_NS) {
            tick(nowNs);
        }
        work += sessions.drainQueues();
        work += store == null ? 0 : store.doWork();
        work += publishers.doWork();
        work += groups.doWork();
        work += relays.doWork();
        mesh.doWork();
        work += subscriptions.doWork();
        if (shutdown.hasBegun()) {
            work += shutdown.doWork(nowNs);
        }
        return work + sessions.doWork();
    }

    @Override
    public long idleLimitNs(long nowNs) {
        return lastTickNs + Wire.TICK_NS - nowNs;
    }

    @Override
    public boolean isDone() {
        return shutdown.isDone();
    }

    private Admission newAdmission(Identity identity, Directory directory, Journal journal) {
        var spinners = new SpinningThreads(settings.tuning().polling().neverSleeps());
        var forClients = new ClientEndpoint.Services(
                table,
                router,
                subscriptions,
                directory,
                moves,
                lanes,
                spinners,
                mesh,
                publishers,
                readiness,
                captures,
                queues,
                settings.stallLimit());
        var forPeers = new PeerEndpoint.Services(
                table,
                router,
                journal,
                holds,
                subscriptions,
                groups,
                directory,
                moves,
                mesh,
                gossip,
                readiness,
                relays,
                publishers,
                lostBrokers,
                captures,
                lags,
                queues,
                clock);
        return new Admission(identity, settings.maxClients(), sessions, accessControl, counters, forClients, forPeers);
    }

    /** While frames stream in, it takes more before it wakes their receivers, since a wake-up costs as much as dozens of messages. */
    private int pollFabrics(long nowNs) {
        int work = 0;
        int frames = STREAMING_FRAMES;
        for (int polls = 0; polls < MAX_POLLS && frames >= STREAMING_FRAMES; polls++) {
            frames = fabrics.poll(nowNs);
            work += frames;
        }
        return work;
    }

    private void tick(long nowNs) {
        long elapsedNs = Wire.fairElapsedNs(lastTickNs, nowNs);
        boolean memoryExhausted = budget.pollExhausted();
        lastTickNs = nowNs;
        lanes.tick(memoryExhausted);
        mesh.watch.tick(nowNs);
        sessions.tick(nowNs, elapsedNs, memoryExhausted);

        publishers.tick(nowNs);
        lostBrokers.tick(nowNs);
        debtListener.accept(lostBrokers.owes() ? incarnation : 0);
        queues.tick();
        relays.tick();
        if (store != null) {
            store.tick(nowNs);
        }
        budget.tick();
        groups.tick(elapsedNs, memoryExhausted);
        subscriptions.tick(elapsedNs, memoryExhausted);
        moves.tick();
        holds.tick();
        table.tick();
        accessControl.tick();
        reporter.tick(shutdown.hasBegun());
        if (!shutdown.hasBegun()) {
            mesh.pollLinkChanges(linkListener);
            gossip.tick();
            connector.tick();
        }
    }

    /** Its peers may have taken it for silent, and gone on without it. */
    private void onOwnPause() {
        mesh.watch.doubtAll();
        mesh.tell(peer -> {
            if (peer.isLive()) {
                peer.outage.onOwnPause(lastTickNs);
            }
        });
        if (readiness.onOwnPause()) {
            // What they have sent meanwhile is routed once the peers have been heard.
            sessions.clients().forEach(client -> client.session().postpone());
        }
    }

    private void onLearnt(FabricUrl url, long incarnation) {
        connector.onLearnt(url, incarnation);
    }

    private void onLinksChanged(long peer) {
        gossip.onLinksChanged(peer);
        connector.onLinksChanged(peer);
    }

    private void onVacated(FabricUrl url) {
        connector.allowVacancy(url);
    }
}
