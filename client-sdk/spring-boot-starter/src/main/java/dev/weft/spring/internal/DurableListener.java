package dev.weft.spring.internal;

import dev.weft.client.Messages;
import dev.weft.client.Subscribe;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Delivery;
import dev.weft.spring.Crew;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Calls a method for each message of a named consumer, or each list of them, and tells the stream how that went. */
final class DurableListener extends Listener {
    private final Weft weft;
    private final DurableTerms terms;
    private final DeclaredStreams declared;
    private final Signature signature;
    private final Arguments arguments;
    private final int concurrency;

    /** Never subscribed to: it names the observations. */
    private final Messages observed;

    DurableListener(
            Weft weft,
            DurableTerms terms,
            int concurrency,
            DeclaredStreams declared,
            Signature signature,
            Arguments arguments,
            Failures failures) {
        super(failures);
        this.weft = weft;
        this.terms = terms;
        this.concurrency = concurrency;
        this.declared = declared;
        this.signature = signature;
        this.arguments = arguments;
        observed = weft.subscribe(
                terms.options().read().filter(), Subscribe.group(terms.options().name()));
    }

    @Override
    Mono<Void> run() {
        return Mono.using(
                () -> new Crew(
                        concurrency,
                        !signature.isReactive(),
                        terms.options().ackWait(),
                        (error, delivery) -> failures.report(error, delivery.message())),
                crew -> reopening(Mono.defer(() -> open(crew)))
                        .takeUntilOther(finishing())
                        .then(crew.finish()));
    }

    private Mono<Void> open(Crew crew) {
        Consume options = terms.options().read(terms.options().read().onGap(gap -> failures.report(gap, null)));
        var opened = new CompletableFuture<Void>();
        onOpened(Mono.fromFuture(opened));
        return declared.tried()
                .then(Mono.defer(() -> weft.streams().info(terms.stream())))
                .doOnNext(terms::requireFitting)
                .doOnError(opened::completeExceptionally)
                .flatMap(info -> {
                    opened.complete(null);
                    return crew.run(
                                    weft.streams().consumeBatches(terms.stream(), options, Math.max(1, terms.batch())),
                                    taken -> handle(crew, taken))
                            .onErrorResume(WeftException.class, this::endAtConflict);
                });
    }

    /** The consumer was removed, or is no longer the same. Joining it again would repeat all its work. */
    private Mono<Void> endAtConflict(WeftException error) {
        if (error.reason() != WeftException.Reason.CONFLICT) {
            return Mono.error(error);
        }
        onOpened(Mono.error(error));
        failures.report(error, null);
        return Mono.empty();
    }

    private Mono<Void> handle(Crew crew, List<Delivery> taken) {
        Mono<Void> call = signature.isReactive() ? callReactive(taken) : callBlocking(taken);
        if (Crew.DONE.equals(call)) {
            acknowledge(crew, taken);
            return Crew.DONE;
        }
        return call.doOnSuccess(none -> acknowledge(crew, taken)).onErrorResume(error -> onFailure(crew, taken, error));
    }

    private Mono<Void> callBlocking(List<Delivery> taken) {
        try {
            observed.processNow(taken.get(0).message(), () -> invoke(taken));
            return Crew.DONE;
        } catch (Throwable e) {
            return Mono.error(e);
        }
    }

    private Mono<Void> callReactive(List<Delivery> taken) {
        return Watch.over(
                observed.process(taken.get(0).message(), first -> begin(taken)).then(),
                terms.options().ackWait());
    }

    private Mono<Void> begin(List<Delivery> taken) {
        try {
            return invoke(taken) instanceof Publisher<?> rest ? Flux.from(rest).then() : Crew.DONE;
        } catch (Throwable e) {
            return Mono.error(e);
        }
    }

    /** Throws what the method throws. */
    private @Nullable Object invoke(List<Delivery> taken) throws Throwable {
        try {
            return signature.call(
                    terms.batch() > 0
                            ? arguments.readAll(taken)
                            : arguments.read(taken.get(0).message(), taken.get(0)));
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }

    private static void acknowledge(Crew crew, List<Delivery> taken) {
        for (Delivery delivery : taken) {
            crew.settle(delivery, delivery.ack());
        }
    }

    /** The messages of a list are tried one by one, so that a bad one takes no others with it. */
    private Mono<Void> onFailure(Crew crew, List<Delivery> taken, Throwable error) {
        if (taken.size() > 1) {
            failures.report(error, null);
            return Flux.fromIterable(taken)
                    .concatMap(each -> handle(crew, List.of(each)), 0)
                    .then();
        }
        Delivery delivery = taken.get(0);
        failures.report(error, delivery.message());
        crew.settle(delivery, delivery.retry(error));
        return Crew.DONE;
    }
}
