package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.Broker;
import dev.weft.broker.BrokerSettings;
import dev.weft.broker.MeshSettings;
import dev.weft.client.Messages;
import dev.weft.client.Weft;
import dev.weft.client.WeftOptions;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.lab.Browser;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The lists, {@code weft top} and the status page, on one broker whose clients are in trouble and have hostile names. */
@Extended
class ViewsTest {
    private static final String SLOW = "<img src=x onerror=alert(1)>";
    private static final String HELD = "</script>\"'&amp;";
    private static final String PEER = "<svg/>";
    private static final String SUBJECT = "a.\u009b2J\u202e</script<b";
    private static final String SUBJECT_SHOWN = "a.\\u009b2J\\u202e</script<b";
    private static final String PLAIN_TEXT = "(?:\\P{C}|\n)*+";

    @RegisterExtension
    final Lab lab = new Lab();

    private final List<AutoCloseable> opened = new ArrayList<>();
    private Host host;
    private Child broker;
    private String http;
    private String deadAddress;

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable each : opened.reversed()) {
            each.close();
        }
    }

    /** One test, since starting the broker and the browser is most of its cost. */
    @Test
    void allShowWhoHoldsWhomAsTextAndNoticeThatTheBrokerHasGone() throws IOException {
        Prerequisites.requireProgram("script");
        Prerequisites.requireProgram("curl");
        host = lab.localHost();
        var browser = new Browser(host, lab.file("chromium"));
        opened.add(browser::quit);
        startMesh();
        startTraffic();

        pageShowsEverythingAsText(browser);
        pageIsReadOnlyAndKeepsPartitionsApart(browser);
        listsShowEverythingAsText();
        topGivesTheTerminalBack();

        Child top = host.weft("top", "--json", "--interval", "200ms");
        Wait.patiently("a rate")
                .until(() -> frames(top).stream()
                        .anyMatch(frame -> frame.at("/rates/messagesIn").asDouble(0) > 0));
        broker.kill();
        browser.awaitText("#alert", "does not answer");
        top.awaitOutput("\"error\"");
        host.broker().awaitLog("ready");
        Wait.patiently("the new broker")
                .until(() -> frames(top).getLast().path("rates").isObject());
        top.signal("TERM").awaitSuccess();
        assertThat(frames(top).stream().dropWhile(frame -> !frame.has("error")).filter(frame -> frame.has("rates")))
                .as("the first frame of the new broker has no rates")
                .first()
                .matches(frame -> frame.get("rates").isNull());
    }

    private void pageShowsEverythingAsText(Browser browser) {
        browser.resize(1200);
        browser.open(http);
        browser.awaitText("#holds", SLOW, SUBJECT_SHOWN, HELD);
        browser.awaitText("#slow", SLOW, "stalled");
        browser.awaitText("#mesh .used", "tcp");
        browser.awaitText("#mesh", PEER, deadAddress);
        browser.awaitText("#links", "in use", "unreachable", "No broker is listening");
        Wait.patiently("both charts")
                .until(() -> browser.evaluate(
                                "['rate', 'latency'].every(id => document.querySelector(`#${id} .curve`))")
                        .asBoolean());
        assertThat(browser.evaluate("document.querySelectorAll('img, b, main script, svg svg').length")
                        .asInt())
                .isZero();
        assertThat(browser.evaluate("document.querySelector('main').textContent")
                        .asString())
                .matches(PLAIN_TEXT);
        browser.resize(360);
        assertThat(browser.evaluate("document.documentElement.scrollWidth").asInt())
                .isLessThanOrEqualTo(360);
        assertThat(browser.complaints()).isEmpty();
    }

    private void pageIsReadOnlyAndKeepsPartitionsApart(Browser browser) {
        assertThat(curl("/"))
                .contains("Content-Security-Policy: default-src 'none'")
                .doesNotContain("unsafe-");
        assertThat(curl("/status.json", "-X", "POST")).contains(" 405 ", "Allow: GET");
        assertThat(curl("/status.json?partition=%3Cb%3E"))
                .contains(" 404 ", "default, shop")
                .doesNotContain("<b>");
        browser.click("#partition option:last-child");
        browser.awaitText("#clients", "No client");
        assertThat(browser.evaluate("document.querySelector('#partition').value")
                        .asString())
                .isEqualTo("shop");
    }

    private void listsShowEverythingAsText() {
        assertThat(host.weft("clients").awaitSuccess().output())
                .contains("slow on " + SUBJECT_SHOWN, "held by " + SLOW + " on " + SUBJECT_SHOWN)
                .matches(PLAIN_TEXT);
        String subscriptions =
                host.weft("subscriptions", "--json").awaitSuccess().output();
        JsonNode slowest = JsonMapper.shared().readTree(subscriptions).get(0);
        assertThat(subscriptions).matches(PLAIN_TEXT);
        assertThat(slowest.get("pattern").asString()).isEqualTo(SUBJECT);
        assertThat(slowest.at("/held/0").asString()).isEqualTo(HELD);
        assertThat(host.weft("links").awaitSuccess().output())
                .containsPattern(PEER + " +tcp .* in use")
                .containsPattern(deadAddress + " +unreachable .*No broker is listening");
    }

    private void topGivesTheTerminalBack() {
        String session = "trap : INT; stty rows 20 cols 100; stty -g; \"$WEFT\" top; echo status $?; stty -g";
        // A build that a shell started in the background ignores SIGINT, and so would all that it starts.
        Child terminal = host.through("env", "--default-signal=INT")
                .with("TERM", "xterm")
                .with("NO_COLOR", "1")
                .with("SHELL", "/bin/sh")
                .with("WEFT", Lab.ROOT.resolve("weft").toString())
                .start("terminal", List.of("script", "--quiet", "--flush", "--command", session, "/dev/null"));
        String shown = terminal.awaitOutput("p99").tell("\u0003").awaitSuccess().output();
        assertThat(shown)
                .contains(SUBJECT_SHOWN, "\u001b[20H")
                .doesNotContain("\u202e", "\u009b", "\u001b[21H", "\u001b[0m")
                .containsSubsequence("\u001b[?1049h", "\u001b[?25h\u001b[?1049l", "status 0");
        assertThat(shown.strip())
                .as("the terminal's modes")
                .endsWith(shown.lines().findFirst().orElseThrow());
    }

    private void startMesh() throws IOException {
        var dead = new Socket();
        opened.add(dead);
        dead.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        deadAddress = "127.0.0.1:" + dead.getLocalPort();
        Broker peer = Broker.start(BrokerSettings.named(PEER)
                .withInsecure()
                .withMaxMessage(2 << 20)
                .withMemoryBudget(16 << 20)
                .withMesh(new MeshSettings("weft", List.of(), Duration.ofSeconds(60)))
                .withListen(List.of(FabricUrl.parse("tcp://127.0.0.1:0"))));
        opened.add(peer);
        Path config = Files.writeString(
                lab.file("weft.yaml"), """
                weft:
                  http: 127.0.0.1:0
                  insecure: true
                  peer: [%s, %s]
                  max-message: 2MiB
                  stall-limit: 10m
                  silence-limit: 60s
                  partitions: {shop: {max-clients: 1}}
                """.formatted(peer.urls().getFirst(), deadAddress));
        broker = host.broker("--config", config.toString()).awaitLog("ready");
        http = broker.errors().replaceAll("(?s).*(http://[\\d.:]+).*", "$1");
    }

    private void startTraffic() {
        Messages unread = connect(SLOW).subscribe(SUBJECT);
        unread.subscribe(_ -> {}, _ -> {}, () -> {}, _ -> {});
        Weft healthy = connect("healthy");
        Messages ticks = healthy.subscribe("ticks");
        ticks.subscribe(_ -> {}, _ -> {});
        unread.active().then(ticks.active()).block();
        Disposable flood = connect(HELD)
                .publish(SUBJECT, Flux.range(0, 100_000).map(_ -> new byte[1000]))
                .subscribe(null, _ -> {});
        Flux<byte[]> steady =
                Flux.interval(Duration.ofMillis(20)).onBackpressureDrop().map(_ -> new byte[10]);
        Disposable trickle = healthy.publish("ticks", steady).subscribe(null, _ -> {});
        opened.addAll(List.of(flood::dispose, trickle::dispose));
    }

    /** It does not come back to the second broker, and what it had not sent to the first is of no interest. */
    private Weft connect(String name) {
        Weft weft = Weft.connect(WeftOptions.defaults()
                .withUrls(host.url())
                .withName(name)
                .withLanes(false)
                .withCloseTimeout(Duration.ofSeconds(1))
                .withReconnectLimit(Duration.ZERO));
        opened.add(() -> weft.drain().onErrorComplete().block());
        return weft;
    }

    private String curl(String path, String... options) {
        List<String> command = new ArrayList<>(List.of("curl", "-q", "-sSi", "--noproxy", "*", http + path));
        command.addAll(List.of(options));
        return host.run(command.toArray(String[]::new));
    }

    private static List<JsonNode> frames(Child top) {
        String output = top.output();
        return output.substring(0, output.lastIndexOf('\n') + 1)
                .lines()
                .map(JsonMapper.shared()::readTree)
                .toList();
    }
}
