package dev.weft.protocol.stream;

import dev.weft.fabric.Text;
import dev.weft.protocol.Subjects;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * A stream's settings. A value that cannot work is refused with an {@link IllegalArgumentException}. A limit of zero is none.
 *
 * @param refusesWhenFull whether the limits of size and count refuse new messages, rather than drop old ones
 * @param idWindowMs for how long a message's id tells a repeat
 */
public record StreamConfig(
        String name,
        List<String> subjects,
        long maxAgeMs,
        long maxBytes,
        int replicas,
        boolean sync,
        long maxMessages,
        long maxPerSubject,
        Keeping keeping,
        boolean refusesWhenFull,
        long idWindowMs,
        StreamRules rules) {
    public static final long DEFAULT_ID_WINDOW_MS = TimeUnit.MINUTES.toMillis(10);
    public static final long LONGEST_MS = TimeUnit.DAYS.toMillis(36_500);

    private static final int MAX_SUBJECTS = 128;
    private static final int MAX_SUBJECTS_BYTES = 4096;
    private static final long SHORTEST_MS = 100;

    /** Whether consumers end a message's time in the stream. */
    public enum Keeping {
        LIMITS,
        WORK_QUEUE,
        INTEREST
    }

    public StreamConfig {
        StreamSubjects.requireName(name);
        subjects = List.copyOf(subjects);
        requireSubjects(subjects);
        require(
                maxAgeMs == 0 || (maxAgeMs >= SHORTEST_MS && maxAgeMs <= LONGEST_MS),
                "The greatest age is out of range. Set it from 100 ms to 100 years.");
        require(
                idWindowMs >= SHORTEST_MS && idWindowMs <= LONGEST_MS,
                "The time for which ids are kept is out of range. Set it from 100 ms to 100 years.");
        require(maxBytes >= 0, "The greatest size is " + maxBytes + ". Make it zero or more.");
        require(
                maxMessages >= 0 && maxPerSubject >= 0,
                "A greatest number of messages is negative. Make it zero or more.");
        require(
                replicas == 1 || replicas == 3 || replicas == 5,
                "There cannot be " + replicas + " replicas. Choose 1, 3 or 5.");
        require(replicas == 1 || sync, "A replicated stream always syncs. Leave out one of the two settings.");
    }

    /** With the other settings at their defaults. */
    public static StreamConfig of(
            String name, List<String> subjects, long maxAgeMs, long maxBytes, int replicas, boolean sync) {
        return new StreamConfig(
                name,
                subjects,
                maxAgeMs,
                maxBytes,
                replicas,
                sync,
                0,
                0,
                Keeping.LIMITS,
                false,
                DEFAULT_ID_WINDOW_MS,
                StreamRules.NONE);
    }

    public static IllegalArgumentException wrongNumberOfPatterns(int count) {
        return new IllegalArgumentException(
                "A stream has " + count + " patterns. Give it from 1 to " + MAX_SUBJECTS + ".");
    }

    public StreamConfig renamed(String newName, List<String> newSubjects) {
        return new StreamConfig(
                newName,
                newSubjects,
                maxAgeMs,
                maxBytes,
                replicas,
                sync,
                maxMessages,
                maxPerSubject,
                keeping,
                refusesWhenFull,
                idWindowMs,
                rules);
    }

    /** Replicas bring syncing with them. */
    public StreamConfig withReplicas(int count) {
        return new StreamConfig(
                name,
                subjects,
                maxAgeMs,
                maxBytes,
                count,
                sync || count > 1,
                maxMessages,
                maxPerSubject,
                keeping,
                refusesWhenFull,
                idWindowMs,
                rules);
    }

    public StreamConfig withRules(StreamRules changed) {
        return new StreamConfig(
                name,
                subjects,
                maxAgeMs,
                maxBytes,
                replicas,
                sync,
                maxMessages,
                maxPerSubject,
                keeping,
                refusesWhenFull,
                idWindowMs,
                changed);
    }

    /** Whether a stream that has these settings is what somebody asks for. One who knows of no rules takes any. */
    public boolean satisfies(StreamConfig wanted) {
        return equals(wanted.rules.equals(StreamRules.NONE) ? wanted.withRules(rules) : wanted);
    }

    /** Whether a message may replace the others of its subject, or all. */
    public boolean allowsRollUp(boolean ofAll) {
        return rules.rollUps() == StreamRules.RollUps.ANY
                || (rules.rollUps() == StreamRules.RollUps.OF_LIMITED_SUBJECTS && maxPerSubject > 0 && !ofAll);
    }

    public List<byte[]> patterns() {
        return subjects.stream().map(Subjects::requirePattern).toList();
    }

    /** Whether it captures some subject that matches this one, or this pattern. */
    public boolean overlaps(String pattern) {
        return overlap(patterns(), Subjects.requirePattern(pattern));
    }

    private static void requireSubjects(List<String> subjects) {
        if (subjects.size() > MAX_SUBJECTS) {
            throw wrongNumberOfPatterns(subjects.size());
        }
        List<byte[]> patterns = subjects.stream().map(Subjects::requirePattern).toList();
        require(
                patterns.stream().mapToInt(pattern -> pattern.length + 1).sum() <= MAX_SUBJECTS_BYTES,
                "The patterns take over " + MAX_SUBJECTS_BYTES + " bytes. Use wildcards, or several streams.");
        for (int i = 0; i < subjects.size(); i++) {
            byte[] pattern = patterns.get(i);
            String quoted = Text.quoted(subjects.get(i));
            require(
                    StreamSubjects.canCapture(pattern),
                    "A stream cannot capture " + quoted + ". Choose a pattern of up to "
                            + StreamSubjects.MAX_CAPTURED_LENGTH + " bytes that does not begin with "
                            + StreamSubjects.PREFIX);
            require(
                    !overlap(patterns.subList(0, i), pattern),
                    "The pattern " + quoted + " overlaps another of the stream's. Leave one out.");
        }
    }

    private static boolean overlap(List<byte[]> patterns, byte[] pattern) {
        return patterns.stream().anyMatch(each -> Subjects.overlap(each, pattern));
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
