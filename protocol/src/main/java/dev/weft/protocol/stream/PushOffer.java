package dev.weft.protocol.stream;

import dev.weft.protocol.Subjects;
import org.jspecify.annotations.Nullable;

/**
 * A consumer that pushes its messages to the subscribers of a subject. Its store tells the mesh so by listening to a reserved subject that has
 * all three names. The gateway of a subscriber then asks for the messages in that one's name, so nobody gets them who may not read the stream.
 */
public record PushOffer(String stream, String consumer, String subject) {
    private static final String PREFIX = StreamSubjects.PREFIX + "push.";

    /** Null for any other reserved subject. */
    public static @Nullable PushOffer of(String reserved) {
        String[] names = reserved.startsWith(PREFIX)
                ? reserved.substring(PREFIX.length()).split("\\.", 3)
                : new String[0];
        return names.length == 3 ? new PushOffer(names[0], names[1], names[2]) : null;
    }

    /** Throws an {@link IllegalArgumentException} if the subject is none, or is too long. */
    public String reserved() {
        String names = PREFIX + stream + "." + consumer + ".";
        if (Subjects.requireSubject(subject).length > Subjects.MAX_LENGTH - names.length()) {
            throw new IllegalArgumentException("The deliver subject is too long. With these names it may have "
                    + (Subjects.MAX_LENGTH - names.length()) + " bytes.");
        }
        return names + subject;
    }
}
