package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Libfabric;
import dev.weft.system.lab.Segment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The {@code ofi://} fabric as a user meets it. Its mesh and its failover are tested with the other fabrics'. */
class LibfabricTest {
    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void withoutTheLibraryTheFabricIsAbsentAndTheDoctorSaysWhy() {
        Host host = lab.localHost().with("WEFT_JAVA_OPTS", "-Dweft.libfabric=libfabric.so.0");
        String cause = "absent, because 'libfabric.so.0' cannot be loaded";
        Child broker = host.broker("--insecure", "--listen", "ofi://127.0.0.1:0");
        Child needing =
                host.weft("doctor", "--dir", host.directory() + "-1", "--insecure", "--listen", "ofi://127.0.0.1:0");
        Child indifferent = host.weft("doctor", "--dir", host.directory() + "-2");

        assertThat(broker.awaitExit()).isOne();
        assertThat(broker.errors()).contains(cause, "apt install libfabric1");
        Outcomes.assertNoStackTrace(broker);
        assertThat(needing.awaitExit()).isOne();
        assertThat(needing.output()).containsPattern("failure +libfabric .*" + cause + ".*\\n.*libfabric1");
        assertThat(indifferent.awaitSuccess().output()).containsPattern("not checked +libfabric .*" + cause);
    }

    @Extended
    @ParameterizedTest
    @ValueSource(strings = {"tcp", "shm"})
    void oneSeedMakesAMeshUnderTlsThatAClientReachesToo(String provider) {
        Segment segment = lab.segment();
        List<Host> hosts = Stream.of("a", "b", "c").map(segment::host).toList();
        String tls = hosts.getFirst().directory() + "-tls";
        hosts.getFirst().weft("keygen", tls).awaitSuccess();
        String seed = "ofi://192.0.2.1:7410";
        String everywhere = Libfabric.url("0.0.0.0", provider);
        List<Child> brokers = new ArrayList<>();
        for (Host host : hosts) {
            segment.cable(host).address("192.0.2." + (brokers.size() + 1));
            brokers.add(host.broker("--tls-dir", tls, "--listen", everywhere, "--peer", seed));
        }
        brokers.forEach(broker -> broker.awaitLog("ready"));
        Host b = hosts.get(1);
        Host c = hosts.get(2);
        assertThat(c.awaitPeers(hosts.subList(0, 2))).contains("\"ofi\"").doesNotContain("\"tcp\"");

        Child receiver = c.receiver(1, "small:max", "large:max");
        Child sender = b.sender(1, "small:200:5000", "large:500000:20");
        sender.awaitCount("large", 10);
        sender.cue().awaitSuccess();
        for (String subject : List.of("small", "large")) {
            assertThat(receiver.awaitCount(subject, sender.count(subject))).isEqualTo(sender.count(subject));
        }

        Child listener = c.sub("greeting", "--count", "1");
        b.weft("pub", "--url", seed, "--tls-dir", tls, "greeting", "hello").awaitSuccess();
        assertThat(listener.awaitSuccess().output()).isEqualTo("hello\n");
        assertThat(Outcomes.onlyErrorLine(b.weft("pub", "--url", seed, "greeting", "x"), 1))
                .contains("uses TLS, and this end does not");
        assertThat(c.weft(
                                "doctor",
                                "--dir",
                                c.directory().toString(),
                                "--tls-dir",
                                tls,
                                "--listen",
                                everywhere,
                                "--peer",
                                seed)
                        .awaitSuccess()
                        .output())
                .containsPattern("ok +libfabric .*gets the provider " + provider);
        brokers.forEach(broker -> broker.signal("TERM").awaitExit());
        brokers.forEach(Outcomes::assertNoStackTrace);
    }
}
