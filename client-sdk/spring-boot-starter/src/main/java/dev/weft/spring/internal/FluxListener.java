package dev.weft.spring.internal;

import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Weft;
import dev.weft.spring.FatalErrors;
import java.lang.reflect.InvocationTargetException;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.core.scheduler.Schedulers;

/** Gives a method the Flux of all messages, and calls it again if its pipeline ends before they do. */
final class FluxListener extends Listener {
    private final Messages messages;
    private final Signature signature;
    private final Arguments arguments;
    private final Duration grace;
    private final Relay relay = new Relay(this::deliver);
    private volatile @Nullable Watch watch;

    FluxListener(
            Weft weft,
            ListenerTerms terms,
            Signature signature,
            Arguments arguments,
            Duration grace,
            Failures failures) {
        super(failures);
        this.grace = grace;
        this.signature = signature;
        this.arguments = arguments;
        messages = subscribe(weft, terms);
    }

    @Override
    Mono<Void> run() {
        endless(messages).subscribe(relay.intake());
        return Mono.defer(this::callOnce)
                .subscribeOn(Schedulers.boundedElastic())
                .repeat(() -> !relay.isOver())
                .then();
    }

    private Mono<Void> callOnce() {
        long before = relay.taken();
        long fatalErrors = FatalErrors.count();
        return Mono.<Void>create(this::call)
                .then(Mono.<Void>fromRunnable(() -> {
                    if (isFruitless(before) && FatalErrors.count() == fatalErrors) {
                        throw new IllegalStateException("The listener's Mono completed without taking a message."
                                + " Return the pipeline that consumes the Flux, and do not subscribe to it.");
                    }
                }))
                .doOnError(error -> failures.report(error, null))
                .onErrorComplete()
                .then(Mono.defer(() -> isFruitless(before) ? Mono.delay(PAUSE).then() : Mono.empty()));
    }

    /** A pipeline that a fatal error may have stopped sees its Flux complete, so that it takes no more, and loses nothing if it is sound. */
    private void call(MonoSink<Void> sink) {
        var started = new Watch(sink, grace, relay::dismiss);
        watch = started;
        started.start(Mono.fromCallable(() -> signature.call(relay))
                .onErrorMap(InvocationTargetException.class, InvocationTargetException::getTargetException)
                .flatMapMany(pipeline -> (Publisher<?>) pipeline)
                .then());
    }

    private boolean isFruitless(long takenBefore) {
        return relay.taken() == takenBefore && !relay.isOver();
    }

    /** The message's observation lasts for as long as the pipeline keeps this thread. */
    private void deliver(Message message, Consumer<Object> pipeline) {
        process(messages, message, same -> {
                    Object element;
                    try {
                        element = Objects.requireNonNull(arguments.read(message, null)[0]);
                    } catch (RuntimeException | Error e) {
                        failures.report(e, message);
                        return Mono.error(e);
                    }
                    Objects.requireNonNull(watch).run(() -> pipeline.accept(element));
                    return Mono.empty();
                })
                .subscribe();
    }
}
