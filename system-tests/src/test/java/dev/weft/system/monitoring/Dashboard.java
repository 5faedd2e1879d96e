package dev.weft.system.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Lab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A committed dashboard, read as Grafana would. */
record Dashboard(JsonNode json) {
    private static final Pattern LABEL_VALUES = Pattern.compile("label_values\\((.+), (\\w+)\\)");
    private static final Map<String, String> BUILT_IN = Map.of("__rate_interval", "10s", "__range", "1h");

    static List<Dashboard> all() throws IOException {
        try (Stream<Path> files = Files.list(Lab.ROOT.resolve("dashboards"))) {
            return files.filter(file -> file.toString().endsWith(".json"))
                    .map(file -> new Dashboard(JsonMapper.shared().readTree(file)))
                    .toList();
        }
    }

    /** Every variable is at "All". */
    Map<String, String> defaults() {
        Map<String, String> values = new HashMap<>(BUILT_IN);
        variables()
                .forEach(each -> values.put(
                        each.get("name").asString(), each.get("allValue").asString()));
        return values;
    }

    /** Each of the values that a variable offers is ticked. */
    Map<String, String> choices(Prometheus prometheus) {
        Map<String, String> values = new HashMap<>(BUILT_IN);
        variables().forEach(variable -> {
            String name = variable.get("name").asString();
            Matcher call = LABEL_VALUES.matcher(variable.get("query").asString());
            assertThat(call.matches()).as("the query of %s", name).isTrue();
            String selector = new Query(name, call.group(1), "").with(values).expression();
            List<String> offered = prometheus.labelValues(selector, call.group(2));
            assertThat(offered).as("values of %s", name).isNotEmpty();
            values.put(name, "(" + String.join("|", offered) + ")");
        });
        return values;
    }

    List<Query> queries() {
        return json.findParents("targets").stream()
                .flatMap(panel -> panel.get("targets")
                        .valueStream()
                        .map(target -> new Query(
                                json.get("title").asString() + " / "
                                        + panel.get("title").asString(),
                                target.get("expr").asString(),
                                target.path("legendFormat").asString(""))))
                .toList();
    }

    private Stream<JsonNode> variables() {
        return json.at("/templating/list")
                .valueStream()
                .filter(variable -> variable.get("type").asString().equals("query"));
    }
}
