package dev.weft.protocol;

import java.util.List;

/** The subjects that match an allowed pattern and no denied one. The patterns are valid, and never change. */
public record SubjectRules(List<byte[]> allowed, List<byte[]> denied) {
    public static final SubjectRules ALL = new SubjectRules(List.of(new byte[] {Subjects.ANY_REST}), List.of());

    /** How many patterns each list may have. */
    public static final int MAX_PATTERNS = 256;

    public boolean permitsAll() {
        return denied.isEmpty() && allowed.stream().anyMatch(pattern -> pattern[0] == Subjects.ANY_REST);
    }

    /** For a subject in the first {@code length} bytes. Allocates nothing. */
    public boolean permits(byte[] subject, int length) {
        return anyMatches(allowed, subject, length) && !anyMatches(denied, subject, length);
    }

    /** Whether the pattern lies within one that is allowed, and not within one that is denied. */
    public boolean admits(byte[] pattern) {
        return allowed.stream().anyMatch(each -> Subjects.covers(each, pattern))
                && denied.stream().noneMatch(each -> Subjects.covers(each, pattern));
    }

    public boolean deniesPartOf(byte[] pattern) {
        return denied.stream().anyMatch(each -> Subjects.overlap(each, pattern));
    }

    private static boolean anyMatches(List<byte[]> patterns, byte[] subject, int length) {
        for (int i = 0; i < patterns.size(); i++) {
            if (Subjects.matches(patterns.get(i), subject, length)) {
                return true;
            }
        }
        return false;
    }
}
