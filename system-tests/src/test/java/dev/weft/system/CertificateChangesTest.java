package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.protocol.tls.TlsDirectory;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Segment;
import dev.weft.system.lab.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Three storage brokers and their clients over TCP get other certificates under load. A gap, or a number out of turn, ends the receiver that
 * meets it.
 */
@Order(3)
class CertificateChangesTest {
    private static final List<String> NAMES = List.of("a", "b", "c");
    private static final List<String> CLIENTS = List.of("sender", "receiver");

    @RegisterExtension
    final Lab lab = new Lab();

    private final List<Host> hosts = new ArrayList<>();
    private final List<Child> brokers = new ArrayList<>();
    private Child sender;
    private Child receiver;

    @BeforeEach
    void startUnderLoad() throws IOException {
        Segment segment = lab.segment();
        for (String name : NAMES) {
            hosts.add(segment.host(name));
            segment.cable(hosts.getLast()).address(address(name));
        }
        keygen("old", "--client=sender", "--client=receiver");
        trust("old");
        for (String name : NAMES) {
            install(name, "old/broker");
            List<String> options = new ArrayList<>(List.of(
                    "--tls-dir=" + lab.file(name + "-tls"),
                    "--data=" + lab.file(name + "-data"),
                    "--listen=" + url(name),
                    "--http=" + Host.HTTP,
                    "--replica=a,b,c",
                    "--silence-limit=20s"));
            NAMES.forEach(each -> options.add("--peer=" + url(each)));
            brokers.add(hosts.get(brokers.size()).broker(options.toArray(String[]::new)));
        }
        installClients("old");
        brokers.forEach(broker -> broker.awaitLog("ready"));
        hosts.getFirst().awaitPeers(hosts.subList(1, 3));
        hosts.getFirst()
                .weft(
                        "stream",
                        "add",
                        "pay",
                        "--subjects=pay",
                        "--replicas=3",
                        "--timeout=" + Wait.PATIENCE.toSeconds() + "s")
                .awaitSuccess();
        receiver = client("receiver", "b").receiver(1, "live:max", "pay:max");
        sender = client("sender", "a").sender(1, "live:200:2000", "pay:200:200");
        awaitTraffic();
    }

    @Test
    @Extended
    void theCaIsChangedAndNothingIsLost() throws IOException {
        keygen("new", "--client=sender", "--client=receiver");

        // As when cert-manager renews from a new CA before the bundle has that.
        install("a", "new/broker");
        brokers.getFirst().awaitLog("is not from a CA in ca.crt");
        assertThat(hosts.getFirst().metrics().sum("weft_reload_failed", "files=tls"))
                .isOne();
        client("sender", "a").weft("pub", "check", "it gets in").awaitSuccess();

        trust("old", "new");
        Wait.patiently("a to take its certificate")
                .until(() -> hosts.getFirst().metrics().sum("weft_reload_failed") == 0);
        List<String> links = linksOfClients();
        installClients("new");
        Wait.patiently("the clients to move")
                .until(
                        this::linksOfClients,
                        now -> now.size() == 2 && now.stream().noneMatch(links::contains));
        awaitTraffic();

        // The receiver's link still rests on b's old certificate, as do all between the brokers.
        install("b", "new/broker");
        install("c", "new/broker");
        brokers.forEach(broker -> broker.awaitLog("CAs trusted: 2"));
        Wait.elapse(Duration.ofSeconds(2L * TlsDirectory.RELOAD_SECONDS));
        List<String> dialledFrom = addressesIn(hosts, "links").stream()
                .filter(each -> !each.endsWith(":7400"))
                .toList();
        trust("new");
        Wait.elapse(Duration.ofSeconds(25));
        assertThat(dialledFrom).isNotEmpty().doesNotContainAnyElementsOf(addressesIn(hosts, "links"));
        assertThat(hosts).allMatch(host -> host.metrics().sum("weft_link_rejects_total") == 0);
        Child stranger =
                hosts.getFirst().weft("pub", "check", "x", "--url", url("a"), "--tls-dir", "" + lab.file("old"));
        assertThat(Outcomes.onlyErrorLine(stranger, 1)).contains("not trusted");

        assertNothingIsLost();
    }

