package dev.weft.spring.internal;

import dev.weft.client.Messages;
import dev.weft.client.Subscribe;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Delivery;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Calls a method for each message of a named consumer, and tells the stream how that went. */
final class DurableListener extends Listener {
    private static final int EXTENSIONS_PER_WAIT = 3;

    /** Calls do not wait for the disk, so acknowledgements share its syncs. */
    private static final int MAX_SETTLING = 256;

    private final Weft weft;
    private final DurableTerms terms;
    private final DeclaredStreams declared;
    private final Calls calls;
    private final int concurrency;

    /** Never subscribed to: it names the observations. */
    private final Messages observed;

    private record Result(Delivery delivery, boolean succeeded) {}

    DurableListener(
            Weft weft, DurableTerms terms, int concurrency, DeclaredStreams declared, Calls calls, Failures failures) {
        super(failures);
        this.weft = weft;
        this.terms = terms;
        this.concurrency = concurrency;
        this.declared = declared;
        this.calls = calls;
        observed = weft.subscribe(
                terms.options().read().filter(), Subscribe.group(terms.options().name()));
    }

    @Override
    Mono<Void> run() {
        return reopening(Flux.defer(this::open))
                .takeUntilOther(finishing())
                .flatMap(this::call, concurrency, 1)
                .flatMap(this::settle, MAX_SETTLING, 1)
                .then();
    }

    @Override
    void close() {
        super.close();
        calls.close();
    }

    private Flux<Delivery> open() {
        Consume options = terms.options();
        var opened = new CompletableFuture<Void>();
        onOpened(Mono.fromFuture(opened));
        return declared.tried()
                .then(Mono.defer(() -> weft.streams().info(terms.stream())))
                .doOnNext(terms::requireFitting)
                .doOnError(opened::completeExceptionally)
                .flatMapMany(info -> {
                    opened.complete(null);
                    return weft.streams()
                            .consume(
                                    terms.stream(),
                                    options.read(options.read().onGap(gap -> failures.report(gap, null))))
                            .onErrorResume(WeftException.class, this::endAtConflict);
                });
    }

    /** The consumer was removed, or is no longer the same. Joining it again would repeat all its work. */
    private Mono<Delivery> endAtConflict(WeftException error) {
        if (error.reason() != WeftException.Reason.CONFLICT) {
            return Mono.error(error);
        }
        failures.report(error, null);
        return Mono.empty();
    }

    private Mono<Result> call(Delivery delivery) {
        var succeeded = new AtomicBoolean();
        Mono<Void> call = processSafely(
                observed, delivery.message(), same -> calls.call(same).doOnComplete(() -> succeeded.set(true)));
        return Mono.using(() -> keep(delivery), kept -> call, Disposable::dispose)
                .then(Mono.fromSupplier(() -> new Result(delivery, succeeded.get())));
    }

    private Mono<Void> settle(Result result) {
        Delivery delivery = result.delivery;
        return (result.succeeded ? delivery.ack() : delivery.retry())
                .doOnError(error -> failures.report(error, delivery.message()))
                .onErrorComplete();
    }

    /** However long a call takes, its message goes to no other member. If an extension fails, it may only be repeated. */
    private Disposable keep(Delivery delivery) {
        return Flux.interval(terms.options().ackWait().dividedBy(EXTENSIONS_PER_WAIT))
                .onBackpressureDrop()
                .concatMap(tick -> delivery.extend().onErrorComplete(), 0)
                .subscribe();
    }
}
