package dev.weft.spring.internal;

import dev.weft.client.Message;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Operators;

/**
 * Lets one subscriber after another take from the same subscription, so that a pipeline that fails loses nothing that it had
 * not been given. It asks for one message at a time, and only while its subscriber has demand.
 */
final class Relay extends Flux<Object> {
    /** Gives the consumer one element for the message, or none. */
    private final BiConsumer<Message, Consumer<Object>> decoder;

    private final Intake intake = new Intake();

    // Guarded by this.
    private @Nullable Outlet outlet;
    private @Nullable Message held;
    private boolean asked;
    private boolean delivering;
    private boolean ended;
    private long taken;

    Relay(BiConsumer<Message, Consumer<Object>> decoder) {
        this.decoder = decoder;
    }

    /** To be subscribed, before this Flux is, to a source that never fails. */
    CoreSubscriber<Message> intake() {
        return intake;
    }

    synchronized long taken() {
        return taken;
    }

    synchronized boolean isOver() {
        return ended && held == null;
    }

    /** Completes the present subscriber. The next gets the messages that follow. */
    void dismiss() {
        synchronized (this) {
            if (outlet != null) {
                outlet.isDismissed = true;
            }
        }
        advance(null);
    }

    @Override
    public void subscribe(CoreSubscriber<? super Object> subscriber) {
        var next = new Outlet(subscriber);
        boolean isFree;
        synchronized (this) {
            isFree = outlet == null;
            outlet = isFree ? next : outlet;
        }
        if (!isFree) {
            Operators.error(
                    subscriber,
                    new IllegalStateException("A listener's Flux has one subscriber at a time. Use publish or share."));
            return;
        }
        subscriber.onSubscribe(next);
        synchronized (this) {
            next.isReady = true;
        }
        advance(null);
    }

    /** Takes in what has arrived under the same lock as it gives it out, so that it stays on the client's thread. */
    private void advance(@Nullable Message arrived) {
        Runnable step = nextStep(arrived);
        while (step != null) {
            step.run();
            step = nextStep(null);
        }
    }

    private synchronized @Nullable Runnable nextStep(@Nullable Message arrived) {
        if (arrived != null) {
            held = arrived;
            asked = false;
        }
        Outlet target = outlet;
        Message message = held;
        if (target == null || !target.isReady || delivering) {
            return null;
        }
        if (target.isDismissed || (message == null && ended)) {
            outlet = null;
            return target.subscriber::onComplete;
        }
        if (target.demand == 0 || asked) {
            return null;
        }
        if (message == null) {
            asked = true;
            return () -> intake.request(1);
        }
        held = null;
        delivering = true;
        taken++;
        return () -> deliver(message, target);
    }

    private void deliver(Message message, Outlet target) {
        try {
            decoder.accept(message, target::emit);
        } finally {
            synchronized (this) {
                delivering = false;
            }
        }
    }

    private final class Intake extends BaseSubscriber<Message> {
        @Override
        protected void hookOnSubscribe(Subscription subscription) {
            // The demand comes from the outlet.
        }

        @Override
        protected void hookOnNext(Message message) {
            advance(message);
        }

        @Override
        protected void hookOnComplete() {
            synchronized (Relay.this) {
                ended = true;
            }
            advance(null);
        }
    }

    private final class Outlet implements Subscription {
        final CoreSubscriber<? super Object> subscriber;
        long demand;
        boolean isReady;
        boolean isDismissed;

        Outlet(CoreSubscriber<? super Object> subscriber) {
            this.subscriber = subscriber;
        }

        @Override
        public void request(long count) {
            if (Operators.validate(count)) {
                synchronized (Relay.this) {
                    demand = Operators.addCap(demand, count);
                }
                advance(null);
            }
        }

        @Override
        public void cancel() {
            synchronized (Relay.this) {
                outlet = equals(outlet) ? null : outlet;
            }
        }

        void emit(Object element) {
            synchronized (Relay.this) {
                demand--;
            }
            try {
                subscriber.onNext(element);
            } catch (RuntimeException | Error e) {
                cancel();
                subscriber.onError(e);
            }
        }
    }
}
