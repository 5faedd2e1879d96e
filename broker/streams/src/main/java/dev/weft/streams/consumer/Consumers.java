package dev.weft.streams.consumer;

import dev.weft.fabric.Text;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.store.Call;
import dev.weft.protocol.stream.ConsumerFacts;
import dev.weft.protocol.stream.ManageRequest;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Refusal.Code;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.StreamConfig;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.protocol.stream.UseRequest;
import dev.weft.protocol.stream.Verdict;
import dev.weft.streams.log.SequenceSet;
import dev.weft.streams.serve.ServedStream;
import dev.weft.streams.state.Command;
import dev.weft.streams.state.ConsumerState;
import dev.weft.streams.state.StoredStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.agrona.collections.LongArrayList;

/** One stream's named consumers. Each gets its {@link Dispatcher} when it is first needed. */
public final class Consumers {
    public static final int MAX = 100_000;

    private final ServedStream served;
    private final StoredStream stream;
    private final Map<String, Dispatcher> dispatchers = new LinkedHashMap<>();
    private long passedDropped;

    public Consumers(ServedStream served) {
        this.served = served;
        stream = served.stream;
    }

    /** A member that has joined before names the consumer's id, so that it never makes a removed one anew. */
    public void onJoin(UseRequest.Join join, Call call) throws IOException {
        Subjects.requirePattern(join.filter());
        if (join.member() == 0 || join.ackWaitMs() < 1) {
            throw new IllegalArgumentException("A member needs an id and an ack wait.");
        }
        ConsumerState state = join.consumerId() == 0 ? findOrMake(join) : require(join.consumer(), join.consumerId());
        if (!state.filter.equals(join.filter())) {
            throw new Refusal(
                    Code.CONFLICT,
                    "The consumer " + state.name + " has the filter " + Text.quoted(state.filter)
                            + ". Use that, choose another name, or remove the consumer.");
        }
        dispatcherOf(state).onJoin(join, call);
    }

    public Reply onSettle(UseRequest.Settle settle) throws IOException {
        int count = settle.sequences().length;
        if (settle.attempts().length != count
                || settle.verdicts().length != count
                || settle.delaysMs().length != count
                || settle.member() == 0) {
            throw new ProtocolException("the parts of its verdicts do not add up");
        }
        Arrays.stream(settle.verdicts()).forEach(Verdict::of);
        return new Reply.Settled(
                dispatcherOf(require(settle.consumer(), settle.consumerId())).onSettle(settle));
    }

    public void onLeave(UseRequest.Leave leave) throws IOException {
        if (leave.member() != 0) {
            dispatcherOf(
                            leave.consumerId() == 0
                                    ? require(leave.consumer())
                                    : require(leave.consumer(), leave.consumerId()))
                    .onLeave(leave.member(), leave.held());
        }
    }

    /** A request that is sent again spares a newer consumer of the same name. */
    public void remove(ManageRequest.RemoveConsumer request) throws IOException {
        ConsumerState state = stream.consumers.get(request.consumer());
        if (state != null && state.id == request.consumerId()) {
            replace(state, new Command.RemoveConsumer(stream.id, state.name), removed(state.name));
        }
    }

    public void pause(ManageRequest.PauseConsumer request) throws IOException {
        dispatcherOf(require(request.consumer())).setPaused(request.isPaused());
    }

    /** Its members join again by themselves. What has been driven here again is nowhere else, and so stays. */
    public void reset(ManageRequest.ResetConsumer request) throws IOException {
        ConsumerState state = require(request.consumer());
        if (state.resetToken != request.token()) {
            served.requireReady();
            if (state.byKey && dispatcherOf(state).hasMessagesOut()) {
                throw new Refusal(
                        Code.CONFLICT,
                        "The consumer " + state.name
                                + " keeps keys in order, and its members are at work. Pause it, and reset it when they have finished.");
            }
            long from = Math.max(stream.droppedBefore(), Math.min(stream.next(), served.sequenceOf(request.start())));
            replace(
                    state,
                    new Command.PutConsumer(
                            stream.id,
                            state.resetTo(from, openOf(state).common(stream.holdings.hidden), request.token())),
                    Refusal.notNow("The consumer has been reset."));
        }
    }

    /** Has a consumer get a message that has been stored for it alone. */
    public void add(ConsumerState state, long sequence) throws IOException {
        dispatcherOf(state).add(sequence);
    }

    public ConsumerState require(String name) {
        ConsumerState state = stream.consumers.get(name);
        if (state == null) {
            throw new Refusal(
                    Code.NO_STREAM,
                    "The stream " + stream.name() + " has no consumer " + Text.quoted(name) + ". Check the name.");
        }
        return state;
    }

    /** By name. Until the index is ready, a lag counts the messages that do not match too. */
    public List<ConsumerFacts> facts(String from, int most) throws IOException {
        var facts = new ArrayList<ConsumerFacts>();
        for (ConsumerState state : stream.consumers.tailMap(from, true).values()) {
            if (facts.size() >= most) {
                break;
            }
            Dispatcher dispatcher = stream.content.isIndexed() ? dispatcherOf(state) : null;
            long ahead = dispatcher == null
                    ? stream.holdings.live.count(state.next, SequenceSet.NONE)
                    : dispatcher.scheduler.view.count(state.next);
            long next = dispatcher == null || dispatcher.scheduler.view.hasDropped(state.next)
                    ? state.next
                    : Math.max(state.next, Math.min(stream.next(), dispatcher.scheduler.view.next(state.next)));
            int out = (int) state.leases.values().stream()
                    .filter(lease -> lease.attempts > 0)
                    .count();
            long open = state.leases.values().stream()
                            .filter(lease -> stream.isKept(lease.sequence))
                            .count()
                    + state.parked.common(stream.holdings.live).size()
                    + state.parked.common(stream.holdings.hidden).size();
            facts.add(new ConsumerFacts(
                    state.id,
                    state.name,
                    state.filter,
                    Math.min(next, state.firstOpen()),
                    ahead + open,
                    out,
                    state.missed,
                    state.byKey,
                    state.isPaused,
                    dispatcher == null ? new long[0] : dispatcher.clients()));
        }
        return facts;
    }

