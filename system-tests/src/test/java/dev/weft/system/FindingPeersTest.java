package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Segment;
import dev.weft.system.lab.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Brokers find their mesh by a DNS name or by one seed, and no other mesh. */
class FindingPeersTest {
    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    @Extended
    void aNameThatGrowsAndThenOneSeedMakeOneMesh() throws IOException {
        Segment segment = lab.segment();
        List<Host> hosts = Stream.of("a", "b", "c").map(segment::host).toList();
        for (int i = 0; i < hosts.size(); i++) {
            hosts.get(i).run("ip", "address", "add", "192.0.2." + (i + 1) + "/24", "dev", Segment.INTERFACE);
        }
        Host a = hosts.get(0);
        Host b = hosts.get(1);
        Host c = hosts.get(2);
        // Each finds itself first, so dialling the name leads nowhere.
        List.of(start(a, "192.0.2.1 all\n"), start(b, "192.0.2.2 all\n"))
                .forEach(each -> assertThat(each.awaitLog("ready").errors()).doesNotContain("Refused", "No link"));

        Files.writeString(lab.file("b.hosts"), "192.0.2.2 all\n192.0.2.1 all\n");

        // Less than the JVM's own cache would allow.
        Wait.patiently("the second address")
                .atMost(Duration.ofSeconds(20))
                .until(() -> a.weft("peers").awaitSuccess().output().contains("192.0.2.2"));
        start(c, "192.0.2.1 all\n").awaitLog("ready");
        assertThat(b.awaitPeers(List.of(a, c))).contains("tcp://192.0.2.3:").containsPattern("\"why\":\"\\w");
        assertThat(c.awaitPeers(List.of(a, b))).contains("tcp://192.0.2.1:").doesNotContain("tcp://all");
        Outcomes.assertDelivers(b, c);
    }

    @Test
    void meshesWithDifferentNamesOnOneSegmentStayApart() {
        Segment segment = lab.segment();
        Host a = segment.host("a");
        Host b = segment.host("b");
        Host stranger = segment.host("stranger");
        List<Child> brokers = List.of(join(a, "blue"), join(b, "blue"), join(stranger, "green"));
        brokers.forEach(broker -> broker.awaitLog("ready"));

        Wait.patiently("a refusal")
                .until(() -> brokers.stream().anyMatch(each -> each.errors().contains("mesh")));

        assertThat(a.awaitPeers(List.of(b))).doesNotContain("stranger");
        assertThat(stranger.awaitPeers(List.of())).isEqualTo("[]\n");
    }

    private Child start(Host host, String names) throws IOException {
        Path file = Files.writeString(lab.file(host.name() + ".hosts"), names);
        return host.with("WEFT_JAVA_OPTS", "-Djdk.net.hosts.file=" + file)
                .broker("--insecure", "--listen", "tcp://0.0.0.0:7400", "--peer", "tcp://all:7400");
    }

    private static Child join(Host host, String mesh) {
        return host.broker("--insecure", "--interface", Segment.INTERFACE, "--mesh", mesh);
    }
}
