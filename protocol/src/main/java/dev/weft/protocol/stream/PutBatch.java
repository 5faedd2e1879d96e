package dev.weft.protocol.stream;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The request that stores messages in one stream, on {@link StreamSubjects#PUT}. Numbers are little-endian.
 *
 * <pre>
 * i64 producer, or 0
 * i64 the batch's number, and in the top 16 bits how many batches just before it have had no answer
 * for each message:
 *     i32 length of headers and payload
 *     i32 length of the headers, and in the top 8 bits that of the subject, or 0 for the subject of the request
 *     the subject, the headers and the payload
 * </pre>
 *
 * The reply has an i64 for each message: its sequence number, {@link #FULL}, a {@link Rejection} or a {@link #wrongSequence}.
 *
 * @param openBefore how many batches just before this one have had no answer. It is stored only behind those
 */
public record PutBatch(long producer, long number, int openBefore, List<Item> items) {
    /** The header of a request whose messages are copies of plain ones, which the subscribers have had. */
    public static final String COPIES = "copies";

    /** The first header of a request that has one message, whose headers are the request's others. So only its payload counts towards max-message. */
    public static final String LIFTED = ":lifted";

    /** The header of a request from a JetStream client, whose messages are copies. It gets {@link Reply.Stored}. */
    public static final String JETSTREAM = "jetstream";

    /** The only header of a request whose messages must not pass one that is refused. Those behind it get {@link Rejection#BEHIND}. */
    public static final String IN_ORDER = "in-order";

    public static final int HEADER_LENGTH = 2 * Long.BYTES;
    public static final int MAX_MESSAGES = 4096;
    public static final int MAX_OPEN = 256;

    /** The stream refuses new messages, since it is at a limit. */
    public static final long FULL = 0;

    private static final int NUMBER_BITS = 48;
    private static final int HEADERS_LENGTH_BITS = 24;

    /** Why else a message is not stored. The order is stored, and so never changes. */
    @SuppressWarnings("EnumOrdinal")
    public enum Rejection {
        /** It would replace others, which the stream does not allow. */
        NO_ROLL_UP,
        SEALED,
        TOO_LARGE,
        SUBJECT_FULL,
        WRONG_STREAM,
        WRONG_ID,
        NO_TTL,
        /** It was not tried, since an earlier one of its batch was refused. */
        BEHIND;

        private static final Rejection[] ALL = values();

        /** Null for any other result. */
        public static @Nullable Rejection of(long result) {
            return result < Long.MIN_VALUE + ALL.length ? ALL[(int) (result - Long.MIN_VALUE)] : null;
        }

        public long result() {
            return Long.MIN_VALUE + ordinal();
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Item(byte[] subject, Slice message) {}

    /** The answer for a message whose condition did not hold, with the number that was found. It is its own inverse. */
    public static long wrongSequence(long found) {
        return -1 - found;
    }

    public static void writeHeader(byte[] batch, int at, long producer, long number, int openBefore) {
        ByteBuffer.wrap(batch, at, HEADER_LENGTH)
                .order(LITTLE_ENDIAN)
                .putLong(producer)
                .putLong(number | (long) openBefore << NUMBER_BITS);
    }

    /** The headers and the payload come next. */
    public static void beginItem(ByteWriter out, byte[] subject, int headersLength, int payloadLength) {
        out.putInt(headersLength + payloadLength)
                .putInt(headersLength | subject.length << HEADERS_LENGTH_BITS)
                .put(subject);
    }

    /** Throws a {@link ProtocolException} if it is malformed. */
    public static PutBatch decode(byte[] requestSubject, Bytes payload) {
        var in = new ByteReader(payload);
        long producer = in.getLong();
        long numbers = in.getLong();
        var items = new ArrayList<Item>();
        while (in.remaining() > 0 && items.size() < MAX_MESSAGES) {
            int length = in.getInt();
            int lengths = in.getInt();
            int headersLength = lengths & ((1 << HEADERS_LENGTH_BITS) - 1);
            int subjectLength = lengths >>> HEADERS_LENGTH_BITS;
            byte[] subject =
                    subjectLength == 0 ? requestSubject : in.take(subjectLength).copy();
            Subjects.verify(subject, subject.length, false);
            if (headersLength > Math.min(length, Wire.MAX_HEADERS_LENGTH) || !StreamSubjects.canCapture(subject)) {
                throw new ProtocolException("a message has too long headers, or a subject that no stream can capture");
            }
            items.add(new Item(subject, new Slice(payload.array(), in.skip(length), length, headersLength)));
        }
        int openBefore = (int) (numbers >>> NUMBER_BITS);
        if (in.remaining() > 0 || items.isEmpty() || openBefore >= MAX_OPEN) {
            throw new ProtocolException("it is no batch of messages");
        }
        return new PutBatch(producer, numbers & ((1L << NUMBER_BITS) - 1), openBefore, items);
    }
}
