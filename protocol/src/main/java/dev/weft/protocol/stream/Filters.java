package dev.weft.protocol.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.protocol.Subjects;
import java.util.List;
import java.util.stream.Stream;

/** A consumer's filter is one pattern, or several with spaces between them. A message must match any. */
public final class Filters {
    public static final String ALL = ">";
    public static final int MAX_PATTERNS = 1024;

    private static final int MAX_BYTES = 16 * 1024;

    private Filters() {}

    /** Throws an {@link IllegalArgumentException} if it is no filter. */
    public static List<byte[]> patternsOf(String filter) {
        if (filter.indexOf(' ') < 0) {
            return List.of(Subjects.requirePattern(filter));
        } else if (filter.getBytes(UTF_8).length > MAX_BYTES) {
            throw new IllegalArgumentException(
                    "The filters take over " + MAX_BYTES + " bytes. Use wildcards, or several consumers.");
        }
        return Stream.of(filter.split(" ", -1)).map(Subjects::requirePattern).toList();
    }

    public static boolean matches(List<byte[]> patterns, byte[] subject) {
        for (int i = 0; i < patterns.size(); i++) {
            if (Subjects.matches(patterns.get(i), subject)) {
                return true;
            }
        }
        return false;
    }

    public static boolean overlap(String one, String other) {
        List<byte[]> others = patternsOf(other);
        return patternsOf(one).stream()
                .anyMatch(pattern -> others.stream().anyMatch(each -> Subjects.overlap(pattern, each)));
    }
}
