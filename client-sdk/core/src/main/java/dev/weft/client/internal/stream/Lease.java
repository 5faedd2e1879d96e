package dev.weft.client.internal.stream;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.StoredMessage;
import dev.weft.client.stream.Streams;
import java.time.Duration;
import reactor.core.publisher.Mono;

/** A message that one member has for now. */
record Lease(Member member, long streamId, StoredMessage stored, int attempt) implements Delivery {
    private static final String ORIGIN = "weft-origin";
    private static final int MAX_DOUBLINGS = 30;

    @Override
    public Mono<Void> ack() {
        return tell(Verdict.ACK, Duration.ZERO);
    }

    @Override
    public Mono<Void> retry() {
        Consume options = member.options;
        if (attempt >= options.maxAttempts()) {
            return reject();
        }
        Duration backoff = options.firstBackoff().multipliedBy(1L << Math.min(MAX_DOUBLINGS, attempt - 1));
        return tell(Verdict.WAIT, backoff.compareTo(options.longestBackoff()) < 0 ? backoff : options.longestBackoff());
    }

    @Override
    public Mono<Void> reject() {
        String subject = member.options.deadLetter();
        return subject == null ? ack() : Mono.defer(() -> bury(subject)).then(ack());
    }

    @Override
    public Mono<Void> extend() {
        return tell(Verdict.WAIT, member.options.ackWait());
    }

    Mono<Void> giveBack() {
        return tell(Verdict.RETURN, Duration.ZERO);
    }

    /** Under the member's own permissions. The id makes it harmless if two members do this. */
    private Mono<Void> bury(String subject) {
        Message message = message();
        String consumer = member.options.name();
        Payload letter = Payload.of(message.payload())
                .withHeaders(message.headers())
                .withHeader(ORIGIN, member.stream + " " + consumer + " " + stored.sequence() + " " + message.subject())
                .withHeader(Streams.ID, Long.toHexString(streamId) + ":" + consumer + ":" + stored.sequence());
        return member.streams
                .publish(subject, letter)
                .then()
                .onErrorMap(
                        WeftException.class,
                        error -> new WeftException(
                                error.reason(),
                                "Message " + stored.sequence() + " cannot become a dead letter, and stays. "
                                        + error.getMessage(),
                                error));
    }

    private Mono<Void> tell(Verdict verdict, Duration time) {
        return member.verdicts.send(verdict, streamId, stored.sequence(), time);
    }
}
