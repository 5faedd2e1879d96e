package dev.weft.streams.service;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.Responder;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.stream.Fields;
import dev.weft.client.internal.stream.Replies;
import dev.weft.client.internal.stream.Verdict;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.streams.storage.Command;
import dev.weft.streams.storage.StoredStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;

/** Serves one stream to the mesh, for as long as this store is the one to do so. */
final class StreamServer implements StreamResponder {
    private static final int MAX_OPEN_REQUESTS = 16_384;

    final StoredStream stream;

    /** When the stream's settings change, it gets a new server. */
    final StreamSpec spec;

    private final Context context;
    private final Journal journal;
    private final Supplier<String> otherTrouble;
    private final StreamAppender appender;
    private final PublishHandler publishHandler;
    private final Capture capture;
    private final Consumers consumers;
    private final Set<Reader> readers = new HashSet<>();
    private final BlockLoader loader = new BlockLoader();
    private final Disposable.Composite responders = Disposables.composite();
    private final Disposable.Composite subscriptions = Disposables.composite();
    private final List<Mono<Void>> activations = new ArrayList<>();
    private volatile @Nullable WeftException refusal;
    private boolean isClosed;

    StreamServer(
            Context context,
            StoredStream stream,
            Journal shared,
            Republisher republisher,
            Supplier<String> otherTrouble) {
        this.context = context;
        this.stream = stream;
        spec = stream.spec();
        this.otherTrouble = otherTrouble;
        // What a server has worked out is good only while it has been open all along.
        journal = (Command command, Consumer<@Nullable WeftException> outcome) -> {
            if (isClosed) {
                context.loop().run(() -> outcome.accept(Loop.notNow("The stream has moved or gone.")));
            } else {
                shared.submit(command, outcome);
            }
        };
        consumers = new Consumers(context, stream, journal);
        appender = new StreamAppender(context, stream, journal, this::onChanged);
        publishHandler = new PublishHandler(appender, republisher, stream.spec().replicas() > 1 ? stream.next() : 0);
        capture = new Capture(context, stream.spec().name(), appender);
        serve(
                StreamSubjects.USE + stream.spec().name(),
                request -> context.loop().answer(answer -> onUse(request, answer)));
        serve(
                StreamSubjects.MANAGE + stream.spec().name(),
                request -> context.loop().answer(answer -> onManage(request, answer)));
        serve(
                StreamConflicts.AMEND + stream.id,
                request -> context.loop()
                        .answer(answer -> amend(Fields.of(request.payload()).spec(), answer::endWith)));
        if (!stream.isRestoring()) {
            takeMessages();
        }
    }

    static WeftException restoring(StoredStream stream) {
        return new WeftException(
                Reason.CONFLICT,
                "The stream " + stream.spec().name()
                        + " is being restored. If that has failed, remove it and restore it again.");
    }

    /** Throws if it is for an earlier stream of the same name. */
    static Fields requestTo(StoredStream stream, Message message) {
        Fields request = Fields.of(message.payload());
        if (request.has("id") && request.number("id") != stream.id) {
            throw new WeftException(
                    Reason.NO_STREAM,
                    "The stream " + stream.spec().name() + " was removed, and made anew. Begin again.");
        }
        return request;
    }

    /** Completes when the whole mesh knows of it. */
    Mono<Void> active() {
        return Mono.when(List.copyOf(activations)).onErrorComplete();
    }

    boolean isIdle() {
        return appender.isIdle();
    }

    @Override
    public StreamInfo info() {
        String trouble = stream.isRestoring() ? String.valueOf(restoring(stream).getMessage()) : stream.damage();
        return new StreamInfo(
                stream.spec(),
                context.broker(),
                stream.first(),
                stream.next() - 1,
                stream.bytes(),
                capture.gaps(),
                consumers.info(),
                refusal != null
                        ? String.valueOf(refusal.getMessage())
                        : trouble.isEmpty() ? otherTrouble.get() : trouble);
    }

    /** Every use fails with this error from now on, the reads and takes that are open too. Returns whether they did not before. */
    boolean refuse(WeftException error) {
        boolean isNew = refusal == null;
        refusal = error;
        readers.forEach(reader -> reader.fail(error));
        consumers.forEach(dispatcher -> dispatcher.failTakers(error));
        return isNew;
    }

    void allow() {
        refusal = null;
    }

    void amend(StreamSpec changed, Consumer<@Nullable WeftException> outcome) {
        journal.submit(stream.amendment(changed), outcome);
    }

