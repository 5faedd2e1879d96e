package dev.weft.system.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.broker.Permission;
import dev.weft.broker.Permission.Patterns;
import dev.weft.fabric.tck.Prerequisites;
import dev.weft.server.PartitionSettings;
import dev.weft.server.ServerSettings;
import dev.weft.server.keys.Authority;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Lab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What Helm says of the chart and its values, with no cluster. */
class ValuesTest {
    private static final String CHART = Lab.ROOT.resolve("helm").toString();

    @RegisterExtension
    final Lab lab = new Lab();

    @BeforeEach
    void requireHelm() {
        Prerequisites.requireProgram("helm");
    }

    @Test
    void theChartPassesTheLinterAndIsOfThisVersion() {
        lab.localHost().run("helm", "lint", "--strict", CHART);

        String image = "weft:" + System.getProperty("weft.version");
        assertThat(lab.localHost().run("helm", "template", CHART)).contains("image: \"" + image + "\"");
        assertThat(Lab.ROOT.resolve("helm/examples").toFile().listFiles())
                .isNotEmpty()
                .allSatisfy(example -> assertThat(example).content().contains("image: " + image + " "));
    }

    @Test
    void natsPortsAreServedAdmittedAndCertifiedOnTheNodesBrokersAlone() throws IOException, GeneralSecurityException {
        String values = Lab.ROOT
                .resolve("system-tests/src/test/resources/kubernetes/nats.yaml")
                .toString();
        Map<String, JsonNode> objects = render("--values", values);

        for (String name : List.of("Service/weft", "Service/weft-local", "NetworkPolicy/weft")) {
            assertThat(objects.get(name).findValuesAsString("port")).contains("4222", "4223", "8222");
        }
        assertThat(objects.get("DaemonSet/weft").findValuesAsString("containerPort"))
                .contains("4222", "4223", "8222");
        assertThat(brokersOf(objects.get("ConfigMap/weft")))
                .map(broker -> broker.nats().orElseThrow())
                .map(nats -> nats.address().getPort() + " " + nats.advertise().getHostString() + " " + nats.logins())
                .containsExactly("4222 weft.mq.svc [billing]", "4223 weft.mq.svc [till]");
        assertThat(brokersOf(objects.get("ConfigMap/weft-storage")))
                .hasSize(2)
                .allMatch(broker -> broker.nats().isEmpty());
        assertThat(objects.get("NetworkPolicy/weft-storage").findValuesAsString("port"))
                .containsExactly("7400", "7480");
        assertThat(Authority.hostsOf(ChartTest.certificate(objects.get("Secret/weft-tls"), "tls.crt")))
                .contains("nats.shop.example", "weft.mq.svc", "weft-local.mq.svc.cluster.local");
    }

    @Test
    void aBrokerIsEvictedInGoodOrderHasItsMemoryAndTrustsTheBundleAlone() {
        Map<String, JsonNode> objects = render(
                "--set",
                        "tls.source=cert-manager,tls.issuerRef.name=mesh,tls.trustBundle.name=cas,tls.trustBundle.key=all.pem",
                "--set", "storage.enabled=true,podMonitor.enabled=true,podMonitor.secretName=viewer");

        JsonNode pod = objects.get("DaemonSet/weft").at("/spec/template");
        assertThat(pod.at("/metadata/annotations/cluster-autoscaler.kubernetes.io~1enable-ds-eviction")
                        .asString())
                .isEqualTo("true");
        assertThat(pod.at("/spec/containers/0/resources/requests/memory").asString())
                .isEqualTo("1680Mi");
        for (String kind : List.of("DaemonSet/weft", "StatefulSet/weft-storage")) {
            assertThat(objects.get(kind).findValuesAsString("memory"))
                    .containsOnly(objects.get(kind).findValue("memory").asString());
            JsonNode sources = objects.get(kind).findValue("sources");
            assertThat(sources.findValuesAsString("name")).containsExactly("weft-tls", "cas", "weft-revoked");
            assertThat(sources.get(0).findValuesAsString("path")).containsExactly("tls.crt", "tls.key");
            assertThat(sources.at("/1/configMap/items/0"))
                    .isEqualTo(JsonMapper.shared().valueToTree(Map.of("key", "all.pem", "path", "ca.crt")));
        }
        assertThat(objects.get("PodMonitor/weft")
                        .findValue("ca")
                        .at("/configMap/name")
                        .asString())
                .isEqualTo("cas");
    }

