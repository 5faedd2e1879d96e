package dev.weft.protocol;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongPredicate;

/** Finds the streams that capture a subject. */
public final class StreamPatterns {
    private final Map<Long, List<Entry>> byStream = new HashMap<>();
    private final SubjectTrie<Entry> trie = new SubjectTrie<>();

    private static final class Entry extends SubjectTrie.Value {
        final long stream;
        final byte[] pattern;

        Entry(long stream, byte[] pattern) {
            this.stream = stream;
            this.pattern = pattern;
        }
    }

    public Set<Long> streams() {
        return byStream.keySet();
    }

    /** With no patterns, the stream is gone. */
    public void put(long stream, List<String> patterns) {
        List<Entry> now = patterns.stream()
                .map(pattern -> new Entry(stream, Subjects.requirePattern(pattern)))
                .toList();
        List<Entry> before = now.isEmpty() ? byStream.remove(stream) : byStream.put(stream, now);
        Objects.requireNonNullElse(before, List.<Entry>of()).forEach(entry -> trie.remove(entry.pattern, entry));
        now.forEach(entry -> trie.add(entry.pattern, entry));
    }

    /** Zero if none captures it. A doubtful one is given only if no other does. */
    public long streamOf(byte[] subject, LongPredicate isDoubtful) {
        if (byStream.isEmpty()) {
            return 0;
        }
        long[] found = {0};
        trie.match(
                subject,
                subject.length,
                entry -> found[0] = found[0] == 0 || isDoubtful.test(found[0]) ? entry.stream : found[0]);
        return found[0];
    }
}
