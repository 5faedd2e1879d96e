package dev.weft.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class SubjectTrieTest {
    private final Random random = new Random(1);

    private static final class Interest extends SubjectTrie.Value {
        final byte[] pattern;

        Interest(byte[] pattern) {
            this.pattern = pattern;
        }
    }

    @Test
    void findsWhatMatchingEachPatternFindsAndLeavesNothingBehind() {
        var trie = new SubjectTrie<Interest>();
        var patterns = new ArrayList<Interest>();
        int found = 0;
        for (int round = 0; round < 20_000; round++) {
            if (random.nextInt(60) >= patterns.size()) {
                // Aa and BB have the same hash.
                byte[] pattern = (name(List.of("Aa", "BB", "A", "é", "*")) + (random.nextInt(4) == 0 ? ".>" : ""))
                        .getBytes(UTF_8);
                patterns.add(new Interest(pattern));
                trie.add(pattern, patterns.get(patterns.size() - 1));
            } else {
                Interest interest = patterns.remove(random.nextInt(patterns.size()));
                trie.remove(interest.pattern.clone(), interest);
            }
            byte[] subject = name(List.of("Aa", "BB", "A", "é")).getBytes(UTF_8);
            byte[] sought = name(List.of("Aa", "A", "*")).getBytes(UTF_8);
            Interest exact = trie.find(sought);
            assertThat(exact == null ? null : exact.pattern)
                    .isEqualTo(patterns.stream().anyMatch(each -> Arrays.equals(each.pattern, sought)) ? sought : null);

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

    @Test
    void findsTheMostSpecificFirst() {
        var trie = new SubjectTrie<Interest>();
        List<String> inOrder = List.of("a.b.c", "a.b.*", "a.b.>", "a.*.c", "a.>", "*.b.c", ">");
        var shuffled = new ArrayList<>(inOrder);
        Collections.shuffle(shuffled, random);
        shuffled.stream()
                .map(pattern -> new Interest(pattern.getBytes(UTF_8)))
                .forEach(interest -> trie.add(interest.pattern, interest));
        var matches = new ArrayList<String>();

        trie.match("a.b.c".getBytes(UTF_8), 5, interest -> matches.add(new String(interest.pattern, UTF_8)));

        assertThat(matches).isEqualTo(inOrder);
    }

    private String name(List<String> tokens) {
        return random.ints(1 + random.nextInt(4), 0, tokens.size())
                .mapToObj(tokens::get)
                .collect(Collectors.joining("."));
    }
}
