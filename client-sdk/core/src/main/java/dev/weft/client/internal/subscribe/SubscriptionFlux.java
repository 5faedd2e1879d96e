package dev.weft.client.internal.subscribe;

import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Subscribe;
import dev.weft.client.WeftException;
import dev.weft.client.internal.metrics.Observations;
import dev.weft.protocol.Subjects;
import io.micrometer.observation.transport.Kind;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Gives each subscriber a {@link Delivery}. The first takes over one that {@link #active} has started. */
public final class SubscriptionFlux extends Messages {
    private final Subscriptions subscriptions;
    private final Observations.@Nullable Processing processing;
    private final String name;
    private final byte[] pattern;
    private final Subscribe options;
    private final Object monitor = new Object();
    private @Nullable Delivery latest;
    private boolean latestHasSubscriber;
    private boolean latestWasAwaited;

    public SubscriptionFlux(
            Subscriptions subscriptions, @Nullable Observations observations, String pattern, Subscribe options) {
        this.subscriptions = subscriptions;
        this.options = options;
        this.pattern = pattern(pattern);
        name = pattern;
        processing = observations == null
                ? null
                : observations.processing(
                        Kind.CONSUMER, pattern, options.groupName().orElse(""));
    }

    public static byte[] pattern(String text) {
        try {
            return Subjects.requirePattern(text);
        } catch (IllegalArgumentException e) {
            throw new WeftException(WeftException.Reason.BAD_SUBJECT, e.getMessage());
        }
    }

    @Override
    public Mono<Void> active() {
        // Not Mono.fromFuture, which starts nothing until it has demand.
        return Mono.create(sink -> delivery(false).whenActive(sink));
    }

    @Override
    public void subscribe(CoreSubscriber<? super Message> subscriber) {
        delivery(true).attach(subscriber);
    }

    @Override
    public void finish() {
        Delivery delivery;
        synchronized (monitor) {
            delivery = latest;
        }
        if (delivery != null) {
            delivery.askToFinish();
        }
    }

    @Override
    public <T> Flux<T> process(Message message, Function<Message, ? extends Publisher<T>> work) {
        Observations.Processing observed = processing;
        return observed == null ? super.process(message, work) : Flux.defer(() -> observed.process(message, work));
    }

    @Override
    public <E extends Throwable> void processNow(Message message, Work<E> work) throws E {
        if (processing == null) {
            super.processNow(message, work);
        } else {
            processing.processNow(message, work);
        }
    }

    private Delivery delivery(boolean forSubscriber) {
        Delivery delivery;
        synchronized (monitor) {
            // The first active() is about the latest even if that is over, since a quick subscriber may get there
            // first.
            if (latest != null && (forSubscriber ? !latestHasSubscriber : !(latestWasAwaited && latest.cancelled))) {
                latestHasSubscriber |= forSubscriber;
                latestWasAwaited |= !forSubscriber;
                return latest;
            }
            delivery = subscriptions.deliveryFor(name, options, Delivery.Form.MESSAGES);
            latest = delivery;
            latestHasSubscriber = forSubscriber;
            latestWasAwaited = !forSubscriber;
        }
        delivery.start(account -> subscriptions.add(pattern, options, account));
        return delivery;
    }
}
