package dev.weft.system.services;

import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Overflow;
import dev.weft.client.Subscribe;
import dev.weft.client.WeftException;
import dev.weft.client.stream.Read;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A {@link Witness}'s subscription, which is made anew whenever it ends. Consecutive tokens share a note. The kinds are:
 *
 * <ul>
 *   <li>{@code steady}, and {@code slow}, which holds its publishers. Both carry on after a gap.
 *   <li>{@code brief}, which ends at a gap or after a few messages.
 *   <li>{@code oldest}, {@code latest} and {@code fail}, which are too slow for their overflow policies.
 *   <li>{@code stuck}, which now and then takes nothing for longer than the stall limit.
 *   <li>{@code replay}, which reads the plain messages that a stream has captured, and falls behind its retention. Each is stored once and
 *       in order, so tokens and sequence numbers keep step, across a gap too.
 * </ul>
 */
final class Listener {
    private static final Duration NOTE_INTERVAL = Duration.ofMillis(250);
    private static final Duration STUCK = Duration.ofSeconds(30);
    private static final Duration REPLAY_INTERVAL = Duration.ofSeconds(7);
    private static final int BUFFER_BYTES = 1 << 20;
    private static final Set<String> ENDING = Set.of("brief", "stuck", "replay");

    private final Witness witness;
    private final String topic;
    private final String kind;
    private final String name;
    private @Nullable Token first;
    private @Nullable Token last;
    private @Nullable Token replayed;
    private int rounds;
    private long sequence;
    private boolean sequenceMaySkip;

    Listener(Witness witness, String topic, String kind) {
        this.witness = witness;
        this.topic = topic;
        this.kind = kind;
        name = witness.name + "/" + topic + "/" + kind;
    }

    void start() {
        witness.note("listening", name);
        Flux.interval(NOTE_INTERVAL).onBackpressureDrop().subscribe(tick -> flush(), witness.service::fail);
        witness.persist(
                kind, () -> once().doOnSuccess(nothing -> onCompleted()).doOnTerminate(() -> note("ended", "")));
    }

    private Mono<Void> once() {
        Subscribe lasting = Subscribe.defaults().onGap(this::onGap).onDrop(count -> note("dropped", count));
        return switch (kind) {
            case "steady" -> take(subscribe(lasting), 0);
            case "slow" -> take(subscribe(lasting), 40);
            case "brief" ->
                take(subscribe(Subscribe.defaults().limit(100)), 0).doOnError(WeftException.class, this::onEnd);
            case "oldest" ->
                take(subscribe(lasting.overflow(Overflow.DROP_OLDEST).buffer(8, BUFFER_BYTES)), 100);
            case "latest" -> take(subscribe(lasting.overflow(Overflow.LATEST)), 100);
            case "fail" -> take(subscribe(lasting.overflow(Overflow.FAIL).buffer(80, BUFFER_BYTES)), 100);
            case "stuck" -> stick(witness.weft.subscribe(topic + ".*", lasting));
            case "replay" -> replay();
            default -> throw new IllegalArgumentException("There is no kind of subscription " + kind);
        };
    }

    private Flux<Message> subscribe(Subscribe options) {
        Messages messages = witness.weft.subscribe(topic + ".*", options);
        return messages.active().doOnSuccess(nothing -> note("active", "")).thenMany(messages);
    }

    private Mono<Void> take(Flux<Message> messages, long millisEach) {
        return messages.doOnNext(message -> {
                    onToken(Token.of(message));
                    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millisEach));
                })
                .then();
    }

    private Mono<Void> stick(Messages messages) {
        return messages.active()
                .then(take(messages.take(Duration.ofSeconds(5)), 0).delaySubscription(STUCK))
                .delaySubscription(rounds++ == 0 ? Duration.ZERO : STUCK.multipliedBy(3));
    }

    private Mono<Void> replay() {
        Read read = Read.fromSequence(sequence + 1).untilEnd().onGap(gap -> {
            sequenceMaySkip = true;
            onGap(gap);
        });
        Flux<Message> messages = witness.weft.streams().read(topic, read).map(stored -> {
            if (stored.sequence() <= sequence || (stored.sequence() > sequence + 1 && !sequenceMaySkip)) {
                witness.note("wrong", name, "read", stored.sequence(), "after", sequence);
            }
            Token token = Token.of(stored.message());
            if (replayed != null
                    && replayed.source().equals(token.source())
                    && token.number() - replayed.number() != stored.sequence() - sequence) {
                witness.note("wrong", name, "read", token, "at", stored.sequence(), "and", replayed, "at", sequence);
            }
            replayed = token;
            sequence = stored.sequence();
            sequenceMaySkip = false;
            return stored.message();
        });
        return take(messages, 0).delaySubscription(REPLAY_INTERVAL);
    }

    private void onCompleted() {
        if (!ENDING.contains(kind) && !witness.sources.isStopping()) {
            witness.note("wrong", name, "has completed for no reason");
        }
    }

    private void onEnd(WeftException error) {
        if (error.reason() == WeftException.Reason.GAP) {
            onGap(error);
        }
    }

    private void onGap(WeftException gap) {
        note("gap", String.valueOf(gap.getMessage()));
    }

    private synchronized void onToken(Token token) {
        if (last == null || !last.source().equals(token.source()) || token.number() != last.number() + 1) {
            flush();
            first = token;
        }
        last = token;
    }

    private synchronized void note(String what, Object detail) {
        flush();
        witness.note(what, name, detail);
    }

    private synchronized void flush() {
        if (first != null && last != null) {
            witness.note("got", last, name, first.number(), first.previousNs());
        }
        first = null;
        last = null;
    }
}
