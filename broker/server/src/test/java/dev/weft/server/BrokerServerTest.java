package dev.weft.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.weft.broker.Broker;
import dev.weft.broker.BrokerSettings;
import dev.weft.client.Messages;
import dev.weft.client.Weft;
import dev.weft.fabric.FabricUrl;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.agrona.concurrent.CachedNanoClock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.health.contributor.Status;
import reactor.core.publisher.Flux;

@Timeout(120)
class BrokerServerTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    @TempDir
    Path directory;

    @Test
    void healthAndEveryMetricAreServedFromTheStartAndNothingElse() throws Exception {
        try (BrokerServer server = start(Map.of("http", "127.0.0.1:0"))) {
            assertThat(get(server, "health").body()).contains("\"broker\":{\"status\":\"UP\"}");
            assertThat(get(server, "env").statusCode()).isEqualTo(404);
            String metrics = get(server, "prometheus").body();
            assertThat(metrics.lines()
                            .filter(line -> line.startsWith("# TYPE "))
                            .map(line -> line.substring(7)))
                    .containsExactlyInAnyOrder(
                            "weft_messages_total counter",
                            "weft_message_bytes_total counter",
                            "weft_messages_dropped_total counter",
                            "weft_gaps_total counter",
                            "weft_internal_errors_total counter",
                            "weft_link_retransmits_total counter",
                            "weft_link_rejects_total counter",
                            "weft_ring_drops_total counter",
                            "weft_denied_total counter",
                            "weft_failovers_total counter",
                            "weft_series_left_out gauge",
                            "weft_delivery_latency_seconds histogram",
                            "weft_delivery_latency_seconds_max gauge",
                            "weft_link_round_trip_seconds histogram",
                            "weft_link_round_trip_seconds_max gauge",
                            "weft_clients gauge",
                            "weft_subscriptions gauge",
                            "weft_peers gauge",
                            "weft_reload_failed gauge",
                            "weft_holds gauge",
                            "weft_lanes gauge",
                            "weft_lane_messages_total counter",
                            "weft_memory_used_bytes gauge",
                            "weft_memory_budget_bytes gauge");
            String manual = Files.readString(Path.of("../../docs/operating/monitoring.md"));
            assertThat(metrics.lines().filter(line -> line.startsWith("# TYPE ") && !line.contains("_max ")))
                    .allSatisfy(line -> assertThat(manual).contains("`" + line.split(" ")[2] + "`"));
            assertThat(metrics).contains("weft_delivery_latency_seconds_bucket{fabric=\"ipc\",le=\"2.5E-7\"} 0");
        }
    }

    @Test
    void metricsFollowTheTraffic() throws Exception {
        try (BrokerServer server = start(Map.of("http", "127.0.0.1:0"));
                Weft weft = Weft.connect(server.urls().getFirst())) {
            Messages messages = weft.subscribe("wanted");
            messages.subscribe(_ -> {}, _ -> {});
            messages.active().block();
            weft.publish("wanted", Flux.range(0, 5000).map(_ -> new byte[10])).block();
            weft.publish("unwanted", new byte[7]).block();

            await().atMost(PATIENCE)
                    .untilAsserted(
                            () -> assertThat(get(server, "prometheus").body().lines())
                                    .contains(
                                            "weft_messages_total{direction=\"in\",fabric=\"ipc\"} 5001.0",
                                            "weft_messages_total{direction=\"out\",fabric=\"ipc\"} 5000.0",
                                            "weft_message_bytes_total{direction=\"out\",fabric=\"ipc\"} 50000.0",
                                            "weft_messages_dropped_total{reason=\"no_subscriber\"} 1.0",
                                            "weft_clients 1.0",
                                            "weft_subscriptions 1.0")
                                    .anyMatch(line -> line.matches(
                                            "weft_delivery_latency_seconds_count.fabric=\"ipc\". [1-9].*")));
        }
    }

    @Test
    void aBrokerThatTheMeshRefusesIsAliveButNotReadyAndSaysWhyUntilItIsTaken() throws Exception {
        BrokerSettings seed = BrokerSettings.named("seed")
                .withInsecure()
                .withMaxMessage(1 << 20)
                .withMemoryBudget(16 << 20)
                .withListen(List.of(FabricUrl.parse("tcp://127.0.0.1:0")));
        Broker refusing = Broker.start(seed);
        String url = refusing.urls().getFirst().toString();
        try (refusing;
                BrokerServer server =
                        start(Map.of("http", "127.0.0.1:0", "insecure", "true", "peer", url, "max-message", "2MiB"))) {
            await().atMost(PATIENCE)
                    .untilAsserted(() ->
                            assertThat(get(server, "health/readiness").body()).contains(url, "max-message"));
            assertThat(get(server, "health/readiness").statusCode()).isEqualTo(503);
            assertThat(get(server, "health/liveness").statusCode()).isEqualTo(200);

            refusing.close();

            try (Broker _ = Broker.start(seed.withMaxMessage(2 << 20).withListen(refusing.urls()))) {
                await().atMost(PATIENCE)
                        .until(() -> get(server, "health/readiness").statusCode() == 200);
            }
        }
    }

    @Test
    void theStatusPageCanBeTurnedOffAlone() throws Exception {
        try (BrokerServer server = start(Map.of("http", "127.0.0.1:0", "status-page", "false"));
                HttpClient client = HttpClient.newHttpClient()) {
            for (String path : List.of("/", "/status.json")) {
                var request = HttpRequest.newBuilder(URI.create(server.urls().getLast() + path));
                assertThat(client.send(request.build(), HttpResponse.BodyHandlers.discarding())
                                .statusCode())
                        .isEqualTo(404);
            }
            assertThat(get(server, "health").statusCode()).isEqualTo(200);
        }
    }

    @Test
    void aPortInUseIsOneLineAndLeavesTheDirectoryFree() throws IOException {
        try (var taken = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            String address = "127.0.0.1:" + taken.getLocalPort();
            assertThatThrownBy(() -> start(Map.of("http", address)))
                    .isInstanceOf(ServerException.class)
                    .message()
                    .hasLineCount(1)
                    .contains(address, "Address already in use", "--http");
        }
        try (BrokerServer server = start(Map.of())) {
            assertThat(server.urls()).containsExactly("ipc://" + directory);
        }
    }

    @Test
    void healthIsDownOnceTheBrokersThreadHasFailed() {
        var stopped = new CompletableFuture<Void>();
        try (var pulse = new Pulse(() -> {}, () -> 0)) {
            var health = new BrokerHealth(stopped.minimalCompletionStage(), pulse);
            assertThat(health.health().getStatus()).isEqualTo(Status.UP);

            stopped.completeExceptionally(new IllegalStateException());

            assertThat(health.health().getStatus()).isEqualTo(Status.DOWN);
        }
    }

    @Test
    void healthIsDownWhileTheBrokersThreadHasBeenStuckForLong() {
        var clock = new CachedNanoClock();
        var cycle = new Semaphore(0);
        try (var pulse = new Pulse(cycle::acquireUninterruptibly, clock)) {
            var health = new BrokerHealth(new CompletableFuture<>(), pulse);
            await().until(cycle::hasQueuedThreads);

            clock.advance(Duration.ofSeconds(29).toNanos());
            assertThat(health.health().getStatus()).isEqualTo(Status.UP);
            clock.advance(Duration.ofSeconds(2).toNanos());
            assertThat(health.health().getStatus()).isEqualTo(Status.DOWN);

            cycle.release(100);
            await().until(() -> health.health().getStatus().equals(Status.UP));
        }
    }

    private BrokerServer start(Map<String, String> more) {
        Map<String, String> flags = new HashMap<>(more);
        flags.put("dir", directory.toString());
        flags.put("memory-budget", "64MiB");
        return BrokerServer.start(ServerSettings.from(new SettingSources(flags, Map.of(), null)));
    }

    static HttpResponse<String> get(BrokerServer server, String endpoint) throws Exception {
        try (HttpClient client = HttpClient.newHttpClient()) {
            var uri = URI.create(server.urls().getLast() + "/actuator/" + endpoint);
            return client.send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofString());
        }
    }
}
