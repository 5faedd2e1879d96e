package dev.weft.broker.internal.group;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.broker.DropReason;
import dev.weft.broker.internal.flow.Holds;
import dev.weft.broker.internal.flow.QueuedMessage;
import dev.weft.broker.internal.flow.StallClock;
import dev.weft.broker.internal.mesh.Peer;
import dev.weft.broker.internal.publisher.Publisher;
import dev.weft.broker.internal.routing.Endpoint;
import dev.weft.broker.internal.routing.Interest;
import dev.weft.broker.internal.routing.Route;
import dev.weft.broker.internal.routing.Sink;
import dev.weft.fabric.Loggers;
import dev.weft.fabric.Text;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.MessageNumber;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.Terms;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.sbe.Policy;
import dev.weft.protocol.stream.StreamSubjects;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * This broker's part of a queue group. A message waits here, and not at a member, until some member has room.
 * In a keyed group nothing waits here, since a key has only one place to go.
 *
 * <p>While it is unattended, because its members have left or their brokers are silent, it holds nobody, and keeps what it has room for.
 */
public final class Group implements Sink {

    private static final System.Logger LOG = Loggers.of(Group.class);
    private static final String GAP =
            "Jobs of this group may be missing. The broker's log and its counts of dropped messages say why.";

    final Terms terms;
    public final long id;
    public final boolean isReserved;
    public final Interest interest;
    final GroupMembership members;
    final GroupQueue queue;
    final RoomAdvertiser room;

    // Whether it is in each list of Groups.
    boolean isAwake;
    boolean isTicked;

    private final Groups groups;
    private final JobDispatcher dispatcher;
    private final StallClock stall = new StallClock();

    private long lastMissedNs;

    /** Whether jobs wait here for members elsewhere that no publisher could send again, and whether the peers think so. */
    private boolean hasUnretained;

    private boolean toldUnretained;
    private boolean isOverflowing;

    Group(Terms terms, long id, Groups groups) {
        this.terms = terms;
        this.id = id;
        this.groups = groups;
        isReserved = StreamSubjects.isReserved(terms.pattern(), terms.pattern().length);
        interest = new Interest(this, terms.pattern(), terms.policy());
        interest.answers = isOfResponders() && terms.group().length > 0;
        members = new GroupMembership(groups.clock);
        room = new RoomAdvertiser(id, members, groups.mesh);
        queue = new GroupQueue(
                groups.messages,
                groups.holds,
                new Holds.Holder("group", isOfResponders() ? "responders" : new String(terms.group(), UTF_8)),
                interest);
        dispatcher = new JobDispatcher(this, groups);
        lastMissedNs = groups.journal.lastPublishedNs(terms.pattern());
    }

    boolean isOfResponders() {
        return terms.policy() == Policy.RESPONDER;
    }

    boolean isUnattended() {
        return !members.anyAvailable();
    }

    /** When this broker may last have failed to pass a job on, because it did not know of the group or lost a peer. */
    public long lastMissedNs() {
        return lastMissedNs;
    }

    public void add(GroupMember member) {
        if (members.local.isEmpty()) {
            dispatcher.onFirstLocalMember();
            room.startOver();
        }
        members.add(member);
        groups.mesh.tell(peer -> peer.control().membership(true, member.terms()));
        onMembersChanged();
    }

    public void remove(GroupMember member) {
        members.remove(member);
        groups.mesh.tell(peer -> peer.control().membership(false, member.terms()));
        if (members.local.isEmpty()) {
            onUnretained();
        }
        onMembersChanged();
    }

    /** A member has come to a peer, or left it. */
    public void onMembership(Peer peer, long memberId, boolean present) {
        if (present) {
            members.add(peer, memberId);
        } else if (!members.remove(peer, memberId)) {
            throw new ProtocolException("an unknown member leaves");
        }
        onMembersChanged();
    }

    public void onRoom(Peer peer, int free, int spare, int arrived) {
        members.hostOf(peer).onRoom(free, spare, arrived);
        wake();
    }

    /** Whether jobs wait at the peer that no publisher could send again. */
    public void onUnretainedAt(Peer peer, boolean isSo) {
        members.hostOf(peer).hasUnretained = isSo;
    }

    /** Null unless it has just one in the whole mesh, and that is here. */
    public @Nullable GroupMember onlyMember() {
        return members.hasOnlyOneLocal() ? members.local.get(0) : null;
    }

    /** Has {@link #doWork} called in this cycle. */
    public void wake() {
        groups.wake(this);
    }

    public boolean isVacant() {
        return members.isEmpty();
    }

    public long queuedBytes() {
        return queue.queuedBytes();
    }

    public boolean isHolding() {
        return queue.isHolding();
    }

    public long stalledNs() {
        return queue.waiting() == 0 ? 0 : stall.stalledNs();
    }

    /** A publisher's own broker serves the groups. A store that is away is no answer, since another may have taken its place. */
    @Override
    public boolean accepts(Endpoint sender, Route route) {
        return !sender.ingress().isPeer && !(isNoAnswerWhenAway() && isUnattended());
    }

