package dev.weft.client.internal.publish;

import dev.weft.client.WeftException;
import dev.weft.client.internal.loop.EventLoop;
import dev.weft.client.internal.message.Topic;
import dev.weft.protocol.Body;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.core.publisher.Operators;
import reactor.core.scheduler.Schedulers;

/** Publishes one message at each subscription: on the caller's thread if it can go at once, and otherwise through the outbox. */
public final class SinglePublish extends Mono<Void> {
    private final Outbox outbox;
    private final Topic topic;
    private final Body payload;

    private enum Outcome {
        DONE,
        /** It is in the session, whose link has no room for it yet. */
        WRITTEN,
        UNSENT
    }

    private final class Waiter implements PendingMessage.Sender {
        final MonoSink<Void> sink;

        @Nullable
        PendingMessage pending;

        Waiter(MonoSink<Void> sink) {
            this.sink = sink;
        }

        @Override
        public void onSent() {
            outbox.completions.add(topic, sink);
        }

        @Override
        public void onFailed(WeftException cause) {
            outbox.loop.workers.execute(() -> sink.error(cause));
        }

        @Override
        public boolean isSingle() {
            return true;
        }
    }

    public SinglePublish(Outbox outbox, Topic topic, Body payload) {
        this.outbox = outbox;
        this.topic = topic;
        this.payload = payload;
    }

    @Override
    public void subscribe(CoreSubscriber<? super Void> subscriber) {
        Outcome outcome = tryAtOnce();
        if (outcome == Outcome.DONE) {
            Operators.complete(subscriber);
        } else {
            rest(outcome).subscribe(subscriber);
        }
    }

    @Override
    public @Nullable Void block() {
        if (Schedulers.isInNonBlockingThread()) {
            return super.block(); // which refuses
        }
        Outcome outcome = tryAtOnce();
        return outcome == Outcome.DONE ? null : rest(outcome).block();
    }

    private Outcome tryAtOnce() {
        EventLoop loop = outbox.loop;
        loop.lock.lockToPublish();
        try {
            if (loop.refusal() != null
                    || topic.refusalOf(payload, loop.maxMessageLength()) != null
                    || outbox.copies.isCaptured(topic)
                    || !outbox.trySend(topic, payload, outbox.sampler.sample())) {
                return Outcome.UNSENT;
            }
            loop.sendNow();
            return outbox.completions.isAllOnItsWay() && outbox.copies.isEmpty() ? Outcome.DONE : Outcome.WRITTEN;
        } finally {
            loop.lock.unlock();
        }
    }

    private Mono<Void> rest(Outcome outcome) {
        return Mono.create(
                outcome == Outcome.WRITTEN
                        ? sink -> outbox.loop.change(() -> outbox.completions.add(topic, sink))
                        : this::send);
    }

    private void send(MonoSink<Void> sink) {
        EventLoop loop = outbox.loop;
        WeftException tooLarge = topic.refusalOf(payload, loop.maxMessageLength());
        if (tooLarge != null) {
            sink.error(tooLarge);
            return;
        }
        var waiter = new Waiter(sink);
        loop.begin(sink, () -> waiter.pending = outbox.send(topic, payload, waiter));
        PendingMessage pending = waiter.pending;
        if (pending != null) {
            sink.onCancel(() -> loop.change(() -> outbox.withdraw(pending)));
        }
    }
}
