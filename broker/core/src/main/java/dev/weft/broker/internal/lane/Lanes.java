package dev.weft.broker.internal.lane;

import dev.weft.broker.LatencyListener;
import dev.weft.broker.internal.client.Client;
import dev.weft.broker.internal.client.Subscription;
import dev.weft.broker.internal.flow.MessagePool;
import dev.weft.broker.internal.routing.Journal;
import dev.weft.broker.internal.routing.Route;
import dev.weft.broker.internal.routing.Sink;
import dev.weft.broker.internal.stats.Counters;
import dev.weft.fabric.Commons;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.Loggers;
import dev.weft.protocol.Intake;
import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.lane.Ring;
import dev.weft.protocol.sbe.Kind;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Gives busy routes direct lanes, from a bounded share of the budget, and closes each before its route changes. */
public final class Lanes {
    private static final System.Logger LOG = Loggers.of(Lanes.class);

    /** With those that have just closed. */
    private static final int MAX = 128;

    private static final int TICKS_AFTER_FAILURE = 50;

    final MessagePool messages;
    final Journal journal;
    final Counters counters;
    final LatencyListener latencies;

    private final List<Lane> all = new ArrayList<>();
    private boolean enabled;
    private long lastId;
    private int pauseTicks;

    public Lanes(boolean enabled, MessagePool messages, Journal journal, Counters counters, LatencyListener latencies) {
        this.messages = messages;
        this.journal = journal;
        this.counters = counters;
        this.latencies = latencies;
        this.enabled = enabled;
    }

    public void onBusy(Client writer, BusyRoutes.Tally tally, Route route) {
        LanePlan plan = enabled && pauseTicks == 0 ? LanePlan.of(writer, tally, route) : null;
        if (plan != null) {
            promote(plan);
        }
    }

    /** The lane may have been closed and forgotten meanwhile. */
    public void onAnswer(Client client, long laneId, int slot, boolean ready) {
        for (Lane lane : all) {
            if (lane.id == laneId) {
                lane.onAnswer(client, slot, ready);
            }
        }
    }

    public void onInterestChanged(byte[] pattern) {
        closeIf(plan -> plan.kind() != Kind.REPLY && Subjects.matches(pattern, plan.subject()));
    }

    public void onLeft(Subscription subscription) {
        closeIf(plan -> plan.readers().stream().anyMatch(reader -> subscription.equals(reader.subscription())));
    }

    public void onEnded(Client client) {
        closeIf(plan -> plan.involves(client));
        all.stream()
                .filter(lane -> lane.plan.writer().equals(client))
                .toList()
                .forEach(lane -> lane.onWriterLeft(true));
    }

    /** Closes the client's lanes, and acts once the broker has the copies of all that was in them. Its next session would get those again. */
    public void onMoving(Client client, Runnable action) {
        closeIf(plan -> plan.involves(client));
        all.stream()
                .filter(lane -> lane.hasCopiesUnderWay() && lane.plan.involves(client))
                .findFirst()
                .ifPresentOrElse(lane -> lane.afterCopies(() -> onMoving(client, action)), action);
    }

    /** The readers of the shared lane that the writer's messages on this route are copies from, if there is one. */
    public @Nullable Set<Sink> readersOf(Client writer, Route route) {
        for (int i = 0; i < all.size(); i++) {
            Lane lane = all.get(i);
            if (lane.hasCopiesUnderWay() && lane.plan.writer().equals(writer) && route.matches(lane.plan.subject())) {
                return lane.subscriptions().collect(Collectors.toSet());
            }
        }
        return null;
    }

    public void closeAll() {
        closeIf(plan -> true);
    }

    /** Closes all, for good. */
    public void stop() {
        enabled = false;
        closeAll();
        all.forEach(Lane::free);
    }

    public void tick(boolean memoryExhausted) {
        pauseTicks = Math.max(0, pauseTicks - 1);
        if (memoryExhausted) {
            pauseTicks = TICKS_AFTER_FAILURE;
            closeAll();
        }
        for (int i = all.size() - 1; i >= 0; i--) {
            Lane lane = all.get(i);
            lane.tick();
            if (lane.isForgotten()) {
                all.remove(i);
            } else if (lane.isOpen() && lane.plan.kind() == Kind.REQUEST && pauseTicks == 0) {
                promote(lane.plan.forReplies());
            }
        }
    }

    private void promote(LanePlan plan) {
        long reservedBytes = plan.reservedBytes();
        for (Lane lane : all) {
            if (lane.plan.isSameRoute(plan)) {
                return;
            }
            reservedBytes += lane.reservedBytes();
        }
        Commons commons = plan.commons();
        Intake intake = plan.writer().intake;
        if (commons == null
                || all.size() == MAX
                || plan.longest() > Ring.maxLength(plan.capacity())
                || reservedBytes > intake.small().limit() / 4
                || !hasRoom(intake.small(), plan.reservedBytes())
                || !hasRoom(intake.large(), plan.capacity())) {
            return;
        }
        try {
            // An offer from the last broker in this directory must not name a lane of this one.
            all.add(new Lane(plan.writer().localIncarnation + ++lastId, plan, commons, this));
        } catch (FabricException e) {
            pauseTicks = TICKS_AFTER_FAILURE;
            LOG.log(Level.DEBUG, e::getMessage);
        }
    }

    private static boolean hasRoom(MemoryPool pool, long bytes) {
        return pool.used() + bytes <= pool.limit() / 4 * 3;
    }

    private void closeIf(Predicate<LanePlan> affected) {
        for (int i = 0; i < all.size(); i++) {
            if (!all.get(i).isClosed() && affected.test(all.get(i).plan)) {
                all.get(i).close();
            }
        }
    }
}
