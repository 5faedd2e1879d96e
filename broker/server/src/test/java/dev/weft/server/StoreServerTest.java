package dev.weft.server;

import static dev.weft.server.BrokerServerTest.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.weft.client.Weft;
import dev.weft.client.stream.StreamSpec;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class StoreServerTest {
    @TempDir
    Path directory;

    @Test
    void aReplicaThatWaitsForTheOthersIsReadyButNotHealthyAndAPartitionHasItsOwnStreams() throws Exception {
        Path file = Files.writeString(directory.resolve("weft.yaml"), """
                weft:
                  name: a
                  dir: %1$s/weft
                  data: %1$s/main
                  memory-budget: 16MiB
                  http: 127.0.0.1:0
                  listen: 127.0.0.1:0
                  insecure: true
                  replica: [a, b, c]
                  partitions:
                    shop: {memory-budget: 16MiB, data: %1$s/shop}
                """.formatted(directory));
        try (BrokerServer server =
                        BrokerServer.start(ServerSettings.resolve(Map.of("config", file.toString()), Map.of()));
                Weft shop = Weft.connect("ipc://" + directory + "/weft-shop")) {
            shop.streams().add(StreamSpec.of("orders", "orders.>")).block();
            shop.streams().publish("orders.eu", new byte[10]).block();

            await().untilAsserted(
                            () -> assertThat(get(server, "prometheus").body().lines())
                                    .contains(
                                            "weft_stream_messages{partition=\"shop\",stream=\"orders\"} 1.0",
                                            "weft_replica_role{partition=\"default\",role=\"refilling\"} 1.0"));
            assertThat(get(server, "health").body()).contains("\"streams\":{\"status\":\"DOWN\"}");
            assertThat(get(server, "health").statusCode()).isEqualTo(503);
            assertThat(get(server, "health/readiness").statusCode()).isEqualTo(200);
            assertThat(get(server, "health/liveness").statusCode()).isEqualTo(200);

            shop.streams().remove("orders").block();
            await().untilAsserted(
                            () -> assertThat(get(server, "prometheus").body()).doesNotContain("orders"));
        }
    }
}
