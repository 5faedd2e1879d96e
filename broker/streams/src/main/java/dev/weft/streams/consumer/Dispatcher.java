package dev.weft.streams.consumer;

import dev.weft.protocol.Subjects;
import dev.weft.protocol.store.Call;
import dev.weft.protocol.stream.Block;
import dev.weft.protocol.stream.BlockReader;
import dev.weft.protocol.stream.BlockWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.ConsumerStatus;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.UseRequest;
import dev.weft.streams.log.Cursor;
import dev.weft.streams.log.SequenceSet;
import dev.weft.streams.loop.Loop;
import dev.weft.streams.serve.ServedStream;
import dev.weft.streams.state.Command;
import dev.weft.streams.state.ConsumerState;
import dev.weft.streams.state.Lease;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.agrona.collections.LongArrayList;

/** Shares one consumer's messages among its members and pulls. A message that goes out is in the journal first, so the next leader knows of it. */
final class Dispatcher {
    private static final System.Logger LOG = System.getLogger(Dispatcher.class.getName());
    private static final long RETRY_NS = TimeUnit.MILLISECONDS.toNanos(100);

    /** More than the deliveries that a crash can have made it forget. */
    private static final long GAP = 1L << 30;

    final Scheduler scheduler;
    final ConsumerState state;

    private final ServedStream served;
    private final Loop loop;
    private final Retirement retirement;
    private final Leases leases;
    private final Gaps gaps;
    private final Map<Long, Member> members = new LinkedHashMap<>();

    /** The next to be served is first. */
    private final ArrayDeque<Taker> takers = new ArrayDeque<>(2);

    private final Loop.Timer timer;
    private final Runnable wake = this::wake;
    private final LongArrayList attempts = new LongArrayList();
    private long usedNs;
    private boolean isDue;
    private boolean isClosed;

    /** Hears of the messages that the consumer is done with. */
    @FunctionalInterface
    interface Retirement {
        void onDone(LongArrayList sequences) throws IOException;
    }

    Dispatcher(ServedStream served, ConsumerState state, Retirement retirement) throws IOException {
        this.served = served;
        this.state = state;
        this.retirement = retirement;
        loop = served.shared.loop;
        scheduler = new Scheduler(served, state);
        timer = loop.timer(() -> served.run(this::sweep));
        leases = new Leases(served, scheduler, timer);
        gaps = new Gaps(state);
    }

    long[] clients() {
        return takers.stream().mapToLong(taker -> taker.call.clientId()).toArray();
    }

    /** When it last had somebody to serve, or an acknowledgement. Zero if it has had neither from this leader. */
    long usedNs() {
        dropEnded();
        return usedNs;
    }

    /** A consumer is not idle while it waits for an acknowledgement, or for a retry to be due. */
    void noteUseIfAwaiting() {
        usedNs = leases.isAnyAwaited() ? loop.nowNs() : usedNs;
    }

    /** Sends its last message again, behind a gap in the numbers of its deliveries. An ordered consumer's client drops that, and begins anew behind what it has. */
    void showGap() throws IOException {
        long last = state.deliveredPlace().sequence();
        if (state.delivered > 0) {
            state.delivered += GAP;
            if (served.stream.isKept(last)) {
                add(last);
            }
        }
    }

    boolean hasMessagesOut() {
        return state.leases.values().stream().anyMatch(Leases::isOut);
    }

    ConsumerStatus status() {
        dropEnded();
        List<Lease> out = leases.where(lease -> lease.attempts > 0 && served.stream.isKept(lease.sequence));
        ConsumerStatus.Place floor = out.isEmpty()
                ? state.deliveredPlace()
                : new ConsumerStatus.Place(
                        Math.max(0, out.get(0).delivery > 0 ? out.get(0).delivery - 1 : state.delivered - out.size()),
                        out.get(0).sequence - 1);
        return new ConsumerStatus(
                state.name,
                state.filter,
                state.byKey,
                state.isPaused,
                state.config,
                state.createdMs,
                state.pulledWaitNs(1),
                state.deliveredPlace(),
                floor,
                out.size(),
                (int) out.stream().filter(lease -> lease.attempts > 1).count(),
                takers.size(),
                scheduler.pending());
    }

    void onJoin(UseRequest.Join join, Call call) throws IOException {
        Member earlier = members.get(join.member());
        if (earlier != null && earlier.session > join.session()) {
            throw Refusal.notNow("The member has joined again since.");
        }
        var member = new Member(join, call);
        state.ackWaitMs = TimeUnit.NANOSECONDS.toMillis(Math.max(
                member.ackWaitNs,
                members.values().stream()
                        .mapToLong(each -> each.ackWaitNs)
                        .max()
                        .orElse(0)));
        boolean turnsOrdered = join.byKey() && !state.byKey;
        if (turnsOrdered) {
            state.byKey = true;
            scheduler.findKeys();
        }
        if (turnsOrdered || earlier != null || join.session() > 0) {
            onLeave(join.member(), join.held(), join.lastGap());
        }
        members.put(member.id, member);
        served.send(call, new Reply.Joined(served.stream.id, state.id, state.resetToken));
        admit(member);
    }

