package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Segment;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The benchmarks run and report. How fast they find things to be is not tested. */
class BenchTest {
    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void benchStartsABrokerOfItsOwn() {
        Child bench = lab.localHost().weft("bench", "--seconds", "0.2", "--size", "100", "--json");

        assertThat(bench.awaitSuccess().output())
                .matches(("\\{'size':100,'roundTrip':\\{'count':N,'p50Ns':N,'p99Ns':N,'p999Ns':N},"
                                + "'oneWay':\\{'messages':N,'elapsedNs':N,'messagesPerSecond':N\\.\\d}}\n")
                        .replace(":N", ":[1-9]\\d*")
                        .replace('\'', '"'));
    }

    @Test
    void benchCrossesTheBrokersThatItIsGiven() {
        Segment segment = lab.segment();
        Host a = segment.host("a");
        Host b = segment.host("b");
        segment.startBrokers();
        segment.count("fromA", a);

        Child bench = a.weft(
                "bench", "--seconds", "0.2", "--url", "ipc://" + a.directory(), "--far-url", "ipc://" + b.directory());

        String report = bench.awaitSuccess().output();
        assertThat(report).contains("64 bytes", "p50", "p99", "p99.9", "msg/s");
        long messages = Long.parseLong(
                report.replaceAll("(?s).*\\(([\\d,]+) messages.*", "$1").replace(",", ""));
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
    void comparisonFillsEveryTableForEveryCase() {
        Prerequisites.requireProgram("nats-server");
        String script = Lab.ROOT.resolve("benchmarks/run").toString();

        Child run = lab.segment().host("a").start("comparison", List.of(script, "--rounds", "1", "--seconds", "0.1"));

        run.awaitExit(Duration.ofMinutes(4));
        assertThat(run.awaitSuccess().output().lines())
                .filteredOn(line -> line.matches("\\| (One|Two) host.*\\d.*"))
                .hasSize(5 * 4);
    }

    @Test
    void adapterComparisonFillsEveryRow() {
        Prerequisites.requireProgram("ethtool");
        String script = Lab.ROOT.resolve("benchmarks/run").toString();
        String trials = "TRIP_LINK,JUMBO_LIBRARY,JUMBO_TCP_OFF,BULK_LOSSY_LINK";

        Child run = lab.segment()
                .host("a")
                .start("wire", List.of(script, "wire", "--trials", trials, "--rounds", "1", "--millis", "20"));

        assertThat(run.awaitSuccess().output().lines())
                .filteredOn(line -> line.matches(".* \\d+\\.\\d+ to .*"))
                .hasSize(4);
    }
}
