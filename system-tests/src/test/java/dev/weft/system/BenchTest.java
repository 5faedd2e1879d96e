package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Segment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The benchmarks run and report. How fast they find things to be is not tested. */
@Order(1)
class BenchTest {
    private static final double SECONDS = 0.05;
    private static final boolean ALL_CASES = Boolean.getBoolean("weft.bench.all");

    /** Every client library, kind of server and fabric is in one of these. The other cases combine them differently. */
    private static final String KINDS =
            "weft-no-lanes,weft-inline,weft-zero-copy,weft-omx-tls,weft-tcp,nats,chronicle,nats-routed-tls,redis-remote,rsocket,aeron-udp";

    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void benchStartsABrokerOfItsOwn() {
        Child bench = quick(lab.localHost()).weft("bench", briefly("--cases", "weft", "--size", "100", "--json"));

        assertThat(bench.awaitSuccess().output().lines())
                .satisfiesExactly(
                        line -> assertThat(line).isEqualTo("{\"rows\":["),
                        line -> assertThat(line).matches(row("ping-pong", "'p50Ns':N,'p99Ns':N,")),
                        line -> assertThat(line).matches(row("one-way", "'perSecondOfRounds':")));
    }

    @Test
    @Extended
    void benchCrossesTheBrokersThatItIsGiven() {
        Segment segment = lab.segment();
        Host a = segment.host("a");
        Host b = segment.host("b");
        segment.startBrokers();
        segment.count("fromA", a);

        Child bench = quick(a).weft(
                        "bench", briefly("--url", "ipc://" + a.directory(), "--far-url", "ipc://" + b.directory()));

        String report = bench.awaitSuccess().output();
        assertThat(report).contains("Ping-pong, 64 B", "p50", "p99", "p99.9", "msg/s");
        String perSecond = report.replaceAll("(?s).*One way.*Weft +\\| +([\\d,.]+) .*", "$1");
        long messages = Math.round(Double.parseDouble(perSecond.replace(",", "")) * SECONDS);
        assertThat(messages).isPositive();
        assertThat(segment.counted("fromA").bytes()).isGreaterThan(64 * messages);
    }

    @Test
    void benchReportsMistakesInOneLine() {
        Host host = lab.localHost();

        assertThat(Outcomes.onlyErrorLine(host.weft("bench", "--size", "7"), 2)).contains("--size", "8 to");
        assertThat(Outcomes.onlyErrorLine(host.weft("bench", "--seconds", "NaN"), 2))
                .contains("--seconds");
        assertThat(Outcomes.onlyErrorLine(host.weft("bench", "--url", "ipc://" + host.directory()), 1))
                .contains("weft broker");
    }

    @Test
    @Extended
    void comparisonMeasuresEveryKindOfCase(@TempDir Path out) {
        List<String> rows = ALL_CASES
                ? compare(out, "--measures", "ping-pong,one-way", "--sizes", "64")
                : compare(out, "--measures", "ping-pong,one-way", "--sizes", "64", "--cases", KINDS);

        assertThat(rows).filteredOn(row -> !row.contains("Go client")).hasSize(ALL_CASES ? 19 + 18 : 11 + 10);
        assertThat(out.resolve("results.json")).content().contains("\"verdict\"", "\"aeron-udp\"");
        assertThat(out.resolve("ping-pong-64.svg")).content().contains("Two hosts: NATS, routed");
    }

    @Test
    @Extended
    void comparisonLeadsWithTheLoadsOfServices(@TempDir Path out) {
        List<String> rows = compare(
                out,
                "--cases",
                "weft-spring,weft-tcp,nats,chronicle",
                "--measures",
                "events,jobs,calls,events-virtual,mix",
                "--seed",
                "7");

        assertThat(rows).hasSize(3 * 5 + 1);
        assertThat(out.resolve("report.md"))
                .content()
                .contains("- seed: 7")
                .containsPattern("nats-server \\d+\\.\\d+.*Go client.* was not measured");
    }

    @Test
    @Extended
    void comparisonMakesEveryOtherKindOfMeasurement(@TempDir Path out) {
        List<String> rows =
                compare(out, "--cases", "weft", "--measures", "paced,sparse,fan-out,start-up", "--sizes", "64,65536");

        assertThat(rows).hasSize(4);
        assertThat(out.resolve("report.md")).content().containsPattern("Broker ready .* \\d+\\.\\d+ s ");
    }

    @Test
    @Extended
    void adapterComparisonFillsEveryRow() {
        Prerequisites.requireProgram("ethtool");
        String script = Lab.ROOT.resolve("benchmarks/run").toString();
        String trials = "TRIP_LINK,JUMBO_LIBRARY,JUMBO_TCP_OFF,BULK_LOSSY_LINK";

        Child run = lab.segment()
                .host("a")
                .with("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1")
                .start("wire", List.of(script, "wire", "--trials", trials, "--rounds", "1", "--millis", "20"));

        assertThat(run.awaitSuccess().output().lines())
                .filteredOn(line -> line.matches(".* \\d+\\.\\d+ to .*"))
                .hasSize(4);
    }

    @Test
    @Extended
    void libfabricComparisonHasARowForEachProvider() {
        Prerequisites.requireProgram("fi_pingpong");
        String script = Lab.ROOT.resolve("benchmarks/run").toString();

        Child run = lab.segment()
                .host("a")
                .start("ofi", List.of(script, "ofi", "--sizes", "64", "--rounds", "1", "--millis", "20"));

        assertThat(run.awaitSuccess().output().lines())
                .filteredOn(line -> line.matches(".* \\d+\\.\\d+ to .*"))
                .hasSize(2);
    }

    /** Returns the rows that have figures. */
    private List<String> compare(Path out, String... options) {
        Prerequisites.requireProgram("nats-server");
        Prerequisites.requireProgram("redis-server");
        List<String> command =
                new ArrayList<>(List.of(Lab.ROOT.resolve("benchmarks/run").toString(), "--out", out.toString()));
        command.addAll(List.of(briefly(options)));

        Child run = quick(lab.segment().host("a")).start("comparison", command);
        run.awaitExit(Duration.ofMinutes(8));
        String report = run.awaitSuccess().output();
        assertThat(report).contains("None: every message came once and intact.");
        return report.lines().filter(line -> line.contains(" one round |")).toList();
    }

    /** Most of the time goes to starting JVMs. */
    private static Host quick(Host host) {
        return host.with("WEFT_JAVA_OPTS", String.join(" ", Host.ARCHIVE));
    }

    private static String[] briefly(String... words) {
        return Stream.concat(
                        Stream.of(words),
                        Stream.of("--rounds", "1", "--warm-up", "0", "--seconds", Double.toString(SECONDS)))
                .toArray(String[]::new);
    }

    private static String row(String measure, String figures) {
        return ("\\{'case':'weft','measure':'" + measure + "','size':100,'count':N,'perSecond':N," + figures + ".*")
                .replace(":N", ":[1-9][\\d.]*")
                .replace('\'', '"');
    }
}