    void onPull(UseRequest.Pull request, Call call) {
        dropEnded();
        var pull = new Pull(served, scheduler, request, call, wake);
        if (pull.open(takers.size() - members.size())) {
            admit(pull);
        }
    }

    void onStop(long token) {
        forEachPull(pull -> pull.stopIf(token));
    }

    /** All that the member has goes back, but for what it is at work on. */
    void onLeave(long memberId, long[] held, long lastGap) throws IOException {
        gaps.onConfirmed(lastGap);
        Member member = members.remove(memberId);
        if (member != null) {
            gaps.onGone(member);
            takers.remove(member);
            served.complete(member.call);
        }
        leases.onLeft(memberId, member, SequenceSet.of(held));
        save(true);
        wake();
    }

    /** Returns the places of the verdicts that have no effect. */
    long[] onSettle(UseRequest.Settle settle) throws IOException {
        Member member = members.get(settle.member());
        if (member != null && member.session == settle.session()) {
            member.want(settle.wanted());
        }
        gaps.onConfirmed(settle.lastGap());
        long[] stale = leases.onSettle(settle, member);
        if (state.hasChanged()) {
            save(true);
        }
        wake();
        return stale;
    }

    /** An acknowledgement that nobody waits for is not worth a sync: at worst its message comes again. */
    void onAcknowledge(UseRequest.Acknowledge acks) throws IOException {
        usedNs = loop.nowNs();
        leases.onAcknowledge(acks);
        if (state.hasChanged() || acks.isAwaited()) {
            save(acks.isAwaited()
                    && state.config.isSynced()
                    && served.stream.config().sync());
        }
        wake();
    }

    void add(long sequence) throws IOException {
        scheduler.add(sequence);
        save(true);
        wake();
    }

    void setPaused(boolean isPaused) throws IOException {
        state.isPaused = isPaused;
        save(true);
        wake();
    }

    /** A filter that has matched nothing that was dropped leaves no gap, which the next leader could not tell. */
    void passDropped() throws IOException {
        if (state.next < served.stream.droppedBefore() && !scheduler.view.hasDropped(state.next)) {
            state.next = Math.min(served.stream.next(), scheduler.view.next(state.next));
            save(state.config.isSynced());
        }
    }

    void failPulls(Refusal why) {
        dropEnded();
        forEachPull(pull -> {
            pull.close();
            served.refuse(pull.call, why);
        });
        dropEnded();
    }

    void failMembers(Refusal why) {
        failPulls(why);
        takers.forEach(taker -> served.refuse(taker.call, why));
        takers.clear();
        members.values().forEach(gaps::onGone);
        members.clear();
    }

    void close(Refusal why) {
        isClosed = true;
        failMembers(why);
        timer.cancel();
        scheduler.close(wake);
    }

    private void admit(Taker taker) {
        takers.add(taker);
        taker.call.onChange(() -> loop.execute(wake));
        wake();
    }

    private void sweep() throws IOException {
        noteUseIfAwaiting();
        leases.sweep(members::get);
        if (state.hasChanged()) {
            save(state.config.isSynced());
        }
        wake();
    }

    private void wake() {
        if (!isDue) {
            isDue = true;
            loop.soon(() -> served.run(this::dispatch));
        }
    }

    private void dropEnded() {
        usedNs = takers.isEmpty() ? usedNs : loop.nowNs();
        takers.removeIf(taker -> {
            if (taker instanceof Pull pull && pull.hasEnded()) {
                return true;
            } else if (!taker.call.isOver()) {
                return false;
            } else if (taker instanceof Pull pull) {
                pull.close();
            } else {
                gaps.onGone(members.remove(taker.id));
            }
            taker.call.complete();
            return true;
        });
    }

    /** They take turns, a reply each. */
    private void dispatch() throws IOException {
        isDue = false;
        dropEnded();
        scheduler.beginTurn();
        boolean isEmpty = state.isPaused;
        for (int idle = 0; !isClosed && !state.isPaused && idle < takers.size(); ) {
            Taker taker = takers.remove();
            takers.add(taker);
            idle = (isBroadcast() ? takers.stream().allMatch(Taker::hasRoom) : taker.hasRoom()) ? 0 : idle + 1;
            if (idle == 0 && !serve(taker)) {
                isEmpty = scheduler.stop != Scheduler.Stop.TIRED;
                break;
            }
        }
        if (isEmpty && takers.size() > members.size()) {
            forEachPull(Pull::onEmpty);
        }
    }

