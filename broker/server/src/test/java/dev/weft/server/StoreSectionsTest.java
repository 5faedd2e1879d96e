package dev.weft.server;

import static dev.weft.server.ServerSettingsTest.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.Permission;
import dev.weft.streams.StoreSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the settings of streams become, and which are refused. */
class StoreSectionsTest {
    private static final String MESH = "name: b, dir: /run/weft, insecure: true, listen: '0.0.0.0:7400', ";
    private static final String STORAGE = MESH + "data: /disk/main, replica: [a, b, c]";

    @TempDir
    Path directory;

    @Test
    void onlyBrokersWithDataHaveAStore() throws IOException {
        assertThat(stores("dir: /run/weft, data: /disk/x/../main, partitions: {shop: {data: /disk/shop}, bare: {}}"))
                .containsExactly(
                        Optional.of(StoreSettings.of(Path.of("/disk/main"), Path.of("/run/weft/streams"))),
                        Optional.of(StoreSettings.of(Path.of("/disk/shop"), Path.of("/run/weft-shop/streams"))),
                        Optional.empty());
        assertThat(stores("partitions.shop.data: here"))
                .map(store -> store.map(StoreSettings::data))
                .containsExactly(Optional.empty(), Optional.of(Path.of("here").toAbsolutePath()));
    }

    @Test
    void flagsVariablesAndTheFileNameReplicasAlike() throws IOException {
        String list = "a=one:7500, b = [::1]:7500,c";
        var expected = Optional.of(
                new StoreSettings(Path.of("/disk"), Path.of("/run/weft/streams"), List.of("a", "b", "c"), 1, 8 << 20));
        String mesh = write(MESH + "lanes: true").toString();

        assertThat(mainStore(Map.of("config", mesh, "data", "/disk", "replica", list, "replica-log", "8MiB"), Map.of()))
                .isEqualTo(expected);
        assertThat(mainStore(
                        Map.of("config", mesh),
                        Map.of("WEFT_DATA", "/disk", "WEFT_REPLICA", list, "WEFT_REPLICA_LOG", "8MiB")))
                .isEqualTo(expected);
        assertThat(stores(MESH + "data: /disk, replica-log: 8MiB, replica: '" + list + "'"))
                .containsExactly(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"replicated: true", "replica-port: 7504"})
    void aPartitionReplicatesBetweenTheMainBrokersHosts(String key) throws IOException {
        assertThat(stores(STORAGE + ", partitions.shop: {port: 7401, data: /disk/shop, " + key + "}")
                        .getLast())
                .contains(new StoreSettings(
                        Path.of("/disk/shop"),
                        Path.of("/run/weft-shop/streams"),
                        List.of("a", "b", "c"),
                        1,
                        256 << 20));
    }

    @Test
    void rightsToStreamsAreGivenByNameAndNoneByDefault() throws IOException {
        Path file = write("permissions: [{identity: 'user:a', read-streams: [orders, audit], manage-streams: audit},"
                + " {identity: 'user:b', manage-streams: '*'}, {identity: '*'}]");

        assertThat(ServerSettings.resolve(Map.of("config", file.toString()), Map.of())
                        .broker()
                        .permissions())
                .map(Permission::streams)
                .containsExactly(
                        new Permission.Streams(List.of("orders", "audit"), List.of("audit")),
                        new Permission.Streams(List.of(), List.of("*")),
                        Permission.Streams.NONE);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            MESH replica: [a, b, c]                                      | Add --data
            MESH data: /d, replica: [a=x:7500, b=y:7500]                 | 3 or 5 storage brokers, not 2
            MESH data: /d, replica: [a, c, d]                            | this broker is 'b'
            MESH data: /d, replica: [a, b, b]                            | 3 or 5 storage brokers, not 2
            MESH data: /d, replica: [x:7500]                             | --replica names 'x:7500'
            MESH data: /d, replica: [a=x, b=y, c=z]                      | weft.replica[0]
            name: b, data: /d, replica: [a, b, c]                        | in one mesh
            data: ~/streams                                              | in full
            STORAGE, replica-log: 2048GiB                                | 1 TiB
            STORAGE, replica-log: much                                   | weft.replica-log
            STORAGE, partitions.p: {port: 7401, replicated: true}        | needs its data
            STORAGE, partitions.p: {data: /p, replicated: true}          | Add its port
            data: /d, partitions.p: {data: /p, replicated: true}         | the main broker's --replica
            data: /d, partitions.p.data: /d/p                            | weft.partitions.p.data
            data: /d/main, partitions.p.data: /d                         | weft.partitions.p.data
            partitions: {p.data: /d, q.data: /d}                         | partition q and of partition p
            dir: /run/weft, data: /run/weft/streams/orders               | is deleted
            dir: /run/weft, data: /run/weft-p/streams, partitions.p: {data: /p} | is deleted
            permissions: [{identity: '*', read-streams: orders.eu}]      | 'orders.eu' is no stream's name
            permissions: [{identity: '*', manage-streams: [a, 'b*']}]    | manage-streams[1]
            """)
    void aSettingThatCannotWorkIsRefusedWithItsRemedy(String keys, String words) {
        assertRefused(() -> stores(keys.replace("STORAGE", STORAGE).replace("MESH ", MESH)), words);
    }

    private static Optional<StoreSettings> mainStore(Map<String, String> flags, Map<String, String> variables) {
        return ServerSettings.resolve(flags, variables).brokers().getFirst().store();
    }

    private List<Optional<StoreSettings>> stores(String keys) throws IOException {
        return ServerSettings.resolve(Map.of("config", write(keys).toString()), Map.of()).brokers().stream()
                .map(PartitionSettings::store)
                .toList();
    }

    private Path write(String keys) throws IOException {
        return Files.writeString(directory.resolve("weft.yaml"), "weft: {" + keys + "}");
    }
}
