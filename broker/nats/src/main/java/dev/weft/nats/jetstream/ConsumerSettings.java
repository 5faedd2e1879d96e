package dev.weft.nats.jetstream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import dev.weft.nats.wire.NatsSubjects;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.Wire;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.ConsumerConfig;
import dev.weft.protocol.stream.ConsumerStatus;
import dev.weft.protocol.stream.Filters;
import dev.weft.protocol.stream.Start;
import dev.weft.protocol.stream.StreamSubjects;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The settings of a consumer, as they are read from JetStream's form. It writes them in that too. */
@SuppressWarnings("EnumOrdinal") // its lists of names are in the orders of the enums
record ConsumerSettings(String name, String filter, boolean byKey, ConsumerConfig config) {
    /** The label of the metadata that asks for order by key. */
    private static final String ORDER = "weft-order";

    private static final String BY_KEY = "key";

    // In the orders of Start.Origin and of ConsumerConfig.Acks.
    private static final List<String> STARTS =
            List.of("all", "by_start_sequence", "by_start_time", "new", "last_per_subject", "last");
    private static final List<String> ACKS = List.of("explicit", "all", "none");

    private static final int DEFAULT_MAX_UNACKNOWLEDGED = 1000;
    private static final int DEFAULT_MAX_PULLS = 512;
    private static final long DEFAULT_IDLE_NS = TimeUnit.SECONDS.toNanos(5);
    private static final long LEAST_HEARTBEAT_NS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long LEAST_WAIT_NS = TimeUnit.MILLISECONDS.toNanos(1);

    /** Throws an {@link ApiError} for what cannot be. The name from the request's subject may be empty. */
    static ConsumerSettings read(Fields fields, String givenName, boolean mustBeDurable) {
        String durable = fields.text("durable_name");
        String named = fields.text("name");
        require(
                !mustBeDurable || !durable.isEmpty(),
                10018,
                "consumer expected to be durable but a durable name was not set");
        require(
                !givenName.isEmpty() || durable.isEmpty(),
                10020,
                "consumer expected to be ephemeral but a durable name was set in request");
        require(
                durable.isEmpty() || durable.equals(givenName),
                10017,
                "consumer name in subject does not match durable name in request");

        String name = !givenName.isEmpty()
                ? givenName
                : !named.isEmpty()
                        ? named
                        : HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
        Map<String, String> metadata = fields.labels("metadata");
        String order = Objects.requireNonNullElse(metadata.remove(ORDER), "");
        require(order.isEmpty() || order.equals(BY_KEY), 10012, ORDER + " can only be " + BY_KEY);
        JsonObject notes = JsonObject.builder()
                .value("description", fields.text("description"))
                .value("metadata", metadata)
                .value("num_replicas", fields.count("num_replicas"))
                .done();
        String filter = readFilter(fields, notes);
        try {
            ConsumerConfig config = readConfig(fields, notes, durable.isEmpty());
            require(
                    config.start().origin() != Start.Origin.LAST_PER_SUBJECT || !filter.isEmpty(),
                    10094,
                    "consumer delivery policy is deliver last per subject, but optional filter subject is not set");
            require(
                    order.isEmpty() || config.acks() == ConsumerConfig.Acks.EACH,
                    10012,
                    ORDER + " needs the ack policy explicit");
            fields.requireNoOthers(Errors::badConsumer);
            Filters.patternsOf(filter.isEmpty() ? Filters.ALL : filter);
            if (config.isPush()) {
                Subjects.requireSubject(config.push().subject());
            }
            return new ConsumerSettings(
                    StreamSubjects.requireName(name),
                    filter.isEmpty() ? Filters.ALL : filter,
                    !order.isEmpty(),
                    config);
        } catch (IllegalArgumentException e) {
            throw Errors.badConsumer(String.valueOf(e.getMessage()));
        }
    }

