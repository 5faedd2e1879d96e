package dev.weft.client.internal.stream;

import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.fabric.Text;
import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.MeshRequest;
import dev.weft.protocol.stream.PutBatch;
import dev.weft.protocol.stream.StoreHeaders;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Durable messages that go in one request, and what has become of them. */
final class Batch {
    private static final byte[] NONE = {};

    final long number;
    final List<Producer.Entry> entries;
    final Producer.Route route;
    final int length;

    // Guarded by the producer.
    boolean isSent;
    byte @Nullable [] results;

    @Nullable
    Throwable failure;

    /** The cause of a refusal for a condition that did not hold. */
    static final class LastSequence extends Exception {
        private static final long serialVersionUID = 1L;

        final long found;

        private LastSequence(long found) {
            super("The last sequence number is " + found + ".", null, false, false);
            this.found = found;
        }
    }

    /** The route is that of its request, and the length includes the subjects that differ from that. */
    Batch(long number, Producer.Route route, List<Producer.Entry> entries, int length) {
        this.number = number;
        this.route = route;
        this.entries = entries;
        this.length = length;
    }

    boolean hasCopies() {
        return entries.get(0).listener().isCopy();
    }

    Calls.Target target() {
        return new Calls.Target(hasCopies() ? MeshRequest.By.CAPTURED_SUBJECT : MeshRequest.By.SUBJECT, route.subject);
    }

    /** The headers of a message that fills a request go as the request's own. */
    Payload encode(long producer, int openBefore, int maxMessageBytes) {
        boolean lifts = length > maxMessageBytes;
        var out = new ByteWriter(length - (lifts ? entries.get(0).item().headers().length : 0));
        out.truncate(PutBatch.HEADER_LENGTH);
        PutBatch.writeHeader(out.array(), 0, producer, number, openBefore);
        for (Producer.Entry entry : entries) {
            Item item = entry.item();
            byte[] headers = lifts ? NONE : item.headers();
            PutBatch.beginItem(
                    out,
                    entry.route().equals(route) ? NONE : entry.route().bytes,
                    headers.length,
                    item.payloadLength());
            out.put(headers);
            for (int i = 0; i < item.parts().size(); i++) {
                out.put(item.parts().get(i));
            }
        }
        var own = new ByteWriter(0).put(hasCopies() ? StoreHeaders.encode(PutBatch.COPIES, "") : NONE);
        if (lifts) {
            own.put(StoreHeaders.encode(PutBatch.LIFTED, ""))
                    .put(entries.get(0).item().headers());
        }
        return Payload.of(out.array(), own.toArray());
    }

    /** Tells the listeners, in order. */
    void tell() {
        for (int i = 0; i < entries.size(); i++) {
            Producer.Entry entry = entries.get(i);
            long result = results == null ? 0 : ByteReader.longAt(results, i * Long.BYTES);
            if (result > 0) {
                entry.listener().onStored(result);
            } else {
                entry.listener().onFailed(results == null ? Objects.requireNonNull(failure) : refusal(entry, result));
            }
        }
    }

    private static WeftException refusal(Producer.Entry entry, long result) {
        String subject = Text.quoted(entry.route().subject);
        String stream = "The stream for " + subject;
        if (result == PutBatch.FULL) {
            return new WeftException(
                    Reason.FULL,
                    stream
                            + " is full, so the message was not stored. Let its consumers catch up, or raise its limits.");
        }
        PutBatch.Rejection rejection = PutBatch.Rejection.of(result);
        if (rejection == null) {
            return new WeftException(
                    Reason.WRONG_SEQUENCE,
                    "The message to " + subject + " was not stored, since the last sequence number is "
                            + PutBatch.wrongSequence(result)
                            + " and not the one that was expected. Read what is new, and try again.",
                    new LastSequence(PutBatch.wrongSequence(result)));
        }
        return switch (rejection) {
            case NO_ROLL_UP ->
                new WeftException(
                        Reason.CONFLICT,
                        stream
                                + " keeps every message of a subject, so none can replace the others. Give it a limit for each subject.");
            case SUBJECT_FULL ->
                new WeftException(
                        Reason.FULL,
                        stream + " has as many of that subject as it takes. Delete some, or raise its limit.");
            case TOO_LARGE ->
                new WeftException(
                        Reason.LIMIT,
                        stream + " takes no message of this size. Raise its max_msg_size with a NATS client.");
            case BEHIND ->
                new WeftException(Reason.HELD, stream + " has refused an earlier message. Send this one again.");
            case SEALED ->
                new WeftException(
                        Reason.CONFLICT, stream + " is sealed, and takes no more messages. Publish to another.");
            default ->
                new WeftException(
                        Reason.CONFLICT, stream + " has refused the message: " + rejection + ". Check its headers.");
        };
    }
}
