package dev.weft.nats.jetstream;

import com.grack.nanojson.JsonObject;
import dev.weft.protocol.stream.StreamConfig;
import dev.weft.protocol.stream.StreamRules;
import dev.weft.protocol.stream.StreamRules.RollUps;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Turns the settings of a stream from JetStream's form into Weft's, and back. */
@SuppressWarnings("EnumOrdinal") // its lists of names are in the orders of the enums
final class StreamSettings {
    /** In the order of {@link StreamConfig.Keeping}. */
    private static final List<String> RETENTIONS = List.of("limits", "workqueue", "interest");

    private static final long DEFAULT_WINDOW_MS = TimeUnit.MINUTES.toMillis(2);
    private static final long LEAST_MS = 100;
    private static final String MEMORY = "memory";

    private StreamSettings() {}

    /** Throws an {@link ApiError} for what cannot be. The present ones are those of a stream that is being changed. */
    static StreamConfig read(Fields fields, String name, @Nullable StreamConfig present) {
        if (!fields.text("name").equals(name)) {
            throw new ApiError(400, 10056, "stream name in subject does not match request");
        }
        List<String> subjects = fields.texts("subjects").stream()
                .map(each -> Json.patternOf(each, Errors::badStream))
                .toList();
        boolean isSealed = fields.flag("sealed");
        boolean isInMemory = fields.choice("storage", List.of("file", MEMORY)) == 1;
        boolean isAsync = fields.choice("persist_mode", List.of("default", "async")) == 1;
        boolean refusesWhenFull = fields.choice("discard", List.of("old", "new")) == 1 || isSealed;
        long maxAgeMs = Json.msOf(fields.number("max_age"));
        long windowMs = Json.msOf(fields.number("duplicate_window"));
        require(maxAgeMs == 0 || maxAgeMs >= LEAST_MS, "max age needs to be >= 100ms");
        require(windowMs == 0 || windowMs >= LEAST_MS, "duplicates window needs to be >= 100ms");
        require(maxAgeMs == 0 || windowMs <= maxAgeMs, "duplicates window can not be larger then max age");
        int replicas = Math.max(1, fields.count("num_replicas"));
        try {
            var config = new StreamConfig(
                    name,
                    subjects.isEmpty() ? List.of(name) : subjects,
                    isSealed ? 0 : maxAgeMs,
                    Math.max(0, fields.number("max_bytes")),
                    replicas,
                    replicas > 1 || !(isInMemory || isAsync),
                    Math.max(0, fields.number("max_msgs")),
                    Math.max(0, fields.number("max_msgs_per_subject")),
                    StreamConfig.Keeping.values()[fields.choice("retention", RETENTIONS)],
                    refusesWhenFull,
                    windowMs > 0 ? windowMs : Math.min(DEFAULT_WINDOW_MS, maxAgeMs == 0 ? Long.MAX_VALUE : maxAgeMs),
                    readRules(fields, isSealed, isInMemory, present));
            fields.requireNoOthers(Errors::badStream);
            requireSound(config);
            requireChangeable(present, config);
            return config;
        } catch (IllegalArgumentException e) {
            throw Errors.badStream(String.valueOf(e.getMessage()));
        }
    }

