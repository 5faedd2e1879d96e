package dev.weft.binder.internal;

import dev.weft.client.Messages;
import dev.weft.client.Subscribe;
import dev.weft.client.Weft;
import dev.weft.client.codec.Codec;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.StoredMessage;
import dev.weft.fabric.Text;
import dev.weft.spring.Crew;
import dev.weft.spring.FatalErrors;
import dev.weft.spring.SpringHeaders;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.integration.channel.FluxMessageChannel;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageChannel;
import org.springframework.messaging.MessageHeaders;
import org.springframework.messaging.support.ErrorMessage;
import org.springframework.messaging.support.GenericMessage;
import reactor.core.Exceptions;
import reactor.core.publisher.Mono;

/** Gives messages to the application, on the caller's thread, and settles each by how that went. */
final class Dispatcher implements FatalErrors.Pipeline {
    static final String DELIVERY = "weft_delivery";
    static final String BATCH = "weft_batchHeaders";
    static final String NO_SUBSCRIBER =
            "Its function takes no messages, as when a Flux has failed. Restart the service, and handle errors in the pipeline.";

    private static final Log LOG = LogFactory.getLog(WeftBinder.class);

    private final Provisioner provisioner;
    private final InboundTerms terms;
    private final Retries retries;
    private final MessageChannel channel;
    private final MessageChannel errors;
    private final CompletableFuture<?> stopping;
    private final long fatalErrorsBefore = FatalErrors.count();

    /** Never subscribed to: it names the observations. */
    private final Messages observed;

    final Crew crew;

    /** When a reactive function was offered a message, if it has taken none since. Or else zero. */
    private volatile long handingSinceNs;

    /** The delivery is null if the binding has no group. */
    private record Taken(StoredMessage stored, @Nullable Delivery delivery) {}

    Dispatcher(
            Weft weft,
            Provisioner provisioner,
            InboundTerms terms,
            Retries retries,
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
        crew = new Crew(terms.common().getConcurrency(), true, terms.own().getAckWait(), this::onUnsettled);
    }

    boolean hasSubscriber() {
        return Subscribers.anyOn(channel);
    }

    /** The Flux stays subscribed, and would fill its buffers with messages that nothing handles. A stopped channel lets its senders go too. */
    @Override
    public void onFatal(Throwable error) {
        if (Exceptions.isJvmFatal(error) && channel instanceof FluxMessageChannel reactive && reactive.isRunning()) {
            reactive.stop();
            LOG.error("A fatal error has stopped the consumer of " + terms.describe() + ". " + NO_SUBSCRIBER, error);
        }
    }

    @Override
    public boolean isDisposed() {
        return false; // The Flux outlives its binding's stop.
    }

    /** A fatal error that is not known to be the Flux's own shows only by keeping its sender waiting, once its buffers are full. */
    boolean takesMessages() {
        long sinceNs = handingSinceNs;
        return hasSubscriber()
                && !(sinceNs != 0
                        && FatalErrors.count() != fatalErrorsBefore
                        && System.nanoTime() - sinceNs
                                > terms.own().getAckWait().toNanos());
    }

    /** Makes the call, and gives what completes when others may be taken in their place. */
    Mono<Void> take(List<Delivery> deliveries, Handover handover) {
        var ours = new ArrayList<Taken>(deliveries.size());
        for (Delivery delivery : deliveries) {
            if (handover.wasHandled(delivery.stored())) {
                crew.settle(delivery, delivery.ack());
            } else {
                ours.add(new Taken(delivery.stored(), delivery));
            }
        }
        handle(ours);
        return subscribed();
    }

    void takeAnonymously(List<StoredMessage> messages) {
        handle(messages.stream().map(stored -> new Taken(stored, null)).toList());
    }

    /** Holds a message's place, so that none is taken that nothing would handle. */
    Mono<Void> subscribed() {
        return hasSubscriber() ? Crew.DONE : Crew.until(() -> hasSubscriber() || stopping.isDone());
    }

    /** The messages of a list that fails are tried one by one, so that a bad one takes no others with it. */
    private void handle(List<Taken> all) {
        if (all.size() > 1 && haveOneContentType(all)) {
            try {
                settle(all, attempt(all, new AtomicInteger(1)));
                return;
            } catch (RuntimeException | Error e) {
                LOG.warn("A list of " + all.size() + " messages of " + terms.describe()
                        + " failed, so each is tried alone: "
                        + Text.printable(causeOf(e).toString()));
            }
        }
        for (Taken each : all) {
            handleAlone(List.of(each));
        }
    }

    private void handleAlone(List<Taken> one) {
        Delivery keyed = terms.isByKey() ? one.get(0).delivery : null;
        var attempts = new AtomicInteger(keyed == null ? 1 : keyed.attempt());
        try {
            settle(one, attempt(one, attempts));
        } catch (RuntimeException | Error first) {
            if (keyed == null) {
                retryHere(one, attempts, first);
            } else if (keyed.attempt() < terms.common().getMaxAttempts() && retries.covers(first)) {
                // The store holds the key's later messages back meanwhile, and this thread goes on with other keys.
                crew.settle(keyed, keyed.retry(causeOf(first)));
            } else {
                onSpent(one, attempts, first);
            }
        }
    }

