package dev.weft.client.internal.stream;

import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.ConsumerInfo;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import dev.weft.fabric.Text;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.ConsumerConfig;
import dev.weft.protocol.stream.ConsumerFacts;
import dev.weft.protocol.stream.ManageRequest;
import dev.weft.protocol.stream.MeshRequest;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.StreamConfig;
import dev.weft.protocol.stream.StreamFacts;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.protocol.stream.UseRequest;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What is asked about streams as a whole, and about their consumers. Each order first fixes which stream is meant, so that asking again touches no newer one. */
final class Administration {
    private final Calls calls;

    Administration(Calls calls) {
        this.calls = calls;
    }

    /** Without its consumers. */
    Mono<StreamFacts> facts(String stream) {
        return describe(stream, new UseRequest.Describe(0, "", 0));
    }

    Mono<StreamInfo> info(String stream) {
        return describe(stream, new UseRequest.Describe(0, "", UseRequest.Describe.MOST))
                .flatMap(this::withAllConsumers);
    }

    Flux<StreamInfo> list() {
        Payload describe = Calls.payloadOf(UseRequest.class, new UseRequest.Describe(0, "", UseRequest.Describe.MOST));
        return calls.retrying(
                        Calls.Target.ANY,
                        true,
                        calls.stream(
                                        StreamSubjects.LIST,
                                        Calls.payloadOf(MeshRequest.class, new MeshRequest.ListStreams()))
                                .collectList()
                                .flux())
                .concatMapIterable(replies -> replies)
                .map(reply -> ((Reply.Facts) reply).facts())
                .flatMapSequential(unreached -> calls.once(
                                StreamSubjects.USE + unreached.config().name(), describe)
                        .flatMap(reply -> withAllConsumers(
                                Calls.replyOf(reply, Reply.Facts.class).facts()))
                        .onErrorReturn(WeftException.class, infoOf(unreached, List.of())));
    }

    Mono<StreamInfo> add(StreamSpec spec) {
        return calls.order(spec.name(), new MeshRequest.Add(spec.config(), false), Reply.Done.class)
                .then(info(spec.name()));
    }

    /** It asks until the stream has the settings, since the number of replicas changes behind the answer, and syncing may have to wait for that. */
    Mono<StreamInfo> edit(String stream, UnaryOperator<StreamSpec> change, boolean mayDrop) {
        return facts(stream).flatMap(first -> {
            StreamConfig wanted = change.apply(StreamSpec.from(first.config()))
                    .config()
                    .withRules(first.config().rules());
            return describe(stream, new UseRequest.Describe(first.id(), "", 0))
                    .flatMap(now -> stepTowards(wanted, first, now, mayDrop))
                    .repeat()
                    .any(isDone -> isDone)
                    .then(info(stream));
        });
    }

    Mono<Long> purge(String stream, String filter) {
        return Mono.fromRunnable(() -> Subjects.requirePattern(filter))
                .then(facts(stream))
                .flatMap(facts ->
                        calls.manage(stream, new ManageRequest.Purge(facts.id(), filter, 0, facts.last() + 1)));
    }

    Mono<Boolean> delete(String stream, long sequence) {
        return facts(stream)
                .flatMap(facts -> sequence < 1 || sequence > facts.last()
                        ? Mono.just(0L)
                        : calls.manage(stream, new ManageRequest.Purge(facts.id(), ">", sequence, sequence + 1)))
                .map(count -> count > 0);
    }

    /** The answer may go with the stream, and then asking again finds none. */
    Mono<Void> remove(String stream) {
        return facts(stream)
                .flatMap(facts -> calls.manage(stream, new ManageRequest.Remove(facts.id()))
                        .onErrorComplete(error -> Calls.is(error, Reason.NO_STREAM)))
                .then();
    }

