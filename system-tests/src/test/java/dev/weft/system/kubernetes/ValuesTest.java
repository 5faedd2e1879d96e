package dev.weft.system.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.server.PartitionSettings;
import dev.weft.server.ServerSettings;
import dev.weft.server.keys.Authority;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Lab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
        Map<String, JsonNode> objects = new HashMap<>();
        for (Object each : new Yaml()
                .loadAll(lab.localHost()
                        .run("helm", "template", "weft", CHART, "--namespace", "mq", "--values", values))) {
            JsonNode object = JsonMapper.shared().valueToTree(each);
            objects.put(
                    object.path("kind").asString() + "/"
                            + object.at("/metadata/name").asString(),
                    object);
        }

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
