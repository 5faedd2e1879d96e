package dev.weft.nats.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.Bytes;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Maps subjects between NATS and Weft. In NATS a {@code *} or {@code >} that is no wildcard is a plain character, which Weft's subjects cannot
 * have. So they have U+F02A and U+F03E in their places, from Unicode's private area.
 */
public final class NatsSubjects {
    private static final String STAR = bytesOf("\uF02A");
    private static final String ANGLE = bytesOf("\uF03E");
    private static final byte LEAD = (byte) STAR.charAt(0);
    private static final byte DELETE = 0x7F;

    private NatsSubjects() {}

    /**
     * Is null for what is no subject or pattern in NATS either.
     *
     * @throws ProtocolException for one that is beyond Weft's limits
     */
    public static byte @Nullable [] toWeft(Bytes name, boolean isPattern) {
        byte[] bytes = name.copy();
        boolean isPlain = bytes.length <= Subjects.MAX_LENGTH;
        byte last = Subjects.SEPARATOR;
        for (byte next : bytes) {
            if (next == Subjects.SEPARATOR && last == Subjects.SEPARATOR) {
                return null;
            }
            isPlain &= next > ' ' && next != Subjects.ANY_TOKEN && next != Subjects.ANY_REST && next != DELETE;
            last = next;
        }
        byte[] mapped = last == Subjects.SEPARATOR ? null : isPlain ? bytes : escape(bytes, isPattern);
        if (mapped != null && !isPlain) {
            Subjects.verify(mapped, mapped.length, isPattern);
        }
        return mapped;
    }

    public static Bytes toNats(Bytes subject) {
        for (int i = subject.offset(); i < subject.limit(); i++) {
            if (subject.array()[i] == LEAD) {
                String text = new String(subject.copy(), ISO_8859_1);
                return Bytes.of(text.replace(STAR, "*").replace(ANGLE, ">").getBytes(ISO_8859_1));
            }
        }
        return subject;
    }

    /** Whether a token is a wildcard, which a pedantic client wants to be told of when it publishes. */
    public static boolean hasWildcard(Bytes subject) {
        return tokensOf(subject.copy()).stream().anyMatch(token -> token.equals("*") || token.equals(">"));
    }

    private static byte @Nullable [] escape(byte[] name, boolean isPattern) {
        List<String> tokens = tokensOf(name);
        if (isPattern && tokens.subList(0, tokens.size() - 1).contains(">")) {
            return null;
        }
        return tokens.stream()
                .map(token -> isPattern && token.length() == 1
                        ? token
                        : token.replace("*", STAR).replace(">", ANGLE))
                .collect(Collectors.joining("."))
                .getBytes(ISO_8859_1);
    }

    private static List<String> tokensOf(byte[] name) {
        return List.of(new String(name, ISO_8859_1).split("\\.", -1));
    }

    private static String bytesOf(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }
}
