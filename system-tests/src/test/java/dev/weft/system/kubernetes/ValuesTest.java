package dev.weft.system.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Lab;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
            storage.replicas=2                                          | /storage/replicas
            storage.enabled=true,storage.partitions.shop=true           | needs config.partitions.shop with a port
            """, quoteCharacter = '"')
    void aBadValueIsRefusedWithItsCause(String values, String cause) {
        Child helm = lab.localHost().start("helm", List.of("helm", "template", CHART, "--set", values));

        assertThat(helm.awaitExit()).isOne();
        assertThat(helm.errors()).contains(cause);
    }
}
