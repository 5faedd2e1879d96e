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
import java.util.List;
import java.util.function.BooleanSupplier;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/** A whole broker as one duty cycle. It has no thread and no clock of its own, so a simulation can drive it. */
public final class BrokerAgent implements PollingLoop.DutyCycle {
    private final BrokerSettings settings;
    private final Fabrics fabrics;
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
        MeshSettings mesh = settings.mesh();
        var identity =
                new Identity(Role.BROKER, incarnation, settings.name(), settings.maxMessageBytes(), mesh.name(), (int)
                        mesh.silenceLimit().toMillis());
        hub = new Hub(settings, new Counters(fabrics.counters()), latencies, clock);
        gossip = new Gossip(fabrics, incarnation, this::onLearnt, this::onVacated);
        parties = new Parties(identity, hub, gossip);
        doorway = new Doorway(fabrics, identity, parties, hub.mesh);
        reporter = new Reporter(settings, hub, parties, doorway);
        urls = settings.listen().stream()
                .map(url -> fabrics.listen(url, doorway))
                .toList();
        gossip.advertise(mesh.advertise().isEmpty() ? urls : mesh.advertise());
        settings.peers().forEach(doorway::keepConnected);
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
            shutdown = new Shutdown(hub, parties);
        }
    }

    @Override
    public int doWork(long nowNs) {
        int work = fabrics.poll(nowNs);
        if (nowNs - lastTickNs >= Wire.TICK_NS) {
            tick(nowNs);
        }
        work += hub.backlog.drain();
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

    private void onLearnt(FabricUrl url, long incarnation) {
        doorway.onLearnt(url, incarnation);
    }

    private void onVacated(FabricUrl url) {
        doorway.onVacated(url);
    }
}
