package dev.weft.protocol.stream;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.weft.fabric.Text;
import dev.weft.protocol.Subjects;
import java.util.Arrays;
import java.util.regex.Pattern;

/** The subjects on which stores are asked. They are reserved: only a pattern that itself begins so matches them. */
public final class StreamSubjects {
    public static final String PREFIX = "$stream.";

    /** Followed by the subject of a durable message, whose permission it needs. */
    public static final String PUT = PREFIX + "put.";

    // Followed by a stream's name.
    public static final String USE = PREFIX + "use.";
    public static final String MANAGE = PREFIX + "manage.";
    public static final String ADD = PREFIX + "add.";

    public static final String LIST = PREFIX + "list";
    public static final String FIND = PREFIX + "find";

    public static final int MAX_CAPTURED_LENGTH = Subjects.MAX_LENGTH - PUT.length();

    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_-]{0,63}");
    private static final byte[] PREFIX_BYTES = PREFIX.getBytes(US_ASCII);
    private static final byte[] PUT_BYTES = PUT.getBytes(US_ASCII);

    private StreamSubjects() {}

    /** For a subject or pattern in the first {@code length} bytes. */
    public static boolean isReserved(byte[] name, int length) {
        return length > 0 && name[0] == '$' && startsWith(name, length, PREFIX_BYTES);
    }

    /** Whether a pattern applies at all to the subject or pattern in the first {@code length} bytes: no wildcard matches a reserved one. */
    public static boolean isSameKind(byte[] pattern, byte[] name, int length) {
        return isReserved(pattern, pattern.length) == isReserved(name, length);
    }

    public static boolean isPut(byte[] subject, int length) {
        return startsWith(subject, length, PUT_BYTES);
    }

    public static boolean isName(String name) {
        return NAME.matcher(name).matches();
    }

    /** Of a stream or a consumer. Throws an {@link IllegalArgumentException} if it is none. */
    public static String requireName(String name) {
        if (!isName(name)) {
            throw new IllegalArgumentException(notAName(name));
        }
        return name;
    }

    /** For people. */
    public static String notAName(String name) {
        return "The name " + Text.quoted(name)
                + " cannot be used. Choose 1 to 64 ASCII letters, digits, _ and -, with no - in front.";
    }

    /** For a valid subject or pattern. */
    public static boolean canCapture(byte[] name) {
        return name.length <= MAX_CAPTURED_LENGTH && !isReserved(name, name.length);
    }

    /** The subject that follows {@link #PUT}. */
    public static byte[] subjectOfPut(byte[] subject) {
        return Arrays.copyOfRange(subject, PUT_BYTES.length, subject.length);
    }

    private static boolean startsWith(byte[] name, int length, byte[] prefix) {
        return length > prefix.length && Arrays.equals(name, 0, prefix.length, prefix, 0, prefix.length);
    }

    /** What a client may not do if it may not send to this subject, and the remedy. It follows "may not". */
    public static String denial(String subject) {
        String rest = Text.quoted(subject.replaceFirst("^\\$stream\\.(put|use|manage|add)\\.", ""));
        if (subject.startsWith(USE)) {
            return "read the stream " + rest + ". Check the name, or grant 'read-streams' in the broker's permissions.";
        }
        if (subject.startsWith(MANAGE) || subject.startsWith(ADD)) {
            return "manage the stream " + rest
                    + ". Check the name, or grant 'manage-streams' in the broker's permissions.";
        }
        return subject.equals(LIST)
                ? "list the streams. Grant 'read-streams' for * in the broker's permissions."
                : "send to " + rest + ". Check the subject, or change the broker's permissions.";
    }
}
