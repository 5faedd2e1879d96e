package dev.weft.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.broker.DropReason;
import dev.weft.fabric.Loggers;
import dev.weft.fabric.Text;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.MessageNumber;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.Terms;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.sbe.Policy;
import dev.weft.protocol.stream.StreamSubjects;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * This broker's part of a queue group. A message waits here, and not at a member, until some member has room: a local one
 * if possible, or else one at the peer with the most. A message that comes from a peer is treated alike, so it travels on
 * if the room has gone meanwhile. In a keyed group nothing waits here, since a key has only one place to go.
 *
 * <p>While it is unattended, because its members have left or their brokers are silent, it holds nobody, and keeps what it has room for.
 */
final class Group implements Sink {
    /** More than a client's memory for one subscription holds, unless it never says what it has taken. */
    static final int MAX_UNTAKEN = 100_000;

    private static final System.Logger LOG = Loggers.of(Group.class);
    private static final String GAP =
            "Jobs of this group may be missing. The broker's log and its counts of dropped messages say why.";

    final Terms terms;
    final long id;
    final boolean isReserved;
    final Interest interest;
    final Seats seats;
    final GroupQueue queue;

    /** Scratch for {@link Groups}. */
    boolean listed;

    private final Hub hub;
    private final StallClock stall = new StallClock();
    private int ticksSinceLocal = 2;
    private long lastMissedNs;

    /** The sync after which the peers know that this broker has members; zero once they do. */
    private long hostingToken;

    /** Whether jobs wait here for members elsewhere that no publisher could send again, and whether the peers think so. */
    private boolean hasUnretained;

    private boolean toldUnretained;
    private boolean isOverflowing;

    Group(Terms terms, long id, Hub hub) {
        this.terms = terms;
        this.id = id;
        this.hub = hub;
        isReserved = StreamSubjects.isReserved(terms.pattern(), terms.pattern().length);
        interest = new Interest(this, terms.pattern());
        seats = new Seats(hub.clock);
        queue = new GroupQueue(
                hub,
                new Holds.Holder("group", isOfResponders() ? "responders" : new String(terms.group(), UTF_8)),
                interest);
        lastMissedNs = hub.journal.lastPublishedNs(terms.pattern());
    }

    boolean isOfResponders() {
        return terms.policy() == Policy.RESPONDER;
    }

    boolean isUnattended() {
        return !seats.anyAvailable();
    }

    /** When this broker may last have failed to pass a job on, because it did not know of the group or lost a peer. */
    long lastMissedNs() {
        return lastMissedNs;
    }

    void add(Member member) {
        if (seats.local.isEmpty() && !isOfResponders() && hub.mesh.size() > 0) {
            hostingToken = hub.mesh.requestSync();
        }
        seats.add(member);
        hub.mesh.tell(peer -> peer.control().membership(true, member.terms));
        wake();
    }

    void remove(Member member) {
        seats.remove(member);
        hub.mesh.tell(peer -> peer.control().membership(false, member.terms));
        if (seats.local.isEmpty()) {
            onUnretained();
        }
        wake();
    }

    /** Has {@link #doWork} called in this cycle. */
    void wake() {
        hub.groups.wake(this);
    }

    long stalledNs() {
        return queue.waiting() == 0 ? 0 : stall.stalledNs();
    }

    @Override
    public void enqueue(KeptMessage run, Interest matched) {
        admit(run, false);
    }

    /** Takes a job that its publisher sends again, unless it may have gone to a member before. */
    void onResent(KeptMessage job, Publisher publisher) {
        Takeover takeover = publisher.takeover;
        if (takeover != null && takeover.isClaimed(id, MessageNumber.number(job.callId))) {
            return;
        }
        if (takeover != null && takeover.isCertain(id)) {
            interest.onFedBy(publisher);
            admit(job, false);
        } else if (publisher.isFirstGapFor(this)) {
            LOG.log(
                    Level.WARNING,
                    () -> "Some jobs of " + this
                            + " are not sent again after a break, because members at a lost broker may have done them.");
            reportGap();
        }
    }

    void onArrival(Peer from, KeptMessage job) {
        seats.branchOf(from).onArrival();
        wake();
        Publisher publisher = job.publisher;
        if (publisher != null) {
            if (isVoid(job)) {
                return;
            }
            publisher.claim(id, job);
            interest.onFedBy(publisher);
        }
        admit(job, true);
        onUnretained();
    }

    /** Drops the jobs that the publisher's new session sends again. */
    void onResume(Publisher publisher) {
        Predicate<KeptMessage> isVoid = run -> publisher.equals(run.publisher) && isVoid(run);
        queue.own.removeIf(isVoid);
        queue.returned.removeIf(isVoid);
    }

    /** Takes a message that a member has not begun, the newest first. */
    void takeBack(KeptMessage job) {
        queue.returned.addFirst(job);
        onUnretained();
        wake();
    }

