package dev.weft.spring.internal;

import dev.weft.client.Payload;
import dev.weft.spring.FatalErrors;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;
import reactor.util.context.Context;

/** Fails a request whose replies a fatal error has stopped. Unlike a {@link Watch} it suspects no others, since replies may rightly go on for ever. */
final class WatchedReplies extends BaseSubscriber<Payload> implements FatalErrors.Pipeline {
    private final FluxSink<Payload> sink;

    private WatchedReplies(FluxSink<Payload> sink) {
        this.sink = sink;
    }

    static Flux<Payload> over(Flux<Payload> replies) {
        return Flux.create(sink -> {
            var watched = new WatchedReplies(sink);
            sink.onCancel(watched);
            watched.run(() -> replies.subscribe(watched));
        });
    }

    @Override
    public Context currentContext() {
        return FatalErrors.contextOf(this).putAll(sink.contextView());
    }

    @Override
    public void onFatal(Throwable error) {
        if (!isDisposed()) {
            try {
                dispose();
            } finally {
                sink.error(error);
            }
        }
    }

    @Override
    protected void hookOnSubscribe(Subscription subscription) {
        sink.onRequest(count -> run(() -> request(count)));
    }

    @Override
    protected void hookOnNext(Payload reply) {
        sink.next(reply);
    }

    @Override
    protected void hookOnComplete() {
        sink.complete();
    }

    @Override
    protected void hookOnError(Throwable error) {
        sink.error(error);
    }

    private void run(Runnable task) {
        try {
            FatalErrors.run(this, task);
        } catch (RuntimeException | Error e) {
            onFatal(e);
        }
    }
}
