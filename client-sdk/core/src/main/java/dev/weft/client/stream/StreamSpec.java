package dev.weft.client.stream;

import dev.weft.fabric.Internal;
import dev.weft.fabric.Text;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.StreamSubjects;
import java.time.Duration;
import java.util.List;

/**
 * A stream's settings. A value that cannot work is refused with an {@link IllegalArgumentException}.
 *
 * @param name 1 to 64 ASCII letters, digits, {@code _} and {@code -}
 * @param subjects up to 16 patterns that overlap neither each other nor another stream's. Only a twin that has given way has none
 * @param maxAge how long a message is kept, from a second to 100 years; zero for ever
 * @param maxBytes how much is kept, beyond which the oldest messages go; zero for no limit
 * @param replicas 1, or the number of storage brokers
 * @param sync whether an acknowledgement waits for the disk. If not, a power cut can lose the last second
 */
public record StreamSpec(
        String name, List<String> subjects, Duration maxAge, long maxBytes, int replicas, boolean sync) {
    private static final int MAX_SUBJECTS = 16;
    private static final int MAX_PATTERN_LENGTH = Subjects.MAX_LENGTH - StreamSubjects.PUT.length();
    private static final Duration LONGEST_AGE = Duration.ofDays(36_500);

    /** For a stream under another name or with other subjects, as in a restore. Otherwise begin with {@link #of}. */
    public StreamSpec {
        Names.require(name);
        subjects = List.copyOf(subjects);
        requireSubjects(subjects);
        if (!maxAge.isZero() && (maxAge.compareTo(Duration.ofSeconds(1)) < 0 || maxAge.compareTo(LONGEST_AGE) > 0)) {
            throw new IllegalArgumentException("The greatest age is out of range. Set it from 1 s to 100 years.");
        }
        maxAge = Duration.ofMillis(maxAge.toMillis());
        if (maxBytes < 0) {
            throw new IllegalArgumentException("The greatest size is " + maxBytes + ". Make it zero or more.");
        }
        if (replicas != 1 && replicas != 3 && replicas != 5) {
            throw new IllegalArgumentException("There cannot be " + replicas + " replicas. Choose 1, 3 or 5.");
        }
        if (replicas > 1 && !sync) {
            throw new IllegalArgumentException("A replicated stream always syncs. Leave out one of the two settings.");
        }
    }

    /** One replica, which syncs and keeps everything. */
    public static StreamSpec of(String name, String... subjects) {
        if (subjects.length == 0) {
            throw wrongNumberOfPatterns(0);
        }
        return new StreamSpec(name, List.of(subjects), Duration.ZERO, 0, 1, true);
    }

    /** A copy that keeps a message this long, or for ever if that is zero. */
    public StreamSpec withMaxAge(Duration age) {
        return new StreamSpec(name, subjects, age, maxBytes, replicas, sync);
    }

    /** A copy that keeps this much, or everything if that is zero. */
    public StreamSpec withMaxBytes(long bytes) {
        return new StreamSpec(name, subjects, maxAge, bytes, replicas, sync);
    }

    /** A copy that is kept by 1 broker, or by all 3 or 5 storage brokers. */
    public StreamSpec withReplicas(int count) {
        return new StreamSpec(name, subjects, maxAge, maxBytes, count, sync);
    }

    /** A copy whose acknowledgements wait for the disk, or do not. Those of a replicated stream must. */
    public StreamSpec withSync(boolean waitsForDisk) {
        return new StreamSpec(name, subjects, maxAge, maxBytes, replicas, waitsForDisk);
    }

    /** Whether it captures some subject that matches this one, or this pattern. */
    @Internal
    public boolean overlaps(String pattern) {
        return overlap(subjects, Subjects.requirePattern(pattern));
    }

    private static void requireSubjects(List<String> subjects) {
        if (subjects.size() > MAX_SUBJECTS) {
            throw wrongNumberOfPatterns(subjects.size());
        }
        for (int i = 0; i < subjects.size(); i++) {
            byte[] pattern = Subjects.requirePattern(subjects.get(i));
            String quoted = Text.quoted(subjects.get(i));
            if (pattern.length > MAX_PATTERN_LENGTH || StreamSubjects.isReserved(pattern, pattern.length)) {
                throw new IllegalArgumentException("A stream cannot capture " + quoted + ". Choose a pattern of up to "
                        + MAX_PATTERN_LENGTH + " bytes that does not begin with " + StreamSubjects.PREFIX);
            }
            if (overlap(subjects.subList(0, i), pattern)) {
                throw new IllegalArgumentException(
                        "The pattern " + quoted + " overlaps another of the stream's. Leave one out.");
            }
        }
    }

    private static IllegalArgumentException wrongNumberOfPatterns(int count) {
        return new IllegalArgumentException(
                "A stream has " + count + " patterns. Give it from 1 to " + MAX_SUBJECTS + ".");
    }

    private static boolean overlap(List<String> patterns, byte[] pattern) {
        return patterns.stream().anyMatch(each -> Subjects.overlap(Subjects.requirePattern(each), pattern));
    }
}