    @Test
    void onlyWhatABrokerCannotReloadReplacesItsPod() {
        String common = "storage.enabled=true,config.partitions.shop.group=1,";
        String permitted = common
                + "config.permissions[0].identity=cert:%1$s,config.partitions.shop.permissions[0].identity=user:%1$s";
        Map<String, JsonNode> first = render("--set", permitted.formatted("a"));
        Map<String, JsonNode> reloaded = render(
                "--set",
                permitted.formatted("b") + ",streams.orders.subjects=orders,tls.revoked=-----END X509 CRL-----");
        Map<String, JsonNode> open = render("--set", common + "config.partitions.shop.permissions[0].identity=user:a");

        for (String kind : List.of("DaemonSet/weft", "StatefulSet/weft-storage")) {
            assertThat(reloaded.get(kind)).isEqualTo(first.get(kind)).isNotEqualTo(open.get(kind));
        }
        assertThat(reloaded.get("ConfigMap/weft").toString()).contains("cert:b", "user:b");
        assertThat(reloaded.get("ConfigMap/weft-revoked").toString()).contains("X509 CRL");
        assertThat(reloaded.get("ConfigMap/weft-streams")
                        .at("/data/default.yaml")
                        .asString())
                .isEqualTo("{\"orders\":{\"replicas\":3,\"subjects\":\"orders\"}}");
        assertThat(first).doesNotContainKey("Job/weft-streams");
    }

    @Test
    void theSchemaHasEveryKeyOfTheBrokerThatTheChartDoesNotSet() {
        JsonNode schema = JsonMapper.shared().readTree(Path.of(CHART, "values.schema.json"));
        Map<String, List<String>> ownKeys = Map.of(
                "/properties/config",
                List.of(
                        "name",
                        "dir",
                        "group",
                        "http",
                        "interface",
                        "listen",
                        "nats",
                        "nats-websocket",
                        "nats-advertise",
                        "tls-dir",
                        "insecure",
                        "advertise",
                        "data",
                        "replica"),
                "/properties/config/properties/partitions/additionalProperties",
                List.of("data", "replicated", "replica-port"));
        Map<String, String> places = Map.of(
                "/properties/config", "{?: 1}",
                "/properties/config/properties/partitions/additionalProperties", "{partitions: {a: {?: 1}}}",
                "/definitions/permissions/items", "{permissions: [{?: 1}]}",
                "/definitions/patterns", "{permissions: [{identity: '*', publish: {?: 1}}]}",
                "/definitions/users/items", "{nats-users: [{?: 1}]}");

        places.forEach((pointer, config) -> assertThat(Stream.concat(
                        schema.at(pointer + "/properties").propertyNames().stream(),
                        ownKeys.getOrDefault(pointer, List.of()).stream()))
                .as(pointer)
                .containsExactlyInAnyOrder(keysAt(config)));
    }

    /** A broker lists those that it takes when it finds another in place of the question mark. */
    private String[] keysAt(String config) {
        Throwable refusal = catchThrowable(() -> {
            Path file = Files.writeString(lab.file("keys.yaml"), "weft: " + config.replace("?", "qqqqqqqq"));
            ServerSettings.resolve(Map.of("config", file.toString()), Map.of());
        });
        return refusal.getMessage().replaceAll(".*: |\\.$", "").split(", ");
    }

    @Test
    void theChartsOwnUserMayDoEverything() throws IOException {
        Map<String, JsonNode> objects =
                render("--set", "config.permissions[0].identity=cert:ops,config.permissions[0].disconnect=true");

        List<Permission> all =
                brokersOf(objects.get("ConfigMap/weft")).getFirst().broker().permissions();
        assertThat(all.getFirst().disconnect()).isTrue();
        assertThat(all.getLast())
                .isEqualTo(new Permission(
                        List.of("user:10001", "cert:broker"),
                        Patterns.ALL,
                        Patterns.ALL,
                        true,
                        true,
                        new Permission.Streams(List.of(), List.of("*")),
                        true));
    }

