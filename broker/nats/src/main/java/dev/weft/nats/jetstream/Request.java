package dev.weft.nats.jetstream;

import com.grack.nanojson.JsonObject;
import dev.weft.protocol.stream.ManageRequest;
import dev.weft.protocol.stream.Records;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.protocol.stream.UseRequest;
import java.util.function.Consumer;

/** One request to JetStream's API, from its arrival to its one answer. */
final class Request {
    final JetStream owner;
    final byte[] subject;
    final byte[] inbox;
    final String body;

    /** The tokens of its subject behind the verb: a stream, a consumer and all the rest, as far as there are any. */
    private final String[] names;

    private final String type;
    private final Runnable onEnd;

    Request(JetStream owner, byte[] subject, byte[] inbox, String body, String names, String type, Runnable onEnd) {
        this.owner = owner;
        this.subject = subject;
        this.inbox = inbox;
        this.body = body;
        this.type = type;
        this.onEnd = onEnd;
        this.names = names.split("\\.", 3);
    }

    String stream() {
        return names[0];
    }

    /** Empty if there is none, as the next is. */
    String consumer() {
        return names.length > 1 ? names[1] : "";
    }

    String rest() {
        return names.length > 2 ? names[2] : "";
    }

    Fields fields() {
        return Fields.of(body);
    }

    /** Runs a step, and answers with the {@link ApiError} that it throws, if any. */
    void attempt(Runnable step) {
        try {
            step.run();
        } catch (ApiError error) {
            fail(error);
        }
    }

    void respond(JsonObject fields) {
        fields.put("type", "io.nats.jetstream.api.v1." + type + "_response");
        respond(Json.encode(fields));
    }

    void respond(Slice message) {
        owner.host.answer(inbox, message);
        end();
    }

    void fail(ApiError error) {
        owner.directory.errors++;
        respond(JsonObject.builder().value("error", error.toJson()).done());
    }

    /** Where no broker keeps streams, clients are told what a NATS server without JetStream tells them. */
    void fail(Refusal why) {
        if (StoreCalls.NO_STORE.equals(why)) {
            tellUnheard();
        } else {
            fail(Errors.of(why));
        }
    }

    void tellUnheard() {
        owner.host.tellUnheard(subject, inbox);
        end();
    }

    /** For one that is answered in another way. */
    void end() {
        onEnd.run();
    }

    <R extends Reply> void use(UseRequest request, Class<R> reply, Consumer<R> then) {
        ask(StreamSubjects.USE, Records.encode(UseRequest.class, request), reply, then);
    }

    <R extends Reply> void manage(ManageRequest request, Class<R> reply, Consumer<R> then) {
        ask(StreamSubjects.MANAGE, Records.encode(ManageRequest.class, request), reply, then);
    }

    /** With the right to change any consumer, if the client has that. */
    <R extends Reply> void useOrManage(UseRequest request, Class<R> reply, Consumer<R> then) {
        if (owner.mayManage(stream())) {
            manage(new ManageRequest.AsManager(request), reply, then);
        } else {
            use(request, reply, then);
        }
    }

    <R extends Reply> void ask(String verb, byte[] request, Class<R> reply, Consumer<R> then) {
        owner.calls.ask(
                verb + stream(),
                request,
                verb.equals(StreamSubjects.ADD) ? null : StoreCalls.named(stream()),
                StoreCalls.PATIENCE_NS,
                answer -> attempt(() -> then.accept(reply.cast(answer))),
                this::fail);
    }
}
