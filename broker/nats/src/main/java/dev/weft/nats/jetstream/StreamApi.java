package dev.weft.nats.jetstream;

import com.grack.nanojson.JsonObject;
import dev.weft.protocol.stream.ManageRequest;
import dev.weft.protocol.stream.MeshRequest;
import dev.weft.protocol.stream.Records;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.StreamFacts;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.protocol.stream.UseRequest;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;

/** Makes, changes, describes and removes one stream. */
final class StreamApi {
    /** So many subjects make a page, as far as they fit. */
    private static final int SUBJECTS_LIMIT = 100_000;

    private StreamApi() {}

    static void create(Request request) {
        var add = new MeshRequest.Add(StreamSettings.read(configOf(request), request.stream(), null), false);
        request.ask(
                StreamSubjects.ADD,
                Records.encode(MeshRequest.class, add),
                Reply.Done.class,
                done -> describe(request));
    }

    /** As in NATS, messages that the new limits do not allow go at once. */
    static void update(Request request) {
        request.use(new UseRequest.Describe(0, "", 0), Reply.Facts.class, reply -> {
            StreamFacts now = reply.facts();
            var edit = new ManageRequest.Edit(
                    now.id(),
                    now.edition(),
                    StreamSettings.read(configOf(request), request.stream(), now.config()),
                    true);
            if (edit.config().equals(now.config())) {
                describe(request);
            } else {
                request.manage(edit, Reply.Done.class, done -> {
                    if (done.value() > 0) {
                        describe(request);
                    } else {
                        update(request);
                    }
                });
            }
        });
    }

    static void delete(Request request) {
        request.manage(
                new ManageRequest.Remove(0),
                Reply.Done.class,
                done -> request.respond(
                        JsonObject.builder().value("success", true).done()));
    }

    static void info(Request request) {
        Fields fields = request.fields();
        String filter = fields.text("subjects_filter");
        var inspect = new UseRequest.Inspect(
                0,
                true,
                filter.isEmpty() ? "" : Json.patternOf(filter, Errors::badRequest),
                fields.count("offset"),
                fields.flag("deleted_details"));
        fields.requireNoOthers(Errors::badRequest);
        request.use(inspect, Reply.State.class, state -> {
            JsonObject info = infoOf(state);
            info.put("total", state.matching());
            info.put("offset", inspect.offset());
            info.put(
                    "limit",
                    filter.isEmpty()
                            ? 0
                            : inspect.offset() + state.names().size() < state.matching()
                                    ? state.names().size()
                                    : SUBJECTS_LIMIT);
            request.respond(info);
        });
    }

    static JsonObject infoOf(Reply.State state) {
        StreamFacts facts = state.facts();
        var subjects = new JsonObject();
        for (int i = 0; i < state.names().size(); i++) {
            subjects.put(Json.subjectOf(state.names().get(i)), state.counts()[i]);
        }
        JsonObject figures = Json.sparse(JsonObject.builder()
                .value("num_subjects", state.subjects())
                .value("subjects", subjects)
                .value("num_deleted", facts.last() - facts.first() + 1 - facts.messages())
                .array("deleted", Arrays.stream(state.deleted()).boxed().toList())
                .done());
        figures.putAll(JsonObject.builder()
                .value("messages", facts.messages())
                .value("bytes", facts.messages() == 0 ? 0 : facts.bytes())
                .value("first_seq", facts.last() == 0 ? 0 : facts.first())
                .value("first_ts", Json.timeOf(state.firstMs()))
                .value("last_seq", facts.last())
                .value("last_ts", Json.timeOf(state.lastMs()))
                .value("consumer_count", state.consumers())
                .done());
        return JsonObject.builder()
                .value("config", StreamSettings.write(facts.config()))
                .value("created", Json.timeOf(state.createdMs()))
                .value("state", figures)
                .value("cluster", Map.of("leader", facts.broker()))
                .value("ts", Instant.now().toString())
                .done();
    }

    private static Fields configOf(Request request) {
        Fields fields = request.fields();
        fields.flag("pedantic");
        return fields;
    }

    private static void describe(Request request) {
        request.use(
                new UseRequest.Inspect(0, true, "", 0, false),
                Reply.State.class,
                state -> request.respond(infoOf(state)));
    }
}
