package dev.weft.protocol;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SubjectsTest {
    @ParameterizedTest
    @CsvSource({
        "a, a, true",
        "a, ab, false",
        "a, a.b, false",
        "a.b, a, false",
        "*, a, true",
        "*, a.b, false",
        "a.*.c, a.b.c, true",
        "a.*, a, false",
        ">, a.b, true",
        "a.>, a, false",
        "a.>, a.b.c, true",
        "*.>, é.b, true",
        "A, a, false"
    })
    void patternsMatchAsInNats(String pattern, String subject, boolean matches) {
        assertThat(Subjects.matches(Subjects.requirePattern(pattern), Subjects.requireSubject(subject)))
                .isEqualTo(matches);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ".", "a.", ".a", "a..b", "a b", "a\nb", "a\u007f", "a*", "*a", ">.a", "a.>>", "\ud800"})
    void badNamesAreRefusedInOnePrintableLine(String name) {
        assertThatIllegalArgumentException().isThrownBy(() -> Subjects.requireSubject(name));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Subjects.requirePattern(name))
                .withMessageMatching("The subject pattern '\\p{Print}*' \\p{Print}+\\. \\p{Print}+\\.");
    }

    @Test
    void limitCountsBytes() {
        assertThat(Subjects.requireSubject("é".repeat(127) + "a")).hasSize(255);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Subjects.requireSubject("é".repeat(128)))
                .withMessageContaining("256 bytes");
    }

    @Test
    void bytesFromTheWireMustBeUtf8() {
        assertThatThrownBy(() -> Subjects.verify(new byte[] {'a', (byte) 0xC3}, 2, false))
                .isInstanceOf(ProtocolException.class);
    }

    @Test
    void coveringAndOverlappingAgreeWithTheSubjectsThatMatch() {
        List<String> subjects = names(List.of("a", "ab", "c"), 4);
        List<String> patterns = names(List.of("a", "ab", "*", ">"), 3).stream()
                .filter(pattern -> !pattern.contains(">."))
                .toList();
        Map<String, Set<String>> matching = patterns.stream()
                .collect(toMap(
                        pattern -> pattern,
                        pattern -> subjects.stream()
                                .filter(subject -> Subjects.matches(
                                        Subjects.requirePattern(pattern), Subjects.requireSubject(subject)))
                                .collect(toSet())));

        for (String left : patterns) {
            for (String right : patterns) {
                byte[] one = Subjects.requirePattern(left);
                byte[] other = Subjects.requirePattern(right);
                assertThat(Subjects.covers(one, other))
                        .as("%s covers %s", left, right)
                        .isEqualTo(matching.get(left).containsAll(matching.get(right)));
                assertThat(Subjects.overlap(one, other))
                        .as("%s overlaps %s", left, right)
                        .isEqualTo(!Collections.disjoint(matching.get(left), matching.get(right)));
            }
        }
    }

    private static List<String> names(List<String> tokens, int longest) {
        var names = new ArrayList<>(tokens);
        if (longest > 1) {
            names(tokens, longest - 1).forEach(rest -> tokens.forEach(token -> names.add(token + "." + rest)));
        }
        return names;
    }
}
