package dev.weft.client.internal.publish;

import dev.weft.protocol.SubjectTrie;
import dev.weft.protocol.Subjects;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The patterns that streams capture, as brokers have told them. Its methods need the client's lock, but for {@link #version}. */
final class CapturedPatterns {
    private final Map<Long, List<Pattern>> byStream = new HashMap<>();
    private final SubjectTrie<Pattern> trie = new SubjectTrie<>();

    /** Those that only an earlier broker has told of. One that has restarted may not have heard of a stream that is away. */
    private final Set<Long> unconfirmed = new HashSet<>();

    private volatile Object version = new Object();

    private static final class Pattern extends SubjectTrie.Value {
        final long stream;
        final byte[] bytes;

        Pattern(long stream, byte[] bytes) {
            this.stream = stream;
            this.bytes = bytes;
        }
    }

    Object version() {
        return version;
    }

    boolean isEmpty() {
        return byStream.isEmpty();
    }

    /** Zero if none is known to capture it. */
    long streamOf(byte[] subject) {
        long[] found = {0};
        trie.match(
                subject,
                subject.length,
                pattern -> found[0] = found[0] == 0 || unconfirmed.contains(found[0]) ? pattern.stream : found[0]);
        return found[0];
    }

    void onConnected(boolean isInMesh) {
        version = new Object();
        if (!isInMesh) {
            List.copyOf(byStream.keySet()).forEach(stream -> put(stream, List.of()));
        }
        unconfirmed.addAll(byStream.keySet());
    }

    /** With no patterns, the stream is gone. */
    void put(long stream, List<String> patterns) {
        version = new Object();
        unconfirmed.remove(stream);
        List<Pattern> now = patterns.stream()
                .map(pattern -> new Pattern(stream, Subjects.requirePattern(pattern)))
                .toList();
        List<Pattern> before = now.isEmpty() ? byStream.remove(stream) : byStream.put(stream, now);
        Objects.requireNonNullElse(before, List.<Pattern>of()).forEach(pattern -> trie.remove(pattern.bytes, pattern));
        now.forEach(pattern -> trie.add(pattern.bytes, pattern));
    }

    /** No stream has taken a copy of this subject, so those that the present broker has not told of may be gone. */
    void doubt(byte[] subject) {
        for (long stream = streamOf(subject); unconfirmed.contains(stream); stream = streamOf(subject)) {
            put(stream, List.of());
        }
    }
}
