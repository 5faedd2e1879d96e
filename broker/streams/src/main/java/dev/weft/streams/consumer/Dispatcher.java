package dev.weft.streams.consumer;

import dev.weft.protocol.Subjects;
import dev.weft.protocol.store.Call;
import dev.weft.protocol.stream.Block;
import dev.weft.protocol.stream.BlockReader;
import dev.weft.protocol.stream.BlockWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.UseRequest;
import dev.weft.protocol.stream.Verdict;
import dev.weft.streams.log.SequenceSet;
import dev.weft.streams.loop.Loop;
import dev.weft.streams.serve.ServedStream;
import dev.weft.streams.state.Command;
import dev.weft.streams.state.ConsumerState;
import dev.weft.streams.state.Lease;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.agrona.collections.LongArrayList;
import org.agrona.collections.LongHashSet;
import org.jspecify.annotations.Nullable;

/**
 * Shares one consumer's messages among its members. A message that goes out is in the journal first, so the next leader knows of it. Its ack
 * wait starts when the member says that it has begun it, and only the attempt that holds it can act on it.
 */
final class Dispatcher {
    private static final System.Logger LOG = System.getLogger(Dispatcher.class.getName());

    /** A member begins a message or gives it back well within this time. */
    private static final long UNBEGUN_NS = TimeUnit.SECONDS.toNanos(2);

    private static final long LONGEST_WAIT_MS = TimeUnit.DAYS.toMillis(1);
    private static final long RETRY_NS = TimeUnit.MILLISECONDS.toNanos(100);

    /** A sweep visits every lease, so the next waits this long for each. */
    private static final long PAUSE_PER_LEASE_NS = 1000;

    /** A member is sent so much between two of its requests, since it counts only messages. */
    private static final int BYTES_PER_REQUEST = 2 << 20;

    final Scheduler scheduler;
    final ConsumerState state;

    private final ServedStream served;
    private final Loop loop;
    private final Retirement retirement;
    private final Map<Long, Member> members = new LinkedHashMap<>();
    private final Loop.Timer timer;
    private final Runnable wake = this::wake;
    private final LongArrayList attempts = new LongArrayList();
    private boolean isDue;
    private boolean isClosed;

    /** Hears of the messages that the consumer is done with. */
    @FunctionalInterface
    interface Retirement {
        void onDone(LongArrayList sequences) throws IOException;
    }

    private static final class Member {
        final long id;
        final int session;
        final Call call;
        final long ackWaitNs;
        long wanted;
        long sent;
        long bytes;

        Member(UseRequest.Join join, Call call) {
            this.call = call;
            id = join.member();
            session = join.session();
            ackWaitNs = nanosOf(join.ackWaitMs());
            wanted = join.wanted();
        }

        boolean hasRoom() {
            return sent < wanted && bytes < BYTES_PER_REQUEST && call.hasRoom();
        }
    }

    /** Members that have outlived the last leader get a whole wait to answer. */
    Dispatcher(ServedStream served, ConsumerState state, Retirement retirement) throws IOException {
        this.served = served;
        this.state = state;
        this.retirement = retirement;
        loop = served.shared.loop;
        scheduler = new Scheduler(served, state);
        timer = loop.timer(() -> served.run(this::sweep));
        for (Lease lease : state.leases.values()) {
            setDue(lease, lease.member == 0 ? 0 : nanosOf(state.ackWaitMs) + (lease.isBegun ? 0 : UNBEGUN_NS));
        }
    }

    long[] clients() {
        return members.values().stream()
                .mapToLong(member -> member.call.clientId())
                .toArray();
    }

    /** With members whose ack wait has not run out. */
    boolean hasMessagesOut() {
        return state.leases.values().stream().anyMatch(lease -> lease.member != 0 && lease.dueNs != Long.MAX_VALUE);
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
        if (turnsOrdered || join.session() > 0) {
            onLeave(join.member(), join.held());
        }
        members.put(member.id, member);
        served.send(call, new Reply.Joined(served.stream.id, state.id, state.resetToken));
        call.onChange(() -> loop.execute(wake));
        wake();
    }

