package dev.weft.cli.stream;

import static java.util.stream.Collectors.joining;

import dev.weft.cli.Columns;
import dev.weft.cli.Figures;
import dev.weft.cli.Json;
import dev.weft.client.stream.ConsumerInfo;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import java.util.List;

/** Streams as people and programs read of them. */
final class Descriptions {
    private Descriptions() {}

    static String table(List<StreamInfo> streams) {
        var table = new Columns()
                .text("NAME", "SUBJECTS", "BROKER")
                .figures("REPLICAS", "MESSAGES", "SIZE", "CONSUMERS")
                .text("TROUBLE");
        for (StreamInfo info : streams) {
            table.add(
                    info.spec().name(),
                    String.join(" ", info.spec().subjects()),
                    info.broker(),
                    Figures.count(info.spec().replicas()),
                    Figures.count(info.messages()),
                    Figures.bytes((double) info.bytes()),
                    Figures.count(info.consumers().size()),
                    info.trouble());
        }
        return table.toString();
    }

    static String page(StreamInfo info) {
        StreamSpec spec = info.spec();
        var facts = new Columns().text("Stream", spec.name());
        facts.add("Subjects", String.join(" ", spec.subjects()));
        facts.add("Broker", info.broker());
        facts.add("Replicas", spec.replicas() + (spec.sync() ? ", synced" : ", not synced"));
        facts.add(
                "Greatest age",
                spec.maxAge().isZero() ? "none" : Figures.age(spec.maxAge().toMillis()));
        facts.add("Greatest size", spec.maxBytes() == 0 ? "none" : Figures.bytes((double) spec.maxBytes()));
        facts.add(
                "Messages",
                Figures.count(info.messages())
                        + (info.messages() == 0
                                ? ""
                                : ", numbered " + info.firstSequence() + " to " + info.lastSequence()));
        facts.add("Size", Figures.bytes((double) info.bytes()));
        facts.add("Gaps in capture", Figures.count(info.gaps()));
        if (!info.trouble().isEmpty()) {
            facts.add("Trouble", info.trouble());
        }
        var consumers = new Columns().text("CONSUMER", "FILTER").figures("POSITION", "LAG", "UNACKNOWLEDGED", "MISSED");
        for (ConsumerInfo each : info.consumers()) {
            consumers.add(
                    each.name(),
                    each.filter(),
                    Long.toString(each.position()),
                    Figures.count(each.lag()),
                    Figures.count(each.unacknowledged()),
                    Figures.count(each.missed()));
        }
        return facts + (info.consumers().isEmpty() ? "" : "\n" + consumers);
    }

    static String json(StreamInfo info) {
        StreamSpec spec = info.spec();
        return "{\"name\":" + Json.string(spec.name())
                + ",\"subjects\":" + spec.subjects().stream().map(Json::string).collect(joining(",", "[", "]"))
                + ",\"maxAgeMs\":" + spec.maxAge().toMillis()
                + ",\"maxBytes\":" + spec.maxBytes()
                + ",\"replicas\":" + spec.replicas()
                + ",\"sync\":" + spec.sync()
                + ",\"broker\":" + Json.string(info.broker())
                + ",\"messages\":" + info.messages()
                + ",\"firstSequence\":" + info.firstSequence()
                + ",\"lastSequence\":" + info.lastSequence()
                + ",\"bytes\":" + info.bytes()
                + ",\"gaps\":" + info.gaps()
                + ",\"consumers\":"
                + info.consumers().stream().map(Descriptions::json).collect(joining(",", "[", "]"))
                + ",\"trouble\":" + Json.string(info.trouble()) + "}";
    }

    private static String json(ConsumerInfo consumer) {
        return "{\"name\":" + Json.string(consumer.name()) + ",\"filter\":" + Json.string(consumer.filter())
                + ",\"position\":" + consumer.position() + ",\"lag\":" + consumer.lag() + ",\"unacknowledged\":"
                + consumer.unacknowledged() + ",\"missed\":" + consumer.missed() + "}";
    }
}
