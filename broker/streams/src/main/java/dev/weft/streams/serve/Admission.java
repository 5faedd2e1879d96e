package dev.weft.streams.serve;

import dev.weft.protocol.stream.Block;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.PutBatch;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.StoreHeaders;
import dev.weft.protocol.stream.StreamConfig;
import dev.weft.streams.index.IndexQueries;
import dev.weft.streams.log.Cursor;
import dev.weft.streams.log.StoredMessage;
import dev.weft.streams.state.StoredStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decides, message by message, what one batch adds to a stream: it leaves out repeats, and those whose condition fails or that find it full. */
final class Admission {
    final List<StoredMessage> stored = new ArrayList<>();

    private final StoredStream stream;
    private final StoreHeaders headers;
    private final long timeMs;
    private @Nullable Map<ByteBuffer, List<StoredMessage>> byId;
    private boolean isFull;
    private long addedMessages;
    private long addedBytes;

    /** What follows a message that found the stream full is refused too, or it would leave a hole. */
    Admission(StoredStream stream, StoreHeaders headers, long timeMs, boolean isFull) {
        this.stream = stream;
        this.headers = headers;
        this.timeMs = timeMs;
        this.isFull = isFull;
    }

    /** Returns what the publisher is told. */
    long admit(byte[] subject, Slice body) throws IOException {
        headers.read(body);
        Bytes id = headers.id();
        long repeated = id == null ? 0 : repeated(id, IndexQueries.contentOf(subject, body));
        if (repeated > 0) {
            return repeated;
        }
        long next = stream.next() + stored.size();
        if (headers.has(StoreHeaders.Option.EXPECT) && headers.get(StoreHeaders.Option.EXPECT) != next - 1) {
            return PutBatch.wrongSequence(next - 1);
        }
        if (headers.has(StoreHeaders.Option.EXPECT_SUBJECT)) {
            long last = lastOf(subject);
            if (last != headers.get(StoreHeaders.Option.EXPECT_SUBJECT)) {
                return PutBatch.wrongSequence(last);
            }
        }
        StreamConfig config = stream.config();
        if (headers.has(StoreHeaders.Option.ROLL_UP) && config.maxPerSubject() == 0) {
            return PutBatch.NO_ROLL_UP;
        }
        isFull = isFull
                || (config.refusesWhenFull()
                        && config.maxMessages() + config.maxBytes() != 0
                        && !takeRoom(subject, body));
        if (isFull) {
            return PutBatch.FULL;
        }
        var message = new StoredMessage(next, subject, timeMs, body);
        stored.add(message);
        if (id != null) {
            byId = byId == null ? new HashMap<>() : byId;
            byId.computeIfAbsent(ByteBuffer.wrap(id.copy()), key -> new ArrayList<>(1))
                    .add(message);
        }
        return next;
    }

    private long repeated(Bytes id, long content) throws IOException {
        List<StoredMessage> alike =
                byId == null ? null : byId.get(ByteBuffer.wrap(id.array(), id.offset(), id.length()));
        for (int i = 0; alike != null && i < alike.size(); i++) {
            if (IndexQueries.isRepeat(
                    content,
                    IndexQueries.contentOf(alike.get(i).subject(), alike.get(i).body()))) {
                return alike.get(i).sequence();
            }
        }
        return stream.content.queries.repeated(id, content);
    }

    private long lastOf(byte[] subject) throws IOException {
        for (int i = stored.size() - 1; i >= 0; i--) {
            if (Arrays.equals(stored.get(i).subject(), subject)
                    && !new StoreHeaders().read(stored.get(i).body()).isHidden()) {
                return stored.get(i).sequence();
            }
        }
        return stream.content.queries.last(subject);
    }

    /** A message that takes the place of its subject's oldest needs only the difference. */
    private boolean takeRoom(byte[] subject, Slice body) throws IOException {
        StreamConfig config = stream.config();
        long messages = 1;
        long bytes = (long) Block.HEADER_LENGTH + Block.MESSAGE_HEADER_LENGTH + subject.length + body.length();
        long replaced = config.maxPerSubject() == 0 || headers.isHidden() ? 0 : replacedBy(subject);
        if (replaced > 0) {
            Cursor cursor = stream.content.log.cursor();
            messages = 0;
            bytes -= config.maxBytes() > 0 && replaced < stream.next() && cursor.moveTo(replaced) ? cursor.size() : 0;
        }
        boolean fits = (config.maxMessages() == 0
                        || messages == 0
                        || stream.holdings.live.size() + stream.holdings.hidden.size() + addedMessages
                                < config.maxMessages())
                && (config.maxBytes() == 0
                        || bytes <= 0
                        || stream.content.bytes(true) + addedBytes + bytes <= config.maxBytes());
        addedMessages += messages;
        addedBytes += bytes;
        return fits;
    }

    /** The message that one more of this subject would push out, or zero. */
    private long replacedBy(byte[] subject) throws IOException {
        long[] left = {
            headers.has(StoreHeaders.Option.ROLL_UP) ? 1 : stream.config().maxPerSubject(), 0
        };
        for (int i = stored.size() - 1; i >= 0; i--) {
            if (Arrays.equals(stored.get(i).subject(), subject) && --left[0] == 0) {
                return stored.get(i).sequence();
            }
        }
        stream.content.queries.newestFirst(subject, sequence -> {
            left[1] = sequence;
            return --left[0] > 0;
        });
        return left[0] == 0 ? left[1] : 0;
    }
}
