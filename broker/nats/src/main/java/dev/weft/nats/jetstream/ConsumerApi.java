package dev.weft.nats.jetstream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import dev.weft.protocol.stream.ConsumerStatus;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.protocol.stream.UseRequest;
import java.time.Instant;
import java.util.List;

/** Makes, changes, describes and removes consumers, and starts pulls. */
final class ConsumerApi {
    /** Clients choose the names under this at random, and nobody has to be allowed to publish there to have messages pushed. */
    private static final String INBOXES = "_INBOX";

    private ConsumerApi() {}

    static void create(Request request, boolean mustBeDurable) {
        Fields fields = request.fields();
        if (!fields.text("stream_name").equals(request.stream())) {
            throw new ApiError(400, 10056, "stream name in subject does not match request");
        } else if (!fields.has("config")) {
            throw new ApiError(400, 10078, "consumer config required");
        }
        ConsumerSettings settings = ConsumerSettings.read(fields.object("config"), request.consumer(), mustBeDurable);
        int action = fields.choice("action", List.of("", "create", "update"));
        fields.flag("pedantic");
        fields.requireNoOthers(Errors::badConsumer);
        String target = settings.config().push().subject();
        if (!request.rest().isEmpty() && !Json.subjectOf(request.rest()).equals(Json.subjectOf(settings.filter()))) {
            throw new ApiError(
                    400, 10131, "Consumer create request did not match filtered subject from create subject");
        } else if (!target.isEmpty()
                && !target.startsWith(INBOXES)
                && !request.owner.port.mayAsk(target.getBytes(UTF_8))) {
            throw new ApiError(
                    403,
                    10012,
                    "The client may not publish to the deliver subject. Choose an inbox, or change the broker's permissions.");
        }
        request.useOrManage(
                new UseRequest.Declare(
                        0,
                        settings.name(),
                        settings.filter(),
                        settings.byKey(),
                        settings.config(),
                        action != 2,
                        action != 1,
                        !target.isEmpty() && request.owner.directory.hasSubscriber(target)),
                Reply.Consumers.class,
                reply -> request.respond(infoOf(request, reply.consumers().get(0))));
    }

    static void info(Request request) {
        request.use(
                new UseRequest.ListConsumers(0, request.consumer(), 0, false),
                Reply.Consumers.class,
                reply -> request.respond(infoOf(request, reply.consumers().get(0))));
    }

    static void delete(Request request) {
        request.useOrManage(
                new UseRequest.Dismiss(0, request.consumer()),
                Reply.Done.class,
                done -> request.respond(
                        JsonObject.builder().value("success", true).done()));
    }

    static void list(Request request, boolean namesOnly) {
        int offset = request.fields().count("offset");
        request.use(
                new UseRequest.ListConsumers(0, "", offset, namesOnly),
                Reply.Consumers.class,
                reply -> request.respond(JsonObject.builder()
                        .value("total", reply.total())
                        .value("offset", Math.min(offset, reply.total()))
                        .value("limit", namesOnly ? UseRequest.ListConsumers.MOST_NAMES : UseRequest.ListConsumers.MOST)
                        .array(
                                "consumers",
                                namesOnly
                                        ? reply.names()
                                        : reply.consumers().stream()
                                                .map(each -> infoOf(request, each))
                                                .toList())
                        .done()));
    }

    static void pull(Request request) {
        if (StreamSubjects.isName(request.consumer())) {
            Pull.start(
                    request.owner, request.stream(), request.consumer(), request.subject, request.inbox, request.body);
            request.end();
        } else {
            request.tellUnheard();
        }
    }

    private static JsonObject infoOf(Request request, ConsumerStatus status) {
        boolean isPush = status.config().isPush();
        JsonObject info = Json.sparse(JsonObject.builder()
                .value("push_bound", isPush && status.waiting() > 0)
                .value("paused", status.isPaused())
                .done());
        info.putAll(JsonObject.builder()
                .value("stream_name", request.stream())
                .value("name", status.name())
                .value("created", Json.timeOf(status.createdMs()))
                .value("config", ConsumerSettings.write(status))
                .value("delivered", placeOf(status.delivered()))
                .value("ack_floor", placeOf(status.floor()))
                .value("num_ack_pending", status.unacknowledged())
                .value("num_redelivered", status.redelivered())
                .value("num_waiting", isPush ? 0 : status.waiting())
                .value("num_pending", status.pending())
                .value("ts", Instant.now().toString())
                .done());
        return info;
    }

    private static JsonObject placeOf(ConsumerStatus.Place place) {
        return JsonObject.builder()
                .value("consumer_seq", place.delivery())
                .value("stream_seq", place.sequence())
                .done();
    }
}