    @Override
    public boolean isAttendedFor(long clientId) {
        return !isUnattended() && !members.allRefuseFrom(clientId);
    }

    @Override
    public @Nullable Endpoint owner() {
        return members.local.isEmpty() ? null : members.local.get(0).owner();
    }

    @Override
    public boolean isShared() {
        return !members.hosts.isEmpty()
                || members.local.stream().anyMatch(member -> !member.owner().equals(owner()));
    }

    @Override
    public void onGap(QueuedMessage gap, Interest matched) {
        reportGap();
    }

    @Override
    public void enqueue(QueuedMessage run, Interest matched) {
        admit(run, false);
    }

    /** Takes a job that its publisher sends again, unless it may have gone to a member before. */
    @Override
    public void onResent(QueuedMessage job, Interest matched, Publisher publisher, Publisher.Verdict bySubject) {
        Publisher.Verdict verdict = publisher.admitResentJob(id, MessageNumber.number(job.callId));
        if (verdict == Publisher.Verdict.RESENT) {
            interest.onFedBy(publisher);
            admit(job, false);
        } else if (verdict == Publisher.Verdict.LOST && publisher.isFirstGapFor(this)) {
            LOG.log(
                    Level.WARNING,
                    () -> "Some jobs of " + this
                            + " are not sent again after a lost connection, because members at a lost broker may have done them.");
            reportGap();
        }
    }

    public void onArrival(Peer from, QueuedMessage job) {
        room.onArrival(members.hostOf(from));
        wake();
        Publisher publisher = job.publisher;
        if (publisher != null) {
            if (isVoid(job)) {
                return;
            }
            job.setCallId(publisher.claim(id, job.callId));
            interest.onFedBy(publisher);
        }
        admit(job, true);
        onUnretained();
    }

    /** Drops the jobs that the publisher's new session sends again. */
    void onResume(Publisher publisher) {
        Predicate<QueuedMessage> isVoid = run -> publisher.equals(run.publisher) && isVoid(run);
        queue.own.removeIf(isVoid);
        queue.returned.removeIf(isVoid);
    }

    /** Takes a message that a member has not begun, the newest first. */
    public void takeBack(QueuedMessage job) {
        queue.returned.addFirst(job);
        onUnretained();
        wake();
    }

    /** No publisher keeps what waits now, or not all of it. */
    void onUnretained() {
        hasUnretained |= queue.waiting() > 0 && !isOfResponders();
    }

    void onPeerJoined(Peer peer) {
        room.startOver();
        members.local.forEach(member -> peer.control().membership(true, member.terms()));
        if (toldUnretained) {
            peer.recovery().backlog(id, 0, true);
        }
        wake();
    }

    void onPeerLeft(Peer peer, boolean inOrder) {
        GroupHost host = members.hostOf(peer);
        if (host.wasSentTo) {
            lastMissedNs = groups.journal.lastPublishedNs(terms.pattern());
        }
        members.forget(peer);
        room.forget(host);
        if (!inOrder && !dispatcher.isKnownAsHostBy(peer)) {
            queue.own.removeIf(this::mayHaveBeenSentAgain);
            queue.returned.removeIf(this::mayHaveBeenSentAgain);
        }
        boolean hadJobs = host.wasSentTo && host.memberCount > 0 && !inOrder && !isOfResponders();
        if (hadJobs) {
            LOG.log(
                    Level.WARNING,
                    () -> "Members of " + this + " were lost with broker " + peer.remote.name()
                            + ". The jobs that they were sent go to nobody else.");
        }
        if (host.hasUnretained || (hadJobs && members.isEmpty())) {
            reportGapHere();
        }
        wake();
    }

    /** Tells every member of the mesh, or else the next to come. */
    public void reportGap() {
        if (isUnattended()) {
            queue.addGap();
            wake();
            return;
        }
        reportGapHere();
        members.hosts.forEach(host -> passGapTo(host.peer));
    }

    /** For a loss that every broker hears of. */
    public void reportGapHere() {
        if (members.isEmpty()) {
            queue.addGap();
        } else if (!members.local.isEmpty() && !isOfResponders()) {
            groups.counters.countGap();
            members.local.forEach(member -> member.reportGap(GAP));
        }
    }

    /** Hands out what there is room for, tells the peers of the room that is left, and returns the amount of work. */
    int doWork() {
        int work = dispatch();
        tellOfUnretained();
        dispatcher.advertiseRoom();
        return work;
    }

    /** Whether it needs no further cycle until it is woken. */
    boolean isAtRest() {
        return !dispatcher.needsPolling();
    }

    /** Is called only while messages wait, or it has lately been woken. */
    void tick(long elapsedNs, boolean memoryExhausted) {
        dispatcher.tick();
        queue.tick();
        if (memoryExhausted && isUnattended() && queue.queuedBytes() > groups.budget.highMark()) {
            dropAll(DropReason.GROUP_OVERFLOW, "it has no member, and publishers need the memory");
            queue.addGap();
        }
        boolean inTheWay = !isUnattended() && (queue.isHolding() || (memoryExhausted && queue.waiting() > 0));
        if (stall.advance(elapsedNs, inTheWay, queue.dispatched()) >= groups.stallLimit.toNanos()) {
            stall.advance(0, false, queue.dispatched());
            groups.mesh.tell(peer -> peer.control().groupStalled(id));
            endStalledMembers();
        }
    }

