package dev.weft.client.internal.subscribe;

import dev.weft.client.Message;
import dev.weft.client.internal.message.MessageBatch;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** What a {@link Delivery} gives its messages to. It is called by one thread at a time, without the client's lock. */
public interface Recipient {
    /** The batch's present message, which is good only until this returns. */
    void onMessage(MessageBatch batch);

    void onError(Throwable error);

    void onComplete();

    /** Something was thrown after the end. */
    default void onLateError(Throwable error) {
        Operators.onErrorDropped(error, Context.empty());
    }

    static Recipient of(CoreSubscriber<? super Message> subscriber) {
        return new Recipient() {
            @Override
            public void onMessage(MessageBatch batch) {
                subscriber.onNext(batch.message());
            }

            @Override
            public void onError(Throwable error) {
                subscriber.onError(error);
            }

            @Override
            public void onComplete() {
                subscriber.onComplete();
            }

            @Override
            public void onLateError(Throwable error) {
                Operators.onErrorDropped(error, subscriber.currentContext());
            }
        };
    }
}
