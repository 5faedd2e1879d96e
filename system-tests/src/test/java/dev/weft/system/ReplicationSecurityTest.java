package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Segment;
import dev.weft.system.lab.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** With TLS, replicated messages reach the storage brokers and nobody else. */
class ReplicationSecurityTest {
    private static final String SECRET = "card-secret";
    private static final List<String> NAMES = List.of("a", "b", "c");

    @RegisterExtension
    final Lab lab = new Lab();

    private final List<Host> hosts = new ArrayList<>();

    @Test
    void neitherTheWireNorABrokerWithoutACertificateGetsABody() {
        Segment segment = lab.segment();
        for (String name : NAMES) {
            hosts.add(segment.host(name));
            segment.cable(hosts.getLast()).address(address(name));
        }
        Host a = hosts.getFirst();
        String tls = "--tls-dir=" + lab.file("tls");
        a.weft("keygen", lab.file("tls").toString()).awaitSuccess();
        Child capture = segment.capture(hosts.get(1), SECRET);
        List<Child> brokers = NAMES.stream().map(name -> start(name, name, tls)).toList();
        brokers.getFirst().awaitLog("ready");
        String timeout = "--timeout=" + Wait.PATIENCE.toSeconds() + "s";
        a.weft("stream", "add", "pay", "--subjects=pay", "--replicas=3", timeout)
                .awaitSuccess();

        publish(a, SECRET + "-1");
        NAMES.forEach(name -> awaitOnDisk(name, SECRET + "-1"));

        brokers.getLast().signal("TERM").awaitExit();
        Child stranger = start("c", "stranger", "--insecure").awaitLog("uses TLS");
        publish(a, SECRET + "-2");
        awaitOnDisk("b", SECRET + "-2");
        // Longer than a member with no log takes to be given one.
        Wait.elapse(Duration.ofSeconds(2));
        assertThat(stranger.isAlive()).isTrue();
        assertThat(lab.file("stranger/log/current")).doesNotExist();
        assertThat(filesWith("stranger", SECRET)).isEmpty();

        // This shows that the capture would see a body, and that it has got to the end.
        a.run("bash", "-c", "echo " + SECRET + "-in-clear > /dev/udp/" + address("b") + "/9");
        assertThat(capture.awaitOutput(SECRET + "-in-clear").output()).doesNotContain(SECRET + "-1", SECRET + "-2");
        brokers.forEach(Outcomes::assertNoStackTrace);
    }

    private Child start(String name, String data, String security) {
        List<String> options =
                new ArrayList<>(List.of(security, "--data=" + lab.file(data), "--listen=" + address(name) + ":7400"));
        for (String each : NAMES) {
            options.add("--replica=" + each + "=" + address(each) + ":7500");
            options.add("--peer=" + address(each) + ":7400");
        }
        return hosts.get(NAMES.indexOf(name)).broker(options.toArray(String[]::new));
    }

    private static void publish(Host host, String mark) {
        Child publisher = host.weft("pub", "pay", "--durable", "--lines");
        IntStream.range(0, 100).forEach(line -> publisher.tell(mark + "-" + line + " ".repeat(1000)));
        publisher.endInput().awaitSuccess();
    }

    private void awaitOnDisk(String data, String mark) {
        Wait.patiently(mark + " in " + data)
                .until(() -> !filesWith(data, mark + "-99").isEmpty());
    }

    private String filesWith(String data, String text) {
        return hosts.getFirst().run("sh", "-c", "grep -rlsF \"$0\" \"$1\" || true", text, "" + lab.file(data));
    }

    private static String address(String name) {
        return "192.0.2." + (NAMES.indexOf(name) + 1);
    }
}
