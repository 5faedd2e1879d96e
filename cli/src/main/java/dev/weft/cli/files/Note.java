package dev.weft.cli.files;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.Weft;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * What a sender and its receivers tell each other. All but a piece's bytes is in headers, so that it fits any {@code
 * max-message}.
 *
 * @param id of the transfer, or in an answer of the receiver
 * @param name of the file, or in an answer of the receiver. Like the detail, it is another process's text
 * @param bytes a size or a position in the file
 * @param detail a checksum or a reason
 */
record Note(Kind kind, String id, String name, long bytes, String detail) {
    /** How often a note that stands for a state is repeated. That shows life too, and makes up for one that is lost. */
    static final Duration BEAT = Duration.ofMillis(250);

    private static final int MAX_TEXT_LENGTH = 1024;
    private static final Pattern ID = Pattern.compile("[0-9a-f-]{36}");
    private static final Pattern BYTES = Pattern.compile("[0-9]{1,18}");

    enum Kind {
        /** On the subject of offers: receivers may join for a file of this name and size. */
        OFFER,
        /** Likewise: it is too late to join. */
        SENDING,
        /** Likewise: the sender has ended. */
        CLOSED,
        /** On the subject of pieces: the body belongs at this position. */
        PIECE,
        /** Likewise: that was all, and this is its checksum. */
        END,
        /** On the subject of answers: the receiver has joined, and has this much. */
        RECEIVING,
        /** Likewise: a file with this checksum is on disk under its name. */
        STORED,
        /** Likewise: it will not be, for this reason. */
        FAILED
    }

    static String newId() {
        return UUID.randomUUID().toString();
    }

    /** Null if the message is no note, since anyone may publish to these subjects. */
    static @Nullable Note of(Message message) {
        Map<String, String> headers = message.headers();
        String id = headers.getOrDefault("id", "");
        String bytes = headers.getOrDefault("bytes", "");
        if (ID.matcher(id).matches() && BYTES.matcher(bytes).matches()) {
            for (Kind kind : Kind.values()) {
                if (kind.name().equals(headers.get("weft-file"))) {
                    return new Note(kind, id, text(headers, "name"), Long.parseLong(bytes), text(headers, "detail"));
                }
            }
        }
        return null;
    }

    Payload payload(ByteBuffer... body) {
        return Payload.of(body)
                .withHeaders(Map.of(
                        "weft-file",
                        kind.name(),
                        "id",
                        id,
                        "name",
                        name,
                        "bytes",
                        Long.toString(bytes),
                        "detail",
                        detail));
    }

    /** Publishes the supplier's note at each beat, until it is cancelled. */
    static Mono<Void> repeat(Weft weft, String subject, Supplier<Note> note) {
        return Mono.defer(() -> weft.publish(subject, note.get().payload()))
                .then(Mono.delay(BEAT))
                .repeat()
                .then();
    }

    private static String text(Map<String, String> headers, String name) {
        String text = headers.getOrDefault(name, "");
        return text.substring(0, Math.min(text.length(), MAX_TEXT_LENGTH));
    }
}
