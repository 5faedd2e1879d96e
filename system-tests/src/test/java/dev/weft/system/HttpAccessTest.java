package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Segment;
import dev.weft.system.lab.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Who learns the names of clients and subjects from {@code --http}. */
class HttpAccessTest {
    private static final String ADDRESS = "192.0.2.1";
    private static final String OPEN = "http://" + ADDRESS + ":8080";
    private static final String LOCAL = "http://localhost:8080";
    private static final String METRICS = "/actuator/prometheus";
    private static final String CONFIG = """
            weft:
              stall-limit: 1h
              permissions:
                - {identity: ['user:*', cert:operator], publish.allow: '>', subscribe.allow: '>', inspect: true}
                - {identity: 'cert:*'}
              partitions.shop.permissions: [{identity: cert:tenant, inspect: true}]
            """;

    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void onlyThisHostAndThoseWhoMayInspect() throws IOException {
        Prerequisites.requireProgram("curl");
        Segment segment = lab.segment();
        Host host = segment.host("a");
        Host other = segment.host("b");
        segment.cable(host).address(ADDRESS);
        segment.cable(other).address("192.0.2.2");
        Child foreignCa = host.weft("keygen", lab.file("foreign").toString(), "--client=operator");
        host.weft("keygen", lab.file("tls").toString(), "--client=operator", "--client=tenant", "--client=billing")
                .awaitSuccess();
        Path config = Files.writeString(lab.file("weft.yaml"), CONFIG);
        host.broker("--config=" + config, "--tls-dir=" + lab.file("tls"), "--http=0.0.0.0:8080", "--lanes=false")
                .awaitLog("ready");
        host.receiver(1, "merger:stalled");
        host.sender(1, "merger:1000:max");
        Wait.patiently("a hold").until(() -> curl(host, LOCAL + METRICS).contains("weft_held{"));

        assertThat(curl(host, LOCAL + "/status.json")).contains("merger", "[\"default\",\"shop\"]");
        assertThat(curl(host, LOCAL + METRICS)).contains("pattern=\"merger\"");
        assertThat(curl(host, LOCAL + "/status.json", "-H", "Host: rebound.example"))
                .endsWith("403");
        assertThat(curl(host, LOCAL + "/status.json", "-H", "X-Forwarded-For: 192.0.2.2"))
                .endsWith("403");

        assertThat(curl(other, OPEN + "/")).endsWith("403");
        assertThat(curl(other, OPEN + "/status.json", "-H", "Host: localhost")).endsWith("403");
        assertThat(curl(other, OPEN + "/actuator/health")).endsWith("200").doesNotContain("merger");
        String metrics = curl(other, OPEN + METRICS);
        assertThat(metrics)
                .endsWith("200")
                .contains("weft_subscriber_queued_bytes{")
                .doesNotContain("merger");
        assertThat(metrics).doesNotContainPattern("(client|pattern|holder|sender)=\"(?!\\(hidden\\))");

        assertThat(curlAs(other, "tls/clients/operator", "/status.json")).contains("merger", "[\"default\"]");
        assertThat(curlAs(other, "tls/clients/operator", METRICS)).contains("pattern=\"merger\"");
        assertThat(curlAs(other, "tls/clients/tenant", "/status.json"))
                .contains("[\"shop\"]")
                .doesNotContain("merger");
        assertThat(curlAs(other, "tls/clients/tenant", "/status.json?partition=default"))
                .endsWith("404");
        assertThat(curlAs(other, "tls/clients/tenant", METRICS)).endsWith("200").doesNotContain("merger");
        assertThat(curlAs(other, "tls/clients/billing", "/status.json")).endsWith("403");
        foreignCa.awaitSuccess();
        assertThat(curlAs(other, "foreign/clients/operator", "/status.json")).isEqualTo("000");
    }

    private String curlAs(Host host, String identity, String path) {
        return curl(
                host,
                "https://broker.weft.invalid" + path,
                "--connect-to",
                "::" + ADDRESS + ":8080",
                "--cacert",
                lab.file("tls/ca.crt").toString(),
                "--cert",
                lab.file(identity + "/tls.crt").toString(),
                "--key",
                lab.file(identity + "/tls.key").toString());
    }

    /** The body, and then the status. */
    private static String curl(Host host, String url, String... options) {
        List<String> command =
                new ArrayList<>(List.of("curl", "-q", "-s", "--noproxy", "*", "-w", "%{http_code}", url));
        command.addAll(List.of(options));
        Child curl = host.start("curl", command);
        curl.awaitExit();
        return curl.output();
    }
}
