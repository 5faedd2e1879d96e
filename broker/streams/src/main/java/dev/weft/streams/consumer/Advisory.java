package dev.weft.streams.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.PutBatch;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.streams.serve.Shared;
import dev.weft.streams.state.Lease;
import java.time.Instant;
import java.util.HexFormat;

/** Says, in JetStream's form, that a consumer has given up on a message. A stream that captures the subject stores it. */
record Advisory(String subject, JsonObject fields) {
    private static final int TIMEOUT_MS = 10_000;

    static Advisory outOfAttempts(String stream, String consumer, Lease lease) {
        return of("MAX_DELIVERIES", "max_deliver", stream, consumer, lease);
    }

    static Advisory terminated(String stream, String consumer, Lease lease, String reason) {
        Advisory advisory = of("MSG_TERMINATED", "terminated", stream, consumer, lease);
        advisory.fields.put("consumer_seq", lease.delivery);
        if (!reason.isEmpty()) {
            advisory.fields.put("reason", reason);
        }
        return advisory;
    }

    private static Advisory of(String event, String type, String stream, String consumer, Lease lease) {
        return new Advisory(
                "$JS.EVENT.ADVISORY.CONSUMER." + event + "." + stream + "." + consumer,
                JsonObject.builder()
                        .value("type", "io.nats.jetstream.advisory.v1." + type)
                        .value("stream", stream)
                        .value("consumer", consumer)
                        .value("stream_seq", lease.sequence)
                        .value("deliveries", lease.attempts)
                        .done());
    }

    void publish(Shared shared) {
        fields.put("id", HexFormat.of().toHexDigits(shared.random.nextLong()));
        fields.put("timestamp", Instant.ofEpochMilli(shared.clock.nowMs()).toString());
        byte[] payload = JsonWriter.string(fields).getBytes(UTF_8);
        var batch = new ByteWriter(payload.length + 32).put(new byte[PutBatch.HEADER_LENGTH]);
        PutBatch.beginItem(batch, new byte[0], 0, payload.length);
        byte[] name = Subjects.requireSubject(subject);
        shared.mesh.ask(StreamSubjects.PUT + subject, batch.put(payload).toArray(), TIMEOUT_MS, answer -> {
            Slice reply = answer.reply();
            if (reply == null || reply.headersLength() > 0 || ByteReader.longAt(reply.array(), reply.offset()) <= 0) {
                shared.mesh.port().withOutlet(outlet -> {
                    if (!outlet.tryPublish(name, Slice.of(payload), () -> null)) {
                        outlet.reportGap(name);
                    }
                });
            }
        });
    }
}