    static JsonObject write(ConsumerStatus status) {
        ConsumerConfig config = status.config();
        JsonObject notes = Json.ofNotes(config.notes());
        boolean hasAcks = config.acks() != ConsumerConfig.Acks.NONE;
        List<String> filters =
                Stream.of(status.filter().split(" ")).map(Json::subjectOf).toList();
        boolean isListed = notes.remove("filter_subjects") != null || filters.size() > 1;
        JsonObject json = Json.sparse(JsonObject.builder()
                .value("durable_name", config.isEphemeral() ? "" : status.name())
                .value("name", status.name())
                .value("deliver_policy", STARTS.get(config.start().origin().ordinal()))
                .value(
                        "opt_start_seq",
                        config.start().origin() == Start.Origin.SEQUENCE
                                ? config.start().value()
                                : 0)
                .value("ack_policy", ACKS.get(config.acks().ordinal()))
                .value("ack_wait", hasAcks ? status.ackWaitNs() : config.ackWaitNs())
                .value("max_deliver", Json.limitOf(config.maxAttempts()))
                .array("backoff", config.backoffNs())
                .value("filter_subject", isListed || status.filter().equals(Filters.ALL) ? "" : filters.get(0))
                .array("filter_subjects", isListed ? filters : List.of())
                .value("replay_policy", "instant")
                .value("max_waiting", config.pulls().maxOpen())
                .value(
                        "max_ack_pending",
                        hasAcks ? Json.limitOf(config.maxUnacknowledged()) : config.maxUnacknowledged())
                .value("flow_control", config.push().hasFlowControl())
                .value("headers_only", config.headersOnly())
                .value("max_batch", config.pulls().maxCount())
                .value("max_expires", config.pulls().maxWaitNs())
                .value("max_bytes", config.pulls().maxBytes())
                .value("deliver_subject", Json.subjectOf(config.push().subject()))
                .value("deliver_group", config.push().group())
                .value("idle_heartbeat", config.push().heartbeatNs())
                .value("inactive_threshold", config.maxIdleNs())
                .value("mem_storage", config.isUnsynced())
                .done());
        json.put("num_replicas", 0);
        json.putAll(notes);
        if (status.byKey()) {
            JsonObject metadata = notes.getObject("metadata", new JsonObject());
            metadata.put(ORDER, BY_KEY);
            json.put("metadata", metadata);
        }
        return json;
    }

    /** Empty if there is none. The notes get the form that it was given in, where that cannot be told from it. */
    private static String readFilter(Fields fields, JsonObject notes) {
        String one = fields.text("filter_subject");
        List<String> several = fields.texts("filter_subjects");
        require(
                one.isEmpty() || several.isEmpty(),
                10136,
                "consumer cannot have both FilterSubject and FilterSubjects specified");
        require(!several.contains(""), 10139, "consumer filter in FilterSubjects cannot be empty");
        List<String> all = (one.isEmpty() ? several : List.of(one))
                .stream().map(each -> Json.patternOf(each, Errors::badStream)).toList();
        require(
                all.size() <= Filters.MAX_PATTERNS,
                10012,
                "a consumer may have " + Filters.MAX_PATTERNS + " filters. Use wildcards");
        List<byte[]> patterns = all.stream().map(Subjects::requirePattern).toList();
        for (int i = 0; i < patterns.size(); i++) {
            for (int j = 0; j < i; j++) {
                require(
                        !Subjects.covers(patterns.get(i), patterns.get(j))
                                && !Subjects.covers(patterns.get(j), patterns.get(i)),
                        10138,
                        "consumer subject filters cannot overlap");
            }
        }
        notes.put("filter_subjects", several.size() == 1);
        notes.put("filter_subject", one.equals(Filters.ALL) ? one : "");
        return String.join(" ", all);
    }

