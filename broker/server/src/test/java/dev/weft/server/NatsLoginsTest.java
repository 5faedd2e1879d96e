package dev.weft.server;

import static dev.weft.server.NatsSite.PATIENCE;
import static dev.weft.server.NatsSite.hash;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.server.keys.Authority;
import io.nats.client.AuthHandler;
import io.nats.client.Connection;
import io.nats.client.ErrorListener;
import io.nats.client.NKey;
import io.nats.client.Nats;
import io.nats.client.Options;
import io.nats.client.Subscription;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who a NATS client is, and what it may do. */
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class NatsLoginsTest {
    private static final String ANN = "user:ann,pass:newer";

    private NatsSite site;
    private NKey key;
    private String users;

    @BeforeEach
    void makeUsers(@TempDir Path directory) throws Exception {
        site = new NatsSite(directory);
        key = NKey.createUser(null);
        users = """
                nats-users:
                  - {name: ann, password: %s}
                  - {name: ann, password: %s}
                  - {name: bot, token: %s}
                  - {name: kim, nkey: %s}
                """.formatted(hash("sésame"), hash("newer"), hash("t0ken"), new String(key.getPublicKey()));
    }

    @AfterEach
    void stop() {
        site.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"tls", "ws"})
    void aPasswordATokenAndAnNkeyEachProveTheirUser(String scheme) throws Exception {
        URI url = site.start(scheme, users + ownSubjects("nats:ann", "nats:bot", "nats:kim"))
                .url(scheme);
        SSLContext tls = scheme.matches("tls|wss") ? site.tls() : null;

        assertIs("ann", site.nats(url, options -> options.sslContext(tls).userInfo("ann", "sésame")));
        assertIs("ann", site.nats(url, options -> options.sslContext(tls).userInfo("ann", "newer")));
        assertIs("bot", site.nats(url, options -> options.sslContext(tls).token("t0ken".toCharArray())));
        AuthHandler signer = Nats.staticCredentials(null, key.getSeed());
        assertIs("kim", site.nats(url, options -> options.sslContext(tls).authHandler(signer)));
    }

    @Test
    void wrongAndMissingCredentialsAreRefusedAlsoAfterRightOnesAndNeverLogged() throws Exception {
        URI url = site.start("tls", users).url("tls");
        SSLContext tls = site.tls();
        login(url, tls, ANN).sync();
        login(url, tls, "auth_token:t0ken").sync();
        String ofAnotherNonce = Base64.getUrlEncoder().encodeToString(key.sign("old".getBytes(UTF_8)));

        for (String wrong : List.of(
                "name:nobody",
                "user:ann,pass:guess",
                "user:ann,pass:" + "newer".repeat(20),
                "user:bob,pass:newer",
                "user:bot,pass:t0ken",
                "auth_token:newer",
                "nkey:" + new String(key.getPublicKey()) + ",sig:" + ofAnotherNonce)) {
            assertRefused(login(url, tls, wrong));
        }
        NatsStream hasty = site.own(NatsStream.open(url, tls));
        hasty.send("SUB > 1\r\n");
        assertRefused(hasty);

        site.awaitLog("match none of nats-users", "not begun with CONNECT");
        assertThat(site.log.toString()).doesNotContain("guess", "newer", "t0ken", "$2a$");
    }

    @Test
    void aStockClientWithAnUnknownNkeyIsToldSo() throws Exception {
        var error = new CompletableFuture<String>();
        Options options = Options.builder()
                .server(site.start("nats", users).url("nats").toString())
                .authHandler(Nats.staticCredentials(null, NKey.createUser(null).getSeed()))
                .connectionListener((_, _) -> {})
                .errorListener(new ErrorListener() {
                    @Override
                    public void errorOccurred(Connection connection, String text) {
                        error.complete(text);
                    }
                })
                .build();

        Nats.connectAsynchronously(options, false);

        assertThat(error).succeedsWithin(PATIENCE).isEqualTo("Authorization Violation");
    }

    @ParameterizedTest
    @ValueSource(strings = {"tls", "wss"})
    void withoutUsersItTakesACertificateOfTheCaThatAPermissionNames(String scheme) throws Exception {
        URI url = site.start(scheme, ownSubjects("cert:billing")).url(scheme);

        assertIs("billing", login(url, site.tlsOf("billing"), "name:a"));
        assertRefused(login(url, site.tlsOf("other"), "name:a"));
        for (SSLContext wrong : List.of(site.tls(), site.tls(Authority.create().issue("billing", false, 1)))) {
            assertThatThrownBy(() -> login(url, wrong, "name:a").sync());
        }
        site.awaitLog("Empty client certificate chain", "not trusted", "'cert:other' may not");
    }

    @Test
    void withUsersACertificateCountsUnlessTheClientLogsInOrCouldBeABrowser() throws Exception {
        URI url = site.start("tls", users + ownSubjects("cert:billing", "nats:ann"))
                .url("tls");
        SSLContext billing = site.tlsOf("billing");

        assertIs("billing", login(url, billing, "name:a"));
        assertIs("ann", login(url, billing, ANN));
        assertRefused(login(url, billing, "user:ann,pass:guess"));
        assertRefused(login(site.url("wss"), billing, "name:a"));
        assertIs("ann", login(site.url("wss"), billing, ANN));
    }

    @Test
    void permissionsCoverMessagesSubscriptionsQueuesAndReplies() throws Exception {
        site.start("nats", users + """
                permissions:
                  - {identity: 'nats:ann', publish.allow: [open.>, _INBOX.ann.>], subscribe: {allow: [open.>], deny: [open.not]}}
                  - {identity: 'nats:*', publish.allow: '>', subscribe.allow: '>'}
                """);
        NatsStream ann = login(site.url("nats"), null, ANN);
        NatsStream bot = login(site.url("nats"), null, "auth_token:t0ken");
        bot.send("SUB shut 1\r\nSUB _INBOX.> 2\r\n");
        bot.sync();

        assertDenied(ann, "PUB shut 0\r\n", "Publish to \"shut\"");
        assertDenied(ann, "SUB shut 1", "Subscription to \"shut\"");
        assertDenied(ann, "SUB > 2", "Subscription to \">\"");
        assertDenied(ann, "SUB shut q 3", "Subscription to \"shut\" using queue \"q\"");
        assertDenied(ann, "SUB open.* q 4", "Subscription to \"open.*\" using queue \"q\"");
        ann.send("SUB open.* 5\r\n");
        ann.sync();
        bot.send("PUB open.not 0\r\n\r\nPUB shut 0\r\n\r\nPUB open.a _INBOX.bot.1 0\r\n\r\n");
        assertThat(List.of(bot.line(), bot.line(), ann.line(), ann.line()))
                .containsExactly("MSG shut 1 0", "", "MSG open.a 5 _INBOX.bot.1 0", "");

        assertDenied(ann, "PUB _INBOX.bot.1 0\r\n", "Publish to \"_INBOX.bot.1\"");
        ann.send("PUB _INBOX.ann.1 0\r\n\r\n");
        assertThat(bot.line()).isEqualTo("MSG _INBOX.ann.1 2 0");
    }

    @Test
    void aPartitionHasItsOwnPortUsersAndSubjects() throws Exception {
        int port;
        try (var free = new ServerSocket(0)) {
            port = free.getLocalPort();
        }
        URI main = site.start(
                        "tls",
                        users
                                + "partitions.shop: {nats-port: %d, nats-users: [{name: ann, password: %s}]}"
                                        .formatted(port, hash("shop")))
                .url("tls");
        URI shop = URI.create("tls://127.0.0.1:" + port);
        SSLContext tls = site.tlsOf("billing");

        assertThat(site.brokers().getLast().natsUrls()).containsExactly(shop.toString());
        assertRefused(login(shop, tls, "name:a"));
        assertRefused(login(shop, tls, ANN));
        assertRefused(login(main, tls, "user:ann,pass:shop"));
        NatsStream outside = login(main, tls, ANN);
        NatsStream inside = login(shop, tls, "user:ann,pass:shop");
        inside.send("SUB > 1\r\n");
        inside.sync();
        outside.send("PUB outside 0\r\n\r\n");
        outside.sync();
        inside.send("PUB inside 0\r\n\r\n");
        assertThat(inside.line()).isEqualTo("MSG inside 1 0");
    }

    @Test
    @Tag("extended")
    void aClientThatNeverLogsInIsClosedAtWhicheverStepItStops() throws Exception {
        site.start("tls", users);
        List<URI> urls = List.of(site.url("tls"), site.url("wss"));
        SSLContext tls = site.tls();
        var streams = new ArrayList<NatsStream>();
        var sockets = new ArrayList<Socket>();
        for (URI url : urls) {
            streams.add(site.own(NatsStream.open(url, tls)));
            streams.getLast().send("CONNECT {\"user\":");
            sockets.add(site.own(new Socket(url.getHost(), url.getPort())));
        }
        Connection prompt =
                site.nats(urls.getFirst(), options -> options.sslContext(tls).userInfo("ann", "newer"));

        for (NatsStream stream : streams) {
            assertThat(stream.line()).isEqualTo("-ERR 'Authentication Timeout'");
            assertThat(stream.line()).isNull();
        }
        for (Socket socket : sockets) {
            assertThat(socket.getInputStream().readAllBytes()).hasSizeLessThan(1000);
        }
        assertIs("ann", prompt);
        assertThat(site.status().clients()).isOne();
    }

    /** Sends CONNECT with these fields, which need no quotes. */
    private NatsStream login(URI url, SSLContext tls, String fields) throws IOException {
        NatsStream stream = site.own(NatsStream.open(url, tls));
        stream.send("CONNECT {\"verbose\":false," + fields.replaceAll("[^:,]+", "\"$0\"") + "}\r\n");
        return stream;
    }

    private static void assertRefused(NatsStream client) throws IOException {
        assertThat(client.line()).isEqualTo("-ERR 'Authorization Violation'");
        assertThat(client.line()).isNull();
    }

    private static void assertIs(String name, NatsStream client) throws IOException {
        client.send("SUB %s 1\r\nPUB %1$s 0\r\n\r\n".formatted(name));
        assertThat(client.line()).isEqualTo("MSG " + name + " 1 0");
    }

    private static void assertDenied(NatsStream client, String operation, String what) throws IOException {
        client.send(operation + "\r\n");
        assertThat(client.line()).isEqualTo("-ERR 'Permissions Violation for " + what + "'");
        client.sync();
    }

    /** Each may use only the subject of its name. */
    private static String ownSubjects(String... identities) {
        return Stream.of(identities)
                .map(identity -> "  - {identity: '%s', publish.allow: %s, subscribe.allow: %2$s}\n"
                        .formatted(identity, identity.replaceFirst(".*:", "")))
                .collect(Collectors.joining("", "permissions:\n", ""));
    }

    private static void assertIs(String name, Connection nats) throws InterruptedException {
        Subscription own = nats.subscribe(name);
        nats.publish(name, null);
        assertThat(own.nextMessage(PATIENCE)).isNotNull();
    }
}
