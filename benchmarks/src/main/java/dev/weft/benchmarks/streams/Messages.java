package dev.weft.benchmarks.streams;

import dev.weft.harness.bench.Content;
import java.util.Map;
import java.util.stream.IntStream;

/** What every system is sent: messages that are numbered from 1, and go round the subjects or keys. */
final class Messages {
    static final int BYTES = 300;
    static final int SUBJECTS = 1000;
    static final Content CONTENT = new Content(BYTES);

    /** The header that every receiver reads, and its value. */
    static final String READ_HEADER = "tenant";

    static final String TENANT = "acme-europe";
    static final Map<String, String> HEADERS =
            Map.of(READ_HEADER, TENANT, "trace-id", "4bf92f3577b34da6a3ce929d0e0e4736");

    private final String[] subjects;

    Messages(String prefix, int subjects) {
        this.subjects =
                IntStream.range(0, subjects).mapToObj(i -> prefix + "." + i).toArray(String[]::new);
    }

    String subject(long number) {
        return subjects[(int) (number % subjects.length)];
    }
}
