package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Metrics;
import dev.weft.system.lab.Segment;
import dev.weft.system.lab.Wait;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Health, and the metrics that keep their names, agree with known traffic. */
class MetricsTest {
    private static final int SIZE = 200;

    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void bothBrokersAccountForWhatWasSent() {
        Segment segment = lab.segment();
        Host a = segment.host("a");
        Host b = segment.host("b");
        segment.startBrokers("--http", Host.HTTP);
        Child receiver = b.receiver(1, "wanted:max");
        Child local = a.receiver(1, "wanted:max");
        Child sender = a.sender(1, "wanted:" + SIZE + ":5000", "unwanted:" + SIZE + ":1000");
        sender.awaitCount("wanted", 10_000);
        long wanted = sender.cue().awaitSuccess().count("wanted");
        long unwanted = sender.count("unwanted");
        receiver.awaitCount("wanted", wanted);
        local.awaitCount("wanted", wanted);

        assertThat(a.actuator("health")).contains("\"status\":\"UP\"");
        Wait.patiently("the metrics").atMost(Duration.ofSeconds(20)).untilAsserted(() -> {
            Metrics onA = a.metrics();
            Metrics onB = b.metrics();
            assertTraffic(onA, "ipc", "in", wanted + unwanted);
            assertTraffic(onA, "ipc", "out", wanted);
            assertTraffic(onA, "omx", "out", wanted);
            assertTraffic(onA, "omx", "in", 0);
            assertTraffic(onB, "omx", "in", wanted);
            assertTraffic(onB, "ipc", "out", wanted);
            assertThat(onA.sum("weft_messages_dropped_total", "reason=no_subscriber"))
                    .isEqualTo(unwanted);
            assertThat(onB.sum("weft_messages_dropped_total")).isZero();
            assertThat(onA.sum("weft_link_retransmits_total")).isLessThan(wanted);
            assertTimes(onA, "weft_delivery_latency_seconds");
            assertTimes(onB, "weft_delivery_latency_seconds");
            assertTimes(onA, "weft_link_round_trip_seconds");
            assertThat(onB.sum("weft_clients")).isEqualTo(1);
            assertThat(onB.sum("weft_subscriptions")).isEqualTo(1);
            assertThat(onB.sum("weft_peers")).isEqualTo(1);
            assertThat(onB.sum("weft_holds")).isZero();
            assertThat(onB.sum("weft_memory_used_bytes")).isLessThan(onB.sum("weft_memory_budget_bytes"));
            assertThat(onA.text()).as("labels do not hold subjects").doesNotContain("wanted");
        });
    }

    private static void assertTraffic(Metrics metrics, String fabric, String direction, long messages) {
        String[] labels = {"fabric=" + fabric, "direction=" + direction};
        assertThat(metrics.sum("weft_messages_total", labels))
                .as("messages %s %s", fabric, direction)
                .isEqualTo(messages);
        assertThat(metrics.sum("weft_message_bytes_total", labels))
                .as("bytes %s %s", fabric, direction)
                .isEqualTo(messages * SIZE);
    }

    private static void assertTimes(Metrics metrics, String histogram) {
        double count = metrics.sum(histogram + "_count");
        assertThat(count).as("samples of %s", histogram).isPositive();
        assertThat(metrics.sum(histogram + "_sum") / count)
                .as("mean of %s", histogram)
                .isBetween(1e-7, 5.0);
        assertThat(metrics.sum(histogram + "_bucket", "le=+Inf")).isPositive();
        assertThat(metrics.bucketBounds(histogram))
                .anyMatch(bound -> bound < 1e-6)
                .anyMatch(bound -> bound >= 0.1);
    }
}
