package dev.weft.broker.internal;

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
import java.util.function.Predicate;

/** Gives busy routes direct lanes, from a bounded share of the budget, and closes each before its route changes. */
final class Lanes {
    private static final System.Logger LOG = Loggers.of(Lanes.class);

    /** With those that have just closed. */
    private static final int MAX = 128;

    private static final int TICKS_AFTER_FAILURE = 50;

    private final List<Lane> all = new ArrayList<>();
    private boolean enabled;
    private long lastId;
    private int pauseTicks;

    Lanes(boolean enabled) {
        this.enabled = enabled;
    }

    void onBusy(Client writer, BusyRoutes.Tally tally) {
        LanePlan plan = enabled && pauseTicks == 0 ? LanePlan.of(writer, tally) : null;
        if (plan != null) {
            promote(plan);
        }
    }

    /** The lane may have been closed and forgotten meanwhile. */
    void onAnswer(Client client, long laneId, int slot, boolean ready) {
        for (Lane lane : all) {
            if (lane.id == laneId) {
                lane.onAnswer(client, slot, ready);
            }
        }
    }

    void onNewInterest(byte[] pattern) {
        closeIf(plan -> plan.kind() != Kind.REPLY && Subjects.matches(pattern, plan.subject()));
    }

    void onLeft(Subscription subscription) {
        closeIf(plan -> plan.readers().stream().anyMatch(reader -> subscription.equals(reader.subscription())));
    }

    /** The client has gone, or is about to move. */
    void onLeft(Client client) {
        closeIf(plan -> plan.involves(client));
    }

    void closeAll() {
        closeIf(plan -> true);
    }

    /** Closes all, for good. */
    void stop() {
        enabled = false;
        closeAll();
        all.forEach(Lane::free);
    }

    void tick(boolean memoryExhausted) {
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
            all.add(new Lane(plan.writer().localIncarnation + ++lastId, plan, commons));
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
