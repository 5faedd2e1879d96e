package dev.weft.streams.serve;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.Block;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.PutBatch;
import dev.weft.protocol.stream.PutBatch.Rejection;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.StoreHeaders;
import dev.weft.protocol.stream.StoreHeaders.Option;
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

    private final ServedStream served;
    private final StoredStream stream;
    private final boolean isJetStream;
    private final StoreHeaders headers;
    private final long timeMs;
    private @Nullable Map<ByteBuffer, List<StoredMessage>> byId;
    private boolean isFull;
    private long addedMessages;
    private long addedBytes;

    /** What follows a message that found the stream full is refused too, or it would leave a hole. JetStream's stand each by itself. */
    Admission(ServedStream served, long timeMs, boolean isFull, boolean isJetStream) {
        this.served = served;
        this.timeMs = timeMs;
        this.isFull = isFull;
        this.isJetStream = isJetStream;
        stream = served.stream;
        headers = served.shared.headers;
    }

    /** Returns what the publisher is told. */
    long admit(byte[] subject, Slice body) throws IOException {
        headers.read(body);
        StreamConfig config = stream.config();
        Bytes expectedStream = headers.text(Option.EXPECT_STREAM);
        if (config.rules().isSealed()) {
            return Rejection.SEALED.result();
        } else if (expectedStream != null && !expectedStream.text().equals(config.name())) {
            return Rejection.WRONG_STREAM.result();
        }
        Bytes id = headers.id();
        long repeated = id == null
                ? 0
                : repeated(
                        id,
                        headers.text(Option.STRICT_ID) == null
                                ? IndexQueries.contentOf(subject, body)
                                : IndexQueries.ANY_CONTENT);
        long objection = repeated > 0 ? repeated : headers.hasOptions() ? objectionToOptions(subject) : 0;
        if (objection != 0) {
            return objection;
        } else if (config.rules().maxMessageBytes() > 0
                && StoreHeaders.withoutOptions(body).length() > config.rules().maxMessageBytes()) {
            return Rejection.TOO_LARGE.result();
        } else if (config.rules().refusesWhenSubjectFull()
                && !headers.has(Option.ROLL_UP)
                && config.maxPerSubject() > 0
                && replacedBy(subject) > 0) {
            return Rejection.SUBJECT_FULL.result();
        }
        isFull = (isFull && !isJetStream)
                || (config.refusesWhenFull()
                        && config.maxMessages() + config.maxBytes() != 0
                        && !takeRoom(subject, body));
        if (isFull) {
            return PutBatch.FULL;
        }
        var message = new StoredMessage(stream.next() + stored.size(), subject, timeMs, body);
        stored.add(message);
        if (id != null) {
            byId = byId == null ? new HashMap<>() : byId;
            byId.computeIfAbsent(ByteBuffer.wrap(id.copy()), key -> new ArrayList<>(1))
                    .add(message);
        }
        return message.sequence();
    }

    /** What the publisher is told if a condition fails or an option is not allowed, or else zero. */
    private long objectionToOptions(byte[] subject) throws IOException {
        long last = stream.next() + stored.size() - 1;
        if (headers.has(Option.EXPECT) && headers.get(Option.EXPECT) != last) {
            return PutBatch.wrongSequence(last);
        }
        if (headers.has(Option.EXPECT_SUBJECT)) {
            Bytes other = headers.text(Option.EXPECT_OF);
            long found = lastOf(other == null ? subject : Subjects.requirePattern(other.text()), other != null);
            if (found != headers.get(Option.EXPECT_SUBJECT)) {
                return PutBatch.wrongSequence(found);
            }
        }
        Bytes expectedId = headers.text(Option.EXPECT_ID);
        if (expectedId != null && (last == 0 || !hasId(last, expectedId))) {
            return Rejection.WRONG_ID.result();
        } else if (headers.has(Option.ROLL_UP)
                && !stream.config().allowsRollUp(headers.get(Option.ROLL_UP) == StoreHeaders.ROLL_UP_ALL)) {
            return Rejection.NO_ROLL_UP.result();
        }
        // No message outlives the greatest age, not even one that is never to expire.
        boolean isEndless = headers.get(Option.TTL) == StoreHeaders.MAX_NUMBER;
        return isJetStream
                        && headers.has(Option.TTL)
                        && (stream.config().rules().deniesTtl()
                                || (isEndless && stream.config().maxAgeMs() > 0))
                ? Rejection.NO_TTL.result()
                : 0;
    }

    /** One that has been deleted is known by its id for as long as that tells repeats. */
    private boolean hasId(long sequence, Bytes id) throws IOException {
        StoredMessage message = !stored.isEmpty()
                ? stored.get(stored.size() - 1)
                : stream.isKept(sequence) ? stream.content.read(stream.content.log.cursor(), sequence) : null;
        if (message == null) {
            return repeated(id, IndexQueries.ANY_CONTENT) == sequence;
        }
        Bytes found = new StoreHeaders().read(message.body()).id();
        return found != null && Arrays.equals(found.copy(), id.copy());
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

    private long lastOf(byte[] subject, boolean isPattern) throws IOException {
        for (int i = stored.size() - 1; i >= 0; i--) {
            if (Subjects.matches(subject, stored.get(i).subject())
                    && !new StoreHeaders().read(stored.get(i).body()).isHidden()) {
                return stored.get(i).sequence();
            }
        }
        return isPattern ? served.lastOf(new String(subject, UTF_8)) : stream.content.queries.last(subject);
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
        addedMessages += fits ? messages : 0;
        addedBytes += fits ? bytes : 0;
        return fits;
    }

    /** The message that one more of this subject would push out, or zero. */
    private long replacedBy(byte[] subject) throws IOException {
        long[] left = {headers.has(Option.ROLL_UP) ? 1 : stream.config().maxPerSubject(), 0};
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
