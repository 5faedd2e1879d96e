package dev.weft.broker.internal;

import dev.weft.broker.BrokerCounters;
import dev.weft.broker.BrokerSettings;
import dev.weft.broker.BrokerStatus;
import dev.weft.broker.LatencyListener;
import dev.weft.broker.MeshSettings;
import dev.weft.broker.report.Report;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Fabrics;
import dev.weft.fabric.PollingLoop;
import dev.weft.protocol.Identity;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Role;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/** A whole broker as one duty cycle. It has no thread and no clock of its own, so a simulation can drive it. */
public final class BrokerAgent implements PollingLoop.DutyCycle {
    private final BrokerSettings settings;
    private final Fabrics fabrics;
    private final long incarnation;
    private final Hub hub;
    private final Gossip gossip;
    private final Parties parties;
    private final Doorway doorway;
    private final Reporter reporter;
    private final List<FabricUrl> urls;
    private @Nullable Shutdown shutdown;
    private long lastTickNs;

    /**
     * Starts to listen and to connect.
     *
     * @throws dev.weft.fabric.FabricException if a URL cannot be used
     */
    public BrokerAgent(
            BrokerSettings settings, long incarnation, Fabrics fabrics, NanoClock clock, LatencyListener latencies) {
        this.settings = settings;
        this.fabrics = fabrics;
        this.incarnation = incarnation;
        MeshSettings mesh = settings.mesh();
        var identity =
                new Identity(Role.BROKER, incarnation, settings.name(), settings.maxMessageBytes(), mesh.name(), (int)
                        mesh.silenceLimit().toMillis());
        hub = new Hub(settings, incarnation, new Counters(fabrics.counters()), latencies, clock);
        gossip = new Gossip(fabrics, incarnation, this::onLearnt, this::onVacated);
        parties = new Parties(identity, hub, gossip);
        doorway = new Doorway(fabrics, identity, parties, hub.mesh);
        reporter = new Reporter(settings, hub, parties, doorway);
        urls = settings.listen().stream()
                .map(url -> fabrics.listen(url, doorway))
                .toList();
        gossip.advertise(mesh.advertise().isEmpty() ? urls : mesh.advertise());
        doorway.onListening(urls.stream().anyMatch(url -> !fabrics.isOnHost(url)));
        settings.peers().forEach(doorway::keepConnected);
        hub.readiness.onListening();
        lastTickNs = clock.nanoTime();
    }

    public List<FabricUrl> urls() {
        return urls;
    }

    public BrokerCounters counters() {
        return hub.counters;
    }

    public BrokerStatus status() {
        return new BrokerStatus(
                settings.name(),
                parties.clients(),
                hub.subscriptions.size(),
                hub.holds.size(),
                hub.budget.usedBytes(),
                settings.memoryBudgetBytes(),
                hub.mesh.status());
    }

    /** Completes, on the broker's thread, once the peers that it knows of have answered. Until then publishers wait. */
    public CompletionStage<Void> ready() {
        return hub.readiness.ready();
    }

    /** Why it is not ready although it has had time: the mesh refuses it, or clients cannot reach it. */
    public @Nullable String refusal() {
        String refusal = hub.readiness.refusal();
        return refusal == null ? doorway.trouble() : refusal;
    }

    /** Keeps it from being ready until {@link #onCatalog}. Call it before the first cycle. */
    public void awaitCatalog() {
        hub.readiness.awaitCatalog(true);
    }

    /** From its store: the patterns of the streams that it knows of, by id, and the ids of those that are no more. */
    public void onCatalog(Map<Long, List<String>> patterns, Set<Long> gone) {
        gone.forEach(id -> hub.captures.onTold(id, List.of()));
        patterns.forEach(hub.captures::onTold);
        hub.readiness.awaitCatalog(false);
    }

    /**
     * Its incarnation while a peer that it has lost touch with may lack what it has confirmed, and otherwise zero. If it is gone before they meet,
     * only its successor may be able to tell that peer.
     */
    public long debtor() {
        return hub.sightings.owes() ? incarnation : 0;
    }

    /** The last broker in this one's place was a {@link #debtor} until so long ago. */
    public void onPredecessor(long debtor, Duration age) {
        hub.sightings.onSighting(debtor, age.toNanos(), true);
    }

    public String storeName() {
        return hub.gate.storeName();
    }

    public boolean hasAudience(byte[] subject) {
        return hub.router.hasAudience(subject);
    }

    public void expectStore(BooleanSupplier isComing) {
        hub.isStoreComing = isComing;
    }

    public Report report() {
        return reporter.report(shutdown != null);
    }

    /** Begins an orderly stop, which further cycles complete. */
    public void stop() {
        if (shutdown == null) {
            shutdown = new Shutdown(hub, parties, incarnation);
        }
    }

    @Override
    public int doWork(long nowNs) {
        if (nowNs - lastTickNs > Wire.TICK_NS + Sightings.marginNs(hub.silenceLimitNs)) {
            onOwnPause();
        }
        hub.cycleNs = nowNs;
        int work = fabrics.poll(nowNs);
        if (hub.readiness.poll(nowNs, doorway)) {
            parties.eachClient().toList().forEach(Client::onBrokerReady);
        }
        if (nowNs - lastTickNs >= Wire.TICK_NS) {
            tick(nowNs);
        }
        work += hub.backlog.drain();
        work += hub.publishers.doWork();
        work += hub.groups.doWork();
        work += hub.relays.doWork();
        hub.mesh.doWork();
        work += hub.subscriptions.doWork();
        if (shutdown != null) {
            work += shutdown.doWork(nowNs);
        }
        return work + parties.doWork();
    }

    @Override
    public long idleLimitNs(long nowNs) {
        return lastTickNs + Wire.TICK_NS - nowNs;
    }

    @Override
    public boolean isDone() {
        return shutdown != null && shutdown.isDone();
    }

    private void tick(long nowNs) {
        long elapsedNs = Wire.fairElapsedNs(lastTickNs, nowNs);
        boolean memoryExhausted = hub.budget.pollExhausted();
        lastTickNs = nowNs;
        hub.lanes.tick(memoryExhausted);
        parties.tick(nowNs, elapsedNs, memoryExhausted);
        hub.mesh.tick(memoryExhausted);
        hub.publishers.tick(nowNs);
        hub.sightings.tick(nowNs);
        hub.backlog.tick();
        hub.relays.tick();
        hub.budget.tick();
        hub.groups.tick(elapsedNs, memoryExhausted);
        hub.subscriptions.tick(elapsedNs, memoryExhausted);
        hub.moves.tick();
        hub.holds.tick();
        hub.gate.tick();
        reporter.tick(shutdown != null);
        if (shutdown == null) {
            gossip.tick();
            doorway.tick();
        }
    }

    /** Its peers may have taken it for silent, and gone on without it. */
    private void onOwnPause() {
        hub.mesh.tell(peer -> {
            if (peer.isLive()) {
                peer.outage.onOwnPause(lastTickNs);
            }
        });
        if (hub.readiness.onOwnPause()) {
            parties.eachClient().forEach(Client::postpone);
        }
    }

    private void onLearnt(FabricUrl url, long incarnation) {
        doorway.onLearnt(url, incarnation);
    }

    private void onVacated(FabricUrl url) {
        doorway.onVacated(url);
    }
}