    void tick() {
        consumers.forEach(ConsumerDispatcher::saveIfChanged);
    }

    /** Has its clients look for it again, while it goes on storing what it has taken. */
    void stopAnswering() {
        responders.dispose();
    }

    @Override
    public void close() {
        isClosed = true;
        consumers.forEach(ConsumerDispatcher::close);
        stopAnswering();
        subscriptions.dispose();
    }

    private void takeMessages() {
        for (String pattern : stream.spec().subjects()) {
            capture(pattern);
            serve(StreamSubjects.PUT + pattern, this::onPut);
        }
    }

    private void capture(String pattern) {
        if (!isClosed) {
            activations.add(capture.start(pattern, subscriptions, () -> again(() -> capture(pattern))));
        }
    }

    private void serve(String pattern, Function<Message, ? extends Publisher<Payload>> handler) {
        if (!responders.isDisposed()) {
            Responder responder = context.weft().serve(pattern, MAX_OPEN_REQUESTS, handler);
            responders.add(responder);
            activations.add(responder.active());
            responder.ended().subscribe(null, error -> again(() -> serve(pattern, handler)));
        }
    }

    /** The broker has ended or refused a subscription, for a stall or a limit. */
    private void again(Loop.Task task) {
        context.loop().after(Service.TICK_NS, task);
    }

    private void onChanged() {
        readers.forEach(Reader::wake);
        consumers.forEach(ConsumerDispatcher::dispatch);
    }

    private Mono<Payload> onPut(Message request) {
        WeftException error = refusal;
        return error == null ? publishHandler.onRequest(request) : Mono.just(Replies.of(error));
    }

    private void onUse(Message message, Loop.Answer answer) throws IOException {
        requireOpen();
        String consumer = message.headers().get(Verdict.CONSUMER);
        if (consumer != null) {
            consumers.onVerdicts(consumer, message, answer);
            return;
        }
        Fields request = requestTo(stream, message);
        switch (request.text("op")) {
            case "info" ->
                answer.end(new Fields().put("id", stream.id).putInfo(info()).payload());
            case "read" -> read(request, answer);
            case "consumer" ->
                answer.end(consumers.describe(request.text("consumer")).payload());
            case "take" -> consumers.onTake(request, answer);
            default -> throw new IllegalArgumentException("The operation is unknown. Upgrade the broker.");
        }
    }

    /** What a restore has loaded so far would pass for the whole, in a backup too. */
    private void read(Fields request, Loop.Answer answer) throws IOException {
        if (stream.isRestoring()) {
            throw restoring(stream);
        }
        Reader.start(context, stream, request, answer, readers);
    }

    private void onManage(Message message, Loop.Answer answer) {
        requireOpen();
        if (message.headers().containsKey(Replies.NEXT)) {
            load(message.payload(), answer);
            return;
        }
        Fields request = requestTo(stream, message);
        switch (request.text("op")) {
            case "purge" -> submit(Command.purge(stream.id, Math.min(stream.next(), request.number("until"))), answer);
            case "remove" -> submit(Command.remove(stream.id), answer);
            case "remove-consumer" -> {
                if (consumers.remove(request)) {
                    submit(Command.consumer(stream.id, request.text("consumer"), new byte[0]), answer);
                } else {
                    answer.endWith(null);
                }
            }
            case "open" -> open(request.number("next"), answer);
            default -> throw new IllegalArgumentException("The operation is unknown. Upgrade the broker.");
        }
    }

    private void load(byte[] blocks, Loop.Answer answer) {
        if (!stream.isRestoring()) {
            throw new WeftException(
                    Reason.CONFLICT, "The stream " + stream.spec().name() + " exists. Remove it first.");
        }
        context.requireRoom(blocks.length);
        Command command = loader.add(stream.id, stream.next(), blocks);
        if (command == null) {
            answer.end(new Fields().payload());
        } else {
            submit(command, answer);
        }
    }

    private void open(long next, Loop.Answer answer) {
        boolean wasRestoring = stream.isRestoring();
        journal.submit(Command.finishRestoring(stream.id, next), failure -> {
            if (failure != null) {
                answer.fail(failure);
                return;
            }
            if (wasRestoring) {
                takeMessages();
            }
            active().subscribe(null, null, () -> answer.end(new Fields().payload()));
        });
    }

    private void submit(Command command, Loop.Answer answer) {
        journal.submit(command, answer::endWith);
    }

    private void requireOpen() {
        if (isClosed) {
            throw Loop.notNow("The stream has moved or gone.");
        }
        if (refusal != null) {
            throw refusal;
        }
    }
}