    static JsonObject write(StreamConfig config) {
        StreamRules rules = config.rules();
        JsonObject json = Json.sparse(JsonObject.builder()
                .value("no_ack", rules.isSilent())
                .value("discard_new_per_subject", rules.refusesWhenSubjectFull())
                .value("persist_mode", config.sync() || isInMemory(config) ? "" : "async")
                .done());
        json.put("storage", "file");
        json.putAll(Json.ofNotes(rules.notes()));
        json.putAll(JsonObject.builder()
                .value("name", config.name())
                .array(
                        "subjects",
                        config.subjects().stream().map(Json::subjectOf).toList())
                .value("retention", RETENTIONS.get(config.keeping().ordinal()))
                .value("max_consumers", Json.limitOf(rules.maxConsumers()))
                .value("max_msgs", Json.limitOf(config.maxMessages()))
                .value("max_bytes", Json.limitOf(config.maxBytes()))
                .value("max_age", TimeUnit.MILLISECONDS.toNanos(config.maxAgeMs()))
                .value("max_msgs_per_subject", Json.limitOf(config.maxPerSubject()))
                .value("max_msg_size", Json.limitOf(rules.maxMessageBytes()))
                .value("discard", config.refusesWhenFull() ? "new" : "old")
                .value("num_replicas", config.replicas())
                .value(
                        "duplicate_window",
                        TimeUnit.MILLISECONDS.toNanos(Math.min(
                                config.idWindowMs(), config.maxAgeMs() == 0 ? Long.MAX_VALUE : config.maxAgeMs())))
                .value("compression", "none")
                .value("allow_direct", !rules.deniesDirectGet())
                .value("mirror_direct", false)
                .value("sealed", rules.isSealed())
                .value("deny_delete", rules.deniesDelete())
                .value("deny_purge", rules.deniesPurge())
                .value("allow_rollup_hdrs", config.allowsRollUp(false))
                .value("allow_msg_ttl", !rules.deniesTtl())
                .value("consumer_limits", Map.of())
                .done());
        return json;
    }

    static boolean isInMemory(StreamConfig config) {
        return MEMORY.equals(Json.ofNotes(config.rules().notes()).get("storage"));
    }

    private static StreamRules readRules(
            Fields fields, boolean isSealed, boolean isInMemory, @Nullable StreamConfig present) {
        boolean rollsUp = fields.flag("allow_rollup_hdrs") && !isSealed;
        RollUps rollUps = present != null && present.allowsRollUp(false) == rollsUp
                ? present.rules().rollUps()
                : rollsUp ? RollUps.ANY : RollUps.NONE;
        return new StreamRules(
                isSealed,
                fields.flag("deny_delete") || isSealed,
                fields.flag("deny_purge") || isSealed,
                rollUps,
                fields.flag("discard_new_per_subject"),
                fields.count("max_msg_size"),
                fields.count("max_consumers"),
                !fields.flag("allow_msg_ttl"),
                !fields.flag("allow_direct"),
                fields.flag("no_ack"),
                Json.notesOf(JsonObject.builder()
                        .value("description", fields.text("description"))
                        .value("metadata", fields.labels("metadata"))
                        .value("storage", isInMemory ? MEMORY : "")
                        .done()));
    }

    private static void requireSound(StreamConfig config) {
        StreamRules rules = config.rules();
        require(
                !rules.refusesWhenSubjectFull() || config.refusesWhenFull(),
                "discard new per subject requires discard new policy to be set");
        require(
                !rules.refusesWhenSubjectFull() || config.maxPerSubject() > 0,
                "discard new per subject requires max msgs per subject > 0");
        require(!rules.deniesPurge() || rules.rollUps() != RollUps.ANY, "roll-ups require the purge permission");
        require(
                rules.isSilent() || !config.overlaps("$JS.API.>"),
                "subjects that overlap with jetstream api require no-ack to be true");
    }

    private static void requireChangeable(@Nullable StreamConfig present, StreamConfig wanted) {
        if (present == null) {
            require(!wanted.rules().isSealed(), "stream configuration for create can not be sealed");
            return;
        }
        String cannot = "stream configuration update can not ";
        require(isInMemory(present) == isInMemory(wanted), cannot + "change storage type");
        require(
                (present.keeping() == StreamConfig.Keeping.WORK_QUEUE)
                        == (wanted.keeping() == StreamConfig.Keeping.WORK_QUEUE),
                cannot + "change retention policy to/from workqueue");
        require(!present.rules().isSealed() || wanted.rules().isSealed(), cannot + "unseal a sealed stream");
        require(
                !present.rules().deniesDelete() || wanted.rules().deniesDelete(),
                cannot + "cancel deny message deletes");
        require(!present.rules().deniesPurge() || wanted.rules().deniesPurge(), cannot + "cancel deny purge");
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw Errors.badStream(otherwise);
        }
    }
}