    public void endStalledMembers() {
        List.copyOf(members.local).forEach(GroupMember::onGroupStalled);
    }

    /** Drops what waits, and counts it. Requesters are told, and the loss of jobs is logged. */
    void dropAll(DropReason reason, String why) {
        long jobs = queue.waiting();
        if (jobs > 0 && !isOfResponders()) {
            LOG.log(Level.WARNING, () -> "Dropped " + jobs + " jobs of " + this + ", because " + why + ".");
        }
        while (queue.waiting() > 0) {
            QueuedMessage job = queue.next().take();
            groups.router.drop(job, isOfResponders() ? DropReason.SUBSCRIBER_GONE : reason, Kind.NO_RESPONDER);
            job.release();
        }
    }

    @Override
    public String toString() {
        return describe(terms);
    }

    public static String describe(Terms terms) {
        return "the group " + Text.quoted(new String(terms.group(), UTF_8)) + " on "
                + Text.quoted(new String(terms.pattern(), UTF_8));
    }

    /** Whether a job has been sent again. One for which that cannot be told is a gap. */
    private boolean isVoid(QueuedMessage job) {
        Publisher publisher = Objects.requireNonNull(job.publisher);
        boolean isUncertain = publisher.isUncertain(job.callId);
        if (isUncertain && publisher.isFirstGapFor(this)) {
            queue.addGap();
        }
        return isUncertain || publisher.isSuperseded(job.callId);
    }

    /** Whether its publisher may have gone on at a lost peer, which saw no reason to hold the job back. That is a gap. */
    private boolean mayHaveBeenSentAgain(QueuedMessage job) {
        Publisher publisher = job.publisher;
        if (publisher == null || !publisher.isInDoubt() || !publisher.maySendAgain(job.callId)) {
            return false;
        }
        if (publisher.isFirstGapFor(this)) {
            queue.addGap();
        }
        return true;
    }

    private boolean isNoAnswerWhenAway() {
        return interest.answers || (isReserved && isOfResponders());
    }

    private void onMembersChanged() {
        if (isReserved || interest.answers) {
            groups.table.invalidate(terms.pattern());
        }
        wake();
    }

    private void admit(QueuedMessage run, boolean fromPeer) {
        // Well short of the three quarters at which the buffers of subscriptions give way.
        isOverflowing = isUnattended()
                && (isOverflowing
                        || queue.queuedBytes() >= groups.budget.maxVacantBytes()
                        || run.payer().used() > run.payer().limit() / 8 * 5);
        if (isOverflowing) {
            overflow(run);
            return;
        }
        queue.add(run, fromPeer);
        dispatch();
        if (MessageNumber.number(run.callId) == 0) {
            onUnretained();
        }
        wake();
    }

    private void overflow(QueuedMessage run) {
        if (isOfResponders()) {
            groups.router.drop(run, DropReason.GROUP_OVERFLOW, Kind.NO_RESPONDER);
            return;
        }
        if (!queue.hasGaps()) {
            LOG.log(
                    Level.WARNING,
                    () -> "New jobs of " + this + " are dropped, because it has no member and keeps "
                            + (queue.queuedBytes() >> 20) + " MiB already. Start a member.");
        }
        groups.counters.countDropped(DropReason.GROUP_OVERFLOW, run.count);
        queue.addGap();
    }

    private int dispatch() {
        boolean isUnattended = isUnattended();
        queue.holdPublishers(!isUnattended);
        if (isUnattended) {
            onUnretained();
        }
        int work = 0;
        for (tellGaps(isUnattended); queue.waiting() > 0 && dispatcher.dispatchNext(isUnattended); work++) {
            tellGaps(isUnattended);
        }
        return work;
    }

    private void tellGaps(boolean isUnattended) {
        Peer heir = isUnattended && queue.hasGaps() ? groups.heir() : null;
        if (heir != null && queue.pollGaps()) {
            passGapTo(heir);
        } else if (!isUnattended && queue.pollGaps()) {
            reportGap();
        }
    }

    /** With members here, those are told of this broker's loss by their own break. */
    private void tellOfUnretained() {
        hasUnretained &= queue.waiting() > 0 || queue.hasGaps();
        boolean isSo = hasUnretained && members.local.isEmpty();
        if (isSo != toldUnretained) {
            toldUnretained = isSo;
            groups.mesh.tell(peer -> peer.sendQueue.fence(() -> peer.recovery().backlog(id, 0, isSo)));
        }
    }

    private void passGapTo(Peer peer) {
        byte[] envelope = Envelope.of(Kind.GAP, new byte[] {'_'}, 0, 0, 0, 0);
        QueuedMessage gap = groups.messages.keep(MessageView.of(envelope), groups.budget.fromClients(), peer.fabric());
        gap.groupId = id;
        peer.sendQueue.enqueue(gap, null);
        gap.release();
    }
}
