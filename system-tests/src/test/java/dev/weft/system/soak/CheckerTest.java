package dev.weft.system.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The soak's checker finds each kind of breach, and takes no allowed loss for one. Notes are a second apart, from 10 s on. */
class CheckerTest {
    private static final long SECOND_NS = 1_000_000_000;

    /**
     * {@code S} is a source at the broker a, {@code R} a subscription at b, and {@code Tn} the time n seconds. {@code J} is a source of jobs
     * at a, and {@code M} and {@code N} are members at b and c. {@code break}, {@code back} and {@code move} are events of a connection.
     */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            in order            | got S 4 T9 R 0 0; got S 6 T10 R 5 T9 |
            repeat              | got S 4 T9 R 0 0; break b1 b; gap R; got S 6 T10 R 4 T9 | has had some of them before
            silent hole         | got S 4 T9 R 0 0; killed a; got S 6 T10 R 6 T9 | with no gap
            told hole           | got S 4 T9 R 0 0; break b1 b; gap R; got S 6 T10 R 6 T9 |
            told to another     | got S 4 T9 R 0 0; break c1 c; gap c1/news/steady; got S 6 T10 R 6 T9 | with no gap
            gap used up         | got S 1 T9 R 0 0; break b1 b; gap R; got S 2 T9 R 2 T9; got S 6 T9 R 6 T9 | with no gap
            late gap            | got S 4 T9 R 0 0; back a1 a; got S 6 T11 R 6 T9; break b1 b; gap R | with no gap
            overtaken           | got S 4 T9 R 0 0; break b1 b; gap R; back a1 a; got S 6 T10 R 6 T9; got S 5 T9 R 5 T9 | after #6
            gap from nowhere    | gap R | no fault explains
            another's break     | break c1 c; gap R | no fault explains
            break long ago      | break b1 b; back b1 b; calm; got S 4 T13 R 0 0; gap R | no fault explains
            gap behind a backlog| got S 1 T9 R 0 0; break b1 b; back b1 b; calm; got S 4 T10 R 2 T9; gap R |
            break long after    | gap R; wait 5; break b1 b | no fault explains
            partition           | active R; calm; calm; apart a b; apart b a; got S 4 T14 R 0 0; gap R | no fault explains
            made in a partition | apart a b; active R; gap R |
            made beside one     | apart a c; active R; gap R | no fault explains
            moved in silence    | active R; wait 5; apart c a; move b1 c; gap R |
            moved in peace      | active R; move b1 c; gap R | no fault explains
            backlog overflows   | overflowed a b; gap R |
            another's overflows | overflowed a c; gap R | no fault explains
            broker crashes      | active R; wait 5; killed a; apart b a; break a1 a; wait 9; started a; back a1 a; gap R | no fault explains
            publisher stays away| active R; killed a; break a1 a; started a; wait 7; gap R; back a1 a |
            publisher is back   | active R; break a1 a; back a1 a; gap R | no fault explains
            publisher is slow   | active R; break a1 a; wait 3; gap R; back a1 a |
            lane without copies | publishing a1/lane.x; break a1 a; back a1 a; gap b1/lane/steady |
            local death         | lost a1; gap R | no fault explains
            remote death        | move a1 c; lost a1; gap R |
            death on other topic| move a1 c; lost a1; gap b1/bulk/steady | no fault explains
            death with broker   | killed a; break a1 a; lost a1; calm; wait 35; got S 4 T40 R 0 0; gap R |
            gap long after death| killed a; break a1 a; lost a1; calm; wait 60; got S 4 T70 R 0 0; gap R | no fault explains
            apart and killed    | active R; wait 5; apart c b; killed c; gap R |
            apart from another  | active R; wait 5; apart c a; killed c; gap R | no fault explains
            apart and left      | active R; wait 5; apart a b; break a1 a; back a1 c; gap R |
            paused and left     | active R; wait 5; apart b a; break a1 a; back a1 c; gap R | no fault explains
            members' crash      | joined M; joined N; killed c; gap M |
            another crash       | joined M; joined N; killed d; gap M | no fault explains
            other member breaks | joined M; joined N; break c1 c; gap M | no fault explains
            member out of reach | joined M; joined N; wait 5; apart d c; break a1 a; back a1 d; gap M |
            all can be asked    | joined M; joined N; wait 5; apart c a; killed a; break a1 a; back a1 d; gap M | no fault explains
            told drops          | got S 4 T9 R 0 0; dropped R 2; got S 7 T10 R 7 T9 |
            too few told        | got S 4 T9 R 0 0; dropped R 1; got S 7 T10 R 7 T9 | 1 dropped
            made before active  | active R; got S 4 T11 R 4 T9 |
            made after active   | active R; killed a; got S 4 T12 R 4 T11 | but was active
            lost at a drain     | got S 4 T9 R 0 0; fed S 6; gone a1 | lacks the last
            told at a drain     | got S 4 T9 R 0 0; fed S 6; gone a1; break b1 b; gap R |
            others got more     | got S 4 T9 R 0 0; got S 5 T9 c1/news/steady 0 0; lost a1; gone a1 | lacks the last
            died with the rest  | got S 4 T9 R 0 0; fed S 6; lost a1; gone a1 |
            job twice           | job S 1 T9 b1 -; killed a; job S 1 T9 c1 - | has had before
            job lost            | offered S 1 T9 | no member has had
            job lost in a crash | offered J 1 T9; killed a | no member has had
            job lost with a gap | offered J 1 T9; break b1 b; gap M |
            lost with a member  | joined M; offered J 1 T9; lost b1 |
            lost with its source| offered J 1 T9; lost a1 |
            lost with a stranger| joined M; offered J 1 T9; lost c1 | no member has had
            job lost after a gap| break b1 b; gap M; calm; offered J 1 T13 | no member has had
            key moves           | job S 1 T9 b1 k; job S 2 T9 c1 k | went from b1 to c1
            member joins        | job S 1 T9 b1 k; joined N; job S 2 T9 c1 k |
            key out of order    | job S 2 T9 b1 k; job S 1 T9 b1 k | after #2
            served twice        | served S 1 T9; killed a; served S 1 T9 | carried out twice
            never answered      | asked S 1 T9; killed a | has not ended
            fails for no reason | asked S 1 T9; answered S 1 T9 TIMEOUT | nothing broke
            fails in a break    | asked S 1 T9; answered S 1 T9 RESPONDER_LOST; killed a |
            wrong reply         | killed a; answered S 1 T9 WRONG | WRONG
            refused and served  | killed a; answered S 1 T9 NO_RESPONDERS; served S 1 T9 | was carried out
            never consumed      | assigned S 1 T9; killed a | has not finished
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
        for (String host : List.of("a", "b", "c")) {
            checker.onNote(Note.parse("@1 connection %1$s1 CONNECTED %1$s ipc://%1$s".formatted(host)));
        }
        checker.onNote(Note.parse("@1 publishing a1/news.a"));
        checker.onNote(Note.parse("@1 publishing a1/jobs.a"));
        checker.onCalm(2, 3);

