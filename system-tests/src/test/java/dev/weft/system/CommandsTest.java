package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Requests, groups, headers and taps, from the command line. */
class CommandsTest {
    @RegisterExtension
    final Lab lab = new Lab();

    private Host host;

    @BeforeEach
    void startBroker() {
        host = lab.localHost();
        host.broker("--stall-limit", "600s").awaitLog("ready");
    }

    @Test
    void requestsAreAnsweredOrFailInOneLine() {
        Child responder = host.weft("reply", "echo.*", "--echo", "--count", "2").awaitLog("subscribed");

        Child single = host.weft("request", "echo.a", "1.10", "--header", "id=007", "--json");
        assertThat(single.awaitSuccess().output()).isEqualTo("""
                {"subject":"echo.a","size":4,"headers":{"id":"007"},"text":"1.10"}
                """);
        assertThat(host.weft("request", "echo.b", "two", "--stream", "--raw")
                        .awaitSuccess()
                        .output())
                .isEqualTo("two");
        responder.awaitSuccess();

        Child stopped =
                host.weft("reply", "slow", "late").awaitLog("subscribed").signal("STOP");
        Child late = host.weft("request", "slow", "x", "--timeout", "200ms");
        assertThat(Outcomes.onlyErrorLine(host.weft("request", "echo.a", "x"), 1))
                .contains("no responders");
        assertThat(Outcomes.onlyErrorLine(late, 1)).contains("200 ms");
        stopped.signal("CONT").signal("TERM").awaitSuccess();
    }

    @Test
    void membersThatLeaveByCountOrSignalLoseNoJob() throws IOException {
        List<String> jobs = numbers(100_000, 8);
        Path file = Files.write(lab.file("jobs"), jobs);
        Child counted = host.sub("jobs", "--group", "g", "--count", "100");
        Path pipe = pipe();
        Child signalled = into(pipe).weft("sub", "jobs", "--group", "g", "--drain-limit", "1m");
        List<String> done = new ArrayList<>();
        Child last;
        try (InputStream reader = new BufferedInputStream(new FileInputStream(pipe.toFile()))) {
            signalled.awaitLog("subscribed");
            Child publisher = host.weft("pub", "jobs", "--lines", "--file", file.toString());
            counted.awaitSuccess();
            var first = new String(reader.readNBytes(9 * 100), StandardCharsets.UTF_8);
            last = host.sub("jobs", "--group", "g");
            signalled.signal("TERM");
            done.addAll((first + text(reader)).lines().toList());
            signalled.awaitSuccess();
            publisher.awaitSuccess();
        }
        assertThat(counted.output()).hasLineCount(100);
        done.addAll(counted.output().lines().toList());

        Wait.patiently("the rest").until(() -> last.output().lines().count() >= jobs.size() - done.size());
        done.addAll(last.signal("TERM").awaitSuccess().output().lines().toList());
        assertThat(done.stream().sorted().toList()).isEqualTo(jobs);
    }

    @Test
    void aBlockedTapHoldsNobodyAndCountsWhatItDropped() throws IOException {
        List<String> lines = numbers(30_000, 1000);
        Path file = Files.write(lab.file("lines"), lines);
        Path pipe = pipe();
        Path neverRead = pipe();
        Child tap = into(pipe).weft("tap", "log.>", "--drain-limit", "1m");
        Child stuck = into(neverRead).weft("tap", "log.>", "--drain-limit", "200ms");
        Child keyed = host.sub("log.>", "--group", "g", "--by-key", "--json", "--count", "1");
        try (InputStream reader = new BufferedInputStream(new FileInputStream(pipe.toFile()));
                InputStream _ = new BufferedInputStream(new FileInputStream(neverRead.toFile()))) {
            List.of(tap, stuck).forEach(each -> each.awaitLog("subscribed"));

            host.weft("pub", "log.a", "--lines", "--file", file.toString(), "-H", "From: a", "--key", "k")
                    .awaitSuccess();

            assertThat(stuck.signal("TERM").awaitExit(Duration.ofSeconds(20))).isEqualTo(1);
            assertThat(stuck.errors()).contains("--drain-limit");
            tap.signal("TERM");
            List<String> seen = text(reader).lines().toList();
            long dropped = Pattern.compile("dropped (\\d+)")
                    .matcher(tap.awaitSuccess().errors())
                    .results()
                    .mapToLong(match -> Long.parseLong(match.group(1)))
                    .sum();
            assertThat(dropped).isPositive().isEqualTo(lines.size() - seen.size());
            assertThat(seen.getLast()).isEqualTo(lines.getLast());
        }
        assertThat(keyed.awaitSuccess().output()).contains("\"headers\":{\"From\":\"a\",\"key\":\"k\"}");
    }

    private Path pipe() throws IOException {
        Path pipe = Files.createTempDirectory(lab.file(""), "pipe").resolve("fifo");
        host.run("mkfifo", pipe.toString());
        return pipe;
    }

    private Host into(Path pipe) {
        return host.through("sh", "-c", "exec \"$@\" > \"$0\"", pipe.toString());
    }

    private static String text(InputStream pipe) throws IOException {
        return new String(pipe.readAllBytes(), StandardCharsets.UTF_8);
    }

    private static List<String> numbers(int count, int width) {
        return IntStream.range(0, count)
                .mapToObj(Integer::toString)
                .map(number -> "0".repeat(width - number.length()) + number)
                .toList();
    }
}
