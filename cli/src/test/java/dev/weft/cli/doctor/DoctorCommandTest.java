package dev.weft.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.Broker;
import dev.weft.broker.BrokerSettings;
import dev.weft.broker.MeshSettings;
import dev.weft.broker.Permission;
import dev.weft.broker.Permission.Patterns;
import dev.weft.fabric.FabricUrl;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;
import tools.jackson.databind.json.JsonMapper;

/** The whole command, with brokers in this JVM. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DoctorCommandTest {
    private static final BrokerSettings SOUTH = BrokerSettings.named("south")
            .withMaxMessage(2 << 20)
            .withMemoryBudget(16 << 20)
            .withListen(List.of(FabricUrl.parse("tcp://127.0.0.1:0")));

    @TempDir
    private Path files;

    @Test
    void brokerIsMissedOnlyWhereAUrlWasNamedAndNothingIsMade() {
        Path directory = files.resolve("weft");

        assertThat(beforeStart(0)).containsPattern("not checked +broker +None is running");
        assertThat(doctor(1, "--url", "ipc://" + directory, "--memory-budget", "16MiB"))
                .containsPattern("failure +broker +No broker is running")
                .containsPattern("permissions +" + directory + " does not exist yet");
        assertThat(files).isEmptyDirectory();
    }

    @Test
    void misspeltKeyFailsWithTheNearestOne() throws IOException {
        Path file = Files.writeString(files.resolve("weft.yaml"), "weft:\n  max-client: 3\n");

        assertThat(beforeStart(1, "--config", file.toString()))
                .containsPattern("failure +settings +.*max-client'")
                .containsPattern("Fix: .*max-clients");
    }

    @Test
    void partitionsHaveTheirDirectoriesChecked() throws IOException {
        Path file = Files.writeString(files.resolve("weft.yaml"), "weft:\n  partitions:\n    shop: {max-clients: 2}\n");
        Files.setAttribute(Files.createDirectory(files.resolve("weft-shop")), "unix:mode", 0777);

        assertThat(beforeStart(1, "--config", file.toString())).contains("chmod 2770 " + files.resolve("weft-shop"));
    }

    @Test
    void dataThatIsAFileFails() throws IOException {
        Path file = Files.createFile(files.resolve("data"));

        assertThat(beforeStart(1, "--data", file.toString()))
                .containsPattern("failure +data +.* cannot keep streams in " + file);
    }

    @Test
    void peerIsGreetedAndNotJoined() {
        String url;
        try (Broker south = Broker.start(SOUTH.withInsecure())) {
            url = south.urls().getFirst().toString();

            assertThat(beforeStart(0, "--peer", url))
                    .containsPattern("warning +settings +.*--insecure")
                    .containsPattern("ok +peers +'south' at " + url);
            assertThat(beforeStart(1, "--peer", url, "--mesh", "other")).contains("--mesh weft");
            assertThat(beforeStart(1, "--peer", url, "--max-message", "1MiB")).contains("--max-message 2097152");
            assertThat(south.status().peers()).isEmpty();
        }
    }

    @Test
    void certificatesAreTriedOnAPeerAndOnABrokerFarAway() throws IOException {
        String tls = files.resolve("tls").toString();
        String stranger = files.resolve("stranger").toString();
        CertificatesCheckTest.keygen(tls, "--client", "billing");
        CertificatesCheckTest.keygen(stranger);
        Files.delete(Path.of(tls, "client.crt"));
        try (Broker south = Broker.start(SOUTH.withTlsDir(Path.of(tls)))) {
            String url = south.urls().getFirst().toString();

            assertThat(beforeStart(0, "--peer", url, "--tls-dir", tls)).containsPattern("ok +peers +'south'");
            assertThat(beforeStart(1, "--peer", url, "--tls-dir", stranger)).contains("same CA");
            assertThat(beforeStart(1, "--peer", url, "--insecure")).contains("uses TLS, and this end does not");
            assertThat(doctor(0, "--url", url, "--tls-dir", tls + "/clients/billing"))
                    .containsPattern("ok +broker +'south'")
                    .containsPattern("not checked +shared-memory");
        }
    }

    @Test
    void brokerThatKeepsItsReportIsAWarning() {
        var noInspection = new Permission(List.of("*"), Patterns.ALL, Patterns.ALL, true, false);
        try (Broker south = Broker.start(SOUTH.withInsecure().withPermissions(List.of(noInspection)))) {
            assertThat(doctor(0, "--url", south.urls().getFirst().toString()))
                    .containsPattern("warning +broker")
                    .contains("inspect: true");
        }
    }

    @Test
    void namesStayTextInATerminalInJsonAndInACommand() throws IOException, InterruptedException {
        Path odd = Files.createDirectory(files.resolve("it's $(false) \"a\""));
        Files.setAttribute(odd, "unix:mode", 0777);
        String[] options = {"--dir", odd.toString(), "--memory-budget", "16MiB", "--max-clients", "1", "--json"};

        assertThat(new Findings(List.of(Finding.failure("a", "\u001b[2J\n", "\u001b[2J\n")
                                .by("\u001b[2J\n")))
                        .text())
                .doesNotContain("\u001b")
                .hasLineCount(3);
        String command = JsonMapper.shared()
                .readTree(doctor(1, options))
                .valueStream()
                .filter(finding -> finding.get("status").asString().equals("failure"))
                .findFirst()
                .orElseThrow()
                .get("command")
                .asString();

        assertThat(new ProcessBuilder("sh", "-c", command).start().waitFor()).isZero();
        doctor(0, options);
    }

    @Test
    void partitionIsJudgedByItsOwnPeers() throws IOException {
        var shop = SOUTH.withInsecure()
                .withMesh(new MeshSettings("weft/shop", List.of(), SOUTH.mesh().silenceLimit()));
        try (Broker main = Broker.start(SOUTH.withInsecure());
                Broker there = Broker.start(shop);
                Broker here = Broker.start(shop)) {
            String peer = there.urls().getFirst().toString();
            Path file = Files.writeString(
                    files.resolve("weft.yaml"),
                    "weft.partitions.shop: {memory-budget: 16MiB, max-clients: 1, port: %s}"
                            .formatted(peer.replaceFirst(".*:", "")));

            assertThat(beforeStart(
                            0,
                            "--config",
                            file.toString(),
                            "--insecure",
                            "--peer",
                            main.urls().getFirst().toString(),
                            "--url",
                            here.urls().getFirst().toString()))
                    .containsPattern("ok +peers +'south' at " + peer);
        }
    }

    private String beforeStart(int status, String... more) {
        var options =
                Stream.of("--dir", files.resolve("weft").toString(), "--memory-budget", "16MiB", "--max-clients", "1");
        return doctor(status, Stream.concat(options, Stream.of(more)).toArray(String[]::new));
    }

    private static String doctor(int status, String... options) {
        var out = new StringWriter();
        var err = new StringWriter();
        int actual = new CommandLine(new DoctorCommand())
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(options);
        assertThat(actual).as("%s%s", out, err).isEqualTo(status);
        return out.toString();
    }
}
