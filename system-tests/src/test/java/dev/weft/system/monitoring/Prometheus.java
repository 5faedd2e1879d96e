package dev.weft.system.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Wait;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A Prometheus server on a test host, which scrapes once a second. */
final class Prometheus {
    private static final String PACE = "global: {scrape_interval: 1s, evaluation_interval: 1s}\n";

    private final Map<String, List<JsonNode>> seriesBySelector = new HashMap<>();
    private final Instant start = Instant.now();
    private final Host host;
    private final String address;
    private final Set<String> absentLabels;

    /** Queries may name the absent labels, though no series has them. */
    Prometheus(Host host, int port, Path config, String text, Set<String> absentLabels) throws IOException {
        this.host = host;
        this.absentLabels = absentLabels;
        address = "127.0.0.1:" + port;
        Files.writeString(config, PACE + text);
        Prerequisites.requireProgram("curl");
        host.start(
                        "prometheus",
                        List.of(
                                Prerequisites.requireProgram("prometheus").toString(),
                                "--config.file=" + config,
                                "--storage.tsdb.path=" + config + ".data",
                                "--web.listen-address=" + address))
                .awaitLog("ready to receive web requests");
    }

    /** Waits until an expression has a result. */
    void await(String expression) {
        Wait.patiently(expression)
                .pollInterval(Duration.ofMillis(500))
                .until(() ->
                        !get("query?query=" + encode(expression)).path("result").isEmpty());
    }

    List<String> labelValues(String selector, String label) {
        return series(selector).stream()
                .filter(series -> series.has(label))
                .map(series -> series.get(label).asString())
                .distinct()
                .toList();
    }

    /** What is wrong with a query over the time since the start. */
    List<String> faultsOf(Query query) {
        List<String> faults = new ArrayList<>();
        Set<String> known = new HashSet<>();
        for (String selector : query.selectors()) {
            if (series(selector).isEmpty()) {
                faults.add("nothing matches " + selector);
            }
            Set<String> labels = labelsOf(series(selector).stream());
            faults.addAll(missing(Query.labelsOf(selector), labels));
            known.addAll(labels);
        }
        faults.addAll(missing(query.groupingLabels(), known));

        JsonNode result = get("query_range?step=1&start=%d&end=%d&query=%s"
                        .formatted(start.getEpochSecond(), Instant.now().getEpochSecond(), encode(query.expression())))
                .path("result");
        if (result.valueStream()
                .flatMap(series -> series.path("values").valueStream())
                .allMatch(sample -> sample.get(1).asString().equals("NaN"))) {
            faults.add("no data");
        }
        faults.addAll(
                missing(query.captionLabels(), labelsOf(result.valueStream().map(each -> each.path("metric")))));
        return faults.stream().map(fault -> query.origin() + ": " + fault).toList();
    }

    private List<String> missing(List<String> named, Set<String> present) {
        return named.stream()
                .filter(label -> !present.contains(label) && !absentLabels.contains(label))
                .map(label -> "no label " + label)
                .toList();
    }

    private static Set<String> labelsOf(Stream<JsonNode> series) {
        Set<String> labels = new HashSet<>();
        series.forEach(each -> labels.addAll(each.propertyNames()));
        return labels;
    }

    private List<JsonNode> series(String selector) {
        return seriesBySelector.computeIfAbsent(
                selector,
                _ -> get("series?match[]=" + encode(selector)).valueStream().toList());
    }

    private JsonNode get(String path) {
        String url = "http://" + address + "/api/v1/" + path;
        JsonNode answer =
                JsonMapper.shared().readTree(host.run("curl", "-q", "-gsS", "--noproxy", "*", "--max-time", "60", url));
        assertThat(answer.path("status").asString()).as("%s: %s", path, answer).isEqualTo("success");
        return answer.path("data");
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }
}
