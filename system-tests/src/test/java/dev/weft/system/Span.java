package dev.weft.system;

import dev.weft.system.lab.Child;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A span that a service exported to its log as OTLP JSON. Both ids begin with that of the trace. */
record Span(String id, String parentId, String label) {
    /** For each span labelled {@code service: name}, the labels from the root of its trace down to it. */
    static List<List<String>> ancestries(List<Child> services, String label) {
        Map<String, Span> spans = new HashMap<>();
        services.forEach(service -> exported(service).forEach(span -> spans.put(span.id, span)));
        return spans.values().stream()
                .filter(span -> span.label.equals(label))
                .map(last -> {
                    List<String> labels = new ArrayList<>();
                    for (Span span = last; span != null; span = spans.get(span.parentId)) {
                        labels.addFirst(span.label);
                    }
                    return labels;
                })
                .toList();
    }

    private static List<Span> exported(Child service) {
        String log = service.output();
        return log.substring(0, log.lastIndexOf('\n') + 1)
                .lines()
                .filter(line -> line.contains("\"scopeSpans\""))
                .map(line -> JsonMapper.shared().readTree(line.substring(line.indexOf('{'))))
                .flatMap(batch -> batch.findValues("spans").stream()
                        .flatMap(JsonNode::valueStream)
                        .map(span -> of(serviceName(batch), span)))
                .toList();
    }

    private static Span of(String service, JsonNode span) {
        String trace = span.get("traceId").asString();
        return new Span(
                trace + span.get("spanId").asString(),
                trace + span.path("parentSpanId").asString(""),
                service + ": " + span.get("name").asString());
    }

    private static String serviceName(JsonNode batch) {
        return batch.at("/resource/attributes")
                .valueStream()
                .filter(attribute -> attribute.get("key").asString().equals("service.name"))
                .findAny()
                .orElseThrow()
                .at("/value/stringValue")
                .asString();
    }
}
