package dev.weft.server;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.broker.BrokerSettings;
import dev.weft.broker.MeshSettings;
import dev.weft.broker.Tuning;
import dev.weft.fabric.Polling;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ServerSettingsTest {
    @TempDir
    Path directory;

    @Test
    void byDefaultOnlySharedMemoryIsServed() {
        ServerSettings settings = fromFlags(Map.of());
        assertThat(settings.broker().listen()).map(Object::toString).containsExactly("ipc:///dev/shm/weft");
        assertThat(settings.broker().peers()).isEmpty();
        assertThat(settings.broker().name()).isNotBlank();
        assertThat(settings.broker().mesh()).isEqualTo(MeshSettings.DEFAULTS);
        assertThat(settings.http()).isEmpty();
        assertThat(settings.broker().tuning()).isEqualTo(Tuning.DEFAULTS);
    }

    @Test
    void theTuningIsSet() {
        ServerSettings settings = fromFlags(Map.of("profile", "Latency", "core", "0", "lanes", "off"));
        assertThat(settings.broker().tuning()).isEqualTo(new Tuning(new Polling(true, 0), false));
    }

    @Test
    void theMeshIsSetByFlagsVariablesAndKeys() throws IOException {
        Path file = write("weft.yaml", "weft: {mesh: 007, silenceLimit: 3s, advertise: ['tcp://a:1', 'tcp://b:2']}");
        Map<String, String> flags = Map.of("mesh", "007", "silence-limit", "3s", "advertise", "tcp://a:1,tcp://b:2");
        Map<String, String> variables =
                Map.of("WEFT_MESH", "007", "WEFT_SILENCE_LIMIT", "3s", "WEFT_ADVERTISE", "tcp://a:1, tcp://b:2");

        for (ServerSettings settings : List.of(
                fromFile(file), fromFlags(flags), ServerSettings.from(new SettingSources(Map.of(), variables, null)))) {
            MeshSettings mesh = settings.broker().mesh();
            assertThat(mesh.name()).isEqualTo("007");
            assertThat(mesh.silenceLimit()).isEqualTo(Duration.ofSeconds(3));
            assertThat(mesh.advertise()).map(Object::toString).containsExactly("tcp://a:1", "tcp://b:2");
        }
    }

    @Test
    void aPeerWithoutASchemeIsReachedByTcp() {
        assertThat(fromFlags(Map.of("insecure", "true", "peer", "a:1,[::1]:2,tcp://c:3"))
                        .broker()
                        .peers())
                .map(Object::toString)
                .containsExactly("tcp://a:1", "tcp://[::1]:2", "tcp://c:3");
    }

    @Test
    void flagsWinOverTheEnvironmentAndThatOverTheFile() throws IOException {
        Path file = write("weft.yaml", """
                weft:
                  name: file
                  maxClients: 1
                  stall_limit: 2m
                  insecure: yes
                  http: "[::1]:8080"
                  interface: [eth0, eth1]
                  peer:
                    - tcp://one:1
                    - tcp://two:2
                """);
        Map<String, String> environment = Map.of(
                "WEFT_NAME", "environment",
                "WEFT_MAX_CLIENTS", "2",
                "WEFT_PEER", "tcp://three:3",
                "WEFT_STALL_LIMIT", "",
                "WEFT_SERVICE_HOST", "not a setting");

        var settings = ServerSettings.from(new SettingSources(Map.of("name", "flag"), environment, file));

        BrokerSettings broker = settings.broker();
        assertThat(broker.name()).isEqualTo("flag");
        assertThat(broker.maxClients()).isEqualTo(2);
        assertThat(broker.stallLimit()).isEqualTo(Duration.ofMinutes(2));
        assertThat(broker.peers()).map(Object::toString).containsExactly("tcp://three:3");
        assertThat(broker.listen()).map(Object::toString).endsWith("omx://eth0", "omx://eth1");
        assertThat(settings.http()).contains(InetSocketAddress.createUnresolved("::1", 8080));
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.10", "no", "010"})
    void yamlValuesAreTakenAsWritten(String name) throws IOException {
        assertThat(fromFile(write("weft.yml", "weft.name: " + name)).broker().name())
                .isEqualTo(name);
    }

    @Test
    void filesSavedOnWindowsAreRead() throws IOException {
        String text = "\uFEFFweft.name = zürich \r\nweft.insecure=true\r\nweft.peer=tcp://a:1, tcp://b:2\r\n";
        for (Charset charset : List.of(UTF_8, UTF_16LE)) {
            Path file = Files.writeString(directory.resolve("WEFT.PROPERTIES"), text, charset);
            assertThat(fromFile(file).broker().name()).isEqualTo("zürich");
            assertThat(fromFile(file).broker().peers()).hasSize(2);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"64MiB", "64 MB", "64m", "64Mi", "65536KiB", "67108864"})
    void aSmallBudgetLowersTheLargestMessage(String size) {
        BrokerSettings broker = fromFlags(Map.of("memory-budget", size)).broker();
        assertThat(broker.memoryBudgetBytes()).isEqualTo(64 << 20);
        assertThat(broker.maxMessageBytes()).isEqualTo(8 << 20);
    }

    @ParameterizedTest
    @CsvSource({
        "memory-budget, lots",
        "memory-budget, 99999999999999GiB",
        "max-message, 4GiB",
        "max-message, 0",
        "max-clients, -1",
        "profile, fast",
        "core, -1",
        "core, 9000",
        "lanes, some",
        "stall-limit, 30",
        "stall-limit, -5s",
        "stall-limit, 99999999999999999d",
        "http, 8080",
        "http, localhost:65536",
        "peer, host",
        "advertise, host",
        "advertise, tcp://host",
        "peer, nats://host:1",
        "peer, host:65536",
        "listen, tcp://0.0.0.0",
        "listen, ipc://relative",
        "silence-limit, 2",
        "insecure, maybe",
        "group, a b",
        "group, 4294967295",
        "dir, ipc:///dev/shm/weft",
        "dir, ''"
    })
    void aBadValueIsNamedWithWhereItStood(String name, String value) throws IOException {
        assertRefused(() -> fromFlags(Map.of(name, value)), "--" + name, "'" + value + "'");
        Path file = write("weft.properties", "weft." + name + "=" + value);
        assertRefused(() -> fromFile(file), "weft." + name, file.toString());
    }

    @ParameterizedTest
    @CsvSource({"interface, eth0", "listen, tcp://127.0.0.1:1", "listen, 127.0.0.1:1", "peer, tcp://127.0.0.1:1"})
    void networkFabricsNeedInsecure(String name, String value) {
        assertRefused(() -> fromFlags(Map.of(name, value)), value, "--insecure");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a.yaml       | weft: {nmae: a}                    | weft.nmae
            a.yaml       | name: a                            | 'name'
            a.yaml       | weft: {name: [a, b]}               | one value
            a.yaml       | weft: {name: a, name: b}           | twice
            a.yaml       | weft: {max-clients: 1, maxClients: 2} | twice
            a.yaml       | weft: {name: a                     | line 1
            a.yaml       | weft: &loop {again: *loop}         | deeper
            a.conf       | weft.name=a                        | *.properties
            a.properties | weft.peer[1]=tcp://a:1             | gap
            a.properties | weft.dir=C:\\users                 | backslash
            """)
    void aBadFileIsRefusedWithItsFault(String fileName, String text, String fault) throws IOException {
        Path file = write(fileName, text);
        assertRefused(() -> fromFile(file), fileName, fault);
    }

    @Test
    void aMissingOrHugeFileIsRefused() throws IOException {
        assertRefused(() -> fromFile(directory.resolve("absent.yaml")), "absent.yaml", "no such file");
        Path huge = write("huge.yaml", "#".repeat((1 << 20) + 1));
        assertRefused(() -> fromFile(huge), "huge.yaml", "1 MiB");
    }

    private Path write(String name, String text) throws IOException {
        return Files.writeString(directory.resolve(name), text);
    }

    private static ServerSettings fromFlags(Map<String, String> flags) {
        return ServerSettings.from(new SettingSources(flags, Map.of(), null));
    }

    private static ServerSettings fromFile(Path file) {
        return ServerSettings.from(new SettingSources(Map.of(), Map.of(), file));
    }

    static void assertRefused(ThrowingCallable reading, String... words) {
        assertThatThrownBy(reading)
                .isInstanceOf(ServerException.class)
                .hasMessageContainingAll(words)
                .message()
                .hasLineCount(1);
    }

    @Test
    void namesAsLongAsThoseOfKubernetesNodesAreShortenedAndStayApart() {
        String common = "n".repeat(252);
        List<String> names = Stream.of(common + "a", common + "b", "n".repeat(64))
                .map(name -> ServerSettings.resolve(Map.of("name", name), Map.of())
                        .broker()
                        .name())
                .toList();

        assertThat(names)
                .doesNotHaveDuplicates()
                .allMatch(name -> name.length() == 64 && name.startsWith("n".repeat(55)));
        assertThat(names.getLast()).isEqualTo("n".repeat(64));
        assertThatThrownBy(() -> ServerSettings.resolve(Map.of("name", common + "ab"), Map.of()))
                .hasMessageContaining("253 bytes");
    }
}
