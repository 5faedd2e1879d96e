package dev.weft.nats.jetstream;

import com.grack.nanojson.JsonObject;
import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.Wire;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.PutBatch;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.StreamSubjects;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Has streams store one client's messages. */
final class Publishes {
    /** While so much waits to be stored, the client is not read. */
    private static final int MAX_BYTES = 2 << 20;

    private static final int MAX_IDLE_SERIES = 64;

    final JetStream owner;

    /** By the id of a stream, or by subject for the messages whose stream has changed. */
    private final Map<Object, Series> series = new HashMap<>();

    private final Set<Series> filling = new LinkedHashSet<>();
    private final PublishHeaders headers = new PublishHeaders();
    private long bytes;
    private int batches;
    private boolean hasUnreported;

    Publishes(JetStream owner) {
        this.owner = owner;
    }

    boolean hasRoom() {
        MemoryPool memory = owner.directory.memory;
        return bytes == 0
                || (bytes < MAX_BYTES && batches < PutBatch.MAX_OPEN / 2 && memory.used() <= memory.limit() / 2);
    }

    /** Whether what waits is in the way of the client's other messages, or soon will be. */
    boolean isCrowded() {
        return bytes > MAX_BYTES / 2 || batches > PutBatch.MAX_OPEN / 4;
    }

    boolean isBusy() {
        return batches > 0;
    }

    void add(long stream, byte[] subject, @Nullable Bytes reply, Slice message) {
        hasUnreported = true;
        byte[] inbox = reply == null ? null : reply.copy();
        try {
            Bytes stored = headers.toStore(message.headers());
            if (!StreamSubjects.canCapture(subject)) {
                throw Errors.badRequest("The subject is too long for a stream. Shorten it to "
                        + StreamSubjects.MAX_CAPTURED_LENGTH + " bytes");
            } else if ((long) Series.OVERHEAD + stored.length() + message.payloadLength()
                            > owner.directory.maxMessageBytes
                    || stored.length() > Wire.MAX_HEADERS_LENGTH) {
                throw Errors.of(PutBatch.Rejection.TOO_LARGE);
            }
            add(stream, subject, inbox, stored, message.payload());
        } catch (ApiError error) {
            refuse(inbox, "", error);
        }
    }

    void add(Object key, byte[] subject, byte @Nullable [] inbox, Bytes storedHeaders, Bytes payload) {
        Series found = series.get(key);
        if (found == null) {
            if (series.size() >= MAX_IDLE_SERIES + batches) {
                series.values().removeIf(Series::isIdle);
            }
            found = new Series(this, key instanceof Long);
            series.put(key, found);
        }
        if (found.add(subject, inbox, storedHeaders, payload)) {
            filling.add(found);
        }
    }

    /** Sends the batches that are being filled: all, or those whose streams have few on their way. */
    void seal(boolean all) {
        if (!filling.isEmpty()) {
            filling.removeIf(each -> each.trySeal(all));
        }
    }

    void reportIfStored() {
        if (hasUnreported && !isBusy()) {
            hasUnreported = false;
            owner.port.onCopiesStored();
        }
    }

    /** So many more bytes and batches wait, or fewer. */
    void account(long moreBytes, int moreBatches) {
        bytes += moreBytes;
        batches += moreBatches;
        owner.directory.memory.take(moreBytes);
    }

    /** A client that has asked for no answer cannot be told. */
    void refuse(byte @Nullable [] inbox, String stream, ApiError error) {
        if (inbox == null) {
            owner.host.warn(
                    "A message that it has published without a reply subject is not stored: " + error.getMessage());
        } else {
            owner.host.answer(
                    inbox,
                    Json.encode(JsonObject.builder()
                            .value("error", error.toJson())
                            .value("stream", stream)
                            .value("seq", 0)
                            .done()));
        }
    }

    void close() {
        if (isBusy()) {
            owner.host.warn("Its last messages may not be stored, since it had to be closed.");
        }
        account(-bytes, -batches);
    }
}
