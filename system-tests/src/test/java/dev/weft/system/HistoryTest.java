package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The check of linearizability tells good histories from bad ones. Each begins with the revision 1 being set, from the time 0 to 1. */
class HistoryTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        reads during a change     | SET k 2 9 1 2 b; READ k 3 4 0 1 a; READ k 5 6 0 2 b; REFUSED k 3 7 1 0 c
        a late unknown change     | UNKNOWN k 2 3 1 0 b; READ k 4 5 0 1 a; READ k 6 7 0 2 b
        one that never came       | UNKNOWN k 2 3 1 0 b; SET k 4 5 1 2 c
        one that nobody has seen  | UNKNOWN k 2 3 1 0 b; REFUSED k 4 5 1 0 c
        """)
    void accepts(String name, String calls) {
        assertThat(check(calls)).isEmpty();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        a stale read           | SET k 2 3 1 2 b; READ k 4 5 0 1 a                       | ended before
        a lost key             | READ k 2 3 0 0 -                                        | ended before
        reads that go back     | UNKNOWN k 2 3 1 0 b; READ k 4 5 0 2 b; READ k 6 7 0 1 a | ended before
        a read of the future   | READ k 2 3 0 2 b; SET k 4 5 1 2 b                       | ended before
        two winners            | SET k 2 5 1 2 b; SET k 2 5 1 3 c                        | set over the revision 2
        one revision twice     | SET k 2 5 1 2 b; SET k 2 5 1 2 c                        | a second value
        a change made twice    | SET k 2 5 1 2 b; READ k 6 7 0 3 b                       | set over the revision 2
        a refused change shows | REFUSED k 2 3 1 0 b; READ k 4 5 0 2 b                   | nobody has set
        a refusal for nothing  | REFUSED k 2 3 1 0 b                                     | ended before
        a refusal too early    | REFUSED k 2 3 1 0 b; SET k 4 5 1 2 c                    | ended before
        """)
    void rejects(String name, String calls, String violation) {
        assertThat(check(calls)).anyMatch(found -> found.contains(violation));
    }

    private static List<String> check(String calls) {
        return History.violations(Stream.of(("SET k 0 1 0 1 a; " + calls).split("; "))
                .map(History.Call::parse)
                .toList());
    }
}
