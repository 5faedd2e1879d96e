package dev.weft.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.broker.DropReason;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.Terms;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.sbe.Policy;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * This broker's part of a queue group. A message waits here, and not at a member, until some member has room: a local one
 * if possible, or else one at the peer with the most. A message that comes from a peer is treated alike, so it travels on
 * if the room has gone meanwhile. In a keyed group nothing waits here, since a key has only one place to go.
 */
final class Group implements Sink {
    /** More than a client's memory for one subscription holds, unless it never says what it has taken. */
    static final int MAX_UNTAKEN = 100_000;

    final Terms terms;
    final long id;
    final Interest interest;
    final Seats seats = new Seats();

    /** Scratch for {@link Groups}. */
    boolean listed;

    private final Hub hub;
    private final StallClock stall = new StallClock();
    private final Congestion ownCongestion;
    private final Congestion arrivedCongestion;

    // What members have given back goes first. Then this broker's own publishers and its peers take turns.
    private final RunQueue returned;
    private final RunQueue own;
    private final RunQueue arrived;
    private boolean ownTurn;
    private long dispatched;
    private int ticksSinceLocal = 2;

    Group(Terms terms, long id, Hub hub) {
        this.terms = terms;
        this.id = id;
        this.hub = hub;
        interest = new Interest(this, terms.pattern());
        var holder = new Holds.Holder(
                "group", terms.policy() == Policy.RESPONDER ? "responders" : new String(terms.group(), UTF_8));
        ownCongestion = new Congestion(hub.holds, holder, hub.budget.highMark(), false);
        arrivedCongestion = new Congestion(hub.holds, holder, hub.budget.highMark(), true);
        returned = new RunQueue(hub.store, run -> {});
        own = new RunQueue(hub.store, ownCongestion::onDequeued);
        arrived = new RunQueue(hub.store, arrivedCongestion::onDequeued);
    }

    void add(Member member) {
        seats.add(member);
        hub.mesh.tell(peer -> peer.control().membership(true, member.terms));
        wake();
    }

    void remove(Member member) {
        seats.remove(member);
        hub.mesh.tell(peer -> peer.control().membership(false, member.terms));
        wake();
    }

    /** Has {@link #doWork} called in this cycle. */
    void wake() {
        hub.groups.wake(this);
    }

    long waiting() {
        return returned.messages() + own.messages() + arrived.messages();
    }

    long queuedBytes() {
        return returned.cost() + own.cost() + arrived.cost();
    }

    boolean isHolding() {
        return ownCongestion.isHolding() || arrivedCongestion.isHolding();
    }

    long stalledNs() {
        return waiting() == 0 ? 0 : stall.stalledNs();
    }

    @Override
    public void enqueue(KeptMessage run, Interest matched) {
        own.add(run);
        ownCongestion.onEnqueued(run, interest);
        onQueued();
    }

    void onArrival(Peer from, KeptMessage job) {
        seats.branchOf(from).onArrival();
        arrived.add(job);
        arrivedCongestion.onEnqueued(job, interest);
        onQueued();
    }

    /** Takes a message that a member has not begun, the newest first. */
    void takeBack(KeptMessage job) {
        returned.addFirst(job);
        wake();
    }

    void reportGap() {
        seats.local.forEach(member -> member.outlet.reportGap(Router.PUBLISHER_GAP));
    }

    void passOnGap(KeptMessage gap) {
        for (Branch branch : seats.branches) {
            if (branch.members > 0) {
                KeptMessage copy = hub.store.single(gap, gap.payloadsStart);
                copy.groupId = id;
                branch.peer.outlet.enqueue(copy, null);
                copy.release();
            }
        }
    }

