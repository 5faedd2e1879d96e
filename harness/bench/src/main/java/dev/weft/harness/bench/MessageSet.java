package dev.weft.harness.bench;

import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The messages of some {@link Traffic}. A stamp has the marks of a {@link NumberedStream}, the producer, and the number
 * among that producer's messages. All else follows from it, so a receiver knows what was sent.
 */
public final class MessageSet {
    /** The first header, which receivers read. */
    public static final String READ_HEADER = "tenant";

    private static final List<String> NAMES =
            List.of(READ_HEADER, "content-type", "trace-id", "origin", "schema", "reply-format");

    /** A prime above any number of subjects, so that a producer visits them all before it repeats one. */
    private static final long STRIDE = 1_000_003;

    private final String[] subjects;
    private final String[][] values;
    private final Content[] contents;

    MessageSet(String prefix, Traffic traffic) {
        subjects = IntStream.range(0, traffic.subjects())
                .mapToObj(i -> stem(prefix, traffic.kind()) + i)
                .toArray(String[]::new);
        values = traffic.headers().stream()
                .map(count -> IntStream.range(0, count)
                        .mapToObj(i -> Long.toHexString(hash(i + 1L)))
                        .toArray(String[]::new))
                .toArray(String[][]::new);
        contents = traffic.sizes().stream().map(Content::new).toArray(Content[]::new);
    }

    /** All of a subject but its last token. */
    static String stem(String prefix, Traffic.Kind kind) {
        return prefix + "." + kind.name().toLowerCase(Locale.ROOT) + ".";
    }

    static long firstStamp(int producer) {
        return (long) producer << Integer.SIZE;
    }

    static int producer(long stamp) {
        return (int) ((stamp & NumberedStream.NUMBER) >>> Integer.SIZE);
    }

    static int number(long stamp) {
        return (int) stamp;
    }

    static long hash(long value) {
        return value * 0x9E3779B97F4A7C15L;
    }

    public String subject(long stamp) {
        return subjects[(int) ((number(stamp) + 251L * producer(stamp)) * STRIDE % subjects.length)];
    }

    /** As a new array. */
    public byte[] payload(long stamp) {
        return content(stamp).array(stamp);
    }

    public int headers() {
        return values.length;
    }

    public String headerName(int header) {
        return NAMES.get(header);
    }

    public String headerValue(int header, long stamp) {
        String[] choice = values[header];
        long hash = hash(stamp + header);
        return choice.length == Traffic.UNIQUE ? Long.toHexString(hash) : choice[index(hash, choice.length)];
    }

    /** Returns the stamp of a payload whose every byte is right. */
    long check(byte[] payload) {
        return content(Content.stamp(payload)).check(payload);
    }

    /** Likewise, if it came with its subject and {@link #READ_HEADER}. */
    long check(String subject, @Nullable String header, byte[] payload) {
        long stamp = check(payload);
        if (!subject(stamp).equals(subject) || !headerValue(0, stamp).equals(header)) {
            throw new BenchException("A message to %s with the header %s came to %s with %s."
                    .formatted(subject(stamp), headerValue(0, stamp), subject, header));
        }
        return stamp;
    }

    private Content content(long stamp) {
        return contents[index(hash(stamp) << 16, contents.length)];
    }

    private static int index(long hash, int length) {
        return (int) (((hash >>> Integer.SIZE) * length) >>> Integer.SIZE);
    }
}
