package dev.weft.binder.internal;

import dev.weft.client.Messages;
import dev.weft.client.Subscribe;
import dev.weft.client.Weft;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.StoredMessage;
import dev.weft.fabric.Text;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.retry.RetryException;
import org.springframework.core.retry.RetryTemplate;
import org.springframework.integration.IntegrationMessageHeaderAccessor;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageChannel;
import org.springframework.messaging.support.ErrorMessage;
import org.springframework.messaging.support.GenericMessage;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Gives messages to the application, on the binding's threads, and settles each by how that went. */
final class Dispatcher {
    static final String NO_SUBSCRIBER =
            "Its function takes no messages, as when a Flux has failed. Restart the service, and handle errors in the pipeline.";

    private static final Log LOG = LogFactory.getLog(WeftBinder.class);
    private static final int EXTENSIONS_PER_WAIT = 3;
    private static final int MAX_SETTLING = 256;
    private static final Duration POLL = Duration.ofMillis(50);

    private final Provisioner provisioner;
    private final InboundTerms terms;
    private final RetryTemplate retries;
    private final MessageChannel channel;
    private final MessageChannel errors;
    private final CompletableFuture<?> stopping;
    private final Semaphore settling = new Semaphore(MAX_SETTLING);

    /** Never subscribed to: it names the observations. */
    private final Messages observed;

    private enum Outcome {
        DONE,
        FAILED,
        /** It has not had its attempts, because the binding is stopping. */
        LEFT,
        /** The function's Flux has ended, at this message or before it. Each time is one attempt. */
        ENDED
    }

    Dispatcher(
            Weft weft,
            Provisioner provisioner,
            InboundTerms terms,
            RetryTemplate retries,
            MessageChannel channel,
            MessageChannel errors,
            CompletableFuture<?> stopping) {
        this.provisioner = provisioner;
        this.terms = terms;
        this.retries = retries;
        this.channel = channel;
        this.errors = errors;
        this.stopping = stopping;
        observed = weft.subscribe(
                terms.pattern(),
                terms.group().isEmpty() ? Subscribe.defaults() : Subscribe.group(Names.of(terms.group())));
    }

    boolean hasSubscriber() {
        return Subscribers.anyOn(channel);
    }

    /** Completes when another message may be taken in its place. */
    Mono<Void> take(Delivery delivery, Handover handover, Executor threads) {
        return Mono.using(
                        () -> keep(delivery),
                        keeping -> run(() -> handle(delivery, handover, keeping), threads),
                        Disposable::dispose)
                .then(subscribed());
    }

    Mono<Void> takeAnonymously(StoredMessage stored, Executor threads) {
        return subscribed()
                .then(run(
                        () -> {
                            if (dispatch(stored, Headers.read(stored)) != Outcome.DONE) {
                                LOG.error(describe(stored)
                                        + " is skipped, since the binding has no group. It is still in the stream.");
                            }
                        },
                        threads));
    }

    /** Returns whether the stream has heard of every call that has ended. */
    boolean awaitSettled(long timeoutNs) throws InterruptedException {
        return settling.tryAcquire(MAX_SETTLING, timeoutNs, TimeUnit.NANOSECONDS);
    }

    private Mono<Void> run(Runnable task, Executor threads) {
        return Mono.fromFuture(() -> CompletableFuture.runAsync(task, threads).exceptionally(error -> {
            LOG.error("The consumer of " + terms.describe() + " failed", error);
            return null;
        }));
    }

    /** The next call does not wait for the disk, so acknowledgements share its syncs. */
    private void handle(Delivery delivery, Handover handover, Disposable keeping) {
        StoredMessage stored = delivery.stored();
        Map<String, Object> headers = Headers.read(stored);
        if (terms.own().isManualAck()) {
            headers.put(Headers.DELIVERY, delivery);
        }
        Handover.Duty duty = handover.dutyFor(stored, stopping::isDone);
        Outcome outcome = switch (duty) {
            case OURS -> dispatch(stored, headers);
            case NOT_OURS -> Outcome.DONE;
            case UNKNOWN -> Outcome.LEFT;
        };
        keeping.dispose();
        if (outcome != Outcome.DONE) {
            logged(giveUp(delivery, outcome), stored).block();
        } else if (duty != Handover.Duty.OURS || !terms.own().isManualAck()) {
            settling.acquireUninterruptibly();
            logged(delivery.ack(), stored).doFinally(end -> settling.release()).subscribe();
        }
    }

