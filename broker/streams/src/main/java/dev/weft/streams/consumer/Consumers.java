package dev.weft.streams.consumer;

import dev.weft.fabric.Text;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.store.Call;
import dev.weft.protocol.stream.ConsumerConfig;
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
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.agrona.collections.LongArrayList;

/** One stream's named consumers. Each gets its {@link Dispatcher} when it is first needed. */
public final class Consumers {
    public static final int MAX = 100_000;

    public final Declarations declarations;

    private final ServedStream served;
    private final StoredStream stream;
    private final Map<String, Dispatcher> dispatchers = new LinkedHashMap<>();
    private long passedDropped;
    private boolean isOpening;

    @SuppressWarnings("this-escape") // its declarations only keep it for later
    public Consumers(ServedStream served) {
        this.served = served;
        stream = served.stream;
        declarations = new Declarations(served, this);
    }

    /** A member that has joined before names the consumer's id, so that it never makes a removed one anew. */
    public void onJoin(UseRequest.Join join, Call call) throws IOException {
        Subjects.requirePattern(join.filter());
        if (join.member() == 0 || join.member() == Pull.ID || join.ackWaitMs() < 1) {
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
        if (state.config.isPush() || state.config.acks() != ConsumerConfig.Acks.EACH || state.config.headersOnly()) {
            throw new Refusal(
                    Code.CONFLICT,
                    "A NATS client has made the consumer " + state.name
                            + " one that pushes, leaves out payloads, or does not have each message acknowledged. Choose another name.");
        }
        dispatcherOf(state).onJoin(join, call);
    }

    public void onPull(UseRequest.Pull pull, Call call) throws IOException {
        if (pull.count() < 1 || (pull.heartbeatNs() > 0 && pull.heartbeatNs() < TimeUnit.MILLISECONDS.toNanos(1))) {
            throw new IllegalArgumentException("A pull needs a count, and a millisecond or more between heartbeats.");
        }
        openIfTheyEndMessages();
        Dispatcher dispatcher = dispatcherOf(require(pull.consumer()));
        if (declarations.takeDoubt(pull.consumer())) {
            dispatcher.showGap();
        }
        dispatcher.onPull(pull, call);
    }

    public void onStop(UseRequest.Stop stop) {
        Optional.ofNullable(dispatchers.get(stop.consumer())).ifPresent(dispatcher -> dispatcher.onStop(stop.token()));
    }

    public void onAcknowledge(UseRequest.Acknowledge acks) throws IOException {
        requireVerdicts(acks.sequences(), acks.attempts(), acks.verdicts(), acks.delaysNs());
        openIfTheyEndMessages();
        dispatcherOf(require(acks.consumer())).onAcknowledge(acks);
    }

    public Reply onSettle(UseRequest.Settle settle) throws IOException {
        requireVerdicts(settle.sequences(), settle.attempts(), settle.verdicts(), settle.delaysMs());
        if (settle.member() == 0) {
            throw new ProtocolException("it names no member");
        }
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
                    .onLeave(leave.member(), leave.held(), leave.lastGap());
        }
    }

