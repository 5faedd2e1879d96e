package dev.weft.system.services;

import dev.weft.client.Payload;
import dev.weft.client.Weft;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Makes a {@link Witness}'s tokens for one subject, in bursts, which cost less than a steady flow. */
final class Feed {
    private static final int KEYS = 8;
    private static final int LARGE_BYTES = 256 * 1024;

    private final Witness witness;
    private final String subject;
    private final String source;
    private final Pace pace;
    private final int burst;
    private int made;
    private long previousNs;

    Feed(Witness witness, String subject, String burstsPerSecond, int burst) {
        this.witness = witness;
        this.subject = subject;
        this.burst = burst;
        source = witness.name + "/" + subject;
        pace = new Pace(burstsPerSecond);
        witness.note("publishing", source);
    }

    static String keyOf(Token token) {
        return "k" + token.number() % KEYS;
    }

    /** Blocks the thread that asks for them. */
    Flux<Token> tokens() {
        return Flux.generate(sink -> {
            if (made % burst == 0) {
                pace.awaitTurn();
            }
            if (witness.sources.isStopping()) {
                sink.complete();
            } else {
                var token = new Token(source, made++, System.nanoTime(), previousNs);
                previousNs = token.madeNs();
                sink.next(token);
            }
        });
    }

    /** One at a time, each when the work on the last has ended. */
    Mono<Void> forEach(Function<Token, Mono<?>> work) {
        return tokens().subscribeOn(Schedulers.boundedElastic())
                .concatMap(work, 0)
                .then();
    }

    void publish(String way) {
        Weft weft = witness.weft;
        Mono<Void> publishing = switch (way) {
            case "singly" -> forEach(token -> weft.publish(subject, token.payload(token.number() * 37 % 3000)));
            case "small" -> weft.publish(subject, tokens().map(token -> token.payload(0)));
            case "wide" -> weft.publish(subject, tokens().map(token -> token.payload(12_000)));
            case "large" -> forEach(token -> weft.publish(subject, oftenLarge(token)));
            case "jobs" ->
                weft.publishAll(
                        subject,
                        tokens().doOnNext(token -> witness.note("offered", token))
                                .map(token -> Payload.of(token.payload(100)).withKey(keyOf(token))));
            default -> throw new IllegalArgumentException("There is no way to publish " + way);
        };
        witness.note("feeding", source);
        witness.sources.run(publishing.doOnSuccess(nothing -> witness.note("fed", source, made)));
    }

    /** The first of every fourth burst, which the small ones must not overtake. */
    private byte[] oftenLarge(Token token) {
        return token.payload(
                token.number() % (4 * burst) == 0 ? LARGE_BYTES + token.number() * 997 % (LARGE_BYTES / 2) : 0);
    }
}