    private static ConsumerConfig readConfig(Fields fields, JsonObject notes, boolean isEphemeral) {
        Start start = readStart(fields, notes);
        ConsumerConfig.Acks acks = fields.has("ack_policy")
                ? ConsumerConfig.Acks.values()[fields.choice("ack_policy", ACKS)]
                : ConsumerConfig.Acks.NONE;
        boolean hasAcks = acks != ConsumerConfig.Acks.NONE;
        ConsumerConfig.Push push = readPush(fields);
        boolean isPush = !push.subject().isEmpty();
        List<Long> backoffNs = fields.numbers("backoff");
        long ackWaitNs = Math.max(0, fields.number("ack_wait"));
        int maxAttempts = fields.count("max_deliver");
        long maxUnacknowledged = Math.min(Integer.MAX_VALUE, fields.number("max_ack_pending"));
        int maxPulls = fields.count("max_waiting");
        long maxWaitNs = Math.max(0, fields.number("max_expires"));
        long maxIdleNs = Math.max(0, fields.number("inactive_threshold"));
        require(
                maxAttempts == 0 || backoffNs.size() <= maxAttempts,
                10116,
                "max deliver is required to be > length of backoff values");
        require(backoffNs.stream().allMatch(each -> each > 0), 10184, "consumer backoff needs to be positive");
        require(!isPush || maxPulls == 0, 10080, "consumer in push mode can not set max waiting");
        require(
                !isPush || hasAcks || maxUnacknowledged <= 0,
                10082,
                "consumer requires ack policy for max ack pending");
        require(maxWaitNs == 0 || maxWaitNs >= LEAST_WAIT_NS, 10115, "consumer max request expires needs to be >= 1ms");
        return new ConsumerConfig(
                start,
                acks,
                !backoffNs.isEmpty()
                        ? backoffNs.get(0)
                        : ackWaitNs == 0 && hasAcks ? ConsumerConfig.DEFAULT_ACK_WAIT_NS : ackWaitNs,
                backoffNs,
                maxAttempts,
                maxUnacknowledged == 0 && hasAcks ? DEFAULT_MAX_UNACKNOWLEDGED : (int) Math.max(0, maxUnacknowledged),
                maxIdleNs == 0 && isEphemeral ? DEFAULT_IDLE_NS : maxIdleNs,
                isEphemeral,
                fields.flag("mem_storage"),
                fields.flag("headers_only"),
                new ConsumerConfig.PullLimits(
                        maxPulls == 0 && !isPush ? DEFAULT_MAX_PULLS : maxPulls,
                        fields.count("max_batch"),
                        Math.max(0, fields.number("max_bytes")),
                        maxWaitNs),
                push,
                Json.notesOf(notes));
    }

    private static Start readStart(Fields fields, JsonObject notes) {
        int policy = fields.choice("deliver_policy", STARTS);
        Start.Origin origin = Start.Origin.values()[policy];
        long sequence = fields.number("opt_start_seq");
        boolean hasTime = fields.has("opt_start_time");
        Instant given = fields.time("opt_start_time");
        Instant time = given == null && hasTime && origin == Start.Origin.TIME ? Instant.parse(Json.NO_TIME) : given;
        String but =
                "consumer delivery policy is deliver " + STARTS.get(policy).replace('_', ' ') + ", but optional start ";
        require(
                (origin == Start.Origin.SEQUENCE) == (sequence > 0),
                10094,
                but + (sequence > 0 ? "sequence is also set" : "sequence is not set"));
        require(
                (origin == Start.Origin.TIME) == (time != null),
                10094,
                but + (time == null ? "time is not set" : "time is also set"));
        notes.put("opt_start_time", time == null ? "" : time.toString());
        return new Start(origin, time == null ? Math.max(0, sequence) : Math.max(0, time.toEpochMilli()));
    }

    private static ConsumerConfig.Push readPush(Fields fields) {
        String subject = fields.text("deliver_subject");
        String group = fields.text("deliver_group");
        long heartbeatNs = Math.max(0, fields.number("idle_heartbeat"));
        boolean hasFlowControl = fields.flag("flow_control");
        require(
                !subject.isEmpty() || heartbeatNs == 0,
                10088,
                "consumer idle heartbeat requires a push based consumer");
        require(!subject.isEmpty() || !hasFlowControl, 10089, "consumer flow control requires a push based consumer");
        require(
                !NatsSubjects.hasWildcard(Bytes.of(subject.getBytes(UTF_8))),
                10079,
                "consumer deliver subject has wildcards");
        require(
                heartbeatNs == 0 || heartbeatNs >= LEAST_HEARTBEAT_NS,
                10083,
                "consumer idle heartbeat needs to be >= 100ms");
        require(heartbeatNs > 0 || !hasFlowControl, 10108, "consumer with flow control also needs heartbeats");
        require(
                group.getBytes(UTF_8).length <= Wire.MAX_NAME_LENGTH,
                10012,
                "deliver_group may have " + Wire.MAX_NAME_LENGTH + " bytes");
        return new ConsumerConfig.Push(
                subject.isEmpty()
                        ? ""
                        : Json.patternOf(
                                subject, why -> new ApiError(400, 10112, "invalid push consumer deliver subject")),
                group,
                heartbeatNs,
                hasFlowControl);
    }

    private static void require(boolean condition, int number, String otherwise) {
        if (!condition) {
            throw new ApiError(400, number, otherwise);
        }
    }
}
