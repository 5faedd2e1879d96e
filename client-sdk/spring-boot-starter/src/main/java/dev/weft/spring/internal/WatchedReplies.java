package dev.weft.spring.internal;

import dev.weft.client.Payload;
import org.reactivestreams.Subscription;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;
import reactor.util.context.Context;

/** Fails a request whose replies a fatal error has stopped. Unlike a {@link Watch} it suspects no others, since replies may rightly go on for ever. */
final class WatchedReplies extends Watcher<Payload> {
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
        return super.currentContext().putAll(sink.contextView());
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
}
