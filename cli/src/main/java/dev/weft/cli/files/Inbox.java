package dev.weft.cli.files;

import dev.weft.cli.CommandException;
import dev.weft.client.Message;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.Disposable;
import reactor.core.Exceptions;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Mono;

/** Brings the messages and errors of several sources to one thread, at that thread's pace. */
final class Inbox {
    /** For each source, which is what bounds the queue. */
    private static final int AHEAD = 2;

    private final BlockingQueue<Supplier<Message>> arrivals = new LinkedBlockingQueue<>();

    Disposable add(Publisher<Message> source) {
        var subscriber = new BaseSubscriber<Message>() {
            @Override
            protected void hookOnSubscribe(Subscription subscription) {
                request(AHEAD);
            }

            @Override
            protected void hookOnNext(Message message) {
                arrivals.add(() -> {
                    request(1);
                    return message;
                });
            }

            @Override
            protected void hookOnError(Throwable error) {
                arrivals.add(() -> {
                    throw Exceptions.propagate(error);
                });
            }
        };
        source.subscribe(subscriber);
        return subscriber;
    }

    /** Runs work in the background, of which only a failure is of interest. */
    Disposable watch(Mono<Void> work) {
        return add(work.then(Mono.empty()));
    }

    /** The next message, or null if none comes within a beat. A source's error is thrown in its turn. */
    @Nullable
    Message poll() {
        try {
            Supplier<Message> arrival = arrivals.poll(Note.BEAT.toNanos(), TimeUnit.NANOSECONDS);
            return arrival == null ? null : arrival.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw CommandException.failure("Interrupted.", e);
        }
    }
}
