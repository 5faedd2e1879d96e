package dev.weft.client;

import dev.weft.fabric.Internal;
import java.util.function.Function;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The messages of a subscription.
 *
 * <p>The subscription starts when this Flux or {@link #active} is first subscribed to, and messages wait for the first
 * subscriber. Each later subscriber, such as one made by {@code retry}, starts a subscription of its own. An error comes
 * after the messages that arrived before it.
 */
public abstract class Messages extends Flux<Message> {
    @Internal
    protected Messages() {}

    /**
     * Completes once the brokers concerned know of the latest subscription: what is published after that arrives, or
     * else a gap does. Of what was published before, any part may arrive, in order.
     * Asked again after that subscription has ended, it
     * starts one for the next subscriber.
     */
    public abstract Mono<Void> active();

    /** Has the latest subscription take nothing new, and complete once it has had what waits for it, as in a drain. */
    @Internal
    public void finish() {
        throw new UnsupportedOperationException("finish");
    }

    /**
     * Runs the work on one of these messages. If the client has {@linkplain WeftOptions#withObservations observations}, that
     * continues the publisher's trace: the function is called in a new observation's scope, and its result has that in
     * its Reactor context.
     *
     * <pre>{@code
     * orders.concatMap(order -> orders.process(order, this::ship), 0)
     * }</pre>
     */
    public <T> Flux<T> process(Message message, Function<Message, ? extends Publisher<T>> work) {
        return Flux.defer(() -> work.apply(message));
    }

    /** Like {@link #process}, for work that has ended when it returns. It throws what that throws. */
    @Internal
    public <E extends Throwable> void processNow(Message message, Work<E> work) throws E {
        work.run();
    }

    /** What {@link #processNow} runs. */
    @Internal
    public interface Work<E extends Throwable> {
        /** Does all of it. */
        void run() throws E;
    }
}
