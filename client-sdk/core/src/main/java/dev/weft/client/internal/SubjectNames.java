package dev.weft.client.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.protocol.MessageView;
import dev.weft.protocol.Subjects;
import org.agrona.collections.Hashing;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** The strings of the subjects that came lately, so that a message to one of them allocates none. */
final class SubjectNames {
    private static final int PLACES = 1024;

    private final @Nullable String[] names = new String[PLACES];
    private final UnsafeBuffer bytes = new UnsafeBuffer(new byte[Subjects.MAX_LENGTH]);
    private int length;
    private String latest = "";

    String subjectOf(MessageView message) {
        if (!message.hasSubject(bytes.byteArray(), length)) {
            length = message.subjectLength();
            message.copySubject(bytes.byteArray());
            latest = lookUp(bytes.byteArray());
        }
        return latest;
    }

    /** Only ASCII is ever found again. Each name may be in one of two places, so that a collision does not always miss. */
    private String lookUp(byte[] subject) {
        int hash = 0;
        for (int i = 0; i < length; i++) {
            hash = 31 * hash + subject[i];
        }
        int place = Hashing.hash(hash, PLACES - 1);
        for (int way = 0; way < 2; way++) {
            String name = names[place ^ way];
            if (name != null && name.hashCode() == hash && isSpelt(name, subject)) {
                return name;
            }
        }
        String name = new String(subject, 0, length, UTF_8);
        names[place ^ 1] = names[place];
        names[place] = name;
        return name;
    }

    private boolean isSpelt(String name, byte[] subject) {
        int same = 0;
        while (same < length && same < name.length() && name.charAt(same) == subject[same]) {
            same++;
        }
        return same == length && same == name.length();
    }
}
