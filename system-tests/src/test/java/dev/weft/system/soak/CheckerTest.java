package dev.weft.system.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The soak's checker finds each kind of breach, and takes no allowed loss for one. Notes are a second apart, from 10 s on. */
class CheckerTest {
    private static final long SECOND_NS = 1_000_000_000;

    /** {@code S} is a source, {@code R} a subscription, and {@code Tn} the time n seconds. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            in order            | got S 4 T9 R 0 0; got S 6 T10 R 5 T9 |
            repeat              | got S 4 T9 R 0 0; gap R; got S 6 T10 R 4 T9 | has had some of them before
            silent hole         | got S 4 T9 R 0 0; killed; got S 6 T10 R 6 T9 | with no gap
            told hole           | got S 4 T9 R 0 0; gap R; got S 6 T10 R 6 T9 |
            gap used up         | got S 1 T9 R 0 0; gap R; got S 2 T9 R 2 T9; got S 6 T9 R 6 T9 | with no gap
            late gap            | got S 4 T9 R 0 0; got S 6 T10 R 6 T9; gap R | with no gap
            late on reconnecting| got S 4 T9 R 0 0; connection a1 CONNECTED; got S 6 T11 R 6 T9; gap R |
            never on that       | got S 4 T9 R 0 0; connection a1 CONNECTED; got S 6 T11 R 6 T9 | with no gap
            overtaken           | got S 4 T9 R 0 0; gap R; got S 6 T10 R 6 T9; got S 5 T9 R 5 T9 | after #6
            told drops          | got S 4 T9 R 0 0; dropped R 2; got S 7 T10 R 7 T9 |
            too few told        | got S 4 T9 R 0 0; dropped R 1; got S 7 T10 R 7 T9 | 1 dropped
            made before active  | active R; got S 4 T11 R 4 T9 |
            made after active   | active R; got S 4 T12 R 4 T11 | but was active
            lost at a drain     | got S 4 T9 R 0 0; fed S 6 | lacks the last
            job twice           | job S 1 T9 b1 -; killed; job S 1 T9 c1 - | has had before
            job lost            | offered S 1 T9 | no member has had
            job lost in a break | offered S 1 T9; killed |
            job lost after one  | killed; calm; offered S 1 T12 | no member has had
            key moves           | job S 1 T9 b1 k; job S 2 T9 c1 k | went from b1 to c1
            member joins        | job S 1 T9 b1 k; joined c1; job S 2 T9 c1 k |
            key out of order    | job S 2 T9 b1 k; job S 1 T9 b1 k | after #2
            served twice        | served S 1 T9; killed; served S 1 T9 | carried out twice
            never answered      | asked S 1 T9; killed | has not ended
            fails for no reason | asked S 1 T9; answered S 1 T9 TIMEOUT | nothing broke
            fails in a break    | asked S 1 T9; answered S 1 T9 RESPONDER_LOST; killed |
            wrong reply         | killed; answered S 1 T9 WRONG | WRONG
            refused and served  | killed; answered S 1 T9 NO_RESPONDERS; served S 1 T9 | was carried out
            never consumed      | assigned S 1 T9; killed | has not finished
            buried twice        | buried S 1 T9; buried S 1 T9 | buried twice
            crossing delivery   | acknowledged S 1 T9; given S 1 T9 |
            forgotten ack       | acknowledged S 1 T9; calm; calm; given S 1 T9 | long after
            stands still        | feeding S; listening R; got S 4 T9 R 0 0 | nothing new
            strange error       | failed steady GAP | failed steady
            stalled while taking| failed steady STALLED | failed steady
            """)
    void judges(String name, String notes, String breach) {
        var report = new Report(line -> {});
        var checker = new Checker(report, Map.of());
        checker.onNote(Note.parse("@1 connection a1 CONNECTED"));
        checker.onCalm(2, 3);

        long nowNs = 10 * SECOND_NS;
        for (String note : notes.split("; ")) {
            String words = note.replaceAll("\\bS\\b", "a1/news.a")
                    .replaceAll("\\bR\\b", "b1/news/steady")
                    .replaceAll("\\bT(\\d+)", "$1000000000");
            if (note.equals("calm")) {
                checker.onCalm(nowNs, nowNs + 1);
            } else {
                checker.onNote(Note.parse("@" + nowNs + " " + words));
            }
            nowNs += SECOND_NS;
        }
        List<String> found = new ArrayList<>(checker.awaited(nowNs));
        checker.onCalm(nowNs, nowNs + 1);
        found.addAll(report.breaches());

        if (breach == null) {
            assertThat(found).isEmpty();
        } else {
            assertThat(found).isNotEmpty().allMatch(text -> text.contains(breach));
        }
    }

    @Test
    void aRisingFloorIsALeakAndWarmingUpOrAPeakIsNot() {
        assertThat(growthIn(10, 30, 30, 31, 90, 30, 31, 90)).isEmpty();
        assertThat(growthIn(30, 32, 34, 36, 38, 40, 42, 44))
                .singleElement()
                .asString()
                .contains("THREADS");
    }

    private static List<String> growthIn(long... threads) {
        var report = new Report(line -> {});
        var footprint = new Footprint("broker");
        LongStream.of(threads).forEach(count -> footprint.add(Map.of(Footprint.Resource.THREADS, count)));
        footprint.judge(report);
        return report.breaches();
    }
}
