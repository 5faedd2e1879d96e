package dev.weft.binder.internal;

import dev.weft.client.Messages;
import dev.weft.client.Subscribe;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.StoredMessage;
import dev.weft.fabric.Text;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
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
    private static final int MAX_PASSING = 1024;
    private static final long POLL_NS = TimeUnit.MILLISECONDS.toNanos(50);

    private final Provisioner provisioner;
    private final InboundTerms terms;
    private final RetryTemplate retries;
    private final MessageChannel channel;
    private final MessageChannel errors;
    private final CompletableFuture<?> stopping;
    private final AtomicInteger passing = new AtomicInteger();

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

    void handle(Delivery delivery) {
        StoredMessage stored = delivery.stored();
        if (!terms.owns(stored)) {
            passOver(delivery);
            return;
        }
        Map<String, Object> headers = Headers.read(stored);
        if (terms.own().isManualAck()) {
            headers.put(Headers.DELIVERY, delivery);
        }
        Outcome outcome;
        Disposable keeping = keep(delivery);
        try {
            outcome = dispatch(stored, headers);
        } finally {
            keeping.dispose();
        }
        try {
            verdict(delivery, outcome).block();
        } catch (WeftException e) {
            LOG.error(describe(stored) + " will come again. " + Text.printable(String.valueOf(e.getMessage())));
        }
        awaitSubscriber();
    }

    void handleAnonymously(StoredMessage stored) {
        awaitSubscriber();
        if (dispatch(stored, Headers.read(stored)) != Outcome.DONE) {
            LOG.error(describe(stored) + " is skipped, since the binding has no group. It is still in the stream.");
        }
    }

    private Mono<Void> verdict(Delivery delivery, Outcome outcome) {
        String deadLetter = terms.deadLetter();
        if (outcome == Outcome.DONE) {
            return terms.own().isManualAck() ? Mono.empty() : delivery.ack();
        }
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

    /** Another instance's message. These acknowledgements share syncs, and one that is lost only has it passed over again. */
    private void passOver(Delivery delivery) {
        Mono<Void> ack = delivery.ack().onErrorComplete().doFinally(end -> passing.decrementAndGet());
        if (passing.incrementAndGet() > MAX_PASSING) {
            ack.block();
        } else {
            ack.subscribe();
        }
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

    /** Keeps this thread busy, so that no message is taken that nothing would handle. */
    private void awaitSubscriber() {
        while (!hasSubscriber() && !stopping.isDone()) {
            LockSupport.parkNanos(POLL_NS);
        }
    }

    private String describe(StoredMessage stored) {
        return "Message " + stored.sequence() + " of " + terms.describe();
    }
}
