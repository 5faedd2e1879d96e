package dev.weft.client.internal.stream;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.fabric.Text;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.stream.ManageRequest;
import dev.weft.protocol.stream.MeshRequest;
import dev.weft.protocol.stream.Records;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.protocol.stream.UseRequest;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/** Asks stores, and asks again while a stream that exists is away. */
final class Calls {
    private static final long PAUSE_MS = 100;
    private static final Set<Reason> PASSING =
            EnumSet.of(Reason.NO_RESPONDERS, Reason.RESPONDER_LOST, Reason.DISCONNECTED, Reason.TIMEOUT, Reason.HELD);

    final Weft weft;
    final Duration timeout;
    final Executor workers;

    private final BooleanSupplier hasEnded;

    /** Until a store has answered, the lack of any is a mistake and not an outage. */
    private volatile boolean hasMetStore;

    private volatile long metStoreNs;

    private static final class Outdated extends Exception {
        private static final long serialVersionUID = 1L;

        Outdated() {
            super("The store has had a later batch.", null, false, false);
        }
    }

    /** What a call is about. */
    record Target(MeshRequest.By by, String value) {
        static final Target ANY = new Target(MeshRequest.By.NOTHING, "");

        static Target stream(String name) {
            if (!StreamSubjects.isName(name)) {
                throw new WeftException(Reason.NO_STREAM, Text.quoted(name) + " is no stream's name. Check it.");
            }
            return new Target(MeshRequest.By.NAME, name);
        }

        String describe() {
            return switch (by) {
                case NAME -> "The stream " + Text.quoted(value);
                case SUBJECT, CAPTURED_SUBJECT -> "The stream for " + Text.quoted(value);
                case NOTHING -> "The store of streams";
            };
        }
    }

    Calls(Weft weft, Duration timeout, Executor workers, BooleanSupplier hasEnded) {
        this.workers = workers;
        this.weft = weft;
        this.timeout = timeout;
        this.hasEnded = hasEnded;
    }

    static boolean is(Throwable error, Reason reason) {
        return error instanceof WeftException weft && weft.reason() == reason;
    }

    /** Whether a store has refused a batch because it has had a later one, which is the only timeout that a store reports. */
    static boolean isOutdated(Throwable error) {
        return is(error, Reason.TIMEOUT)
                && error.getCause() != null
                && error.getCause().getCause() instanceof Outdated;
    }

    boolean hasMetStore() {
        return hasMetStore;
    }

    static <T> Payload payloadOf(Class<T> type, T request) {
        return Payload.of(Records.encode(type, request));
    }

    static <R extends Reply> R replyOf(Message message, Class<R> type) {
        try {
            return type.cast(Records.decode(Reply.class, message.payload()));
        } catch (ProtocolException | ClassCastException e) {
            throw new WeftException(
                    Reason.RESPONDER_FAILED,
                    "The store's answer cannot be read. Give the client and the broker the same version.",
                    e);
        }
    }

    <R extends Reply> Mono<R> use(String stream, UseRequest request, Class<R> type) {
        return Mono.defer(() ->
                        ask(Target.stream(stream), StreamSubjects.USE + stream, payloadOf(UseRequest.class, request)))
                .map(reply -> replyOf(reply, type));
    }

    Mono<Long> manage(String stream, ManageRequest request) {
        return Mono.defer(() -> ask(
                        Target.stream(stream), StreamSubjects.MANAGE + stream, payloadOf(ManageRequest.class, request)))
                .map(reply -> replyOf(reply, Reply.Done.class).value());
    }

    /** For what any store can do about the stream of this name. */
    <R extends Reply> Mono<R> order(String stream, MeshRequest request, Class<R> type) {
        return Mono.defer(() -> ask(
                        Target.ANY,
                        StreamSubjects.ADD + Target.stream(stream).value(),
                        payloadOf(MeshRequest.class, request)))
                .map(reply -> replyOf(reply, type));
    }

    Mono<Message> once(String subject, Payload request) {
        return weft.request(subject, request, timeout).single().map(this::checked);
    }

