package dev.weft.client.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.internal.message.HeaderCodec;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StoredMessage;
import dev.weft.client.stream.Streams;
import dev.weft.protocol.Wire;
import dev.weft.protocol.stream.ManageRequest;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.StoreHeaders;
import dev.weft.protocol.stream.StreamFacts;
import dev.weft.protocol.stream.StreamSubjects;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import reactor.core.publisher.Mono;

/** Makes dead letters of messages, and messages of dead letters again. */
final class DeadLetters {
    private static final String ORIGIN = "weft-origin";
    private static final String ORIGIN_ID = "weft-origin-id";
    private static final String CAUSE = "weft-cause";
    private static final String ATTEMPTS = "weft-attempts";
    private static final int MAX_CAUSE_LENGTH = 1000;

    /** For the headers that a letter and its redrive add. */
    private static final int HEADROOM = 5 * 1024;

    private DeadLetters() {}

    /** Under the member's own permissions. */
    static Mono<Void> bury(Verdicts member, StoredMessage stored, String subject, String cause, int attempts) {
        Message message = stored.message();
        Map<String, String> headers = new LinkedHashMap<>(message.headers());
        String lacking = "";
        while (HeaderCodec.encode(headers).length > Wire.MAX_HEADERS_LENGTH - HEADROOM) {
            headers.entrySet()
                    .remove(Collections.max(
                            headers.entrySet(),
                            Comparator.comparingInt(header -> header.getValue().length())));
            lacking = "Its longest headers are left out. ";
        }
        String id = headers.get(Streams.ID);
        if (id != null && id.length() <= StoreHeaders.MAX_ID_LENGTH) {
            headers.putIfAbsent(ORIGIN_ID, id);
        }
        headers.put(
                ORIGIN,
                member.stream + " " + member.options.name() + " " + stored.sequence() + " " + message.subject());
        headers.put(CAUSE, lacking + cause.substring(0, Math.min(cause.length(), MAX_CAUSE_LENGTH)));
        headers.put(ATTEMPTS, Integer.toString(attempts));
        headers.put(Streams.ID, letterId(member, stored, subject));
        return member.streams
                .publish(subject, Payload.of(message.payload(), HeaderCodec.encode(headers)))
                .then()
                .onErrorMap(
                        WeftException.class,
                        error -> new WeftException(
                                error.reason(),
                                "Message " + stored.sequence() + " cannot become a dead letter, and stays. "
                                        + error.getMessage(),
                                error));
    }

    /** Each letter goes once its message is stored again, under an id that makes a second try harmless. Gives their number. */
    static Mono<Long> redrive(Calls calls, StreamFacts letters, String stream, String consumer) {
        String origin = stream + " " + consumer + " ";
        String name = letters.config().name();
        return Reading.of(calls, name, letters.id(), Read.fromStart().untilEnd().onGap(gap -> {}))
                .filter(letter -> letter.message()
                        .headers()
                        .getOrDefault(ORIGIN, "")
                        .matches(Pattern.quote(origin) + "[0-9]+ .+"))
                .concatMap(letter -> calls.ask(
                                Calls.Target.stream(stream),
                                StreamSubjects.MANAGE + stream,
                                requestOf(letters.id(), letter, consumer))
                        .then(calls.manage(
                                name,
                                new ManageRequest.Purge(letters.id(), ">", letter.sequence(), letter.sequence() + 1))))
                .count();
    }

    private static Payload requestOf(long streamId, StoredMessage letter, String consumer) {
        Map<String, String> own = letter.message().headers();
        var headers = new LinkedHashMap<String, String>();
        headers.put(ManageRequest.REDRIVE_CONSUMER, consumer);
        headers.put(
                ManageRequest.REDRIVE_SUBJECT,
                Objects.requireNonNull(own.get(ORIGIN)).split(" ", 4)[3]);
        headers.putAll(own);
        headers.keySet().removeAll(Set.of(ORIGIN, CAUSE, ATTEMPTS));
        headers.put(Streams.ID, "redrive:" + Long.toHexString(streamId) + ":" + letter.sequence());
        return Payload.of(letter.message().payload(), HeaderCodec.encode(headers));
    }

    /**
     * Names the message that failed first, and who buries it where. So it is harmless if two members do this, and dead letters that
     * come back to their consumers cannot breed for ever. A consumer that is reset or made anew is another, since its earlier letter may have gone.
     */
    private static String letterId(Verdicts member, StoredMessage stored, String subject) {
        Message message = stored.message();
        String id = message.headers().getOrDefault(Streams.ID, "");
        boolean isLetter = message.headers().containsKey(ORIGIN)
                && id.endsWith("@" + digest(message.subject()))
                && id.contains("/");
        Reply.Joined joined = member.joined();
        String first = isLetter
                ? id.substring(0, id.indexOf('/'))
                : Long.toHexString(joined.streamId()) + ":" + stored.sequence();
        return first + "/" + digest(joined.streamId() + " " + joined.consumerId() + " " + joined.resetToken()) + "@"
                + digest(subject);
    }

    private static UUID digest(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8));
    }
}
