package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Segment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Partitions keep subjects, quotas and users apart. */
class PartitionsTest {
    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    @Extended
    void subjectsStayInTheirPartitionOnOneHostAndOverBothFabrics() throws IOException {
        Segment segment = lab.segment();
        Host a = segment.host("a");
        Host b = segment.host("b");
        Host c = segment.host("c");
        a.run("ip", "address", "add", "192.0.2.1/24", "dev", Segment.INTERFACE);
        c.run("ip", "address", "add", "192.0.2.3/24", "dev", Segment.INTERFACE);
        String tls = lab.file("tls").toString();
        a.weft("keygen", tls).awaitSuccess();
        String config = write(lab.file("weft.yaml"), """
                weft: {tls-dir: %s, silence-limit: 20s, listen: '0.0.0.0:7400', partitions.shop.port: 7401}
                """.formatted(tls));
        List<Child> brokers = List.of(
                a.broker("--config", config, "--interface", Segment.INTERFACE),
                b.broker("--config", config, "--interface", Segment.INTERFACE),
                c.broker("--config", config, "--peer", "192.0.2.1:7400"));
        brokers.forEach(broker -> broker.awaitLog("ready"));
        List<Child> inMain = Stream.of(a, b)
                .map(host -> host.weft("sub", ">", "--count", "2"))
                .toList();
        List<Child> inShop = Stream.of(a, b, c)
                .map(host -> shop(host).weft("sub", ">", "--count", "1"))
                .toList();
        Stream.concat(inMain.stream(), inShop.stream()).forEach(each -> each.awaitLog("subscribed"));
        a.awaitPeers(List.of(b, c));
        assertThat(shop(a).awaitPeers(List.of(b.twin("b/shop"), c.twin("c/shop"))))
                .contains("omx://", "tcp://192.0.2.3:")
                .doesNotContain("\"b\"", "\"c\"");

        a.weft("pub", "news", "before").awaitSuccess();
        inMain.forEach(each -> each.awaitOutput("before"));
        shop(a).weft("pub", "news", "for the shop").awaitSuccess();
        assertThat(inShop).map(each -> each.awaitSuccess().output()).containsOnly("for the shop\n");
        a.weft("pub", "news", "after").awaitSuccess();
        assertThat(inMain).map(each -> each.awaitSuccess().output()).containsOnly("before\nafter\n");

        Child fromNetwork = c.weft("pub", "news", "x", "--url", "tcp://192.0.2.1:7401", "--tls-dir", tls);
        assertThat(Outcomes.onlyErrorLine(fromNetwork, 1)).contains("permission");
        brokers.forEach(Outcomes::assertNoStackTrace);
    }

    @Test
    void aPartitionThatIsFullAndStalledLeavesAnotherAlone() throws IOException {
        Host host = lab.localHost();
        String config = write(lab.file("weft.yaml"), """
                weft: {stall-limit: 1h, partitions.shop: {memory-budget: 16MiB, max-clients: 2}}
                """);
        Child broker = host.broker("--config", config).awaitLog("ready");
        shop(host).receiver(1, "check:stalled");
        shop(host).sender(1, "check:65536:max").awaitStandstill("check");

        assertThat(Outcomes.onlyErrorLine(shop(host).weft("pub", "a", "b"), 1)).contains("max-clients");
        Outcomes.assertDelivers(host, host);
        assertThat(broker.errors()).contains("[shop] Refused");
    }

    @Test
    void usersShareABrokerThroughItsGroupAndOutsidersAreToldWhyNot(@TempDir Path readable) throws IOException {
        Host host = lab.localHost();
        Child probe =
                as(host, 60_000, "60100").start("probe", List.of(Host.JDK + "/bin/java", "--dry-run", "-version"));
        Prerequisites.require(probe.awaitExit() == 0, "only root can run the JDK as other users: " + probe.errors());
        Path built = Lab.ROOT.resolve("cli/target");
        host.run("cp", "-r", built + "/weft.jar", built + "/lib", readable.toString());
        String config = write(readable.resolve("weft.yaml"), "weft: {group: 60100, partitions.shop.group: 60200}");
        host.run("chmod", "-R", "a+rX", readable.toString());
        host.run("chmod", "1777", host.directory().getParent().toString());
        Path shop = Path.of(host.directory() + "-shop");
        String[] start = {"broker", "--dir", host.directory().toString(), "--config", config};

        assertThat(Outcomes.onlyErrorLine(weft(as(host, 60_000, "60100"), readable, start), 1))
                .contains("Partition shop", "not in the group '60200'");
        assertThat(shop).doesNotExist();
        weft(as(host, 60_000, "60100,60200"), readable, start).awaitLog("ready");
        Child subscriber = weft(as(shop(host), 60_001, "60200"), readable, "sub", "a", "--count", "1")
                .awaitLog("subscribed");

        assertThat(groupsAndModes(host, shop)).containsOnly("60200 d 2770", "60200 f 660", "60200 s 660");
        assertThat(groupsAndModes(host, host.directory())).containsOnly("60100 d 2770", "60100 f 660", "60100 s 660");
        assertThat(Outcomes.onlyErrorLine(weft(as(shop(host), 60_003, "60100"), readable, "pub", "a", "outsider"), 1))
                .contains(shop.toString(), "Permission denied", "group");
        weft(as(shop(host), 60_002, "60200"), readable, "pub", "a", "member").awaitSuccess();
        assertThat(subscriber.awaitSuccess().output()).isEqualTo("member\n");
    }

    private static Host shop(Host host) {
        return host.with("WEFT_URL", host.url() + "-shop");
    }

    private static Host as(Host host, int user, String groups) {
        return host.through("setpriv", "--reuid=" + user, "--regid=" + user, "--groups=" + groups);
    }

    /** From a copy, since other users may not be able to read the source tree. */
    private static Child weft(Host host, Path copy, String... arguments) {
        Stream<String> jar = Stream.of("-XX:-UsePerfData", "-Xmx1g", "-jar", copy + "/weft.jar");
        return host.java(
                Host.JDK, arguments[0], Stream.concat(jar, Stream.of(arguments)).toArray(String[]::new));
    }

    private static Stream<String> groupsAndModes(Host host, Path directory) {
        return host.run("find", directory.toString(), "-printf", "%G %y %m\\n").lines();
    }

    private static String write(Path file, String text) throws IOException {
        return Files.writeString(file, text).toString();
    }
}
