package dev.weft.nats.jetstream;

import com.grack.nanojson.JsonObject;
import dev.weft.nats.wire.HeaderBlock;
import dev.weft.nats.wire.NatsSubjects;
import dev.weft.protocol.stream.BlockReader;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Filters;
import dev.weft.protocol.stream.ManageRequest;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.UseRequest;
import java.time.Instant;
import java.util.Base64;

/** Gets and deletes the messages of a stream by number and subject. */
final class MessageApi {
    private static final String NOT_FOUND = "404 Message Not Found";

    @FunctionalInterface
    private interface Found {
        void accept(long sequence, String subject, long timeMs, Slice message);
    }

    private MessageApi() {}

    static void get(Request request) {
        request.use(queryOf(request.fields(), false), Reply.Blocks.class, reply -> {
            if (reply.next() == 0) {
                throw new ApiError(404, 10037, "no message found");
            }
            read(reply, (sequence, subject, timeMs, message) -> {
                var headers = new ByteWriter(0);
                HeaderBlock.toNats(message.headers(), headers);
                JsonObject json = Json.sparse(JsonObject.builder()
                        .value("subject", subject)
                        .value("seq", sequence)
                        .value("hdrs", Base64.getEncoder().encodeToString(headers.toArray()))
                        .value(
                                "data",
                                Base64.getEncoder()
                                        .encodeToString(message.payload().copy()))
                        .value("time", Json.timeOf(timeMs))
                        .done());
                request.respond(JsonObject.builder().value("message", json).done());
            });
        });
    }

    /** The answer is the message itself, or a status. */
    static void getDirectly(Request request) {
        String subject = request.consumer() + (request.rest().isEmpty() ? "" : "." + request.rest());
        UseRequest.Get query;
        try {
            if (subject.isEmpty() == Fields.parse(request.body).isEmpty()) {
                request.respond(Status.of(subject.isEmpty() ? "408 Empty Request" : "408 Bad Request"));
                return;
            }
            query = subject.isEmpty()
                    ? queryOf(request.fields(), true)
                    : new UseRequest.Get(
                            0, 0, Json.patternOf(Json.subjectOf(subject), Errors::badRequest), false, 0, true);
        } catch (ApiError error) {
            request.respond(Status.of("408 Bad Request - " + error.getMessage()));
            return;
        }
        request.owner.calls.use(
                request.stream(),
                query,
                StoreCalls.PATIENCE_NS,
                reply -> request.attempt(() -> answerDirectly(request, (Reply.Blocks) reply)),
                why -> {
                    if (why.cause() == Refusal.Cause.DIRECT_GET_DENIED
                            || why.code() == Refusal.Code.NO_STREAM
                            || StoreCalls.mayPass(why)) {
                        request.tellUnheard();
                    } else {
                        request.respond(Status.of("500 " + why.text()));
                    }
                });
    }

    /** Its bytes leave the disk at once, so there is nothing more to erase. */
    static void delete(Request request) {
        Fields fields = request.fields();
        long sequence = fields.number("seq");
        fields.flag("no_erase");
        fields.requireNoOthers(Errors::badRequest);
        if (sequence < 1 || sequence == Long.MAX_VALUE) {
            throw Errors.badRequest("bad request");
        }
        request.manage(new ManageRequest.Purge(0, Filters.ALL, sequence, sequence + 1), Reply.Done.class, done -> {
            if (done.value() > 0) {
                request.respond(JsonObject.builder().value("success", true).done());
            } else {
                request.use(
                        new UseRequest.Describe(0, "", 0),
                        Reply.Facts.class,
                        now -> request.fail(Errors.notDeleted(sequence, now.facts())));
            }
        });
    }

    /** The end is fixed first, so that a repeat spares what has come since. */
    static void purge(Request request) {
        Fields fields = request.fields();
        String given = fields.text("filter");
        String filter = given.isEmpty() ? Filters.ALL : Json.patternOf(given, Errors::badRequest);
        long until = fields.number("seq");
        long keep = fields.number("keep");
        fields.requireNoOthers(Errors::badRequest);
        if (until < 0 || keep < 0 || (until > 0 && keep > 0)) {
            throw Errors.badRequest("bad request");
        }
        request.use(
                new UseRequest.Describe(0, "", 0),
                Reply.Facts.class,
                now -> request.manage(
                        new ManageRequest.Purge(
                                now.facts().id(),
                                filter,
                                0,
                                Math.min(now.facts().last() + 1, until > 0 ? until : Long.MAX_VALUE),
                                keep),
                        Reply.Done.class,
                        done -> request.respond(JsonObject.builder()
                                .value("success", true)
                                .value("purged", done.value())
                                .done())));
    }

    private static void answerDirectly(Request request, Reply.Blocks reply) {
        if (reply.next() == 0) {
            request.respond(Status.of(NOT_FOUND));
            return;
        }
        read(
                reply,
                (sequence, subject, timeMs, message) -> request.respond(Slice.of(
                        Status.with(
                                new ByteWriter(message.headersLength() + 256).put(message.headers()),
                                "Nats-Stream",
                                request.stream(),
                                "Nats-Subject",
                                subject,
                                "Nats-Sequence",
                                Long.toString(sequence),
                                "Nats-Time-Stamp",
                                Json.timeOf(timeMs)),
                        message.payload())));
    }

    private static UseRequest.Get queryOf(Fields fields, boolean isDirect) {
        long sequence = fields.number("seq");
        String last = fields.text("last_by_subj");
        String next = fields.text("next_by_subj");
        Instant time = fields.time("start_time");
        fields.requireNoOthers(Errors::badRequest);
        if (sequence < 0
                || (sequence > 0 && time != null)
                || last.isEmpty() == (sequence == 0 && next.isEmpty() && time == null)) {
            throw Errors.badRequest("bad request");
        }
        return new UseRequest.Get(
                0,
                sequence,
                (last + next).isEmpty() ? Filters.ALL : Json.patternOf(last + next, Errors::badRequest),
                !next.isEmpty() || time != null,
                time == null ? 0 : Math.max(1, Json.startMsOf(time)),
                isDirect);
    }

    private static void read(Reply.Blocks reply, Found then) {
        if (reply.blocks().length() == 0) {
            throw Errors.badRequest("Message " + reply.next() + " is too large to get. Read it through a consumer");
        }
        var reader = new BlockReader();
        BlockReader.forEach(
                reply.blocks(),
                block -> reader.read(
                        block,
                        (sequence, message) -> then.accept(
                                sequence,
                                NatsSubjects.toNats(Bytes.of(block.subject())).text(),
                                block.timeMs(),
                                message)));
    }
}
