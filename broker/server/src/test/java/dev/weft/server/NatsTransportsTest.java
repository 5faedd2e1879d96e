package dev.weft.server;

import static dev.weft.server.NatsSite.PATIENCE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.weft.fabric.FabricCounters.Event;
import io.nats.client.Connection;
import io.nats.client.Subscription;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.WebSocketHandshakeException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** NATS over TLS and WebSocket. */
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class NatsTransportsTest {
    private static final String UPGRADE =
            "GET / HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                    + "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";

    private NatsSite site;

    @BeforeEach
    void makeCertificates(@TempDir Path directory) throws Exception {
        site = new NatsSite(directory);
    }

    @AfterEach
    void stop() {
        site.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"tls", "ws", "wss"})
    void aStockClientSendsAndGetsMessagesOfEverySize(String scheme) throws Exception {
        site.start(scheme, "nats-max-payload: 3MiB");
        SSLContext tls = scheme.equals("ws") ? null : site.tlsOf("billing");
        Connection nats = site.nats(site.url(scheme), options -> options.sslContext(tls));
        Subscription subscription = nats.subscribe("a");

        assertThat(nats.getMaxPayload()).isEqualTo(3 << 20);
        for (int size : new int[] {0, 1, 125, 32 * 1024, 65_537, 3 << 20}) {
            var body = new byte[size];
            new Random(size).nextBytes(body);
            nats.publish("a", body);
            assertThat(subscription.nextMessage(PATIENCE).getData()).isEqualTo(body);
        }
    }

    @Test
    void aSlowReaderHoldsItsPublisherAndMissesNothing() throws Exception {
        readSlowly("ws");
    }

    @ParameterizedTest
    @ValueSource(strings = {"tls", "wss"})
    @Tag("extended")
    void soDoesOneWithTls(String scheme) throws Exception {
        readSlowly(scheme);
    }

    private void readSlowly(String scheme) throws Exception {
        NatsStream slow = site.start(scheme, "").connected(scheme);
        slow.send("SUB a 1\r\n");
        slow.sync();
        NatsStream publisher = site.connected(scheme);
        String filler = "x".repeat(8184);
        int count = 2100;
        String all = IntStream.range(0, count)
                .mapToObj(i -> "PUB a 8192\r\n" + (10_000_000 + i) + filler + "\r\n")
                .collect(Collectors.joining());

        var sent = CompletableFuture.runAsync(
                () -> publisher.send(all), Thread.ofPlatform().daemon()::start);

        await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(10))
                .until(() -> site.status().holds() > 0);
        for (int i = 0; i < count; i++) {
            assertThat(slow.line()).isEqualTo("MSG a 1 8192");
            assertThat(slow.line()).isEqualTo((10_000_000 + i) + filler);
        }
        assertThat(sent).succeedsWithin(PATIENCE);
    }

    @Test
    void aLineMaySpanFramesOfTextOrBytesAndAFrameHoldManyLines() throws Exception {
        var page = (NatsStream.OnWebSocket) site.start("ws", "").connected("ws");

        "SUB a 1\r\nPUB a 3\r\none\r\nPU".chars().forEach(each -> page.send(Character.toString(each)));
        page.send("");
        page.socket.sendText("B a 3\r\nt", false).join();
        page.socket.sendText("wo\r\nPUB a 5\r\nthree\r\n", true).join();

        for (String body : new String[] {"one", "two", "three"}) {
            assertThat(page.line()).isEqualTo("MSG a 1 " + body.length());
            assertThat(page.line()).isEqualTo(body);
        }
    }

    @Test
    void aFrameIsReadAsItComesHoweverLongItIs() throws Exception {
        Socket socket = upgraded(site.start("ws", "").url("ws"));

        write(socket, "82ff" + "0000010000000000" + "00000000");
        socket.getOutputStream().write(("PING\r\n" + "PONG\r\n".repeat(6000)).getBytes(ISO_8859_1));

        readUntil(socket, "PONG\r\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"820141", "82ff800000000000000000000000", "838000000000", "c28000000000", "808000000000"})
    void aFrameThatBreaksTheRulesClosesTheConnection(String frame) throws Exception {
        Socket socket = upgraded(site.start("ws", "").url("ws"));

        write(socket, frame);

        assertThat(socket.getInputStream().readAllBytes()).hasSizeLessThan(200);
        site.awaitLog("It is closed");
    }

    @Test
    @Tag("extended")
    void pingFramesAreAnsweredUnlessNobodyReadsTheAnswers() throws Exception {
        Socket socket = upgraded(site.start("ws", "").url("ws"));
        String ping = "89fd00000000" + "70".repeat(125);

        write(socket, ping);
        readUntil(socket, "\u008a\u007d" + "p".repeat(125));

        byte[] many = HexFormat.of().parseHex(ping.repeat(1000));
        assertThatIOException().isThrownBy(() -> {
            for (int i = 0; i < 1000; i++) {
                socket.getOutputStream().write(many);
            }
        });
        site.awaitLog("pings and does not read");
    }

    @Test
    void onlyPagesOfTheSameHostOrOfAListedSiteConnect() throws Exception {
        URI url = site.start("ws", "nats-origin: HTTPS://Shop.example:443/").url("ws");
        SSLContext tls = site.tls();

        for (String origin : new String[] {"https://shop.example", "http://localhost:3000", "http://127.0.0.1"}) {
            site.own(new NatsStream.OnWebSocket(url, tls, origin)).sync();
        }
        for (String origin :
                new String[] {"http://shop.example", "https://shop.example:8443", "http://127.0.0.1.example", "null"}) {
            assertThatThrownBy(() -> new NatsStream.OnWebSocket(url, tls, origin))
                    .cause()
                    .isInstanceOfSatisfying(
                            WebSocketHandshakeException.class,
                            e -> assertThat(e.getResponse().statusCode()).isEqualTo(403));
        }
        site.awaitLog("'http://shop.example' may not connect");
    }

    @Test
    void plainHttpIsToldWhatThePortIsFor() throws Exception {
        Socket socket = socket(site.start("ws", "").url("ws"));

        socket.getOutputStream().write("GET / HTTP/1.1\r\nUpgrade: h2c\r\n\r\n".getBytes(ISO_8859_1));

        assertThat(socket.getInputStream()).asString(ISO_8859_1).contains(" 400 ", "speaks NATS over WebSocket");
    }

    @ParameterizedTest
    @ValueSource(strings = {"tls", "wss"})
    void clearTextOnATlsPortIsClosedAndNotLogged(String scheme) throws Exception {
        Socket socket = socket(site.start(scheme, "").url(scheme));
        if (scheme.equals("tls")) {
            assertThat(readUntil(socket, "\r\n")).contains("\"tls_required\":true");
        }

        socket.getOutputStream().write("CONNECT {\"pass\":\"sesame\"}\r\nPING\r\n".getBytes(ISO_8859_1));

        assertThat(socket.getInputStream()).asString(ISO_8859_1).doesNotContain("PONG");
        site.awaitLog("does not use TLS");
        assertThat(site.brokers().getFirst().broker().counters().fabricEvents("nats", Event.TLS_MISMATCH))
                .isPositive();
        assertThat(site.log.toString())
                .doesNotContain("sesame", HexFormat.of().formatHex("sesame".getBytes(ISO_8859_1)));
    }

    @Test
    void tls12ServesForOneHandshake() throws Exception {
        Socket plain = socket(site.start("tls", "").url("tls"));
        readUntil(plain, "\r\n");
        var socket = (SSLSocket) site.tlsOf("billing").getSocketFactory().createSocket(plain, "127.0.0.1", 0, true);
        socket.setEnabledProtocols(new String[] {"TLSv1.2"});
        socket.getOutputStream().write("CONNECT {}\r\nPING\r\n".getBytes(ISO_8859_1));
        readUntil(socket, "PONG\r\n");

        socket.getSession().invalidate();
        socket.startHandshake();

        assertThatIOException().isThrownBy(() -> socket.getInputStream().readAllBytes());
    }

    @Test
    void aRenewedCertificateServesNewClientsAndTheOthersGoOn() throws Exception {
        NatsStream early = site.start("tls", "").connected("tls");
        URI byName = URI.create(site.url("tls").toString().replace("127.0.0.1", "localhost"));
        SSLContext tls = site.tlsOf("billing");
        assertThatIOException().isThrownBy(() -> NatsStream.open(byName, tls)).withMessageContaining("localhost");

        site.renew("localhost");

        NatsStream late = site.own(NatsStream.open(byName, tls));
        late.send("CONNECT {\"verbose\":false}\r\n");
        late.sync();
        early.sync();
    }

    private Socket socket(URI url) throws IOException {
        return site.own(new Socket(url.getHost(), url.getPort()));
    }

    private Socket upgraded(URI url) throws IOException {
        Socket socket = socket(url);
        socket.getOutputStream().write(UPGRADE.getBytes(ISO_8859_1));
        assertThat(readUntil(socket, "}\r\n")).contains(" 101 ", "INFO ");
        return socket;
    }

    private static void write(Socket socket, String hex) throws IOException {
        socket.getOutputStream().write(HexFormat.of().parseHex(hex));
    }

    private static String readUntil(Socket socket, String end) throws IOException {
        var text = new StringBuilder();
        while (!text.toString().endsWith(end)) {
            int next = socket.getInputStream().read();
            assertThat(next).as("after %s", text).isNotNegative();
            text.append((char) next);
        }
        return text.toString();
    }
}
