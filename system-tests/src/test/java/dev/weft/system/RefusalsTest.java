package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A broker with TLS and permissions says why it refuses a client, and counts it. */
class RefusalsTest {
    private static final String TCP = "tcp://127.0.0.1:7400";

    @RegisterExtension
    final Lab lab = new Lab();

    private Host host;
    private Path tls;
    private Child broker;

    /** The tests' user is root on a test host. */
    @BeforeEach
    void startBroker() throws IOException {
        host = lab.segment().host("a");
        tls = lab.file("tls");
        host.weft("keygen", tls.toString(), "--client", "billing").awaitSuccess();
        Path config = Files.writeString(lab.file("weft.yaml"), """
                weft:
                  permissions:
                    - identity: cert:billing
                      publish: {allow: ['invoices.>']}
                    - identity: user:root
                      subscribe: {allow: ['invoices.>']}
                """);
        broker = host.broker(
                        "--config",
                        config.toString(),
                        "--tls-dir",
                        tls.toString(),
                        "--listen",
                        TCP,
                        "--http",
                        Host.HTTP)
                .awaitLog("ready");
    }

    @Test
    void certificateAndUnixUserEachHaveTheirOwnPermissions() {
        Host billing = overTcp(tls.resolve("clients/billing"));
        Child reader = host.sub("invoices.>", "--count", "1");
        assertThat(host.metrics().sum("weft_denied_total")).isZero();

        assertDenied(billing.weft("pub", "orders.eu", "x"), "'cert:billing' may not send to 'orders.eu'", "publish", 1);
        assertDenied(
                billing.weft("sub", "invoices.>"), "'cert:billing' may not subscribe to 'invoices.>'", "subscribe", 1);
        assertDenied(
                host.weft("pub", "invoices.eu", "forged"), "'user:root' may not send to 'invoices.eu'", "publish", 2);
        assertDenied(overTcp(tls).weft("pub", "invoices.eu", "forged"), "'cert:client' may not connect", "connect", 1);

        billing.weft("pub", "invoices.eu", "genuine").awaitSuccess();
        assertThat(reader.awaitSuccess().output()).isEqualTo("genuine\n");
    }

    @Test
    @Extended
    void wrongCaExpiredCertificateAndPlainTextAreEachToldAndCounted() throws IOException {
        Path foreign = lab.file("foreign");
        host.weft("keygen", foreign.toString()).awaitSuccess();
        Files.copy(tls.resolve("ca.crt"), foreign.resolve("ca.crt"), StandardCopyOption.REPLACE_EXISTING);

        assertRejected(overTcp(foreign), "certificates of the same CA", "is not trusted", "tls_untrusted");
        assertRejected(overTcp(expired()), "which expired at", "expired at", "tls_expired");
        assertRejected(
                host.with("WEFT_URL", TCP), "uses TLS, and this end does not", "does not use TLS", "tls_mismatch");
    }

    private Host overTcp(Path certificates) {
        return host.with("WEFT_URL", TCP).with("WEFT_TLS_DIR", certificates.toString());
    }

    /** Signs a client's certificate again, for no time at all. */
    private Path expired() {
        Prerequisites.requireProgram("openssl");
        host.run("sh", "-ec", """
                cd tls/clients/billing
                openssl req -new -key tls.key -subj /CN=billing -addext extendedKeyUsage=clientAuth -out request
                openssl x509 -req -in request -copy_extensions copy -CA ca.crt -CAkey ../../ca.key -days 0 -out tls.crt
                """);
        return tls.resolve("clients/billing");
    }

    private void assertDenied(Child client, String words, String action, int count) {
        assertThat(Outcomes.onlyErrorLine(client, 1))
                .contains("Permission denied", words.substring(words.indexOf("may not")));
        Wait.patiently("the log")
                .untilAsserted(() -> assertThat(broker.errors()).contains(words));
        awaitCount(count, "weft_denied_total", "action=" + action);
    }

    private void assertRejected(Host client, String told, String logged, String reason) {
        assertThat(host.metrics().sum("weft_link_rejects_total", "reason=" + reason))
                .isZero();
        Child refused = client.weft("pub", "invoices.eu", "x");
        assertThat(refused.awaitExit()).isOne();
        assertThat(refused.errors().lines().toList().getLast()).contains(told);
        Outcomes.assertNoStackTrace(refused);
        broker.awaitLog(logged);
        awaitCount(1, "weft_link_rejects_total", "reason=" + reason);
    }

    private void awaitCount(int count, String name, String label) {
        Wait.patiently(name)
                .untilAsserted(() ->
                        assertThat(host.metrics().sum(name, label)).as(label).isEqualTo(count));
    }
}