    /** Hands out what there is room for, tells the peers of the room that is left, and returns the amount of work. */
    int doWork() {
        int work = dispatch();
        if (seats.local.isEmpty() || hub.mesh.size() == 0 || terms.policy() == Policy.KEYED_GROUP) {
            return work;
        }
        long free = 0;
        for (int i = 0; i < seats.local.size(); i++) {
            free += seats.local.get(i).room();
        }
        // Without a spare place, publishers here that never rest would leave none to those elsewhere.
        int spare = !own.isEmpty() && arrived.isEmpty() ? 1 : 0;
        for (int i = 0; i < hub.mesh.size(); i++) {
            seats.branchOf(hub.mesh.peer(i)).tell(id, (int) Math.min(Integer.MAX_VALUE, free), spare);
        }
        return work;
    }

    /** Whether it needs no further cycle until it is woken. */
    boolean isAtRest() {
        for (int i = 0; i < seats.local.size(); i++) {
            if (seats.local.get(i).isBlocked()) {
                return false;
            }
        }
        return waiting() == 0;
    }

    /** Is called only while it is not at rest. */
    void tick(long elapsedNs, boolean memoryExhausted) {
        ticksSinceLocal = Math.min(2, ticksSinceLocal + 1);
        ownCongestion.tick(-own.costTakenOfFirstRun());
        arrivedCongestion.tick(0);
        boolean inTheWay = isHolding() || (memoryExhausted && waiting() > 0);
        if (stall.advance(elapsedNs, inTheWay, dispatched) >= hub.stallLimit.toNanos()) {
            stall.advance(0, false, dispatched);
            hub.mesh.tell(peer -> peer.control().groupStalled(id));
            endStalledMembers();
        }
    }

    void endStalledMembers() {
        for (Member member : List.copyOf(seats.local)) {
            if (member.room() == 0 && member.idleNs() >= hub.stallLimit.toNanos() / 2) {
                hub.subscriptions.endStalled(member);
            }
        }
    }

    /** Drops what waits, now that no member is left anywhere. */
    void close() {
        while (waiting() > 0) {
            KeptMessage job = nextQueue().take();
            hub.router.drop(job, DropReason.SUBSCRIBER_GONE, Kind.NO_RESPONDER);
            job.release();
        }
    }

    private void onQueued() {
        dispatch();
        wake();
    }

    private int dispatch() {
        int work = 0;
        for (; waiting() > 0 && !seats.isEmpty(); work++) {
            RunQueue queue = nextQueue();
            if (hasExpired(queue.head())) {
                hub.counters.countDropped(DropReason.EXPIRED, 1);
                queue.skip();
            } else if (!dispatchFrom(queue)) {
                break;
            }
        }
        return work;
    }

    private boolean dispatchFrom(RunQueue queue) {
        Member member;
        Branch branch = null;
        if (terms.policy() == Policy.KEYED_GROUP) {
            Seats.Seat owner = seats.ownerOf(queue.head().keyHash(), queue.equals(arrived));
            member = owner.member();
            branch = owner.branch();
        } else {
            member = seats.nextWithRoom();
            if (member == null) {
                // What has come from a peer takes no spare place, or two full brokers would pass it to and fro.
                boolean starved = seats.local.isEmpty() || (ticksSinceLocal > 1 && arrived.isEmpty());
                branch = seats.roomiest(
                        starved, hub.groups.isEvacuating() && seats.local.isEmpty() ? Long.MIN_VALUE : 0);
            }
        }
        if (member == null && branch == null) {
            return false;
        }
        KeptMessage job = queue.take();
        job.groupId = id;
        if (member != null) {
            ticksSinceLocal = 0;
            member.hand(job);
        } else if (branch != null) {
            branch.send(job, interest);
        }
        job.release();
        dispatched++;
        ownTurn = !queue.equals(own);
        ownCongestion.onCredit();
        return true;
    }

    private RunQueue nextQueue() {
        if (!returned.isEmpty()) {
            return returned;
        }
        return arrived.isEmpty() || (ownTurn && !own.isEmpty()) ? own : arrived;
    }

    private boolean hasExpired(KeptMessage message) {
        return Envelope.isRequest(message.kind)
                && hub.clock.nanoTime() - message.arrivedNs > TimeUnit.MILLISECONDS.toNanos(message.argument);
    }
}
