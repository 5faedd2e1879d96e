package dev.weft.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.report.HoldReport;
import dev.weft.broker.report.Latencies;
import dev.weft.broker.report.LinkReport;
import dev.weft.broker.report.Report;
import dev.weft.broker.report.SubscriptionReport;
import dev.weft.broker.report.Totals;
import dev.weft.broker.report.Unreached;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReportMetricsTest {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final List<LinkReport> links = new ArrayList<>();
    private final List<SubscriptionReport> subscriptions = new ArrayList<>();
    private final List<HoldReport> holds = new ArrayList<>();
    private final List<Unreached> unreached = new ArrayList<>();
    private boolean showsNames = true;
    private int reports;

    @Test
    void aLinkHasTheFiguresThatItsFabricKnowsAndAPeerIsCountedOnce() {
        register(Tags.empty());
        links.add(new LinkReport("b", "omx", "omx://e/1", true, "", true, 20_000, 100, 3, 4096, 7, 1, 10, 11));
        links.add(new LinkReport("b", "tcp", "tcp://[::1]:50123", false, "", false, 0, -1, -1, -1, 7, 1, 10, 11));

        String omx = "{address=\"omx://e/1\",fabric=\"omx\",peer=\"b\"} ";
        String tcp = "{address=\"tcp://[::1]\",fabric=\"tcp\",peer=\"b\"} ";
        assertThat(scrape("weft_peer"))
                .containsExactlyInAnyOrder(
                        "weft_peer_link_in_use" + omx + "1.0",
                        "weft_peer_link_in_use" + tcp + "0.0",
                        "weft_peer_link_answering" + omx + "1.0",
                        "weft_peer_link_answering" + tcp + "0.0",
                        "weft_peer_link_round_trip_seconds" + omx + "2.0E-5",
                        "weft_peer_link_packets_total" + omx + "100.0",
                        "weft_peer_link_retransmits_total" + omx + "3.0",
                        "weft_peer_link_window_bytes" + omx + "4096.0",
                        "weft_peer_messages_total{direction=\"in\",peer=\"b\"} 10.0",
                        "weft_peer_messages_total{direction=\"out\",peer=\"b\"} 11.0",
                        "weft_peer_failovers_total{peer=\"b\"} 1.0",
                        "weft_peer_unacknowledged_bytes{peer=\"b\"} 7.0");
        assertThat(reports).isOne();
    }

    @Test
    void onlySlowSubscribersHaveSeriesAndOnlyWhileTheyAreSlow() {
        register(Tags.empty());
        subscriptions.addAll(
                List.of(subscription("twin", 90_000), subscription("twin", 70_000), subscription("quick", 9)));
        assertThat(scrape("weft_subscriber_queued"))
                .containsExactly(
                        "weft_subscriber_queued_bytes{client=\"twin\",group=\"\",kind=\"hold\",pattern=\"a.>\"} 90000.0");

        subscriptions.clear();
        assertThat(scrape("weft_subscriber")).isEmpty();
    }

    @Test
    void seriesBeyondTheLimitAreCounted() {
        register(Tags.empty());
        for (int i = 0; i < 300; i++) {
            holds.add(new HoldReport("p" + i, "subscriber", "billing", 1000 - i, List.of()));
        }
        assertThat(scrape("weft_hold_age")).hasSize(256).anyMatch(line -> line.contains("\"p0\""));
        assertThat(scrape("weft_series_left_out")).containsExactly("weft_series_left_out 44.0");
    }

    @Test
    void namesStayText() {
        register(Tags.empty());
        holds.add(new HoldReport("a", "peer", "\"} 1\nup 0", 1, List.of("\u001b[2J")));
        assertThat(scrape("weft_held"))
                .containsExactly("weft_held{cause=\"peer\",holder=\"\\\"} 1\\\\u000aup 0\",pattern=\"a\","
                        + "sender=\"\\\\u001b[2J\"} 1.0");
    }

    @Test
    void partitionsShareAMetric() {
        register(Tags.of("partition", "default"));
        register(Tags.of("partition", "shop"));
        unreached.add(new Unreached("tcp://b:7400", "No answer."));
        assertThat(scrape("# TYPE weft_peer_unreached")).hasSize(1);
        assertThat(scrape("weft_peer_unreached"))
                .containsExactly(
                        "weft_peer_unreached{address=\"tcp://b:7400\",partition=\"default\"} 1.0",
                        "weft_peer_unreached{address=\"tcp://b:7400\",partition=\"shop\"} 1.0");
    }

    @Test
    void aCallerThatMayNotInspectGetsTheWorstFigureAndNoName() {
        register(Tags.empty());
        subscriptions.addAll(List.of(subscription("one", 70_000), subscription("other", 90_000)));
        showsNames = false;

        assertThat(scrape("weft_subscriber_queued"))
                .containsExactly(
                        "weft_subscriber_queued_bytes{client=\"(hidden)\",group=\"\",kind=\"hold\",pattern=\"(hidden)\"} 90000.0");
    }

    @Test
    void theManualHasEveryMetric() throws IOException {
        String manual = Files.readString(Path.of("../../docs/operating/monitoring.md"));
        assertThat(new ReportMetrics(this::report, null, Tags.empty(), () -> true).collect())
                .isNotEmpty()
                .allSatisfy(metric -> assertThat(manual)
                        .containsPattern("`" + metric.getMetadata().getName() + "(_total)?`"));
    }

    private static SubscriptionReport subscription(String client, long queuedBytes) {
        return new SubscriptionReport("1", client, 1, "a.>", "", "hold", 0, queuedBytes, false, 0);
    }

    private void register(Tags tags) {
        registry.getPrometheusRegistry().register(new ReportMetrics(this::report, null, tags, () -> showsNames));
    }

    private Report report() {
        reports++;
        var totals = new Totals(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
        var latencies = new Latencies(List.of(), List.of());
        return new Report(
                "a",
                "weft",
                0,
                false,
                totals,
                latencies,
                List.of(),
                subscriptions,
                holds,
                links,
                unreached,
                List.of(),
                0);
    }

    private List<String> scrape(String prefix) {
        return registry.scrape().lines().filter(line -> line.startsWith(prefix)).toList();
    }
}