    /** Whether several subscribe to the subject that it pushes to, in no queue group. Each of them gets every message. */
    private boolean isBroadcast() {
        return takers.size() > 1
                && state.config.isPush()
                && state.config.push().group().isEmpty();
    }

    private void send(Taker taker, Reply reply) {
        if (isBroadcast()) {
            takers.forEach(each -> served.send(each.call, reply));
        } else {
            served.send(taker.call, reply);
        }
    }

    private void forEachPull(Consumer<Pull> action) {
        for (Taker taker : takers) {
            if (taker instanceof Pull pull) {
                action.accept(pull);
            }
        }
    }

    /** Returns whether there may be more for the next. One that has got nothing stays the next. */
    private boolean serve(Taker taker) throws IOException {
        Reply.Gap due = gaps.due();
        if (due != null) {
            sendGap(taker, due);
            return true;
        }
        BlockWriter out = served.shared.blocks;
        boolean hasMore = fill(taker, out);
        Reply.Gap gap = !hasMore && scheduler.stop == Scheduler.Stop.GAP ? openGap() : null;
        Bytes blocks = out.finish();
        if (blocks.length() > 0 || state.hasChanged()) {
            save(taker instanceof Member);
        }
        List<Bytes> parts = blocks.length() == 0 ? List.of() : BlockReader.split(blocks, Block.MAX_LENGTH);
        for (int i = 0; i < parts.size(); i++) {
            send(taker, taker.replyOf(i == parts.size() - 1 ? attempts.toLongArray() : new long[0], parts.get(i)));
        }
        if (gap != null) {
            sendGap(taker, gap);
        } else if (!hasMore && parts.isEmpty()) {
            takers.addFirst(takers.removeLast());
        }
        taker.endReply();
        return hasMore || gap != null || awaitMore();
    }

    /** The gap is saved together with the step over it, so no crash can take the one and leave the other. */
    private Reply.Gap openGap() {
        Reply.Gap gap = Objects.requireNonNull(scheduler.gap).withId(served.shared.random.nextLong() | 1);
        state.openGap(gap);
        LOG.log(
                state.config.isEphemeral() && !gap.isDamage() ? Level.DEBUG : Level.WARNING,
                "The consumer " + state.name + " has a gap. " + gap.detail());
        return gap;
    }

    /** NATS clients cannot confirm a gap, so theirs is closed once it has been sent. */
    private void sendGap(Taker taker, Reply.Gap gap) {
        gaps.onSent(gap, taker);
        send(taker, gap);
        if (taker instanceof Pull) {
            served.journal.whenCommitted(
                    served.stream.id,
                    () -> loop.soon(() -> served.run(() -> {
                        if (!isClosed) {
                            gaps.onConfirmed(gap.id());
                            save(false);
                            wake();
                        }
                    })));
        }
    }

    /** Returns false if the scheduler has stopped. */
    private boolean fill(Taker taker, BlockWriter out) throws IOException {
        out.clear();
        attempts.clear();
        long nowNs = loop.nowNs();
        Cursor cursor = scheduler.cursor;
        for (long most = taker.beginReply(isBroadcast() ? 1 : takers.size()); attempts.size() < most; ) {
            Lease lease = scheduler.choose();
            if (lease == null) {
                return false;
            } else if ((out.length() > 0
                            && out.length() + 2L * attempts.size() + cursor.size() + Subjects.MAX_LENGTH
                                    > BlockWriter.FULL_LENGTH)
                    || !taker.accepts(lease, cursor)) {
                scheduler.makeReady(lease);
                break;
            } else if (cursor.copyWholeTo(out, served.timeOf(lease.sequence, cursor))) {
                state.deliver(lease, taker.id);
                attempts.addLong(lease.attempts);
                leases.onOut(lease, nowNs, taker.onTaken(lease));
            } else {
                served.stream.content.onDamaged(SequenceSet.of(lease.sequence));
                scheduler.makeReady(lease);
            }
        }
        return true;
    }

    private boolean awaitMore() {
        switch (scheduler.stop) {
            case TIRED -> wake();
            case NO_MEMORY -> timer.setIn(RETRY_NS);
            case NOTHING, GAP -> scheduler.view.await(wake);
        }
        return false;
    }

    private void save(boolean needsSync) throws IOException {
        served.journal.note(new Command.Advance(served.stream.id, state.name, state.takeProgress()), needsSync);
        scheduler.charge();
        leases.announce();
        if (!scheduler.finished.isEmpty()) {
            retirement.onDone(scheduler.finished);
            scheduler.finished.clear();
        }
    }
}
