package dev.weft.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.BrokerSettings;
import dev.weft.broker.MeshSettings;
import dev.weft.broker.Permission;
import dev.weft.broker.Permission.Patterns;
import dev.weft.broker.Tuning;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Polling;
import dev.weft.server.PartitionSettings;
import dev.weft.server.ServerSettings;
import dev.weft.streams.StoreSettings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A file for {@code --config} with every key of its release. It is written, and not made. */
class SettingsTest {
    static List<Path> fixtures() throws IOException {
        return Fixtures.all("weft.yaml");
    }

    @ParameterizedTest
    @MethodSource("fixtures")
    void theMainBrokersKeysKeepTheirMeaning(Path fixture) {
        ServerSettings settings = read(fixture);
        PartitionSettings main = settings.brokers().getFirst();
        var billing = new Permission(
                List.of("cert:billing", "user:1001"),
                new Patterns(List.of("invoices.>"), List.of()),
                new Patterns(List.of("orders.>"), List.of("orders.secret.>")),
                false,
                true,
                new Permission.Streams(List.of("orders"), List.of("invoices")));

        assertThat(main.broker())
                .isEqualTo(BrokerSettings.named("a")
                        .withListen(urls("ipc:///dev/shm/weft-a", "omx://eth1", "tcp://127.0.0.1:7400"))
                        .withPeers(urls("tcp://127.0.0.2:7400"))
                        .withTlsDir(Path.of("/etc/weft/tls"))
                        .withMesh(new MeshSettings("north", urls("tcp://127.0.0.3:7400"), Duration.ofMillis(2500)))
                        .withMaxMessage(4 << 20)
                        .withMemoryBudget(128 << 20)
                        .withMaxClients(100)
                        .withStallLimit(Duration.ofMinutes(2))
                        .withTuning(new Tuning(new Polling(true, 1), false))
                        .withPermissions(List.of(billing)));
        assertThat(main.group()).contains("weft");
        assertThat(settings.http()).contains(InetSocketAddress.createUnresolved("127.0.0.1", 8080));
        assertThat(settings.statusPage()).isFalse();
        assertStore(main, "/var/lib/weft");
    }

    @ParameterizedTest
    @MethodSource("fixtures")
    void aPartitionsKeysKeepTheirMeaning(Path fixture) {
        PartitionSettings shop = read(fixture).brokers().getLast();

        assertThat(shop.name()).isEqualTo("shop");
        assertThat(shop.group()).contains("shop");
        assertThat(shop.broker().listen()).containsAll(urls("ipc:///dev/shm/shop", "tcp://127.0.0.1:7410"));
        assertThat(shop.broker().memoryBudgetBytes()).isEqualTo(32 << 20);
        assertThat(shop.broker().maxMessageBytes()).isEqualTo(2 << 20);
        assertThat(shop.broker().maxClients()).isEqualTo(8);
        assertThat(shop.broker().permissions())
                .containsExactly(new Permission(List.of("cert:shop"), Patterns.ALL, Patterns.NONE, true, false));
        assertStore(shop, "/var/lib/shop");
    }

    private static void assertStore(PartitionSettings broker, String data) {
        StoreSettings store = broker.store().orElseThrow();
        assertThat(store.data()).isEqualTo(Path.of(data));
        assertThat(store.replicas()).containsExactly("a", "b", "c");
        assertThat(store.logBytes()).isEqualTo(1 << 30);
    }

    private static ServerSettings read(Path fixture) {
        return ServerSettings.resolve(Map.of("config", fixture.toString()), Map.of());
    }

    private static List<FabricUrl> urls(String... urls) {
        return Stream.of(urls).map(FabricUrl::parse).toList();
    }
}
