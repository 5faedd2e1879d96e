package dev.weft.streams.consumer;

import dev.weft.protocol.stream.ConsumerConfig;
import dev.weft.protocol.stream.StreamConfig;
import dev.weft.protocol.stream.UseRequest;
import dev.weft.protocol.stream.Verdict;
import dev.weft.streams.log.SequenceSet;
import dev.weft.streams.loop.Loop;
import dev.weft.streams.serve.ServedStream;
import dev.weft.streams.state.ConsumerState;
import dev.weft.streams.state.Lease;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import org.agrona.collections.LongArrayList;
import org.agrona.collections.LongHashSet;
import org.jspecify.annotations.Nullable;

/** Acts on the verdicts about one consumer's messages, and on the lack of them. Only the attempt that holds a message can have it come again. */
final class Leases {
    /** A sweep visits every lease, so the next waits this long for each. */
    private static final long PAUSE_PER_LEASE_NS = 1000;

    private static final long NEVER = Long.MAX_VALUE;

    private final ServedStream served;
    private final Scheduler scheduler;
    private final ConsumerState state;
    private final Loop loop;
    private final Loop.Timer timer;
    private final List<Advisory> advisories = new ArrayList<>(0);

    /** The earliest time that the timer is known to be set for. */
    private long plannedNs = NEVER;

    /** Those who have outlived the last leader get a whole wait to answer. The timer is for {@link #sweep}. */
    Leases(ServedStream served, Scheduler scheduler, Loop.Timer timer) {
        this.served = served;
        this.scheduler = scheduler;
        this.timer = timer;
        state = scheduler.state;
        loop = served.shared.loop;
        for (Lease lease : where(lease -> true)) {
            setDue(
                    lease,
                    lease.member == 0
                            ? 0
                            : lease.member == Pull.ID
                                    ? state.pulledWaitNs(lease.attempts)
                                    : Member.nanosOf(state.ackWaitMs) + (lease.isBegun ? 0 : Member.UNBEGUN_NS));
        }
        if (state.hasChanged()) {
            timer.setIn(0);
        }
    }

    /** Whether somebody has it whose ack wait has not run out. */
    static boolean isOut(Lease lease) {
        return lease.member != 0 && lease.dueNs != NEVER;
    }

    boolean isAnyAwaited() {
        return state.leases.values().stream().anyMatch(lease -> lease.attempts > 0 && lease.dueNs != NEVER);
    }

    /** In order. */
    List<Lease> where(Predicate<Lease> which) {
        return state.leases.values().stream()
                .filter(which)
                .sorted(Comparator.comparingLong(lease -> lease.sequence))
                .toList();
    }

    /** It has just been sent. With no wait, it is done with. */
    void onOut(Lease lease, long nowNs, long waitNs) {
        if (waitNs == 0) {
            scheduler.finish(lease.sequence);
        } else {
            plan(lease, nowNs, waitNs);
        }
    }

    void onLeft(long memberId, @Nullable Member member, SequenceSet working) {
        for (Lease lease : where(each -> each.member == memberId)) {
            if (working.contains(lease.sequence)) {
                onWorking(lease, member);
            } else if (!lease.isBegun) {
                giveBack(lease);
            }
        }
    }

    /** Returns the places of the verdicts that have no effect. */
    long[] onSettle(UseRequest.Settle settle, @Nullable Member member) {
        var stale = new LongArrayList();
        for (int i = 0; i < settle.sequences().length; i++) {
            Verdict verdict = Verdict.of(settle.verdicts()[i]);
            Lease lease = state.leases.get(settle.sequences()[i]);
            if (lease != null && lease.member == settle.member() && lease.attempts == settle.attempts()[i]) {
                judge(lease, verdict, Member.nanosOf(settle.delaysMs()[i]), member, "");
            } else if (lease != null || verdict == Verdict.WORKING) {
                stale.addLong(i);
            }
        }
        return stale.toLongArray();
    }

