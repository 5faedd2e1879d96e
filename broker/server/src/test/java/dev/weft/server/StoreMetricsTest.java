package dev.weft.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.weft.client.stream.BucketSpec;
import dev.weft.client.stream.StreamSpec;
import dev.weft.protocol.stream.ConsumerFacts;
import dev.weft.protocol.stream.StreamFacts;
import dev.weft.streams.StoreStatus;
import dev.weft.streams.StoreStatus.Replica;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.agrona.concurrent.CachedNanoClock;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What scrapes and probes make of a store's answers, and of its silence. */
@Timeout(60)
class StoreMetricsTest {
    private static final Replica LEADER = new Replica("leader", 0, 1, 4096, "");

    private final CachedNanoClock clock = new CachedNanoClock();
    private final BlockingQueue<CompletableFuture<StoreStatus>> questions = new LinkedBlockingQueue<>();

    @AutoClose
    private final StoreWatch watch = new StoreWatch(this::ask, _ -> {}, clock);

    @Test
    void aLeadersSeriesGoWithItsLeadership() throws InterruptedException {
        answer(
                LEADER,
                orders(List.of(new ConsumerFacts(1, "billing", ">", 25, 6, 2, 3, false, "paused", 0, new long[0]))));

        String billing = "{consumer=\"billing\",stream=\"orders\"} ";
        assertThat(scrape())
                .contains(
                        "weft_store_bytes 9000.0",
                        "weft_store_free_bytes 70000.0",
                        "weft_store_damages 5.0",
                        "weft_stream_bytes{stream=\"orders\"} 8000.0",
                        "weft_stream_messages{stream=\"orders\"} 20.0",
                        "weft_stream_stored_total{stream=\"orders\"} 30.0",
                        "weft_stream_gaps_total{stream=\"orders\"} 4.0",
                        "weft_consumer_position" + billing + "25.0",
                        "weft_consumer_lag_messages" + billing + "6.0",
                        "weft_consumer_unacknowledged_messages" + billing + "2.0",
                        "weft_consumer_missed_total" + billing + "3.0",
                        "weft_consumer_paused" + billing + "1.0",
                        "weft_store_streams 1.0",
                        "weft_store_consumers 1.0",
                        "weft_replica_role{role=\"leader\"} 1.0",
                        "weft_replicas_absent 1.0",
                        "weft_replica_lag_bytes 4096.0");
        assertThat(collect())
                .allSatisfy(metric -> assertThat(Path.of("../../docs/operating/monitoring.md"))
                        .content()
                        .containsPattern("`" + metric.getMetadata().getName() + "(_total)?`"));

        answer(new Replica("follower", 7, 0, 0, ""));

        assertThat(scrape())
                .contains(
                        "weft_replica_role{role=\"leader\"} 0.0",
                        "weft_replica_role{role=\"follower\"} 1.0",
                        "weft_replica_missing_messages 7.0")
                .noneMatch(line -> line.matches("weft_(stream|consumer|replicas|replica_lag)_.*"));
    }

    @Test
    void onlyAStreamThatRefusesWhenFullShowsHowNearItsNearestLimitIs() throws InterruptedException {
        StreamSpec limited = StreamSpec.of("drops", "a").withMaxBytes(1 << 20).withMaxMessages(25);
        answer(
                LEADER,
                factsOf(limited, List.of()),
                factsOf(limited.withName("queue").withRefusalWhenFull(true), List.of()),
                factsOf(BucketSpec.of("carts").withMaxBytes(8_000_000).stream(), List.of()),
                factsOf(BucketSpec.of("endless").stream(), List.of()));

        assertThat(scrape())
                .filteredOn(line -> line.startsWith("weft_stream_fill_ratio"))
                .containsExactly(
                        "weft_stream_fill_ratio{stream=\"KV_carts\"} 0.001",
                        "weft_stream_fill_ratio{stream=\"queue\"} 0.8");
    }

    @Test
    void aStuckStoreShowsItsSilenceAloneAndIsAskedOnce() throws InterruptedException {
        answer(LEADER, orders(List.of()));
        CompletableFuture<StoreStatus> unanswered = questions.take();

        clock.advance(Duration.ofSeconds(9).toNanos());
        assertThat(scrape()).contains("weft_store_silent_seconds 9.0", "weft_replicas_absent 1.0");
        assertThat(watch.isSound()).isTrue();
        clock.advance(Duration.ofSeconds(2).toNanos());
        assertThat(scrape()).containsExactly("weft_series_left_out 0.0", "weft_store_silent_seconds 11.0");
        assertThat(watch.isSound()).isFalse();
        assertThat(questions).isEmpty();

        unanswered.completeExceptionally(new IllegalStateException());
        answer(LEADER);
        assertThat(scrape()).contains("weft_store_silent_seconds 0.0", "weft_replicas_absent 1.0");
    }

    @ParameterizedTest
    @CsvSource({
        "leader,0,true",
        "follower,0,true",
        "follower,1,false",
        "leader,1,false",
        "electing,0,false",
        "refilling,0,false",
        "failed,0,false"
    })
    void aReplicaIsSoundOnceItHasCaughtUp(String role, long missing, boolean sound) throws InterruptedException {
        assertThat(watch.isSound()).isFalse();

        answer(new Replica(role, missing, 0, 0, ""));

        assertThat(watch.isSound()).isEqualTo(sound);
    }

    @Test
    void ofTooManyConsumersThoseFurthestBehindAreKept() throws InterruptedException {
        answer(
                LEADER,
                orders(IntStream.range(0, 2050)
                        .mapToObj(
                                lag -> new ConsumerFacts(1, "c" + lag, ">", 1, lag, 0, 0, false, "ok", 0, new long[0]))
                        .toList()));

        assertThat(scrape())
                .contains("weft_series_left_out 8.0")
                .anyMatch(line -> line.contains("\"c2049\""))
                .noneMatch(line -> line.contains("\"c1\""));
    }

    private static StreamFacts orders(List<ConsumerFacts> consumers) {
        return factsOf(StreamSpec.of("orders", "orders.>"), consumers);
    }

    private static StreamFacts factsOf(StreamSpec spec, List<ConsumerFacts> consumers) {
        return new StreamFacts(1, 0, spec.config(), "a", 11, 30, 20, 8000, 0, 4, consumers, "", false);
    }

    private CompletableFuture<StoreStatus> ask() {
        var question = new CompletableFuture<StoreStatus>();
        questions.add(question);
        return question;
    }

    private void answer(Replica replica, StreamFacts... streams) throws InterruptedException {
        var status = new StoreStatus(List.of(streams), 9000, 70_000, 5, replica);
        questions.take().complete(status);
        await().pollInterval(Duration.ofMillis(5)).until(() -> watch.status().equals(Optional.of(status)));
    }

    private MetricSnapshots collect() {
        var series = new Series(Labels.EMPTY);
        StoreMetrics.add(watch, series);
        return series.finish();
    }

    private List<String> scrape() {
        var registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        registry.getPrometheusRegistry().register((MultiCollector) this::collect);
        return registry.scrape().lines().filter(line -> !line.startsWith("#")).toList();
    }
}