    @Test
    @Extended
    void aRevokedReplicaAndARevokedClientAreShutOutAndTheRestGoOn() throws IOException {
        install("thief", "old/client");
        write("thief", "ca.crt", Files.readString(lab.file("old/ca.crt")));
        Child thief = client("thief", "a").sub("live");
        String stolen = Files.readString(lab.file("old/broker.crt")) + Files.readString(lab.file("old/client.crt"));
        keygen("old", "--renew");

        for (String name : List.of("a", "b")) {
            install(name, "old/broker");
            write(name, "revoked.pem", stolen);
        }

        thief.awaitLog("Lost the broker");
        Wait.patiently("c to be shut out")
                .until(() -> hosts.subList(0, 2).stream()
                        .anyMatch(host -> host.actuator("prometheus").contains("weft_replicas_absent 1.0")));
        assertThat(hosts.getFirst().metrics().sum("weft_link_rejects_total", "reason=tls_revoked"))
                .isPositive();
        long heard = Files.size(thief.outputFile());
        awaitTraffic();
        assertThat(thief.outputFile()).hasSize(heard);

        install("c", "old/broker");
        assertNothingIsLost();
    }

    private void assertNothingIsLost() {
        awaitTraffic();
        sender.cue().awaitSuccess();
        for (String subject : List.of("live", "pay")) {
            assertThat(receiver.awaitCount(subject, sender.count(subject))).isEqualTo(sender.count(subject));
        }
        assertThat(hosts.getFirst()
                        .weft("stream", "info", "pay", "--json")
                        .awaitSuccess()
                        .output())
                .contains("\"messages\":" + sender.count("pay") + ",");
        hosts.subList(0, 2)
                .forEach(host ->
                        assertThat(host.metrics().sum("weft_gaps_total")).isZero());
        brokers.forEach(Outcomes::assertNoStackTrace);
    }

    private void awaitTraffic() {
        List.of("live", "pay").forEach(subject -> receiver.awaitCount(subject, sender.awaitCount(subject, 1) + 100));
    }

    /** The addresses, with their ports, from which the two have come. */
    private List<String> linksOfClients() {
        return addressesIn(hosts.subList(0, 2), "clients");
    }

    private static List<String> addressesIn(List<Host> some, String command) {
        return some.stream()
                .flatMap(host -> Pattern.compile("192\\.0\\.2\\.\\d:\\d+")
                        .matcher(host.weft(command, "--json").awaitSuccess().output())
                        .results())
                .map(MatchResult::group)
                .toList();
    }

    private Host client(String name, String broker) {
        return hosts.getLast().with("WEFT_URL", url(broker)).with("WEFT_TLS_DIR", "" + lab.file(name + "-tls"));
    }

    private void keygen(String ca, String... options) {
        hosts.getFirst()
                .weft(
                        "keygen",
                        Stream.concat(Stream.of("" + lab.file(ca)), Stream.of(options))
                                .toArray(String[]::new))
                .awaitSuccess();
    }

    private void trust(String... authorities) throws IOException {
        var bundle = new StringBuilder();
        for (String ca : authorities) {
            bundle.append(Files.readString(lab.file(ca + "/ca.crt")));
        }
        for (String end : Stream.concat(NAMES.stream(), CLIENTS.stream()).toList()) {
            write(end, "ca.crt", bundle.toString());
        }
    }

    private void installClients(String ca) throws IOException {
        for (String client : CLIENTS) {
            install(client, ca + "/clients/" + client + "/tls");
        }
    }

    private void install(String end, String pair) throws IOException {
        for (String ending : List.of(".key", ".crt")) {
            write(end, "tls" + ending, Files.readString(lab.file(pair + ending)));
        }
    }

    private void write(String end, String file, String text) throws IOException {
        Path directory = Files.createDirectories(lab.file(end + "-tls"));
        Files.move(
                Files.writeString(directory.resolve("draft"), text),
                directory.resolve(file),
                StandardCopyOption.ATOMIC_MOVE);
    }

    private static String url(String name) {
        return "tcp://" + address(name) + ":7400";
    }

    private static String address(String name) {
        return "192.0.2." + (NAMES.indexOf(name) + 1);
    }
}
