package dev.weft.client.internal.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.protocol.MessageView;
import org.jspecify.annotations.Nullable;

/** The strings of the subjects that came lately, so that a message to one of them allocates none. */
public final class SubjectNames {
    private static final int PLACES = 8192;

    private final @Nullable Name[] names = new Name[PLACES];

    /** Apart from the names, so that a miss does not fetch them from memory. */
    private final long[] hashes = new long[PLACES];

    private Name latest = new Name(new byte[0], "");

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Name(byte[] bytes, String text) {}

    public String subjectOf(MessageView message) {
        if (!message.hasSubject(latest.bytes, latest.bytes.length)) {
            latest = lookUp(message);
        }
        return latest.text;
    }

    /** Each name may be in one of two places, so that a collision does not always miss. */
    private Name lookUp(MessageView message) {
        long hash = message.subjectHash();
        int place = (int) hash & (PLACES - 1);
        for (int way = 0; way < 2; way++) {
            Name name = hashes[place ^ way] == hash ? names[place ^ way] : null;
            if (name != null && message.hasSubject(name.bytes, name.bytes.length)) {
                return name;
            }
        }
        var bytes = new byte[message.subjectLength()];
        message.copySubject(bytes);
        var name = new Name(bytes, new String(bytes, UTF_8));
        if (names[place] != null) {
            names[place ^ 1] = names[place];
            hashes[place ^ 1] = hashes[place];
        }
        hashes[place] = hash;
        names[place] = name;
        return name;
    }
}