    /** A request that is sent again spares a newer consumer of the same name. */
    public void remove(ManageRequest.RemoveConsumer request) throws IOException {
        ConsumerState state = stream.consumers.get(request.consumer());
        if (state != null && state.id == request.consumerId()) {
            remove(state);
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
            replace(
                    state,
                    state.resetTo(from, openOf(state).common(stream.holdings.hidden), request.token()),
                    "The consumer has been reset.");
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
                    Refusal.Cause.NO_CONSUMER,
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
            long position = Math.min(next, state.firstOpen());
            long[] clients = dispatcher == null ? new long[0] : dispatcher.clients();
            String condition = state.backlog.look(
                    served.shared.loop.nowNs(),
                    stream.next() - 1,
                    position,
                    ahead + open,
                    out,
                    state.isPaused,
                    clients.length);
            facts.add(new ConsumerFacts(
                    state.id,
                    state.name,
                    state.filter.length() > Subjects.MAX_LENGTH
                            ? state.filter.substring(0, state.filter.indexOf(' ')) + " and others"
                            : state.filter,
                    position,
                    ahead + open,
                    out,
                    state.missed,
                    state.byKey,
                    condition,
                    state.backlog.waitedMs(),
                    clients));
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
        if (config.keeping() == StreamConfig.Keeping.WORK_QUEUE
                && stream.config().keeping() != config.keeping()) {
            WorkQueues.requireFittingConsumers(stream);
        }
    }

    /** Whether some consumer is not done with a message. */
    public boolean isWanted(long sequence) {
        for (Dispatcher each : dispatchers.values()) {
            if (each.state.abandoned.contains(sequence)
                    || (!each.state.isDoneWith(sequence)
                            && (sequence < each.state.next || each.scheduler.view.contains(sequence)))) {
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
                        .removeAll(openOf(each.state))
                        .removeAll(each.state.abandoned));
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

    /** The stream is about to be removed. */
    public void onRemoval() {
        dispatchers.forEach((name, each) -> each.failPulls(removed(name)));
    }

    public void close(Refusal why) {
        dispatchers.values().forEach(each -> each.close(why));
        dispatchers.clear();
        declarations.close();
    }

    private boolean endsMessages() {
        return stream.config().keeping() != StreamConfig.Keeping.LIMITS;
    }

    /** Every consumer needs its dispatcher before one of them is done with a message. */
    void openIfTheyEndMessages() throws IOException {
        open("", endsMessages() ? MAX : 0);
    }

    /** Makes the change that gives a consumer this state, with the search before it. */
    private void put(ConsumerState.Saved saved, IoTask change) throws IOException {
        served.requireReady();
        Views.View view = served.views.open(saved.filter(), saved.progress().next());
        change.run();
        declarations.attend(dispatcherOf(require(saved.name())).state);
        view.release(() -> {});
    }

    Dispatcher dispatcherOf(ConsumerState state) throws IOException {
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
            long from = served.sequenceOf(join.start());
            make(
                    name,
                    join.filter(),
                    ConsumerConfig.DEFAULT,
                    new SequenceSet(),
                    ConsumerState.Progress.starting(from, from, false));
        }
        return require(name);
    }

    /** It begins with the messages of the set. */
    void make(String name, String filter, ConsumerConfig config, SequenceSet first, ConsumerState.Progress progress)
            throws IOException {
        int own = stream.config().rules().maxConsumers();
        int most = own > 0 ? Math.min(own, MAX) : MAX;
        if (stream.consumers.size() >= most) {
            throw new Refusal(
                    Code.LIMIT,
                    Refusal.Cause.TOO_MANY_CONSUMERS,
                    "The stream may have " + most + " consumers. Remove one.");
        }
        served.views.requireRoom(filter);
        WorkQueues.requireFitting(stream, name, filter, config);
        var saved = new ConsumerState.Saved(
                served.shared.random.nextLong() | 1,
                name,
                filter,
                0,
                first.encode(),
                progress,
                config,
                served.shared.clock.nowMs());
        put(saved, () -> served.journal.apply(new Command.PutConsumer(stream.id, saved), config.isSynced()));
    }

    /** Those whom it serves are told why, and ask again. */
    void replace(ConsumerState state, ConsumerState.Saved saved, String why) throws IOException {
        put(saved, () -> end(state, new Command.PutConsumer(stream.id, saved), Refusal.notNow(why)));
        dropUnwanted();
    }

    void remove(ConsumerState state) throws IOException {
        openIfTheyEndMessages();
        end(state, new Command.RemoveConsumer(stream.id, state.name), removed(state.name));
        declarations.forget(state.name);
        served.delete(openOf(state).common(stream.holdings.hidden), false);
        dropUnwanted();
    }

    /** When it was last in use, or zero if it has not been under this leader. */
    long usedNs(String name) {
        Dispatcher dispatcher = dispatchers.get(name);
        return dispatcher == null ? 0 : dispatcher.usedNs();
    }

    private void end(ConsumerState state, Command command, Refusal forMembers) throws IOException {
        served.journal.apply(command, state.config.isSynced());
        Dispatcher dispatcher = dispatchers.remove(state.name);
        if (dispatcher != null) {
            dispatcher.close(forMembers);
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
                Refusal.Cause.CONSUMER_REMOVED,
                "The consumer %s of the stream %s was removed. A member that is started now makes it anew, and may get the same messages again."
                        .formatted(Text.printable(name), stream.name()));
    }

    private static SequenceSet openOf(ConsumerState state) {
        return SequenceSet.of(state.leases.values().stream()
                        .mapToLong(lease -> lease.sequence)
                        .toArray())
                .addAll(state.parked);
    }

    private static void requireVerdicts(long[] sequences, long[] attempts, long[] verdicts, long[] delays) {
        if (attempts.length != sequences.length
                || verdicts.length != sequences.length
                || delays.length != sequences.length) {
            throw new ProtocolException("the parts of its verdicts do not add up");
        }
        Arrays.stream(verdicts).forEach(Verdict::of);
    }
}
