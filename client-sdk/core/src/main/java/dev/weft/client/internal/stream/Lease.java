package dev.weft.client.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.StoredMessage;
import dev.weft.client.stream.Streams;
import java.time.Duration;
import java.util.UUID;
import reactor.core.publisher.Mono;

/** A message that one member has for now. */
record Lease(ConsumerMember member, Verdicts verdicts, StoredMessage stored, int attempt) implements Delivery {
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

    /** Under the member's own permissions. */
    private Mono<Void> bury(String subject) {
        Message message = message();
        String consumer = member.options.name();
        Payload letter = Payload.of(message.payload())
                .withHeaders(message.headers())
                .withHeader(ORIGIN, member.stream + " " + consumer + " " + stored.sequence() + " " + message.subject())
                .withHeader(Streams.ID, letterId(consumer, subject));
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

    /**
     * Names the message that failed first, and who buries it where. So it is harmless if two members do this, and dead letters that
     * come back to their consumers cannot breed for ever.
     */
    private String letterId(String consumer, String subject) {
        String id = message().headers().getOrDefault(Streams.ID, "");
        String ending = "@" + digest(message().subject());
        boolean isLetter = message().headers().containsKey(ORIGIN) && id.endsWith(ending) && id.contains("/");
        String first = isLetter
                ? id.substring(0, id.indexOf('/'))
                : Long.toHexString(verdicts.membership.streamId()) + ":" + stored.sequence();
        return first + "/" + digest(member.stream + " " + consumer) + "@" + digest(subject);
    }

    private static UUID digest(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8));
    }

    private Mono<Void> tell(Verdict verdict, Duration time) {
        return verdicts.send(verdict, stored.sequence(), time);
    }
}