    /** All that the member has goes back, but for what it is at work on. */
    void onLeave(long memberId, long[] held) throws IOException {
        Member member = members.remove(memberId);
        if (member != null) {
            served.complete(member.call);
        }
        SequenceSet working = SequenceSet.of(held);
        for (Lease lease : leasesOf(each -> each.member == memberId)) {
            if (working.contains(lease.sequence)) {
                onWorking(lease, member);
            } else if (!lease.isBegun) {
                giveBack(lease);
            }
        }
        save();
        wake();
    }

    /** Returns the places of the verdicts that have no effect. */
    long[] onSettle(UseRequest.Settle settle) throws IOException {
        Member member = members.get(settle.member());
        if (member != null && member.session == settle.session()) {
            member.wanted = settle.wanted();
            member.bytes = 0;
        }
        var stale = new LongArrayList();
        for (int i = 0; i < settle.sequences().length; i++) {
            Verdict verdict = Verdict.of(settle.verdicts()[i]);
            Lease lease = state.leases.get(settle.sequences()[i]);
            if (lease != null && lease.member == settle.member() && lease.attempts == settle.attempts()[i]) {

                judge(lease, verdict, settle.delaysMs()[i], member);
            } else if (lease != null || verdict == Verdict.WORKING) {
                stale.addLong(i);
            }
        }
        if (state.hasChanged()) {
            save();
        }
        wake();
        return stale.toLongArray();
    }

    void add(long sequence) throws IOException {
        scheduler.add(sequence);
        save();
        wake();
    }

    void setPaused(boolean isPaused) throws IOException {
        state.isPaused = isPaused;
        save();
        wake();
    }

    /** A filter that has matched nothing that was dropped leaves no gap, which the next leader could not tell. */
    void passDropped() throws IOException {
        if (state.next < served.stream.droppedBefore() && !scheduler.view.hasDropped(state.next)) {
            state.next = Math.min(served.stream.next(), scheduler.view.next(state.next));
            save();
        }
    }

    void failMembers(Refusal why) {
        members.values().forEach(member -> served.refuse(member.call, why));
        members.clear();
    }

    void close(Refusal why) {
        isClosed = true;
        failMembers(why);
        timer.cancel();
        scheduler.close(wake);
    }

    private void judge(Lease lease, Verdict verdict, long delayMs, @Nullable Member member) {
        switch (verdict) {
            case ACK -> scheduler.finish(lease.sequence);
            case WORKING -> onWorking(lease, member);
            case RETURN -> giveBack(lease);
            case RETRY -> {
                state.lease(lease.sequence).member = 0;
                setDue(lease, nanosOf(delayMs));
            }
        }
    }

    private void onWorking(Lease lease, @Nullable Member member) {
        if (!lease.isBegun) {
            state.lease(lease.sequence).isBegun = true;
        }
        setDue(lease, member == null ? nanosOf(state.ackWaitMs) : member.ackWaitNs);
    }

    private void giveBack(Lease lease) {
        state.lease(lease.sequence).member = 0;
        lease.attempts--;
        setDue(lease, 0);
    }

    private void setDue(Lease lease, long delayNs) {
        if (delayNs == 0) {
            lease.dueNs = Long.MAX_VALUE;
            scheduler.ready.add(lease.sequence);
        } else {
            lease.dueNs = loop.nowNs() + delayNs;
            scheduler.ready.remove(lease.sequence);
            timer.setIn(delayNs);
        }
    }

    /**
     * A member that has fallen silent may have begun its oldest message and died of it, so that attempt counts, unless it is known to have
     * begun another. Those of the messages behind it do not.
     */
    private void sweep() throws IOException {
        long nowNs = loop.nowNs();
        List<Lease> due = leasesOf(lease -> lease.dueNs <= nowNs);
        var blamed = new LongHashSet();
        due.stream().filter(lease -> lease.isBegun).forEach(lease -> blamed.add(lease.member));

        for (Lease lease : due) {
            Member silent = lease.isBegun ? null : members.get(lease.member);
            if (silent != null) {
                silent.wanted = 0;
            }
            if (lease.member != 0 && !lease.isBegun && !blamed.add(lease.member)) {
                giveBack(lease);

            } else {
                setDue(lease, 0);
            }
        }
        long nextNs = state.leases.values().stream()
                .mapToLong(lease -> lease.dueNs)
                .min()
                .orElse(Long.MAX_VALUE);
        if (nextNs != Long.MAX_VALUE) {
            timer.setIn(Math.max(nextNs - nowNs, PAUSE_PER_LEASE_NS * state.leases.size()));
        }
        if (state.hasChanged()) {
            save();
        }
        wake();
    }

