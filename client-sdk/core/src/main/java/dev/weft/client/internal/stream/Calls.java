package dev.weft.client.internal.stream;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.fabric.Text;
import dev.weft.protocol.stream.StreamSubjects;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/** Asks stores, and asks again while a stream that exists is away. */
final class Calls {
    private static final long PAUSE_MS = 100;

    final Weft weft;
    final Duration timeout;
    final Executor workers;

    private final BooleanSupplier hasEnded;

    /** Until a store has answered, the lack of any is a mistake and not an outage. */
    private volatile boolean hasMetStore;

    private volatile long metStoreNs;

    /** What a call is about: the field is {@code name}, {@code subject} or {@link #COPY}, or empty for no stream in particular. */
    record Target(String field, String value) {
        /** A subject that a stream is known to capture. That one counts as away until a store knows that it is gone. */
        static final String COPY = "copy";

        static final Target ANY = new Target("", "");

        static Target stream(String name) {
            if (!StreamSubjects.isName(name)) {
                throw new WeftException(Reason.NO_STREAM, Text.quoted(name) + " is no stream's name. Check it.");
            }
            return new Target("name", name);
        }

        String describe() {
            return switch (field) {
                case "name" -> "The stream " + Text.quoted(value);
                case "subject", COPY -> "The stream for " + Text.quoted(value);
                default -> "The store of streams";
            };
        }
    }

    Calls(Weft weft, Duration timeout, Executor workers, BooleanSupplier hasEnded) {
        this.workers = workers;
        this.weft = weft;
        this.timeout = timeout;
        this.hasEnded = hasEnded;
    }

    Mono<Message> once(String subject, Payload request) {
        return weft.request(subject, request, timeout).single().map(this::checked);
    }

    Mono<Message> ask(Target target, String subject, Payload request) {
        return retrying(target, true, once(subject, request).flux()).single();
    }

    Flux<Message> stream(String subject, Payload request) {
        return weft.requestStream(subject, request).map(this::checked);
    }

    /** Subscribes again after each failure that may pass; if it is limited, only for the timeout after the first of a row. */
    <T> Flux<T> retrying(Target target, boolean isLimited, Flux<T> attempt) {
        return attempt.retryWhen(Retry.from(signals -> {
            long[] sinceNs = {0};
            return signals.map(Retry.RetrySignal::copy).concatMap(signal -> {
                sinceNs[0] = signal.totalRetriesInARow() == 0 ? System.nanoTime() : sinceNs[0];
                boolean isLate = isLimited && System.nanoTime() - sinceNs[0] > timeout.toNanos();
                return signal.failure() instanceof WeftException error && !hasEnded.getAsBoolean()
                        ? afterFailure(target, error, isLimited, isLate)
                        : Mono.error(signal.failure());
            });
        }));
    }

    private Message checked(Message reply) {
        if (!hasMetStore) {
            metStoreNs = System.nanoTime();
            hasMetStore = true;
        }
        return Replies.checked(reply);
    }

    private Mono<Long> afterFailure(Target target, WeftException error, boolean isLimited, boolean isLate) {
        Reason reason = error.reason();
        if (reason != Reason.NO_RESPONDERS
                && reason != Reason.RESPONDER_LOST
                && reason != Reason.DISCONNECTED
                && reason != Reason.TIMEOUT
                && reason != Reason.HELD) {
            return Mono.error(error);
        }
        if (isLate || (isLimited && (reason == Reason.TIMEOUT || reason == Reason.HELD))) {
            return Mono.error(new WeftException(
                    Reason.TIMEOUT,
                    "%s did not answer in %d ms, and what was asked may or may not have been done. Check its broker, or a majority of its replicas. If they are gone for good, see 'weft stream forget'."
                            .formatted(target.describe(), timeout.toMillis()),
                    error));
        }
        return reason == Reason.NO_RESPONDERS
                ? requireExisting(target, isLimited).then(pause())
                : pause();
    }

    private Mono<Void> requireExisting(Target target, boolean isLimited) {
        long sinceMs = hasMetStore ? TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - metStoreNs) : 0;
        return once(
                        StreamSubjects.FIND,
                        new Fields()
                                .put(target.field, target.value)
                                .put("since", sinceMs)
                                .payload())
                .onErrorResume(WeftException.class, error -> switch (error.reason()) {
                    case NO_STREAM -> Mono.error(error);
                    case STORAGE -> isLimited ? Mono.error(error) : Mono.empty();
                    case NO_RESPONDERS ->
                        hasMetStore || target.field.equals(Target.COPY)
                                ? Mono.empty()
                                : Mono.error(new WeftException(
                                        Reason.NO_STREAM, "No broker keeps streams. Start one with --data DIR."));
                    default -> Mono.empty();
                })
                .then();
    }

    /** Not Reactor's timer, whose threads would outlive the client, and on which users' code may not block. */
    private Mono<Long> pause() {
        return Mono.create(sink -> CompletableFuture.delayedExecutor(PAUSE_MS, TimeUnit.MILLISECONDS, workers)
                .execute(() -> sink.success(0L)));
    }
}