    /** One that exists keeps the settings that the options do not have. */
    Mono<Void> declareConsumer(String stream, Consume options) {
        return facts(stream)
                .flatMap(facts -> calls.use(
                                stream,
                                new UseRequest.ListConsumers(facts.id(), options.name(), 0, false),
                                Reply.Consumers.class)
                        .map(found -> found.consumers().get(0).config())
                        .onErrorReturn(
                                error -> Calls.is(error, Reason.NO_STREAM),
                                ConsumerConfig.startingAt(Reading.startOf(options.read())))
                        .flatMap(config -> calls.ask(
                                Calls.Target.stream(stream),
                                StreamSubjects.MANAGE + stream,
                                Calls.payloadOf(
                                        ManageRequest.class,
                                        new ManageRequest.AsManager(new UseRequest.Declare(
                                                facts.id(),
                                                options.name(),
                                                options.read().filter(),
                                                options.isByKey(),
                                                config,
                                                true,
                                                true,
                                                false))))))
                .then();
    }

    /** Fails unless the stream has this consumer. */
    Mono<Void> manageConsumer(
            String stream, String consumer, BiFunction<StreamFacts, ConsumerFacts, ManageRequest> request) {
        return consumerOf(stream, consumer)
                .flatMap(facts -> calls.manage(
                        stream, request.apply(facts, facts.consumers().get(0))))
                .then();
    }

    /** The stream's facts, with this consumer alone. */
    Mono<StreamFacts> consumerOf(String stream, String consumer) {
        return describe(stream, new UseRequest.Describe(0, StreamSubjects.requireName(consumer), 1))
                .filter(facts -> facts.consumers().stream()
                        .anyMatch(found -> found.name().equals(consumer)))
                .switchIfEmpty(Mono.error(() -> new WeftException(
                        Reason.NO_STREAM,
                        "The stream " + stream + " has no consumer " + Text.quoted(consumer) + ". Check the name.")));
    }

    /** Gives whether it is there. What another has changed meanwhile is overwritten. */
    private Mono<Boolean> stepTowards(StreamConfig wanted, StreamFacts first, StreamFacts now, boolean mayDrop) {
        if (now.config().equals(wanted) && !now.isMoving()) {
            return Mono.just(true);
        } else if (now.isMoving() && now.edition() != first.edition()) {
            return calls.pause().thenReturn(false);
        }
        return calls.manage(first.config().name(), new ManageRequest.Edit(now.id(), now.edition(), wanted, mayDrop))
                .map(done -> done > 0 && wanted.replicas() == now.config().replicas());
    }

    private Mono<StreamFacts> describe(String stream, UseRequest.Describe request) {
        return calls.use(stream, request, Reply.Facts.class).map(Reply.Facts::facts);
    }

    private Mono<StreamInfo> withAllConsumers(StreamFacts first) {
        return Mono.just(first)
                .expand(page -> page.consumers().size() < UseRequest.Describe.MOST
                        ? Mono.empty()
                        : describe(
                                first.config().name(),
                                new UseRequest.Describe(
                                        first.id(),
                                        page.consumers()
                                                        .get(UseRequest.Describe.MOST - 1)
                                                        .name() + " ",
                                        UseRequest.Describe.MOST)))
                .concatMapIterable(StreamFacts::consumers)
                .map(each -> new ConsumerInfo(
                        each.name(),
                        each.filter(),
                        each.position(),
                        each.lag(),
                        each.unacknowledged(),
                        each.missed(),
                        each.byKey(),
                        each.state(),
                        each.clients().length))
                .collectList()
                .map(consumers -> infoOf(first, List.copyOf(consumers)));
    }

    private static StreamInfo infoOf(StreamFacts facts, List<ConsumerInfo> consumers) {
        return new StreamInfo(
                StreamSpec.from(facts.config()),
                facts.broker(),
                facts.first(),
                facts.last(),
                facts.bytes(),
                facts.gaps(),
                consumers,
                facts.trouble(),
                facts.messages(),
                facts.delayed(),
                facts.id());
    }
}
