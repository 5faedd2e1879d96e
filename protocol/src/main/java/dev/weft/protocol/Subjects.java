package dev.weft.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.fabric.Text;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The rules for subjects and patterns: up to 255 bytes of UTF-8, in tokens separated by dots, with no spaces or control
 * characters. In a pattern the token {@code *} matches any one token, and a last token {@code >} one or more.
 */
public final class Subjects {
    public static final int MAX_LENGTH = 255;
    public static final byte SEPARATOR = '.';
    public static final byte ANY_TOKEN = '*';
    public static final byte ANY_REST = '>';

    private Subjects() {}

    /**
     * The bytes of a subject to publish to.
     *
     * @throws IllegalArgumentException with the cause and the remedy, if it is no subject
     */
    public static byte[] requireSubject(String subject) {
        return require(subject, false);
    }

    /**
     * The bytes of a pattern to subscribe to.
     *
     * @throws IllegalArgumentException with the cause and the remedy, if it is no pattern
     */
    public static byte[] requirePattern(String pattern) {
        return require(pattern, true);
    }

    /** Checks a subject or pattern that came from the other end. */
    public static void verify(byte[] name, int length, boolean isPattern) {
        String fault = fault(name, length, isPattern);
        if (fault != null) {
            throw new ProtocolException(describe(new String(name, 0, length, UTF_8), isPattern, fault));
        }
    }

    /** Whether a valid pattern matches a valid subject. */
    public static boolean matches(byte[] pattern, byte[] subject) {
        return matches(pattern, subject, subject.length);
    }

    /** Likewise, for a subject in the first {@code length} bytes. */
    public static boolean matches(byte[] pattern, byte[] subject, int length) {
        int patternAt = 0;
        int subjectAt = 0;
        while (patternAt < pattern.length && subjectAt < length) {
            if (pattern[patternAt] == ANY_REST) {
                return true;
            }
            int patternEnd = tokenEnd(pattern, patternAt, pattern.length);
            int subjectEnd = tokenEnd(subject, subjectAt, length);
            if (pattern[patternAt] != ANY_TOKEN
                    && !Arrays.equals(pattern, patternAt, patternEnd, subject, subjectAt, subjectEnd)) {
                return false;
            }
            patternAt = patternEnd + 1;
            subjectAt = subjectEnd + 1;
        }
        return patternAt > pattern.length && subjectAt > length;
    }

    /** Whether every subject that matches the inner pattern matches the outer one. */
    public static boolean covers(byte[] outer, byte[] inner) {
        return compare(outer, inner, false);
    }

    /** Whether some subject matches both patterns. */
    public static boolean overlap(byte[] one, byte[] other) {
        return compare(one, other, true);
    }

    /** The index just past the token that starts at {@code start}. */
    public static int tokenEnd(byte[] name, int start, int length) {
        int end = start;
        while (end < length && name[end] != SEPARATOR) {
            end++;
        }
        return end;
    }

    private static boolean compare(byte[] left, byte[] right, boolean eitherMayBeWider) {
        int leftAt = 0;
        int rightAt = 0;
        while (leftAt < left.length && rightAt < right.length) {
            if (left[leftAt] == ANY_REST || right[rightAt] == ANY_REST) {
                return left[leftAt] == ANY_REST || eitherMayBeWider;
            }
            int leftEnd = tokenEnd(left, leftAt, left.length);
            int rightEnd = tokenEnd(right, rightAt, right.length);
            boolean isWild = left[leftAt] == ANY_TOKEN || (eitherMayBeWider && right[rightAt] == ANY_TOKEN);
            if (!isWild && !Arrays.equals(left, leftAt, leftEnd, right, rightAt, rightEnd)) {
                return false;
            }
            leftAt = leftEnd + 1;
            rightAt = rightEnd + 1;
        }
        return leftAt > left.length && rightAt > right.length;
    }

    private static byte[] require(String name, boolean isPattern) {
        byte[] bytes = name.getBytes(UTF_8);
        boolean lossless = !hasQuestionMark(bytes) || new String(bytes, UTF_8).equals(name);
        String fault = lossless ? fault(bytes, bytes.length, isPattern) : "is not valid Unicode. Remove the stray half";
        if (fault != null) {
            throw new IllegalArgumentException(describe(name, isPattern, fault));
        }
        return bytes;
    }

    /** That is what encoding makes of half a surrogate pair. */
    private static boolean hasQuestionMark(byte[] name) {
        for (byte next : name) {
            if (next == '?') {
                return true;
            }
        }
        return false;
    }

    private static String describe(String name, boolean isPattern, String fault) {
        return "The " + (isPattern ? "subject pattern " : "subject ") + Text.quoted(name) + " " + fault + ".";
    }

    private static @Nullable String fault(byte[] name, int length, boolean isPattern) {
        if (length > MAX_LENGTH) {
            return "has " + length + " bytes. Shorten it to " + MAX_LENGTH + " or fewer";
        }
        boolean ascii = true;
        int tokenStart = 0;
        for (int i = 0; i <= length; i++) {
            byte next = i == length ? SEPARATOR : name[i];
            if (next == SEPARATOR) {
                if (i == tokenStart) {
                    return "has an empty token. Write names with single dots between them, like orders.eu";
                }
                tokenStart = i + 1;
            } else if (next == ANY_TOKEN || next == ANY_REST) {
                if (!isPattern) {
                    return "has a wildcard. Publish to one exact subject, like orders.eu";
                }
                boolean last = i + 1 == length;
                if (i != tokenStart || !(last || (next == ANY_TOKEN && name[i + 1] == SEPARATOR))) {
                    return "has a misplaced wildcard. Use * as a whole token, and > only as the whole last token";
                }
            } else if (next < 0) {
                ascii = false;
            } else if (next <= ' ' || next == 0x7F) {
                return "has a space or a control character. Remove it, or put a dot or a hyphen in its place";
            }
        }
        return ascii || isUtf8(name, length) ? null : "is not UTF-8. Encode it as UTF-8";
    }

    private static boolean isUtf8(byte[] name, int length) {
        byte[] again = new String(name, 0, length, UTF_8).getBytes(UTF_8);
        return Arrays.equals(name, 0, length, again, 0, again.length);
    }
}