        long nowNs = 10 * SECOND_NS;
        for (String note : notes.split("; ")) {
            String words = note.replaceAll("\\bS\\b", "a1/news.a")
                    .replaceAll("\\bR\\b", "b1/news/steady")
                    .replaceAll("\\bJ\\b", "a1/jobs.a")
                    .replaceAll("\\bM\\b", "b1/jobs.*/member")
                    .replaceAll("\\bN\\b", "c1/jobs.*/member")
                    .replaceAll("^break (.+) (.+)", "connection $1 DISCONNECTED $2 ipc://$2")
                    .replaceAll("^back (.+) (.+)", "connection $1 CONNECTED $2 ipc://$2")
                    .replaceAll("^move (.+) (.+)", "connection $1 MOVED $2 tcp://$2")
                    .replaceAll("\\bT(\\d+)", "$1000000000");
            if (note.equals("calm")) {
                checker.onCalm(nowNs, nowNs + 1);
            } else if (note.startsWith("wait ")) {
                nowNs += Long.parseLong(note.substring(5)) * SECOND_NS;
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

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            WARN  Peer b is silent. What is meant for it is kept for 38 s.                 | apart a b
            INFO  Peer b is back.                                                          | apart b a
            WARN  Lost peer b: One end was silent until the other had no more memory for it | overflowed a b
            WARN  Lost peer b: It stopped.                                                 |
            """)
    void readsWhatABrokerLogsOfItsPeers(String text, String words) {
        assertThat(Note.ofLog("a", Instant.now() + " " + text).map(Note::toString))
                .isEqualTo(Optional.ofNullable(words));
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
