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
        var trie = new SubjectTrie<Interest>();
        var patterns = new ArrayList<Interest>();
        int found = 0;
        for (int round = 0; round < 5000; round++) {
            if (random.nextInt(60) >= patterns.size()) {
                // Aa and BB have the same hash.
                byte[] pattern =
                        (name(List.of("Aa", "BB", "é", "*")) + (random.nextInt(4) == 0 ? ".>" : "")).getBytes(UTF_8);
                patterns.add(new Interest(null, pattern));
                trie.add(pattern, patterns.get(patterns.size() - 1));
            } else {
                Interest interest = patterns.remove(random.nextInt(patterns.size()));
                trie.remove(interest.pattern.clone(), interest);
            }
            byte[] subject = name(List.of("Aa", "BB", "é")).getBytes(UTF_8);
            var matches = new ArrayList<Interest>();

            trie.match(subject, subject.length, matches::add);

            assertThat(matches)
                    .containsExactlyInAnyOrderElementsOf(patterns.stream()
                            .filter(interest -> Subjects.matches(interest.pattern, subject))
                            .toList());
            found += matches.size();
        }
        patterns.forEach(interest -> trie.remove(interest.pattern, interest));

        assertThat(found).isGreaterThan(5000);
        assertThat(trie.isEmpty()).isTrue();
    }

    private String name(List<String> tokens) {
        return random.ints(1 + random.nextInt(3), 0, tokens.size())
                .mapToObj(tokens::get)
                .collect(Collectors.joining("."));
    }
}
