package dev.weft.protocol;

import dev.weft.protocol.stream.StreamSubjects;
import java.util.Arrays;
import java.util.List;

/** The subjects that match an allowed pattern and no denied one. A {@linkplain StreamSubjects reserved} one needs a reserved pattern. */
public record SubjectRules(List<byte[]> allowed, List<byte[]> denied) {
    public static final SubjectRules ALL = new SubjectRules(
            List.of(Subjects.requirePattern(">"), Subjects.requirePattern(StreamSubjects.PREFIX + ">")), List.of());

    /** How many patterns each list may have, those for streams included. */
    public static final int MAX_PATTERNS = 2048;

    public boolean permitsAll() {
        return denied.isEmpty() && ALL.allowed.stream().allMatch(this::admits);
    }

    /** For a subject in the first {@code length} bytes. */
    public boolean permits(byte[] subject, int length) {
        if (StreamSubjects.isPut(subject, length)) {
            byte[] inner = Arrays.copyOfRange(subject, StreamSubjects.PUT.length(), length);
            return permits(inner, inner.length);
        }
        return anyMatches(allowed, subject, length) && !anyMatches(denied, subject, length);
    }

    /** Whether the pattern lies within one that is allowed, and not within one that is denied. */
    public boolean admits(byte[] pattern) {
        return anyCovers(allowed, pattern) && !anyCovers(denied, pattern);
    }

    /** True only if it permits all that the other does. It may be false even so. */
    public boolean includes(SubjectRules other) {
        return other.allowed.stream().allMatch(pattern -> anyCovers(allowed, pattern))
                && denied.stream().allMatch(pattern -> anyCovers(other.denied, pattern));
    }

    public boolean isSameAs(SubjectRules other) {
        return Arrays.deepEquals(allowed.toArray(), other.allowed.toArray())
                && Arrays.deepEquals(denied.toArray(), other.denied.toArray());
    }

    public boolean deniesPartOf(byte[] pattern) {
        return denied.stream().anyMatch(each -> Subjects.overlap(each, pattern));
    }

    private static boolean anyCovers(List<byte[]> patterns, byte[] pattern) {
        return patterns.stream()
                .anyMatch(each ->
                        StreamSubjects.isSameKind(each, pattern, pattern.length) && Subjects.covers(each, pattern));
    }

    private static boolean anyMatches(List<byte[]> patterns, byte[] subject, int length) {
        for (int i = 0; i < patterns.size(); i++) {
            if (StreamSubjects.isSameKind(patterns.get(i), subject, length)
                    && Subjects.matches(patterns.get(i), subject, length)) {
                return true;
            }
        }
        return false;
    }
}
