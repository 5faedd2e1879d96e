package dev.weft.server;

import static dev.weft.server.NatsSite.PATIENCE;
import static dev.weft.server.NatsSite.hash;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.weft.client.Weft;
import dev.weft.client.WeftOptions;
import dev.weft.client.stream.StoredMessage;
import dev.weft.client.stream.StreamSpec;
import dev.weft.server.keys.Authority;
import dev.weft.server.keys.KeyFiles;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A running server follows its files, on each of its ports. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ReloadTest {
    private static final String BEFORE = """
            nats-users: [{name: ann, password: %1$s}, {name: bob, password: %1$s}]
            permissions:
              - {identity: ['*'], publish: {allow: ['>']}, subscribe: {allow: ['>']}, manage-streams: ['*'], inspect: true}
            """;
    private static final String AFTER = """
            nats-users: [{name: ann, password: %1$s}, {name: cy, password: %1$s}]
            permissions:
              - {identity: ['*'], publish: {allow: ['>']}, subscribe: {allow: [news]}}
            """;

    @TempDir
    private Path directory;

    private NatsSite site;

    @BeforeEach
    void start() throws Exception {
        site = new NatsSite(directory);
        site.start("tls", config(BEFORE));
    }

    @AfterEach
    void stop() {
        site.close();
    }

    @Test
    void aRevokedKeyAndWhatIsNoLongerPermittedEndOnEveryPortAndTheRestGoesOn() throws Exception {
        Authority.Issued stolen = site.authority.issue("thief", false, 1);
        NatsStream thief = connect(site.tls(stolen), "");
        Socket https = site.own(site.tls(stolen)
                .getSocketFactory()
                .createSocket("127.0.0.1", site.http().getPort()));
        https.getOutputStream().write("GET /status.json HTTP/1.1\r\nHost: far\r\n\r\n".getBytes(ISO_8859_1));
        assertThat(https.getInputStream().readNBytes(12)).asString().isEqualTo("HTTP/1.1 200");
        NatsStream bob = login("bob");
        NatsStream ann = login("ann");
        ann.send("SUB news 1\r\nSUB payroll 2\r\n");
        ann.sync();
        Weft weft = site.own(Weft.connect(WeftOptions.defaults().withUrls("ipc://" + directory.resolve("shared"))));
        weft.streams().add(StreamSpec.of("orders", "orders").withSync(false)).block();
        weft.streams().publish("orders", new byte[1]).block();
        var first = new CompletableFuture<StoredMessage>();
        var end = weft.streams().read("orders").doOnNext(first::complete).then().toFuture();
        assertThat(first).succeedsWithin(PATIENCE);
        assertThat(inspect()).isEqualTo("HTTP/1.1 200");
        assertThat(get("/actuator/prometheus")).contains("weft_nats_clients 3.0");

        KeyFiles.writePair(directory, "thief", stolen, false);
        Files.move(directory.resolve("thief.crt"), directory.resolve("revoked.pem"));
        site.configure("tls", config(AFTER));

        assertThat(thief.line()).isNull();
        assertThat(https.getInputStream().readAllBytes())
                .as("the rest, up to the close")
                .isNotEmpty();
        assertThat(bob.line()).contains("Authorization Violation");
        assertThat(ann.line()).contains("Permissions Violation", "payroll");
        assertThat(end).failsWithin(PATIENCE).withThrowableThat().withMessageContaining("Permission denied");
        assertThatThrownBy(() -> connect(site.tls(stolen), ""));
        assertThatThrownBy(() -> login("bob"));
        assertThat(inspect()).isEqualTo("HTTP/1.1 403");
        login("cy").send("PUB payroll 1\r\na\r\nPUB news 1\r\nb\r\n");
        assertThat(ann.line()).isEqualTo("MSG news 1 1");
        assertThat(get("/actuator/prometheus"))
                .contains("{fabric=\"nats\",reason=\"tls_revoked\"} 2.0", "{fabric=\"nats\",reason=\"login\"} 1.0");
    }

    @Test
    void aFileThatHasLostItsPermissionsChangesNothingAndARevokedBrokerIsNotReady() throws Exception {
        await().atMost(PATIENCE)
                .ignoreExceptions()
                .until(() -> get("/actuator/health/readiness").contains("UP"));

        site.configure(
                "tls", config(BEFORE.substring(0, BEFORE.indexOf("permissions")).replace("bob", "cy")));

        site.awaitLog("were not reloaded", "no permissions any more");
        login("bob");
        assertThat(get("/actuator/prometheus"))
                .contains(
                        "weft_reload_failed{files=\"config\"} 1.0",
                        "weft_reload_failed{files=\"tls\"} 0.0",
                        "certificate_usable 1.0");

        Files.copy(directory.resolve("broker.crt"), directory.resolve("revoked.pem"));
        assertThatThrownBy(() -> get("/actuator/health/readiness")).hasMessageContaining("503");
        assertThat(get("/actuator/health/liveness")).contains("UP");
        assertThat(get("/actuator/prometheus")).contains("certificate_usable 0.0");
    }

    @Test
    void norDoesOneThatHasLostAPartitions() throws Exception {
        String partition = "partitions: {shop: {memory-budget: 64MiB%s}}\n";
        site.close();
        site = new NatsSite(Files.createDirectory(directory.resolve("again")));
        site.start("tls", partition.formatted(", permissions: [{identity: ['user:*'], inspect: true}]"));

        site.configure("tls", partition.formatted(""));

        site.awaitLog("were not reloaded", "no permissions any more", "shop");
    }

    private String config(String access) {
        return "http: 127.0.0.1:0\ndata: " + directory.resolve("data") + "\n" + access.formatted(hash("sesame"));
    }

    private NatsStream login(String user) throws Exception {
        return connect(site.tls(), ",\"user\":\"" + user + "\",\"pass\":\"sesame\"");
    }

    private NatsStream connect(SSLContext tls, String more) throws IOException {
        NatsStream stream = site.own(NatsStream.open(site.url("tls"), tls));
        stream.send("CONNECT {\"verbose\":false" + more + "}\r\n");
        stream.sync();
        return stream;
    }

    /** As a caller from another host. */
    private String inspect() throws Exception {
        try (Socket https = site.tlsOf("viewer")
                .getSocketFactory()
                .createSocket("127.0.0.1", site.http().getPort())) {
            https.getOutputStream().write("GET /status.json HTTP/1.1\r\nHost: far\r\n\r\n".getBytes(ISO_8859_1));
            return new String(https.getInputStream().readNBytes(12), ISO_8859_1);
        }
    }

    private String get(String path) throws IOException {
        try (InputStream in = URI.create(site.http() + path).toURL().openStream()) {
            return new String(in.readAllBytes(), ISO_8859_1);
        }
    }
}
