package dev.weft.client.internal.subscribe;

import dev.weft.client.WeftException;
import dev.weft.client.internal.lane.LaneSupply;
import dev.weft.client.internal.message.MessageBatch;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * Takes a subscription's messages from its queue and its lanes in turn, and gives them to the recipient as far as that has
 * asked. It is for the one thread at a time that its {@link Delivery} lets in.
 */
final class Emitter {
    private static final AtomicLongFieldUpdater<Emitter> TAKEN_SMALL =
            AtomicLongFieldUpdater.newUpdater(Emitter.class, "takenSmall");
    private static final AtomicLongFieldUpdater<Emitter> TAKEN_LARGE =
            AtomicLongFieldUpdater.newUpdater(Emitter.class, "takenLarge");

    /** So that a thread which has other duties gets back to them. */
    private static final int RECORDS_PER_TURN = 16;

    /** The cost of all that has left the queue. Any thread may read these. */
    volatile long takenSmall;

    volatile long takenLarge;

    /** How many messages the recipient has been given. */
    long messages;

    private final Delivery delivery;
    private final @Nullable Claims claims;
    private final long limit;

    /** Whether a turn ends while the queue has more. Only a user who polls comes back without a signal. */
    private final boolean isPolled;

    /** Has {@link MessageBatch}s, and actions to run between them. Messages stay in their batch until they are asked for. */
    private final Queue<Object> queue;

    private long unsettled;
    private boolean lanesFirst;

    Emitter(Delivery delivery, Queue<Object> queue, long limit, boolean isPolled) {
        this.delivery = delivery;
        this.queue = queue;
        this.limit = limit;
        this.isPolled = isPolled;
        claims = delivery.claims;
    }

    /** Returns when there is nothing to give, or no demand, or after a turn's worth if no signal is needed for the rest. */
    void emit(Recipient target) {
        for (long records = 0; !delivery.cancelled; records++) {
            if (delivery.completed || messages == limit) {
                delivery.cancel();
                target.onComplete();
                return;
            }
            if (isPolled && records == RECORDS_PER_TURN) {
                return;
            }
            boolean aborted = delivery.aborted;
            // Both are read before the queue, which nothing joins after either is set.
            WeftException cause = delivery.failure;
            boolean isLast = delivery.finished;
            Object item = aborted ? null : queue.peek();
            boolean wanted = messages < delivery.requested;
            if (claims != null && wanted && claims.isDemandDue()) {
                claims.stopWaiting();
                delivery.tellDemand();
            }
            LaneSupply lanes = aborted ? null : delivery.lanes;
            MessageBatch direct = lanes == null ? null : lanes.begun();
            if (lanes != null
                    && direct == null
                    && wanted
                    && cause == null
                    && (item == null ? records < RECORDS_PER_TURN : lanesFirst)) {
                direct = lanes.claim();
            }
            lanesFirst = direct == null;
            if (lanes != null && direct != null) {
                if (!wanted) {
                    return;
                }
                takeFromLane(lanes, direct, target);
            } else if (item instanceof MessageBatch batch) {
                if (!wanted && (claims == null || !claims.isNextDenied())) {
                    return;
                }
                takeFromQueue(batch, wanted, target);
            } else if (item != null) {
                queue.remove();
                ((Runnable) item).run();
            } else {
                onEmpty(target, wanted, cause, isLast);
                return;
            }
        }
    }

    private void onEmpty(Recipient target, boolean wanted, @Nullable WeftException cause, boolean isLast) {
        if (cause != null) {
            delivery.cancel();
            target.onError(cause);
        } else if (isLast) {
            delivery.cancel();
            target.onComplete();
        } else if (claims != null && wanted) {
            claims.startWaiting();
        }
    }

    private void takeFromLane(LaneSupply lanes, MessageBatch batch, Recipient target) {
        do {
            batch.next();
            give(batch, target);
        } while (batch.hasNext() && wantsMore());
        if (!batch.hasNext()) {
            lanes.release();
        }
    }

    private void takeFromQueue(MessageBatch batch, boolean wanted, Recipient target) {
        if (claims != null) {
            claims.stopWaiting();
        }
        do {
            int length = batch.next();
            if (!batch.hasNext()) {
                queue.remove();
            }
            account(batch.envelopeCost + (batch.isLarge ? 0 : length), batch.isLarge ? length : 0);
            if (claims == null || claims.pass(wanted)) {
                give(batch, target);
            }
        } while (batch.hasNext() && claims == null && wantsMore());
        if (!batch.hasNext() && delivery.pool != null) {
            batch.isSpent = true;
        }
    }

    private void give(MessageBatch batch, Recipient target) {
        messages++;
        if (delivery.meters != null) {
            delivery.meters.onMessage(batch);
        }
        target.onMessage(batch);
    }

    private boolean wantsMore() {
        return messages < Math.min(limit, delivery.requested)
                && !(delivery.cancelled || delivery.completed || delivery.aborted);
    }

    private void account(int small, int large) {
        TAKEN_SMALL.lazySet(this, takenSmall + small);
        if (large > 0) {
            TAKEN_LARGE.lazySet(this, takenLarge + large);
        }
        unsettled += small;
        if (unsettled >= delivery.account.settleThreshold() || large > 0) {
            unsettled = 0;
            delivery.settle();
        }
    }
}