    /** Attempts are made here and not by the broker, so that the messages behind wait their turn, as with other binders. */
    private void retryHere(List<Taken> one, AtomicInteger attempts, Throwable first) {
        attempts.set(0);
        try {
            Boolean isHandled = retries.execute(() -> {
                if (attempts.incrementAndGet() == 1) {
                    throw first;
                }
                return stopping.isDone() ? null : attempt(one, attempts);
            });
            if (isHandled == null) {
                giveUp(one.get(0), first, false);
            } else {
                settle(one, isHandled);
            }
        } catch (Retries.Spent e) {
            onSpent(one, attempts, e.last());
        }
    }

    /** Returns false if the function's Flux has ended, at this message or before it. */
    private boolean attempt(List<Taken> all, AtomicInteger attempts) {
        Message<?> message = messageOf(all, attempts);
        boolean isReactive = channel instanceof FluxMessageChannel;
        if (isReactive) {
            handingSinceNs = System.nanoTime();
        }
        try {
            Runnable send = () -> channel.send(message);
            observed.processNow(
                    all.get(0).stored.message(), isReactive ? () -> FatalErrors.run(this, send) : send::run);
        } catch (RuntimeException | Error e) {
            if (hasSubscriber()) {
                throw e;
            }
        } finally {
            if (isReactive) {
                handingSinceNs = 0;
            }
        }
        return hasSubscriber();
    }

    private Message<?> messageOf(List<Taken> all, AtomicInteger attempts) {
        Map<String, Object> headers;
        Object payload;
        if (terms.common().isBatchMode()) {
            List<Map<String, Object>> ofEach = all.stream().map(this::headersOf).toList();
            headers = new HashMap<>(Map.of(BATCH, ofEach));
            headers.compute(
                    MessageHeaders.CONTENT_TYPE, (name, none) -> ofEach.get(0).get(name));
            payload = all.stream().map(Dispatcher::payloadOf).toList();
        } else {
            headers = headersOf(all.get(0));
            payload = payloadOf(all.get(0));
        }
        headers.put(SpringHeaders.ATTEMPT, attempts);
        return new GenericMessage<>(payload, headers);
    }

    private Map<String, Object> headersOf(Taken taken) {
        Map<String, Object> headers = SpringHeaders.read(taken.stored);
        if (terms.own().isManualAck() && taken.delivery != null) {
            headers.put(DELIVERY, taken.delivery);
        }
        return headers;
    }

    /** Each end of the function's Flux is one attempt. */
    private void settle(List<Taken> all, boolean isHandled) {
        for (Taken taken : all) {
            Delivery delivery = taken.delivery;
            if (!isHandled) {
                LOG.error(describe(taken.stored) + " was not handled. " + NO_SUBSCRIBER
                        + (terms.own().isManualAck()
                                ? ""
                                : " Any that its operators held were acknowledged, which manual-ack prevents."));
                giveUp(
                        taken,
                        new IllegalStateException("The function's Flux has ended."),
                        delivery != null && delivery.attempt() >= terms.common().getMaxAttempts());
            } else if (delivery != null && !terms.own().isManualAck()) {
                crew.settle(delivery, delivery.ack());
            }
        }
    }

    private void onSpent(List<Taken> one, AtomicInteger attempts, Throwable error) {
        Taken taken = one.get(0);
        if (stopping.isDone()) {
            LOG.warn(describe(taken.stored) + " failed while its binding was stopping", error);
            giveUp(taken, error, false);
            return;
        }
        LOG.error(describe(taken.stored) + " failed: "
                + Text.printable(causeOf(error).toString()));
        try {
            errors.send(new ErrorMessage(error, messageOf(one, attempts)));
        } catch (RuntimeException second) {
            LOG.error("The error handler failed on that error", second);
        }
        giveUp(taken, error, true);
    }

    /** For now, or for good. It waits, so that dead letters are in order. */
    private void giveUp(Taken taken, Throwable error, boolean isSpent) {
        Delivery delivery = taken.delivery;
        String deadLetter = terms.deadLetter();
        if (delivery == null) {
            LOG.error(
                    describe(taken.stored) + " is skipped, since the binding has no group. It is still in the stream.");
        } else if (!isSpent || deadLetter == null) {
            crew.settle(delivery, delivery.retry(causeOf(error)));
        } else {
            provisioner
                    .storing(deadLetter, delivery.reject(causeOf(error)))
                    .doOnSuccess(
                            done -> LOG.error(describe(taken.stored) + " has gone to " + Text.quoted(deadLetter) + "."))
                    .doOnError(second -> onUnsettled(second, delivery))
                    .onErrorComplete()
                    .block();
        }
    }

    private void onUnsettled(Throwable error, Delivery delivery) {
        LOG.error(describe(delivery.stored()) + " will come again. "
                + Text.printable(String.valueOf(error.getMessage())));
    }

    private String describe(StoredMessage stored) {
        return "Message " + stored.sequence() + " of " + terms.describe();
    }

    /** Spring converts all of a list by one. */
    private static boolean haveOneContentType(List<Taken> all) {
        String first = all.get(0).stored.message().headers().get(Codec.CONTENT_TYPE);
        return all.stream()
                .allMatch(each ->
                        Objects.equals(first, each.stored.message().headers().get(Codec.CONTENT_TYPE)));
    }

    /** A copy, since the function may change it before it fails. */
    private static byte[] payloadOf(Taken taken) {
        return taken.stored.message().payload().clone();
    }

    private static Throwable causeOf(Throwable error) {
        return NestedExceptionUtils.getMostSpecificCause(error);
    }
}