    private void wake() {
        if (!isDue) {
            isDue = true;
            loop.soon(() -> served.run(this::dispatch));
        }
    }

    /** The members take turns, a reply each. */
    private void dispatch() throws IOException {
        isDue = false;
        members.values().removeIf(member -> {
            boolean isOver = member.call.isOver();
            if (isOver) {
                member.call.complete();
            }
            return isOver;
        });
        scheduler.beginTurn();
        for (int idle = 0; !isClosed && !state.isPaused && idle < members.size(); ) {
            Member member = Objects.requireNonNull(
                    members.remove(members.keySet().iterator().next()));
            members.put(member.id, member);
            idle = member.hasRoom() ? 0 : idle + 1;
            if (idle == 0 && !serve(member)) {
                break;
            }
        }
    }

    /** Returns whether there may be more for the next member. */
    private boolean serve(Member member) throws IOException {
        BlockWriter out = served.shared.blocks;
        out.clear();
        attempts.clear();
        long dueNs = loop.nowNs() + member.ackWaitNs + UNBEGUN_NS;
        boolean hasMore = true;
        while (member.sent < member.wanted) {
            Lease lease = scheduler.choose();
            hasMore = lease != null;
            if (lease == null) {
                break;
            } else if (out.length() > 0
                    && out.length() + attempts.size() + scheduler.cursor.size() + Subjects.MAX_LENGTH
                            > BlockWriter.FULL_LENGTH) {
                scheduler.ready.add(lease.sequence);
                break;
            } else if (scheduler.cursor.copyWholeTo(out, served.timeOf(lease.sequence, scheduler.cursor))) {
                state.lease(lease.sequence).member = member.id;
                lease.attempts = (int) Math.min(Integer.MAX_VALUE, lease.attempts + 1L);
                lease.isBegun = false;
                lease.dueNs = dueNs;
                attempts.addLong(lease.attempts);
                member.sent++;
            } else {
                served.stream.content.onDamaged(SequenceSet.of(lease.sequence));
                scheduler.ready.add(lease.sequence);
            }
        }
        Reply.Gap gap = !hasMore && scheduler.stop == Scheduler.Stop.GAP ? scheduler.gap : null;
        Bytes blocks = out.finish();
        if (blocks.length() > 0 || gap != null || state.hasChanged()) {
            save();
        }
        if (blocks.length() > 0) {
            deliver(member, blocks);
        }
        if (gap != null) {
            LOG.log(Level.WARNING, "The consumer " + state.name + " has a gap. " + gap.detail());
            served.send(member.call, gap);
            member.wanted = 0;
        }
        return hasMore || gap != null || awaitMore();
    }

    private void deliver(Member member, Bytes blocks) {
        member.bytes += blocks.length();
        timer.setIn(member.ackWaitNs + UNBEGUN_NS);
        List<Bytes> parts = BlockReader.split(blocks, Block.MAX_LENGTH);
        for (int i = 0; i < parts.size(); i++) {
            served.send(
                    member.call,
                    new Reply.Deliveries(i == parts.size() - 1 ? attempts.toLongArray() : new long[0], parts.get(i)));
        }
    }

    private boolean awaitMore() {
        switch (scheduler.stop) {
            case TIRED -> wake();
            case NO_MEMORY -> timer.setIn(RETRY_NS);
            case NOTHING, GAP -> scheduler.view.await(wake);
        }
        return false;
    }

    private List<Lease> leasesOf(Predicate<Lease> which) {
        return state.leases.values().stream()
                .filter(which)
                .sorted(Comparator.comparingLong(lease -> lease.sequence))
                .toList();
    }

    private void save() throws IOException {
        served.journal.note(new Command.Advance(served.stream.id, state.name, state.takeProgress()), true);
        scheduler.charge();
        if (!scheduler.finished.isEmpty()) {
            retirement.onDone(scheduler.finished);
            scheduler.finished.clear();
        }
    }

    private static long nanosOf(long timeMs) {
        return TimeUnit.MILLISECONDS.toNanos(Math.max(0, Math.min(LONGEST_WAIT_MS, timeMs)));
    }
}
