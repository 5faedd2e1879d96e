package dev.weft.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.protocol.Subjects;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class SubjectTrieTest {
    private final Random random = new Random(1);

    @Test
    void findsWhatMatchingEachPatternFindsAndLeavesNothingBehind() {
        var trie = new SubjectTrie<byte[]>();
        var patterns = new ArrayList<byte[]>();
        int found = 0;
        for (int round = 0; round < 5000; round++) {
            if (random.nextInt(60) >= patterns.size()) {
                // Aa and BB have the same hash.
                byte[] pattern =
                        (name(List.of("Aa", "BB", "é", "*")) + (random.nextInt(4) == 0 ? ".>" : "")).getBytes(UTF_8);
                patterns.add(pattern);
                trie.add(pattern, pattern);
            } else {
                byte[] pattern = patterns.remove(random.nextInt(patterns.size()));
                trie.remove(pattern.clone(), pattern);
            }
            byte[] subject = name(List.of("Aa", "BB", "é")).getBytes(UTF_8);
            var matches = new ArrayList<byte[]>();

            trie.match(subject, subject.length, matches::add);

            assertThat(matches)
                    .containsExactlyInAnyOrderElementsOf(patterns.stream()
                            .filter(pattern -> Subjects.matches(pattern, subject))
                            .toList());
            found += matches.size();
        }
        patterns.forEach(pattern -> trie.remove(pattern, pattern));

        assertThat(found).isGreaterThan(5000);
        assertThat(trie.isEmpty()).isTrue();
    }

    private String name(List<String> tokens) {
        return random.ints(1 + random.nextInt(3), 0, tokens.size())
                .mapToObj(tokens::get)
                .collect(Collectors.joining("."));
    }
}
