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
import dev.weft.streams.disk.IoTask;
import dev.weft.streams.log.SequenceSet;
import dev.weft.streams.serve.Searches;
import dev.weft.streams.serve.ServedStream;
import dev.weft.streams.serve.Views;
import dev.weft.streams.state.Command;
import dev.weft.streams.state.ConsumerState;
import dev.weft.streams.state.StoredStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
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
    private boolean isOpening;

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
        openIfTheyEndMessages();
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
        openIfTheyEndMessages();
        return new Reply.Settled(
                dispatcherOf(require(settle.consumer(), settle.consumerId())).onSettle(settle));
    }

    public void onLeave(UseRequest.Leave leave) throws IOException {
        if (leave.member() != 0) {
            openIfTheyEndMessages();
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
            openIfTheyEndMessages();
            replace(state, new Command.RemoveConsumer(stream.id, state.name), removed(state.name));
            dropUnwanted();
        }
    }

    public void pause(ManageRequest.PauseConsumer request) throws IOException {
        dispatcherOf(require(request.consumer())).setPaused(request.isPaused());
    }

    /** Its members join again by themselves. What has been driven here again is nowhere else, and so stays. */
    public void reset(ManageRequest.ResetConsumer request) throws IOException {
        ConsumerState state = require(request.consumer());
        if (state.resetToken != request.token()) {
            openIfTheyEndMessages();
            if (state.byKey && dispatcherOf(state).hasMessagesOut()) {
                throw new Refusal(
                        Code.CONFLICT,
                        "The consumer " + state.name
                                + " keeps keys in order, and its members are at work. Pause it, and reset it when they have finished.");
            }
            long from = Math.max(stream.droppedBefore(), Math.min(stream.next(), served.sequenceOf(request.start())));
            ConsumerState.Saved saved =
                    state.resetTo(from, openOf(state).common(stream.holdings.hidden), request.token());
            put(
                    saved,
                    () -> replace(
                            state,
                            new Command.PutConsumer(stream.id, saved),
                            Refusal.notNow("The consumer has been reset.")));
            dropUnwanted();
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

    /** Gives so many consumers their dispatchers, by name from this one on, unless the index is not ready. It may have to {@linkplain Searches#find search}. */
    public void open(String from, int most) throws IOException {
        if (dispatchers.size() < stream.consumers.size() && stream.content.isIndexed()) {
            Iterator<ConsumerState> states =
                    stream.consumers.tailMap(from, true).values().iterator();
            for (int i = 0; i < most && states.hasNext(); i++) {
                dispatcherOf(states.next());
            }
        }
    }

    /** By name. The lag of one that is not {@linkplain #open open} counts the messages that do not match too. */
    public List<ConsumerFacts> facts(String from, int most) {
        var facts = new ArrayList<ConsumerFacts>();
        for (ConsumerState state : stream.consumers.tailMap(from, true).values()) {
            if (facts.size() >= most) {
                break;
            }
            Dispatcher dispatcher = dispatchers.get(state.name);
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

    /** Publishes do not wait for the searches that {@link #isWanted} rests on. What it has kept meanwhile goes when they are done. */
    public void beginOpening() throws IOException {
        if (!isOpening && endsMessages() && dispatchers.size() < stream.consumers.size()) {
            isOpening = true;
            served.searches.eventually(() -> {
                open("", MAX);
                isOpening = false;
                if (dispatchers.size() == stream.consumers.size()) {
                    dropUnwanted();
                }
            });
        }
    }

    /** Throws a {@link Refusal} if these settings would make a work queue of a stream whose consumers share messages. */
    public void requireFitting(StreamConfig config) {
        if (config.keeping() != StreamConfig.Keeping.WORK_QUEUE
                || stream.config().keeping() == config.keeping()) {
            return;
        }
        // Filters overlap only if what one has before its wildcards begins the other.
        @SuppressWarnings("ArrayRecordComponent") // never compared
        record Filter(String consumer, byte[] pattern, String stem) {}
        List<Filter> filters = stream.consumers.values().stream()
                .map(each -> new Filter(
                        each.name, Subjects.requirePattern(each.filter), (each.filter + ".").split("[*>]", 2)[0]))
                .sorted(Comparator.comparing(Filter::stem))
                .toList();
        for (int i = 0; i < filters.size(); i++) {
            Filter one = filters.get(i);
            for (int j = i + 1; j < filters.size() && filters.get(j).stem.startsWith(one.stem); j++) {
                if (Subjects.overlap(one.pattern, filters.get(j).pattern)) {
                    throw new Refusal(
                            Code.CONFLICT,
                            "The stream %s cannot become a work queue, since the filters of its consumers %s and %s overlap. Remove one of them first."
                                    .formatted(stream.name(), one.consumer, filters.get(j).consumer));
                }
            }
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
        open("", MAX);
        SequenceSet unwanted =
                dispatchers.size() < stream.consumers.size() ? new SequenceSet() : stream.holdings.live.copy();
        dispatchers
                .values()
                .forEach(each -> unwanted.removeAll(each.scheduler.view.from(each.state.next))
                        .removeAll(openOf(each.state)));
        return unwanted;
    }

    /** If the stream keeps only what is of interest. */
    public void dropUnwanted() throws IOException {
        if (stream.config().keeping() == StreamConfig.Keeping.INTEREST) {
            served.delete(unwanted(), false);
        }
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

    private boolean endsMessages() {
        return stream.config().keeping() != StreamConfig.Keeping.LIMITS;
    }

    /** Every consumer needs its dispatcher before one of them is done with a message. */
    private void openIfTheyEndMessages() throws IOException {
        open("", endsMessages() ? MAX : 0);
    }

    /** Makes the change that gives a consumer this state, with the search before it. */
    private void put(ConsumerState.Saved saved, IoTask change) throws IOException {
        served.requireReady();
        Views.View view = served.views.open(saved.filter(), saved.progress().next());
        change.run();
        dispatcherOf(require(saved.name()));
        view.release(() -> {});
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
            put(saved, () -> served.journal.apply(new Command.PutConsumer(stream.id, saved), true));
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
        served.journal.apply(command, true);
        Dispatcher dispatcher = dispatchers.remove(state.name);
        if (dispatcher != null) {
            dispatcher.close(forMembers);
        }
        if (command instanceof Command.RemoveConsumer) {
            served.delete(openOf(state).common(stream.holdings.hidden), false);
        }
    }

    private void retire(LongArrayList done) throws IOException {
        boolean endsMessages = endsMessages();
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