    private Mono<Void> logged(Mono<Void> verdict, StoredMessage stored) {
        return verdict.doOnError(error -> LOG.error(
                        describe(stored) + " will come again. " + Text.printable(String.valueOf(error.getMessage()))))
                .onErrorComplete();
    }

    /** For now, or for good. */
    private Mono<Void> giveUp(Delivery delivery, Outcome outcome) {
        String deadLetter = terms.deadLetter();

        boolean isSpent = outcome == Outcome.FAILED
                || (outcome == Outcome.ENDED
                        && delivery.attempt() >= terms.common().getMaxAttempts());
        if (!isSpent || deadLetter == null) {
            return delivery.retry();
        }
        return provisioner
                .storing(deadLetter, delivery.reject())
                .doOnSuccess(done ->
                        LOG.error(describe(delivery.stored()) + " has gone to " + Text.quoted(deadLetter) + "."));
    }

    /** Attempts are made here and not by the broker, so that the messages behind wait their turn, as with other binders. */
    private Outcome dispatch(StoredMessage stored, Map<String, Object> headers) {
        var attempts = new AtomicInteger();
        headers.put(IntegrationMessageHeaderAccessor.DELIVERY_ATTEMPT, attempts);
        try {
            return retries.execute(() ->
                    attempts.getAndIncrement() > 0 && stopping.isDone() ? Outcome.LEFT : attempt(stored, headers));
        } catch (RetryException e) {
            if (stopping.isDone()) {
                LOG.warn(describe(stored) + " failed while its binding was stopping", e.getCause());
                return Outcome.LEFT;
            }
            report(stored, new GenericMessage<>(stored.message().payload(), headers), e.getCause());
            return Outcome.FAILED;
        }
    }

    private Outcome attempt(StoredMessage stored, Map<String, Object> headers) {
        try {
            observed.process(stored.message(), same -> {
                        channel.send(new GenericMessage<>(same.payload().clone(), headers));
                        return Mono.empty();
                    })
                    .blockLast();
        } catch (RuntimeException e) {
            if (hasSubscriber()) {
                throw e;
            }
        }
        if (hasSubscriber()) {
            return Outcome.DONE;
        }
        LOG.error(describe(stored) + " was not handled. " + NO_SUBSCRIBER
                + (terms.own().isManualAck()
                        ? ""
                        : " Any that its operators held were acknowledged, which manual-ack prevents."));
        return Outcome.ENDED;
    }

    private void report(StoredMessage stored, Message<?> message, Throwable error) {
        LOG.error(describe(stored) + " failed: "
                + Text.printable(
                        NestedExceptionUtils.getMostSpecificCause(error).toString()));
        try {
            errors.send(new ErrorMessage(error, message));
        } catch (RuntimeException second) {
            LOG.error("The error handler failed on that error", second);
        }
    }

    /** However long a call takes, its message goes to no other member. If an extension fails, it may only be repeated. */
    private Disposable keep(Delivery delivery) {
        return Flux.interval(terms.own().getAckWait().dividedBy(EXTENSIONS_PER_WAIT))
                .onBackpressureDrop()
                .concatMap(tick -> delivery.extend().onErrorComplete(), 0)
                .subscribe();
    }

    /** Holds a message's place, so that none is taken that nothing would handle. */
    private Mono<Void> subscribed() {
        return Mono.fromSupplier(() -> hasSubscriber() || stopping.isDone())
                .filter(isOver -> isOver)
                .repeatWhenEmpty(tries -> tries.concatMap(each -> Mono.delay(POLL), 0))
                .then();
    }

    private String describe(StoredMessage stored) {
        return "Message " + stored.sequence() + " of " + terms.describe();
    }
}