    /** A message is done with even by an attempt that is late, unless that would free its key while a later one is at work. */
    void onAcknowledge(UseRequest.Acknowledge acks) {
        long furthest = 0;
        for (int i = 0; i < acks.sequences().length; i++) {
            Verdict verdict = Verdict.of(acks.verdicts()[i]);
            Lease lease = state.leases.get(acks.sequences()[i]);
            furthest = verdict == Verdict.ACK ? Math.max(furthest, acks.sequences()[i]) : furthest;
            if (lease != null
                    && lease.attempts > 0
                    && ((lease.member == Pull.ID && lease.attempts == acks.attempts()[i])
                            || ((verdict == Verdict.ACK || verdict == Verdict.TERMINATE)
                                    && !(state.byKey && isOut(lease))))) {
                judge(lease, verdict, Math.max(0, acks.delaysNs()[i]), null, acks.reason());
            } else if (state.abandoned.contains(acks.sequences()[i])
                    && (verdict == Verdict.ACK || verdict == Verdict.TERMINATE)) {
                scheduler.finish(acks.sequences()[i]);
            }
        }
        if (state.config.acks() == ConsumerConfig.Acks.ALL) {
            long until = furthest;
            where(lease -> lease.attempts > 0 && lease.sequence < until)
                    .forEach(lease -> scheduler.finish(lease.sequence));
        }
    }

    /** A member that has fallen silent may have begun its oldest message and died of it, so that attempt counts, unless it is known to have begun another. Those of the messages behind it do not. */
    void sweep(LongFunction<@Nullable Member> members) {
        long nowNs = loop.nowNs();
        List<Lease> due = where(lease -> lease.dueNs <= nowNs);
        var blamed = new LongHashSet();
        due.stream().filter(lease -> lease.isBegun).forEach(lease -> blamed.add(lease.member));
        for (Lease lease : due) {
            Member silent = lease.isBegun ? null : members.apply(lease.member);
            if (silent != null) {
                silent.want(0);
            }
            if (lease.member != 0 && !lease.isBegun && !blamed.add(lease.member)) {
                giveBack(lease);
            } else {
                setDue(lease, 0);
            }
        }
        plannedNs = NEVER;
        long nextNs = state.leases.values().stream()
                .mapToLong(lease -> lease.dueNs)
                .min()
                .orElse(NEVER);
        if (nextNs != NEVER) {
            timer.setIn(Math.max(nextNs - nowNs, PAUSE_PER_LEASE_NS * state.leases.size()));
        }
    }

    /** For when the changes have been noted in the journal. */
    void announce() {
        for (int i = 0; i < advisories.size(); i++) {
            Advisory advisory = advisories.get(i);
            served.journal.whenCommitted(served.stream.id, () -> advisory.publish(served.shared));
        }
        advisories.clear();
    }

    private void judge(Lease lease, Verdict verdict, long delayNs, @Nullable Member member, String reason) {
        switch (verdict) {
            case ACK -> scheduler.finish(lease.sequence);
            case WORKING -> onWorking(lease, member);
            case RETURN -> giveBack(lease);
            case RETRY -> {
                state.lease(lease.sequence).member = 0;
                setDue(lease, isSpent(lease) ? 0 : delayNs);
            }
            case TERMINATE -> {
                advisories.add(Advisory.terminated(served.stream.name(), state.name, lease, reason));
                scheduler.finish(lease.sequence);
            }
        }
    }

    private void onWorking(Lease lease, @Nullable Member member) {
        if (!lease.isBegun) {
            state.lease(lease.sequence).isBegun = true;
        }
        setDue(
                lease,
                lease.member == Pull.ID
                        ? state.pulledWaitNs(lease.attempts)
                        : member == null ? Member.nanosOf(state.ackWaitMs) : member.ackWaitNs);
    }

    private void giveBack(Lease lease) {
        state.lease(lease.sequence).member = 0;
        lease.attempts--;
        setDue(lease, 0);
    }

    private boolean isSpent(Lease lease) {
        return state.config.maxAttempts() > 0 && lease.attempts >= state.config.maxAttempts();
    }

    private void setDue(Lease lease, long delayNs) {
        if (delayNs > 0) {
            scheduler.unready(lease.sequence);
            plan(lease, loop.nowNs(), delayNs);
        } else if (isSpent(lease)) {
            advisories.add(Advisory.outOfAttempts(served.stream.name(), state.name, lease));
            scheduler.abandon(lease.sequence);
            if (served.stream.config().keeping() != StreamConfig.Keeping.LIMITS) {
                state.abandon(lease.sequence);
            }
        } else {
            lease.dueNs = NEVER;
            scheduler.makeReady(lease);
        }
    }

    private void plan(Lease lease, long nowNs, long delayNs) {
        lease.dueNs = nowNs + Math.min(delayNs, NEVER / 2);
        if (lease.dueNs < plannedNs) {
            plannedNs = lease.dueNs;
            timer.setIn(delayNs);
        }
    }
}
