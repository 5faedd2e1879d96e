package dev.weft.streams.consumer;

import dev.weft.protocol.Subjects;
import dev.weft.protocol.store.StorePort;
import dev.weft.protocol.stream.ConsumerConfig;
import dev.weft.protocol.stream.ConsumerStatus;
import dev.weft.protocol.stream.Filters;
import dev.weft.protocol.stream.PushOffer;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Refusal.Cause;
import dev.weft.protocol.stream.Refusal.Code;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.Start;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.protocol.stream.UseRequest;
import dev.weft.streams.index.Search;
import dev.weft.streams.log.SequenceSet;
import dev.weft.streams.loop.Loop;
import dev.weft.streams.serve.ServedStream;
import dev.weft.streams.state.ConsumerState;
import dev.weft.streams.state.StoredStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Makes, changes and removes the consumers that JetStream's clients declare. It offers those that push, and removes those that are idle. */
public final class Declarations {
    private static final long BINDING_NS = TimeUnit.SECONDS.toNanos(1);

    private final ServedStream served;
    private final StoredStream stream;
    private final Consumers consumers;
    private final Map<String, StorePort.Registration> offers = new LinkedHashMap<>();
    private final Map<String, Loop.Timer> idleTimers = new LinkedHashMap<>();

    /** When each consumer was declared whose subscriber was there first. That takes a moment to ask for its messages. */
    private final Map<String, Long> awaitedNs = new HashMap<>();

    Declarations(ServedStream served, Consumers consumers) {
        this.served = served;
        this.consumers = consumers;
        stream = served.stream;
    }

    /** For a stream that is open. What the last leader sent last may be lost, so the consumers that clients make anew in that case go at once. */
    public void start(boolean isNewLeader) {
        for (ConsumerState state : stream.consumers.values()) {
            attend(state);
            Loop.Timer timer = idleTimers.get(state.name);
            if (isNewLeader && timer != null && state.config.isEphemeral() && state.config.isUnsynced()) {
                timer.setIn(0);
            }
        }
    }

    public Reply declare(UseRequest.Declare request, boolean isManager) throws IOException {
        String name = StreamSubjects.requireName(request.consumer());
        ConsumerConfig config = request.config();
        Filters.patternsOf(request.filter());
        requireSoundPush(name, config);
        consumers.openIfTheyEndMessages();
        ConsumerState state = stream.consumers.get(name);
        if (state == null && !request.mayMake()) {
            throw new Refusal(
                    Code.NO_STREAM,
                    Cause.NOTHING_TO_UPDATE,
                    "There is no consumer " + name + " to change. Check the name.");
        } else if (state == null) {
            make(request);
        } else if ((state.config.isEphemeral() && !request.mayChange())
                || !state.config.equals(config)
                || !state.filter.equals(request.filter())
                || (request.byKey() && !state.byKey)) {
            change(state, request, isManager);
        }
        if (request.isAwaited()) {
            awaitedNs.put(name, served.shared.loop.nowNs());
        }
        return list(new UseRequest.ListConsumers(0, name, 0, false));
    }

    public void dismiss(String name, boolean isManager) throws IOException {
        ConsumerState state = consumers.require(name);
        requireRight(state, isManager);
        consumers.remove(state);
    }

    public Reply list(UseRequest.ListConsumers request) throws IOException {
        List<String> names = request.name().isEmpty()
                ? stream.consumers.keySet().stream()
                        .skip(Math.max(0, request.offset()))
                        .limit(
                                request.namesOnly()
                                        ? UseRequest.ListConsumers.MOST_NAMES
                                        : UseRequest.ListConsumers.MOST)
                        .toList()
                : List.of(request.name());
        var statuses = new ArrayList<ConsumerStatus>();
        for (String name : request.namesOnly() ? List.<String>of() : names) {
            statuses.add(consumers.dispatcherOf(consumers.require(name)).status());
        }
        return new Reply.Consumers(stream.consumers.size(), names, statuses);
    }

    /** For one that has been made, or has new settings. */
    void attend(ConsumerState state) {
        StorePort.Registration former = offers.remove(state.name);
        forget(state.name);
        if (state.config.isPush()) {
            offers.put(
                    state.name,
                    served.shared
                            .mesh
                            .port()
                            .listen(
                                    new PushOffer(
                                                    stream.name(),
                                                    state.name,
                                                    state.config.push().subject())
                                            .reserved(),
                                    message -> {}));
        }
        if (former != null) {
            former.cancel();
        }
        if (state.config.maxIdleNs() > 0) {
            Loop.Timer timer = served.shared.loop.timer(
                    () -> served.run(() -> served.searches.eventually(() -> removeIfIdle(state.name))));
            idleTimers.put(state.name, timer);
            timer.setIn(state.config.maxIdleNs());
        }
    }