    /** No publisher keeps what waits now, or not all of it. */
    void onUnretained() {
        hasUnretained |= queue.waiting() > 0 && !isOfResponders();
    }

    void onPeerJoined(Peer peer) {
        seats.local.forEach(member -> peer.control().membership(true, member.terms));
        if (toldUnretained) {
            peer.recovery().backlog(id, 0, true);
        }
        wake();
    }

    void onPeerLeft(Peer peer, boolean inOrder) {
        Branch branch = seats.branchOf(peer);
        if (branch.wasSentTo) {
            lastMissedNs = hub.journal.lastPublishedNs(terms.pattern());
        }
        seats.forget(peer);
        boolean hadJobs = branch.wasSentTo && branch.members > 0 && !inOrder && !isOfResponders();
        if (hadJobs) {
            LOG.log(
                    Level.WARNING,
                    () -> "Members of " + this + " were lost with broker " + peer.remote.name()
                            + ". The jobs that they were sent go to nobody else.");
        }
        if (branch.hasUnretained || (hadJobs && seats.isEmpty())) {
            reportGapHere();
        }
        wake();
    }

    /** Tells every member of the mesh, or else the next to come. */
    void reportGap() {
        if (isUnattended()) {
            queue.addGap();
            wake();
            return;
        }
        reportGapHere();
        seats.branches.stream().filter(branch -> branch.members > 0).forEach(branch -> passGapTo(branch.peer));
    }

    /** For a loss that every broker hears of. */
    void reportGapHere() {
        if (seats.isEmpty()) {
            queue.addGap();
        } else if (!seats.local.isEmpty() && !isOfResponders()) {
            hub.counters.countGap();
            seats.local.forEach(member -> member.reportGap(GAP));
        }
    }

    /** Hands out what there is room for, tells the peers of the room that is left, and returns the amount of work. */
    int doWork() {
        int work = dispatch();
        tellOfUnretained();
        if (seats.local.isEmpty() || hub.mesh.size() == 0 || terms.policy() == Policy.KEYED_GROUP) {
            return work;
        }
        long free = 0;
        for (int i = 0; i < seats.local.size(); i++) {
            free += seats.local.get(i).room();
        }
        // Without a spare place, publishers here that never rest would leave none to those elsewhere.
        int spare = !queue.own.isEmpty() && queue.arrived.isEmpty() ? 1 : 0;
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
        return queue.waiting() == 0;
    }

