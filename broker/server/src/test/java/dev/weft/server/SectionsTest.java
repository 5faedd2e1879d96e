package dev.weft.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.BrokerSettings;
import dev.weft.broker.Permission;
import dev.weft.broker.Permission.Patterns;
import dev.weft.broker.Tuning;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the permissions and partitions of a file become. */
class SectionsTest {
    @TempDir
    Path directory;

    @Test
    void permissionsAreTheSameInYamlAndInPropertiesHoweverTheyWereSaved() throws IOException {
        ServerSettings yaml = read("weft.yaml", """
                \uFEFFWeft:
                  PERMISSIONS:
                    - Identity: [cert:billing, user:1001]
                      publish: {allow: [invoices.>], deny: []}
                      subscribe: {Deny: ['*.secret', orders.>]}
                    - identity: '*'
                      publish: {allow: [], deny: a}
                      hold: No
                      inspect: TRUE
                """.replace("\n", "\r\n"));
        ServerSettings properties = read("weft.properties", """
                weft.permissions[1].identity = *
                weft.permissions[0].identity = cert:billing, user:1001
                Weft.Permissions[0].publish.allow[0] = invoices.>
                weft.permissions[0].subscribe.deny = *.secret,orders.>
                weft.permissions[1].publish.allow =
                weft.permissions[1].publish.deny = a
                weft.permissions[1].hold = false
                weft.permissions[1].inspect = true
                """);

        assertThat(yaml.broker().permissions())
                .containsExactly(
                        new Permission(
                                List.of("cert:billing", "user:1001"),
                                new Patterns(List.of("invoices.>"), List.of()),
                                new Patterns(List.of(">"), List.of("*.secret", "orders.>")),
                                true,
                                false),
                        new Permission(
                                List.of("*"), new Patterns(List.of(), List.of("a")), Patterns.NONE, false, true));
        assertThat(properties).isEqualTo(yaml);
    }

    @Test
    void aPartitionTakesOverTheMainBrokersNetworksButNotItsQuotaGroupOrPermissions() throws IOException {
        List<PartitionSettings> all = read("weft.yaml", """
                weft:
                  name: a
                  dir: /run/weft
                  group: staff
                  tls-dir: /tls
                  interface: eth1?endpoint=5
                  listen: ['0.0.0.0:7400', 'tcp://[::1]:7400', ipc:///run/more]
                  peer: [all:7400, omx://eth1/b]
                  advertise: outside:17400
                  profile: latency
                  stall-limit: 10s
                  permissions: [identity: cert:x]
                  partitions:
                    shop: {port: 7401, group: 2001, dir: /run/shop, memory-budget: 32MB, max-clients: 5, permissions: [identity: cert:y]}
                    bare:
                """).brokers();
        BrokerSettings shop = all.get(1).broker();
        BrokerSettings bare = all.get(2).broker();

        assertThat(all)
                .map(each -> each.name() + ":" + each.group().orElse(""))
                .containsExactly("default:staff", "shop:2001", "bare:");
        assertThat(shop.listen()).hasToString("[ipc:///run/shop, omx://eth1, tcp://0.0.0.0:7401, tcp://[::1]:7401]");
        assertThat(shop.peers()).hasToString("[tcp://all:7401]");
        assertThat(shop.mesh().advertise()).hasToString("[tcp://outside:7401]");
        assertThat(List.of(shop.name(), shop.mesh().name())).containsExactly("a/shop", "weft/shop");
        assertThat(shop.tlsDir()).isEqualTo(Path.of("/tls"));
        assertThat(shop.stallLimit()).isEqualTo(Duration.ofSeconds(10));
        assertThat(shop.tuning()).isEqualTo(Tuning.DEFAULTS);
        assertThat(shop.maxMessageBytes()).isEqualTo(4 << 20);
        assertThat(shop.maxClients()).isEqualTo(5);
        assertThat(shop.permissions()).flatMap(Permission::identities).containsExactly("cert:y");
        assertThat(bare.listen()).hasToString("[ipc:///run/weft-bare, omx://eth1]");
        assertThat(bare.peers()).isEmpty();
        assertThat(bare.permissions())
                .containsExactly(
                        new Permission(
                                List.of("user:*"),
                                Patterns.ALL,
                                Patterns.ALL,
                                true,
                                true,
                                new Permission.Streams(List.of("*"), List.of("*")),
                                true),
                        new Permission(List.of("nats:*"), Patterns.ALL, Patterns.ALL, true, false));
    }

    @Test
    void longMeshNamesThatDifferAtTheEndStayApart() throws IOException {
        String start = "weft: {partitions.shop: {}, mesh: " + "é".repeat(31);

        String one =
                read("a.yaml", start + "1}").brokers().getLast().broker().mesh().name();
        String other =
                read("a.yaml", start + "2}").brokers().getLast().broker().mesh().name();

        assertThat(one).endsWith("/shop").isNotEqualTo(other);
    }

    @Test
    void aSymbolicLinkDoesNotHideANestedDirectory() throws IOException {
        Path link =
                Files.createSymbolicLink(directory.resolve("link"), Files.createDirectory(directory.resolve("main")));
        String text = "weft: {dir: %s/main, partitions.a.dir: %s/a}".formatted(directory, link);

        ServerSettingsTest.assertRefused(() -> read("a.yaml", text), "inside the other");
    }

    private ServerSettings read(String name, String text) throws IOException {
        Path file = Files.writeString(directory.resolve(name), text);
        return ServerSettings.resolve(Map.of(), Map.of("WEFT_CONFIG", file.toString()));
    }
}
