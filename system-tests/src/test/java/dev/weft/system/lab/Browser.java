package dev.weft.system.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Headless Chromium, driven by WebDriver. It reaches only the loopback, and ends with the test's other processes. */
public final class Browser {
    private static final List<String> FLAGS = List.of(
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");

    private final HttpClient http = HttpClient.newHttpClient();
    private final String session;

    /** @param profile a directory for the browser's files */
    public Browser(Host host, Path profile) {
        Path chromium = Prerequisites.requireProgram("chromium");
        Child driver = host.with("XDG_CONFIG_HOME", profile.toString())
                .start(
                        "chromedriver",
                        List.of(Prerequisites.requireProgram("chromedriver").toString(), "--port=0"))
                .awaitOutput("successfully on port");
        String sessions = "http://127.0.0.1:" + driver.output().replaceAll("(?s).*on port (\\d+).*", "$1") + "/session";
        List<String> flags = new ArrayList<>(FLAGS);
        flags.add("--user-data-dir=" + profile);
        if (host.run("id", "-u").strip().equals("0")) {
            flags.add("--no-sandbox");
        }
        Map<String, Object> wanted = Map.of(
                "goog:chromeOptions", Map.of("binary", chromium.toString(), "args", flags),
                "goog:loggingPrefs", Map.of("browser", "WARNING"));
        JsonNode started = post(sessions, Map.of("capabilities", Map.of("alwaysMatch", wanted)));
        session = sessions + "/" + started.get("sessionId").asString();
    }

    public void open(String url) {
        post(session + "/url", Map.of("url", url));
    }

    /** Makes the page this many pixels wide. */
    public void resize(int width) {
        Map<String, Object> size = Map.of("width", width, "height", 800, "deviceScaleFactor", 1, "mobile", false);
        post(session + "/goog/cdp/execute", Map.of("cmd", "Emulation.setDeviceMetricsOverride", "params", size));
    }

    public void click(String selector) {
        JsonNode found = post(session + "/element", Map.of("using", "css selector", "value", selector));
        post(session + "/element/" + found.iterator().next().asString() + "/click", Map.of());
    }

    /** The value of an expression in the page. */
    public JsonNode evaluate(String expression) {
        return post(session + "/execute/sync", Map.of("script", "return " + expression, "args", List.of()));
    }

    /** Waits until the text of an element has all these in it. */
    public void awaitText(String selector, String... parts) {
        Wait.patiently(selector)
                .untilAsserted(
                        () -> assertThat(evaluate("document.querySelector('" + selector + "')?.textContent ?? ''")
                                        .asString())
                                .contains(parts));
    }

    /** The warnings and errors of the console since the last call, which include what a policy has blocked. */
    public List<String> complaints() {
        return post(session + "/se/log", Map.of("type", "browser")).findValuesAsString("message");
    }

    /** Ends the browser, so that it writes no more to its directory. */
    public void quit() {
        send(HttpRequest.newBuilder(URI.create(session)).DELETE());
    }

    private JsonNode post(String url, Map<String, ?> body) {
        return send(HttpRequest.newBuilder(URI.create(url))
                .POST(HttpRequest.BodyPublishers.ofString(JsonMapper.shared().writeValueAsString(body))));
    }

    private JsonNode send(HttpRequest.Builder request) {
        try {
            HttpResponse<String> response = http.send(
                    request.version(HttpClient.Version.HTTP_1_1)
                            .timeout(Wait.PATIENCE)
                            .build(),
                    HttpResponse.BodyHandlers.ofString());
            assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
            return JsonMapper.shared().readTree(response.body()).get("value");
        } catch (IOException | InterruptedException e) {
            throw new AssertionError("no answer from chromedriver", e);
        }
    }
}