    /** Is called only while it is not at rest. */
    void tick(long elapsedNs, boolean memoryExhausted) {
        ticksSinceLocal = Math.min(2, ticksSinceLocal + 1);
        queue.tick();
        if (memoryExhausted && isUnattended() && queue.queuedBytes() > hub.budget.highMark()) {
            dropAll(DropReason.GROUP_OVERFLOW, "it has no member, and publishers need the memory");
            queue.addGap();
        }
        boolean inTheWay = !isUnattended() && (queue.isHolding() || (memoryExhausted && queue.waiting() > 0));
        if (stall.advance(elapsedNs, inTheWay, queue.dispatched()) >= hub.stallLimit.toNanos()) {
            stall.advance(0, false, queue.dispatched());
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

    /** Drops what waits, and counts it. Requesters are told, and the loss of jobs is logged. */
    void dropAll(DropReason reason, String why) {
        long jobs = queue.waiting();
        if (jobs > 0 && !isOfResponders()) {
            LOG.log(Level.WARNING, () -> "Dropped " + jobs + " jobs of " + this + ", because " + why + ".");
        }
        while (queue.waiting() > 0) {
            KeptMessage job = queue.next().take();
            hub.router.drop(job, isOfResponders() ? DropReason.SUBSCRIBER_GONE : reason, Kind.NO_RESPONDER);
            job.release();
        }
    }

    @Override
    public String toString() {
        return "the group " + Text.quoted(new String(terms.group(), UTF_8)) + " on "
                + Text.quoted(new String(terms.pattern(), UTF_8));
    }

    /** Whether a job has been sent again. One for which that cannot be told is a gap. */
    private boolean isVoid(KeptMessage job) {
        Publisher publisher = Objects.requireNonNull(job.publisher);
        boolean isUncertain = publisher.isUncertain(job.callId);
        if (isUncertain && publisher.isFirstGapFor(this)) {
            queue.addGap();
        }
        return isUncertain || publisher.isSuperseded(job.callId);
    }

    private void admit(KeptMessage run, boolean fromPeer) {
        boolean isUnattended = isUnattended();
        // Well short of the three quarters at which the buffers of subscriptions give way.
        isOverflowing = isUnattended
                && (isOverflowing
                        || queue.queuedBytes() >= hub.budget.maxVacantBytes()
                        || run.pool().used() > run.pool().limit() / 8 * 5);
        if (isOverflowing) {
            overflow(run);
            return;
        }
        queue.holdPublishers(!isUnattended);
        queue.add(run, fromPeer);
        dispatch();
        if (isUnattended || MessageNumber.number(run.callId) == 0) {
            onUnretained();
        }
        wake();
    }

    private void overflow(KeptMessage run) {
        if (isOfResponders()) {
            hub.router.drop(run, DropReason.GROUP_OVERFLOW, Kind.NO_RESPONDER);
            return;
        }
        if (!queue.hasGaps()) {
            LOG.log(
                    Level.WARNING,
                    () -> "New jobs of " + this + " are dropped, because it has no member and keeps "
                            + (queue.queuedBytes() >> 20) + " MiB already. Start a member.");
        }
        hub.counters.countDropped(DropReason.GROUP_OVERFLOW, run.count);
        queue.addGap();
    }

    private int dispatch() {
        boolean isUnattended = isUnattended();
        if (isUnattended) {
            queue.holdPublishers(false);
            onUnretained();
        }
        int work = 0;
        for (; queue.waiting() > 0; work++) {
            RunQueue next = queue.next();
            if (hasExpired(next.head())) {
                hub.counters.countDropped(DropReason.EXPIRED, 1);
                next.skip();
            } else if (isUnattended ? !evacuate(next) : !dispatchFrom(next)) {
                break;
            }
            tellGaps(isUnattended);
        }
        tellGaps(isUnattended);
        return work;
    }

    private void tellGaps(boolean isUnattended) {
        Peer heir = isUnattended && queue.hasGaps() ? hub.groups.heir() : null;
        if (heir != null && queue.pollGaps()) {
            passGapTo(heir);
        } else if (!isUnattended && queue.pollGaps()) {
            reportGap();
        }
    }

    private boolean dispatchFrom(RunQueue from) {
        Member member;
        Branch branch = null;
        if (terms.policy() == Policy.KEYED_GROUP) {
            Seats.Seat owner = seats.ownerOf(from.head().keyHash(), from.equals(queue.arrived));
            member = owner.member();
            branch = owner.branch();
        } else {
            member = seats.nextWithRoom();
            if (member == null) {
                // What has come from a peer takes no spare place, or two full brokers would pass it to and fro.
                boolean starved = seats.local.isEmpty() || (ticksSinceLocal > 1 && queue.arrived.isEmpty());
                branch = seats.roomiest(
                        starved, hub.groups.isEvacuating() && seats.local.isEmpty() ? Long.MIN_VALUE : 0);
            }
        }
        if (member == null ? branch == null : !mayHandOut(from.head())) {
            return false;
        }
        KeptMessage job = from.take();
        job.groupId = id;
        if (member != null) {
            ticksSinceLocal = 0;
            if (job.publisher != null) {
                job.publisher.claim(id, job);
            }
            member.hand(job);
        } else if (branch != null) {
            branch.send(job, interest);
        }
        job.release();
        queue.onDispatched(from);
        return true;
    }

    /** A broker that stops leaves what it has kept with a peer. */
    private boolean evacuate(RunQueue from) {
        Peer heir = isOfResponders() ? null : hub.groups.heir();
        if (heir == null) {
            return false;
        }
        KeptMessage job = from.take();
        job.groupId = id;
        seats.branchOf(heir).send(job, interest);
        job.release();
        queue.onDispatched(from);
        return true;
    }

    /** Should this broker be lost, its peers must know that its members may have done a job, or it would be sent again. */
    private boolean mayHandOut(KeptMessage job) {
        if (hostingToken != 0 && hub.mesh.haveAllSynced(hostingToken)) {
            hostingToken = 0;
        }
        return hostingToken == 0
                || (hub.mesh.hasSynced(hostingToken)
                        && (job.publisher == null || !job.publisher.maySendAgain(job.callId)));
    }

    /** With members here, those are told of this broker's loss by their own break. */
    private void tellOfUnretained() {
        hasUnretained &= queue.waiting() > 0 || queue.hasGaps();
        boolean isSo = hasUnretained && seats.local.isEmpty();
        if (isSo != toldUnretained) {
            toldUnretained = isSo;
            hub.mesh.tell(peer -> peer.outlet.fence(() -> peer.recovery().backlog(id, 0, isSo)));
        }
    }

    private void passGapTo(Peer peer) {
        byte[] envelope = Envelope.of(Kind.GAP, new byte[] {'_'}, 0, 0, 0, 0);
        KeptMessage gap = hub.store.keep(
                MessageView.of(envelope),
                hub.budget.fromClients(),
                peer.traffic().fabric());
        gap.groupId = id;
        peer.outlet.enqueue(gap, null);
        gap.release();
    }

    private boolean hasExpired(KeptMessage message) {
        return Envelope.isRequest(message.kind)
                && hub.clock.nanoTime() - message.arrivedNs > TimeUnit.MILLISECONDS.toNanos(message.argument);
    }
}