    /** It runs the hook's script on the hook's files, with directories of its own for the pod's. */
    @Extended
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                                                                                  |
            {tls: {source: none}, openMx: {interface: eth1}, storage: {enabled: true}}          |
            {config: {permissions: [{identity: 'cert:é', publish: {allow: [a.>], deny: []}}]}}  |
            {tls: {revoked: "CLIENT"}, config: {partitions: {a: {group: 1, port: 7401}}}}       |
            {config: {permissions: [{identity: '*', publish: {allow: ['orders*']}}]}}           | misplaced wildcard
            {config: {permissions: [{identity: '*', publish: {deny: []}}]}}                     | denies nothing
            {config: {partitions: {a: {group: 1, permissions: [{identity: 'cert:a–b'}]}}}}      | no plain hyphen
            {config: {nats-users: [{name: a, nkey: UAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA}]}} | no public nkey
            {config: {stall-limit: 0s}}                                                         | stall-limit
            {tls: {revoked: "-----BEGIN X509 CRL-----AAAA-----END X509 CRL-----"}}              | damaged CRL
            """, quoteCharacter = '`')
    void anUpgradeFailsIfABrokerWouldNotStart(String values, @Nullable String cause) throws IOException {
        Path own = Files.createDirectory(lab.file("pod"));
        if (values.contains("CLIENT")) {
            lab.localHost().weft("keygen", lab.file("keys").toString()).awaitSuccess();
        }
        Path file = Files.writeString(
                lab.file("values.yaml"),
                values.contains("CLIENT")
                        ? values.replace(
                                "CLIENT",
                                Files.readString(lab.file("keys/client.crt")).replace("\n", "\\n"))
                        : values);
        Map<String, JsonNode> objects = render("--values", file.toString());
        JsonNode job = objects.get("Job/weft-check");
        JsonNode files = objects.get(
                "ConfigMap/" + job.findValue("configMap").get("name").asString());
        for (JsonNode each : List.of(job, files)) {
            assertThat(each.findValuesAsString("helm.sh/hook")).containsExactly("pre-upgrade");
        }
        for (Map.Entry<String, JsonNode> each : files.get("data").properties()) {
            Files.writeString(own.resolve(each.getKey()), each.getValue().asString());
        }
        List<String> command = job.findValue("command").values().stream()
                .map(word -> word.asString().replaceAll("/tmp/|/etc/weft/check/", own + "/"))
                .toList();

        Child hook = lab.localHost()
                .with("PATH", Lab.ROOT + ":" + System.getenv("PATH"))
                .start("hook", command);

        assertThat(hook.awaitExit()).as(hook::output).isEqualTo(cause == null ? 0 : 1);
        if (cause != null) {
            assertThat(hook.output()).contains(cause, "Fix: ").hasLineCount(3);
        }
    }

    private Map<String, JsonNode> render(String... options) {
        String[] command = Stream.concat(
                        Stream.of("helm", "template", "weft", CHART, "--namespace", "mq"), Stream.of(options))
                .toArray(String[]::new);
        Map<String, JsonNode> objects = new HashMap<>();
        for (Object each : new Yaml().loadAll(lab.localHost().run(command))) {
            JsonNode object = JsonMapper.shared().valueToTree(each);
            objects.put(
                    object.path("kind").asString() + "/"
                            + object.at("/metadata/name").asString(),
                    object);
        }
        return objects;
    }

    private List<PartitionSettings> brokersOf(JsonNode configMap) throws IOException {
        Path file = Files.writeString(
                lab.file("weft.yaml"), configMap.at("/data/weft.yaml").asString());
        return ServerSettings.resolve(
                        Map.of("config", file.toString(), "name", "weft-storage-0", "tls-dir", "/tls"), Map.of())
                .brokers();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            openMX.interface=eth1                                       | 'openMX' not allowed
            config.memory-budget=lots                                   | /config/memory-budget
            config.memory-budget=8MiB                                   | Make it 16MiB or more
            config.permissions[0].identity=billing                      | /config/permissions/0/identity
            config.permissions[0].identity={cert:a,cert:a}              | is named twice
            config.partitions.shop.port=7401                            | missing property 'group'
            config.partitions.shop.group=1,config.partitions.shop.port=7400 | The port 7400 is used twice
            sharedMemory.path=/dev/shm                                  | /sharedMemory/path
            user=0                                                      | /user
            openMx.interface=eth1,openMx.attachment=fast                | Keep the first for the host's network
            tls.source=cert-manager                                     | tls.issuerRef.name go together
            tls.source=cert-manager,tls.issuerRef.name=mesh             | needs tls.trustBundle.name
            tls.revoked=revoked.pem                                     | with --set-file
            tls.revoked=PRIVATE KEY sesame                              | has a private key
            streams.a.subjects=a                                        | Set storage.enabled=true
            streams.a.subjects=a,streams.a.maxAge=7d                    | 'maxAge' not allowed
            storage.enabled=true,streams.a.subjects=a,streams.a.replicas=5 | there are 3 storage brokers
            storage.enabled=true,partitionStreams.shop.a.subjects=a     | Add it to storage.partitions
            tls.secretName=mine                                         | tls.secretName go together
            resources.limits.memory=1Gi                                 | the shared memory need 1680Mi
            ports.nats=7400                                             | The port 7400 is used twice
            ports.natsWebsocket=80                                      | /ports/natsWebsocket
            config.partitions.a.group=1,config.partitions.a.nats-port=4223 | Set ports.nats too
            config.nats-users[0].name=a,config.nats-users[0].token=sesame | not the secret itself
            storage.replicas=2                                          | /storage/replicas
            storage.enabled=true,storage.partitions.shop=true           | needs config.partitions.shop with a port
            """, quoteCharacter = '"')
    void aBadValueIsRefusedWithItsCause(String values, String cause) {
        Child helm = lab.localHost().start("helm", List.of("helm", "template", CHART, "--set", values));

        assertThat(helm.awaitExit()).isOne();
        assertThat(helm.errors()).contains(cause).doesNotContain("sesame");
    }
}
