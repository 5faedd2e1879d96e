package dev.weft.broker.internal;

import dev.weft.broker.BrokerCounters;
import dev.weft.broker.BrokerSettings;
import dev.weft.broker.BrokerStatus;
import dev.weft.broker.LatencyListener;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Fabrics;
import dev.weft.fabric.PollingLoop;
import dev.weft.protocol.Identity;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Role;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.agrona.concurrent.NanoClock;

/** A whole broker as one duty cycle. It has no thread and no clock of its own, so a simulation can drive it. */
public final class BrokerAgent implements PollingLoop.DutyCycle {
    private static final long DRAIN_NS = TimeUnit.SECONDS.toNanos(2);
    private static final long FAREWELL_NS = TimeUnit.SECONDS.toNanos(1);

    private final BrokerSettings settings;
    private final Fabrics fabrics;
    private final Hub hub;
    private final Mesh mesh = new Mesh();
    private final Subscriptions subscriptions;
    private final Parties parties;
    private final Doorway doorway;
    private final List<FabricUrl> urls;
    private Phase phase = Phase.SERVING;
    private long phaseEndNs;
    private long lastTickNs;

    private enum Phase {
        SERVING,
        DRAINING,
        CLIENTS_LEAVING,
        PEERS_LEAVING,
        DONE
    }

    /**
     * Starts to listen and to connect.
     *
     * @throws dev.weft.fabric.FabricException if a URL cannot be used
     */
    public BrokerAgent(
            BrokerSettings settings, long incarnation, Fabrics fabrics, NanoClock clock, LatencyListener latencies) {
        this.settings = settings;
        this.fabrics = fabrics;
        var identity = new Identity(Role.BROKER, incarnation, settings.name(), settings.maxMessageBytes());
        var counters = new Counters(fabrics.counters());
        hub = new Hub(
                new Router(counters), new Holds(), new Backlog(), new Budget(settings), counters, latencies, clock);
        subscriptions = new Subscriptions(hub, mesh, settings.stallLimit());
        parties = new Parties(identity, hub, mesh, subscriptions);
        doorway = new Doorway(fabrics, identity, parties);
        urls = settings.listen().stream()
                .map(url -> fabrics.listen(url, doorway))
                .toList();
        settings.peers().forEach(doorway::keepConnected);
        lastTickNs = clock.nanoTime();
    }

    public List<FabricUrl> urls() {
        return urls;
    }

    public BrokerCounters counters() {
        return hub.counters();
    }

    public BrokerStatus status() {
        return new BrokerStatus(
                settings.name(),
                parties.clients(),
                subscriptions.size(),
                hub.holds().size(),
                hub.budget().usedBytes(),
                settings.memoryBudgetBytes(),
                mesh.status());
    }

    /** Begins an orderly stop, which further cycles complete. */
    public void stop() {
        if (phase == Phase.SERVING) {
            phase = Phase.DRAINING;
            phaseEndNs = hub.clock().nanoTime() + DRAIN_NS;
            parties.stopIntake();
        }
    }

    @Override
    public int doWork(long nowNs) {
        int work = fabrics.poll(nowNs);
        if (nowNs - lastTickNs >= Wire.TICK_NS) {
            tick(nowNs);
        }
        work += hub.backlog().drain();
        mesh.doWork();
        work += subscriptions.doWork();
        if (phase != Phase.SERVING) {
            continueToStop(nowNs);
        }
        return work + parties.doWork();
    }

    @Override
    public long idleLimitNs(long nowNs) {
        return lastTickNs + Wire.TICK_NS - nowNs;
    }

    @Override
    public boolean isDone() {
        return phase == Phase.DONE;
    }

    private void tick(long nowNs) {
        long elapsedNs = Wire.fairElapsedNs(lastTickNs, nowNs);
        lastTickNs = nowNs;
        parties.tick(nowNs);
        hub.backlog().tick();
        subscriptions.tick(elapsedNs);
        if (phase == Phase.SERVING) {
            doorway.tick();
        }
    }

    private void continueToStop(long nowNs) {
        if (phase == Phase.DRAINING && (isOverdue(nowNs) || hub.backlog().isEmpty())) {
            phase = Phase.CLIENTS_LEAVING;
            phaseEndNs = nowNs + FAREWELL_NS;
            parties.askClientsToLeave();
        }
        if (phase == Phase.CLIENTS_LEAVING
                && (isOverdue(nowNs) || (parties.clients() == 0 && hub.backlog().isEmpty()))) {
            phase = Phase.PEERS_LEAVING;
            phaseEndNs = nowNs + FAREWELL_NS;
            parties.sayGoodbye();
        }
        if (phase == Phase.PEERS_LEAVING && (isOverdue(nowNs) || !parties.anyConnected())) {
            phase = Phase.DONE;
        }
    }

    private boolean isOverdue(long nowNs) {
        return nowNs - phaseEndNs >= 0;
    }
}
