package dev.weft.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import dev.weft.broker.BrokerStatus;
import dev.weft.server.keys.Authority;
import dev.weft.server.keys.KeyFiles;
import io.nats.client.Connection;
import io.nats.client.ErrorListener;
import io.nats.client.Nats;
import io.nats.client.Options;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.agrona.CloseHelper;
import org.bouncycastle.crypto.generators.OpenBSDBCrypt;
import org.slf4j.LoggerFactory;

/** The brokers of one config file, with both NATS ports on loopback. Their clients are closed with them. */
final class NatsSite implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(30);

    final Authority authority;
    final List<String> log = new CopyOnWriteArrayList<>();

    private final Path directory;
    private final List<AutoCloseable> clients = new ArrayList<>();
    private final Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
    private final AppenderBase<ILoggingEvent> appender = new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
            log.add(event.getFormattedMessage());
        }
    };
    private BrokerServer server;

    NatsSite(Path directory) throws GeneralSecurityException, IOException {
        this.directory = directory;
        authority = Authority.create();
        KeyFiles.writePair(directory, "ca", authority.own(), false);
        renew("127.0.0.1");
        appender.start();
        root.addAppender(appender);
    }

    /** At the lowest cost, and in quotes. */
    static String hash(String secret) {
        return "'" + OpenBSDBCrypt.generate("2a", secret.toCharArray(), new byte[16], 4) + "'";
    }

    void renew(String host) throws GeneralSecurityException, IOException {
        KeyFiles.writePair(directory, "broker", authority.issue("broker", true, 1, host), true);
    }

    /** With TLS if a client of this scheme needs it, and with these further keys. */
    NatsSite start(String scheme, String yaml) throws IOException {
        var sources = new SettingSources(Map.of(), Map.of(), configure(scheme, yaml));
        server = BrokerServer.start(ServerSettings.from(sources));
        server.watch(sources);
        return this;
    }

    Path configure(String scheme, String yaml) throws IOException {
        return Files.writeString(
                directory.resolve("weft.yaml"),
                """
                weft:
                  dir: %s/shared
                  %s
                  memory-budget: 128MiB
                  nats: 127.0.0.1:0
                  nats-websocket: 127.0.0.1:0
                """.formatted(directory, scheme.matches("tls|wss") ? "tls-dir: " + directory : "insecure: true")
                        + yaml.indent(2));
    }

    URI http() {
        return URI.create(server.urls().getLast());
    }

    List<NamedBroker> brokers() {
        return server.brokers();
    }

    BrokerStatus status() {
        return brokers().getFirst().broker().status();
    }

    void awaitLog(String... words) {
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(10))
                .untilAsserted(() -> assertThat(log.toString()).contains(words));
    }

    URI url(String scheme) {
        return brokers().getFirst().natsUrls().stream()
                .map(URI::create)
                .filter(url -> url.getScheme().equals(scheme))
                .findFirst()
                .orElseThrow();
    }

    /** Trusts this site's CA, and shows the certificate if one is given. */
    SSLContext tls(Authority.Issued... own) throws GeneralSecurityException, IOException {
        KeyStore keys = KeyStore.getInstance("JKS");
        keys.load(null, null);
        for (Authority.Issued each : own) {
            keys.setKeyEntry("own", each.key(), new char[1], new Certificate[] {each.certificate()});
        }
        keys.setCertificateEntry("ca", authority.own().certificate());
        var keyManagers = KeyManagerFactory.getInstance("SunX509");
        keyManagers.init(keys, new char[1]);
        var trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(keys);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keyManagers.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    SSLContext tlsOf(String name) throws GeneralSecurityException, IOException {
        return tls(authority.issue(name, false, 1));
    }

    /** Stock jnats, which does not reconnect. */
    Connection nats(Object url, UnaryOperator<Options.Builder> options) throws IOException, InterruptedException {
        Options.Builder usual = Options.builder()
                .server(url.toString())
                .connectionTimeout(PATIENCE)
                .noReconnect()
                .errorListener(new ErrorListener() {});
        return own(Nats.connect(options.apply(usual).build()));
    }

    /** One that has connected, with the certificate {@code client} if it needs one. */
    NatsStream connected(String scheme) throws GeneralSecurityException, IOException {
        NatsStream stream = own(NatsStream.open(url(scheme), tlsOf("client")));
        stream.send("CONNECT {\"verbose\":false}\r\n");
        stream.sync();
        return stream;
    }

    <T extends AutoCloseable> T own(T client) {
        clients.add(client);
        return client;
    }

    @Override
    public void close() {
        // With TLS, jnats takes a second for each.
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            clients.forEach(client -> threads.execute(() -> CloseHelper.quietClose(client)));
        }
        CloseHelper.close(server);
        root.detachAppender(appender);
    }
}