    void forget(String name) {
        awaitedNs.remove(name);
        Optional.ofNullable(offers.remove(name)).ifPresent(StorePort.Registration::cancel);
        Optional.ofNullable(idleTimers.remove(name)).ifPresent(Loop.Timer::cancel);
    }

    void close() {
        stream.consumers.keySet().forEach(this::forget);
    }

    private void make(UseRequest.Declare request) throws IOException {
        Start start = request.config().start();
        var first = new SequenceSet();
        long from = stream.next();
        if (start.origin() == Start.Origin.LAST_PER_SUBJECT) {
            first = served.searches
                    .find(new Search.Query(request.filter(), SequenceSet.NONE, 0), 1)
                    .common(stream.holdings.live)
                    .addAll(stream.holdings.unindexed);
        } else if (start.origin() == Start.Origin.LAST) {
            long last = served.lastOf(request.filter());
            from = last > 0 ? last : from;
        } else {
            from = Math.max(stream.droppedBefore(), Math.min(Long.MAX_VALUE / 2, served.sequenceOf(start)));
        }
        consumers.make(
                request.consumer(),
                request.filter(),
                request.config(),
                first,
                ConsumerState.Progress.starting(from, Math.min(from, first.first()), request.byKey()));
    }

    private void change(ConsumerState state, UseRequest.Declare request, boolean isManager) throws IOException {
        if (!request.mayChange()) {
            throw new Refusal(
                    Code.CONFLICT,
                    Cause.CONSUMER_DIFFERS,
                    "The consumer " + state.name + " exists. Use it as it is, or change it.");
        }
        requireRight(state, isManager);
        Optional<String> fixed = state.config.fixedDifference(request.config());
        if (fixed.isPresent()) {
            throw new Refusal(Code.CONFLICT, Cause.SETTING_FIXED, fixed.get());
        } else if (!state.config.push().subject().equals(request.config().push().subject()) && isBound(state)) {
            throw new Refusal(
                    Code.CONFLICT,
                    Cause.CONSUMER_BOUND,
                    "The consumer " + state.name + " has a subscriber. End that first.");
        }
        served.views.requireRoom(request.filter());
        WorkQueues.requireFitting(stream, state.name, request.filter(), request.config());
        consumers.replace(
                state,
                state.with(request.filter(), request.config(), request.byKey() || state.byKey),
                "The consumer has been changed.");
    }

    private boolean isBound(ConsumerState state) throws IOException {
        Dispatcher dispatcher = consumers.dispatcherOf(state);
        Long sinceNs = awaitedNs.get(state.name);
        return dispatcher.usedNs() == 0
                ? sinceNs != null && served.shared.loop.nowNs() - sinceNs < BINDING_NS
                : dispatcher.clients().length > 0;
    }

    private void removeIfIdle(String name) throws IOException {
        ConsumerState state = stream.consumers.get(name);
        Loop.Timer timer = idleTimers.get(name);
        if (state == null || timer == null) {
            return;
        }
        long usedNs = consumers.usedNs(name);
        long leftNs = usedNs == 0 ? 0 : state.config.maxIdleNs() - (served.shared.loop.nowNs() - usedNs);
        if (leftNs > 0 || !served.isReady()) {
            timer.setIn(leftNs > 0 ? leftNs : state.config.maxIdleNs());
        } else {
            consumers.remove(state);
        }
    }

    private void requireSoundPush(String name, ConsumerConfig config) {
        if (config.isPush()) {
            new PushOffer(stream.name(), name, config.push().subject()).reserved();
            if (stream.captures(Subjects.requireSubject(config.push().subject()))) {
                throw new Refusal(
                        Code.CONFLICT,
                        Cause.DELIVERY_CYCLE,
                        "The stream captures the deliver subject. Choose another.");
            }
        }
    }

    private void requireRight(ConsumerState state, boolean isManager) {
        if (!isManager && !state.config.isEphemeral()) {
            throw new Refusal(
                    Code.CONFLICT,
                    Cause.NEEDS_MANAGER,
                    "To change or remove the durable consumer " + state.name
                            + ", the client needs 'manage-streams' for " + stream.name()
                            + ". Grant that in the broker's permissions.");
        }
    }
}
