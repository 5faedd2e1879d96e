package dev.weft.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.benchmarks.peers.Peer;
import dev.weft.harness.bench.Case;
import dev.weft.harness.bench.Load;
import dev.weft.harness.bench.Measure;
import dev.weft.harness.bench.Results;
import dev.weft.harness.bench.Sample;
import dev.weft.harness.bench.Tally;
import dev.weft.harness.bench.WeftCase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
    private static final Load ONE_WAY = new Load(Measure.ONE_WAY, Load.SMALL);
    private static final Load PING_PONG = new Load(Measure.PING_PONG, Load.SMALL);

    private final Results results = new Results();
    private final Path directory;

    ReportTest(@TempDir Path directory) {
        this.directory = directory;
    }

    @Test
    void rateIsComparedByMediansWithNatsOnAsManyHosts() throws IOException {
        add(WeftCase.WEFT_OMX, ONE_WAY, 9_000_000, 2_000_000, 3_000_000);
        add(WeftCase.WEFT_TCP, ONE_WAY, 2_000_000);
        add(Peer.NATS, ONE_WAY, 1_000_000);
        add(Peer.NATS_ROUTED, ONE_WAY, 400_000, 600_000);

        assertThat(report())
                .contains("| Two hosts: Weft, Open-MX | 3,000,000 | 2,000,000 to 9,000,000 |")
                .containsPattern("Open-MX, one way .* at least 5× . 6.00× . met")
                .containsPattern("TCP, one way .* at least 5× . 4.00× . NOT MET")
                .containsPattern("Flux, defaults .* no figure");
    }

    @Test
    void eachTargetIsAgainstTheClientOfNatsThatIsBetterAtIt() throws IOException {
        Load events = Load.ofService(Measure.EVENTS, 0);
        Load jobs = Load.ofService(Measure.JOBS, 0);
        List.of(events, jobs).forEach(load -> add(WeftCase.WEFT, load, 2_400_000));
        add(Peer.NATS, events, 300_000);
        add(Peer.NATS_GO, events, 600_000);
        add(Peer.NATS, jobs, 400_000);
        add(Peer.NATS_GO, jobs, 200_000);
        add(WeftCase.WEFT, PING_PONG, 100);
        add(Peer.NATS, PING_PONG, 800);
        add(Peer.NATS_GO, PING_PONG, 400);

        assertThat(report())
                .contains("nats-server 2.15.1, with the better")
                .contains("events | Rate over that of NATS, Go client | at least 6× | 4.00× | NOT MET")
                .contains("jobs | Rate over that of NATS | at least 6× | 6.00× | met")
                .contains("defaults | p50, times as fast as NATS, Go client | at least 5× | 4.00× | NOT MET");
    }

    @Test
    void runWithoutTheGoClientSaysSo() throws IOException {
        add(Peer.NATS, ONE_WAY, 1_000_000);

        assertThat(report()).containsPattern("Go client.* was not measured");
    }

    @Test
    void shorterTripIsFasterAndEachPeerThatIsAheadIsNamed() throws IOException {
        add(WeftCase.WEFT, PING_PONG, 200);
        add(WeftCase.WEFT_ZERO_COPY, PING_PONG, 150);
        add(Peer.NATS, PING_PONG, 800);
        add(Peer.AERON_IPC, PING_PONG, 100);
        add(Peer.AERON_UDP, PING_PONG, 100);

        assertThat(report())
                .containsPattern("defaults . p50.* at least 5× . 4.00× . NOT MET")
                .containsPattern("defaults . p99.* at least 3× . 4.00× . met")
                .contains("at most 2× | 1.50× | met")
                .contains("one host, p50 | 0.20 µs | Bare Aeron IPC: 0.10 µs | Weft, zero-copy, polled");
    }

    @Test
    void failedRowMeetsNoTargetAndIsBehindEveryPeer() throws Exception {
        add(WeftCase.WEFT, ONE_WAY, 50_000_000);
        add(Peer.NATS, ONE_WAY, 1_000_000);
        results.row(WeftCase.WEFT, ONE_WAY).fail("Message 2 came where \"1\" was due.");

        assertThat(report()).doesNotContain("| met").contains("| failed | NATS: 64.0 MB/s |", "Message 2 came");
        assertThat(directory.resolve("results.json"))
                .content()
                .contains("where \\\"1\\\" was")
                .doesNotContain("NaN");
        var plot = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(directory.resolve("one-way-64.svg").toFile());
        assertThat(plot.getDocumentElement().getTextContent()).contains("One host: NATS", "1,000", "failed");
    }

    /** A round for each figure, which is both its rate and the nanoseconds of its trips. */
    private void add(Case which, Load load, long... figures) {
        for (long figure : figures) {
            var trips = new Histogram(3);
            trips.recordValue(figure);
            var tally = new Tally(figure, figure, 1_000_000_000, trips);
            results.row(which, load).add(new Sample(tally, Map.of("sender", 1.0), 0, Double.NaN));
        }
    }

    private String report() throws IOException {
        return new Report(Map.of("nats-server", "2.15.1"), results, StartUp.NOT_MEASURED)
                .writeTo(directory)
                .replaceAll(" +", " ");
    }
}