    Mono<Message> ask(Target target, String subject, Payload request) {
        Mono<Message> attempt = once(subject, request);
        return attempt.onErrorResume(error -> beforeRetry(target, error, true, System.nanoTime())
                .then(retrying(target, true, attempt.flux()).single()));
    }

    Flux<Reply> stream(String subject, Payload request) {
        return weft.requestStream(subject, request).map(reply -> replyOf(checked(reply), Reply.class));
    }

    /** Subscribes again after each failure that may pass; if it is limited, only for the timeout after the first of a row. */
    <T> Flux<T> retrying(Target target, boolean isLimited, Flux<T> attempt) {
        return attempt.retryWhen(Retry.from(signals -> {
            long[] sinceNs = {0};
            return signals.map(Retry.RetrySignal::copy).concatMap(signal -> {
                sinceNs[0] = signal.totalRetriesInARow() == 0 ? System.nanoTime() : sinceNs[0];
                return beforeRetry(target, signal.failure(), isLimited, sinceNs[0]);
            });
        }));
    }

    /** Gives a value when it is time to ask again, or else the error that ends the call. The time is that of the first failure in a row. */
    Mono<Long> beforeRetry(Target target, Throwable failure, boolean isLimited, long sinceNs) {
        if (!(failure instanceof WeftException error) || !PASSING.contains(error.reason()) || hasEnded.getAsBoolean()) {
            return Mono.error(failure);
        }
        if (isLimited
                && (System.nanoTime() - sinceNs > timeout.toNanos()
                        || error.reason() == Reason.TIMEOUT
                        || error.reason() == Reason.HELD)) {
            return Mono.error(new WeftException(
                    Reason.TIMEOUT,
                    "%s did not answer in %d ms, and what was asked may or may not have been done. Check its broker, or a majority of its replicas. If they are gone for good, see 'weft stream forget'."
                            .formatted(target.describe(), timeout.toMillis()),
                    error));
        }
        return error.reason() == Reason.NO_RESPONDERS
                ? requireExisting(target, isLimited).then(pause())
                : pause();
    }

    Mono<Long> pause() {
        return Mono.create(sink -> after(PAUSE_MS, () -> sink.success(0L)));
    }

    /** Not on Reactor's timer, whose threads would outlive the client, and on which users' code may not block. */
    void after(long delayMs, Runnable task) {
        CompletableFuture.delayedExecutor(delayMs, TimeUnit.MILLISECONDS, workers)
                .execute(task);
    }

    /** Throws the refusal that the reply tells of, if any. */
    private Message checked(Message reply) {
        if (!hasMetStore) {
            metStoreNs = System.nanoTime();
            hasMetStore = true;
        }
        String code = reply.headers().isEmpty() ? null : reply.headers().get(Refusal.HEADER);
        if (code == null) {
            return reply;
        }
        throw new WeftException(
                Stream.of(Reason.values())
                        .filter(known -> known.name().equals(code))
                        .findAny()
                        .orElse(Reason.RESPONDER_FAILED),
                Text.printable(reply.text()),
                code.equals(Refusal.Code.TIMEOUT.name()) ? new Outdated() : null);
    }

    private Mono<Void> requireExisting(Target target, boolean isLimited) {
        long sinceMs = hasMetStore ? TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - metStoreNs) : 0;
        return once(
                        StreamSubjects.FIND,
                        payloadOf(MeshRequest.class, new MeshRequest.Find(target.by, target.value, sinceMs)))
                .onErrorResume(WeftException.class, error -> switch (error.reason()) {
                    case NO_STREAM -> Mono.error(error);
                    case STORAGE -> isLimited ? Mono.error(error) : Mono.empty();
                    case NO_RESPONDERS ->
                        hasMetStore || target.by == MeshRequest.By.CAPTURED_SUBJECT
                                ? Mono.empty()
                                : Mono.error(new WeftException(
                                        Reason.NO_STREAM, "No broker keeps streams. Start one with --data DIR."));
                    default -> Mono.empty();
                })
                .then();
    }
}