    /** Every consumer needs its dispatcher before {@link #isWanted} is asked. */
    public void openIfTheyEndMessages() throws IOException {
        if (stream.config().keeping() != StreamConfig.Keeping.LIMITS && dispatchers.size() < stream.consumers.size()) {
            openAll();
        }
    }

    /** Whether some consumer is not done with a message. */
    public boolean isWanted(long sequence) {
        for (Dispatcher each : dispatchers.values()) {
            if (!each.state.isDoneWith(sequence)
                    && (sequence < each.state.next || each.scheduler.view.contains(sequence))) {
                return true;
            }
        }
        return dispatchers.size() < stream.consumers.size();
    }

    /** The messages that all consumers are done with. */
    public SequenceSet unwanted() throws IOException {
        openAll();
        SequenceSet unwanted = stream.holdings.live.copy();
        dispatchers
                .values()
                .forEach(each -> unwanted.removeAll(each.scheduler.view.from(each.state.next))
                        .removeAll(openOf(each.state)));
        return unwanted;
    }

    public void tick() throws IOException {
        if (passedDropped < stream.droppedBefore()) {
            passedDropped = stream.droppedBefore();
            for (Dispatcher each : dispatchers.values()) {
                each.passDropped();
            }
        }
    }

    public void failMembers(Refusal why) {
        dispatchers.values().forEach(each -> each.failMembers(why));
    }

    public void close(Refusal why) {
        dispatchers.values().forEach(each -> each.close(why));
        dispatchers.clear();
    }

    private void openAll() throws IOException {
        for (ConsumerState state : stream.consumers.values()) {
            dispatcherOf(state);
        }
    }

    private Dispatcher dispatcherOf(ConsumerState state) throws IOException {
        Dispatcher dispatcher = dispatchers.get(state.name);
        if (dispatcher == null) {
            dispatcher = new Dispatcher(served, state, this::retire);
            dispatchers.put(state.name, dispatcher);
        }
        return dispatcher;
    }

    private ConsumerState findOrMake(UseRequest.Join join) throws IOException {
        String name = StreamSubjects.requireName(join.consumer());
        if (!stream.consumers.containsKey(name)) {
            if (stream.consumers.size() >= MAX) {
                throw new Refusal(Code.LIMIT, "A stream may have " + MAX + " consumers. Remove one.");
            }
            served.views.requireRoom(join.filter());
            requireOwnMessages(join.filter());
            var none = new long[0];
            var saved = new ConsumerState.Saved(
                    served.shared.random.nextLong() | 1,
                    name,
                    join.filter(),
                    0,
                    new byte[0],
                    ConsumerState.Progress.of(served.sequenceOf(join.start()), 0, none, none));
            served.requireReady();
            served.journal.apply(new Command.PutConsumer(stream.id, saved), true);
        }
        return require(name);
    }

    private void requireOwnMessages(String filter) {
        for (ConsumerState other : stream.config().keeping() == StreamConfig.Keeping.WORK_QUEUE
                ? stream.consumers.values()
                : List.<ConsumerState>of()) {
            if (Subjects.overlap(Subjects.requirePattern(filter), Subjects.requirePattern(other.filter))) {
                throw new Refusal(
                        Code.CONFLICT,
                        "The stream " + stream.name() + " is a work queue, and its consumer " + other.name
                                + " takes some of these messages. Join that, or choose a filter that does not overlap "
                                + Text.quoted(other.filter) + ".");
            }
        }
    }

    private void replace(ConsumerState state, Command command, Refusal forMembers) throws IOException {
        served.requireReady();
        served.journal.apply(command, true);
        Dispatcher dispatcher = dispatchers.remove(state.name);
        if (dispatcher != null) {
            dispatcher.close(forMembers);
        }
        if (command instanceof Command.RemoveConsumer) {
            served.delete(openOf(state).common(stream.holdings.hidden), false);
        }
        if (stream.config().keeping() == StreamConfig.Keeping.INTEREST) {
            served.delete(unwanted(), false);
        }
    }

    private void retire(LongArrayList done) throws IOException {
        boolean endsMessages = stream.config().keeping() != StreamConfig.Keeping.LIMITS;
        if (endsMessages || !stream.holdings.hidden.isEmpty()) {
            served.delete(
                    SequenceSet.of(Arrays.stream(done.toLongArray())
                            .filter(sequence ->
                                    stream.holdings.hidden.contains(sequence) || (endsMessages && !isWanted(sequence)))
                            .toArray()),
                    false);
        }
    }

    private ConsumerState require(String name, long id) {
        ConsumerState state = stream.consumers.get(name);
        if (state == null || state.id != id) {
            throw removed(name);
        }
        return state;
    }

    private Refusal removed(String name) {
        return new Refusal(
                Code.CONFLICT,
                "The consumer %s of the stream %s was removed. A member that is started now makes it anew, and may get the same messages again."
                        .formatted(Text.printable(name), stream.name()));
    }

    private static SequenceSet openOf(ConsumerState state) {
        return SequenceSet.of(state.leases.values().stream()
                        .mapToLong(lease -> lease.sequence)
                        .toArray())
                .addAll(state.parked);
    }
}
