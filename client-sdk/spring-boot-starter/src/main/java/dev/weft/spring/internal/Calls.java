package dev.weft.spring.internal;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.ReplyException;
import dev.weft.spring.Crew;
import io.micrometer.observation.Observation;
import java.lang.reflect.InvocationTargetException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.core.scheduler.Schedulers;

/** Calls a listener's method for one message at a time, on a thread that suits it, and reports its failures. */
final class Calls {
    private static final String OBSERVATION_KEY = "micrometer.observation";

    private final Signature signature;
    private final Arguments arguments;
    private final Failures failures;
    private final Function<Object, Payload> encoder;
    private final boolean oneAtATime;
    private final AtomicInteger unfinished = new AtomicInteger();

    /**
     * Starts no thread until it is used. Its queue is bounded by the demand: a call waits there only behind one whose
     * requester has given up.
     */
    private final ThreadPoolExecutor pool;

    Calls(
            Signature signature,
            Arguments arguments,
            Function<Object, Payload> encoder,
            ListenerTerms terms,
            Failures failures) {
        this.signature = signature;
        this.arguments = arguments;
        this.failures = failures;
        this.encoder = encoder;
        oneAtATime = terms.concurrencyOfMember() == 1;
        var threads = new CustomizableThreadFactory(
                "weft-listener-" + signature.owner().getSimpleName() + "-");
        threads.setDaemon(true);
        pool = new ThreadPoolExecutor(
                terms.concurrency(), terms.concurrency(), 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), threads);
        pool.allowCoreThreadTimeOut(true);
    }

    /** The replies. An error among them has been reported already. The caller has opened the message's observation. */
    Flux<Payload> call(Message message) {
        // The client's worker may block, which spares a hand-off. Its polling thread may not.
        if (signature.isReactive() || (oneAtATime && !Schedulers.isInNonBlockingThread())) {
            return callHere(message);
        }
        return Mono.<Payload>create(sink -> callInPool(message, sink)).flux();
    }

    /** Completes when no blocking call is running, not even one that nobody waits for any more. */
    Mono<Void> idle() {
        return Crew.until(() -> unfinished.get() == 0);
    }

    void close() {
        pool.shutdownNow();
    }

    /** A blocking method's failure is reported now, and so even if the requester has given up meanwhile. */
    private Flux<Payload> callHere(Message message) {
        @Nullable Object[] values = null;
        try {
            values = arguments.read(message, null);
            Object result = signature.call(values);
            if (signature.isReactive() && result instanceof Publisher<?> results) {
                Flux<Payload> replies = Flux.from(results).map(encoder);
                return (signature.replies() ? WatchedReplies.over(replies) : replies)
                        .onErrorMap(error -> report(error, message, false));
            }
            return result == null ? Flux.empty() : Flux.just(encoder.apply(result));
        } catch (InvocationTargetException e) {
            return Flux.error(report(e.getTargetException(), message, false));
        } catch (IllegalAccessException | RuntimeException | Error e) {
            return Flux.error(report(e, message, values == null));
        }
    }

    /** Cancelling does not interrupt a call that has begun, since few blocking libraries survive that. */
    private void callInPool(Message message, MonoSink<Payload> sink) {
        Observation observation =
                sink.contextView().<Observation>getOrEmpty(OBSERVATION_KEY).orElse(Observation.NOOP);
        Runnable task = () -> {
            try {
                observation.scoped(() -> callHere(message)).subscribe(sink::success, sink::error, sink::success);
            } catch (RuntimeException | Error e) {
                sink.error(report(e, message, false));
            } finally {
                unfinished.decrementAndGet();
            }
        };
        unfinished.incrementAndGet();
        pool.execute(task);
        sink.onCancel(() -> {
            if (pool.remove(task)) {
                unfinished.decrementAndGet();
            }
        });
    }

    /** Returns the error to pass on. One that is meant for a requester is an answer, and no failure. */
    private Throwable report(Throwable error, Message message, boolean wasUnreadable) {
        if (signature.replies()) {
            return error instanceof ReplyException ? error : failures.reportRequest(error, message, wasUnreadable);
        }
        failures.report(error, message);
        return error;
    }
}
