package dev.weft.cli.stream;

import com.grack.nanojson.JsonObject;
import dev.weft.cli.Columns;
import dev.weft.cli.Figures;
import dev.weft.client.stream.ConsumerInfo;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import java.util.List;
import java.util.Map;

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
        facts.add("Most messages", limit(spec.maxMessages()));
        facts.add("Most per subject", limit(spec.maxPerSubject()));
        facts.add("When full", spec.refusesWhenFull() ? "refuse" : "drop");
        facts.add("Retention", Keeping.nameOf(spec.retention()));
        facts.add("Id window", Figures.age(spec.idWindow().toMillis()));
        facts.add(
                "Messages",
                Figures.count(info.messages())
                        + (info.messages() == 0
                                ? ""
                                : ", numbered " + info.firstSequence() + " to " + info.lastSequence()));
        facts.add("Delayed", Figures.count(info.delayed()));
        facts.add("Size", Figures.bytes((double) info.bytes()));
        facts.add("Gaps in capture", Figures.count(info.gaps()));
        if (!info.trouble().isEmpty()) {
            facts.add("Trouble", info.trouble());
        }
        return facts + (info.consumers().isEmpty() ? "" : "\n" + consumers(info.consumers()));
    }

    static String consumers(List<ConsumerInfo> all) {
        var consumers = new Columns()
                .text("CONSUMER", "FILTER")
                .figures("POSITION", "LAG", "UNACKNOWLEDGED", "MISSED", "MEMBERS")
                .text("ORDER", "STATE");
        for (ConsumerInfo each : all) {
            consumers.add(
                    each.name(),
                    each.filter(),
                    Long.toString(each.position()),
                    Figures.count(each.lag()),
                    Figures.count(each.unacknowledged()),
                    Figures.count(each.missed()),
                    Figures.count(each.members()),
                    each.byKey() ? "by key" : "-",
                    each.state());
        }
        return consumers.toString();
    }

    static Map<String, Object> json(StreamInfo info) {
        StreamSpec spec = info.spec();
        return JsonObject.builder()
                .value("name", spec.name())
                .value("subjects", spec.subjects())
                .value("maxAgeMs", spec.maxAge().toMillis())
                .value("maxBytes", spec.maxBytes())
                .value("maxMessages", spec.maxMessages())
                .value("maxPerSubject", spec.maxPerSubject())
                .value("refusesWhenFull", spec.refusesWhenFull())
                .value("retention", Keeping.nameOf(spec.retention()))
                .value("idWindowMs", spec.idWindow().toMillis())
                .value("replicas", spec.replicas())
                .value("sync", spec.sync())
                .value("broker", info.broker())
                .value("messages", info.messages())
                .value("delayed", info.delayed())
                .value("firstSequence", info.firstSequence())
                .value("lastSequence", info.lastSequence())
                .value("bytes", info.bytes())
                .value("gaps", info.gaps())
                .value(
                        "consumers",
                        info.consumers().stream().map(Descriptions::json).toList())
                .value("trouble", info.trouble())
                .done();
    }

    static Map<String, Object> json(ConsumerInfo consumer) {
        return JsonObject.builder()
                .value("name", consumer.name())
                .value("filter", consumer.filter())
                .value("position", consumer.position())
                .value("lag", consumer.lag())
                .value("unacknowledged", consumer.unacknowledged())
                .value("missed", consumer.missed())
                .value("members", consumer.members())
                .value("byKey", consumer.byKey())
                .value("state", consumer.state())
                .done();
    }

    private static String limit(long count) {
        return count == 0 ? "none" : Figures.count(count);
    }
}
