package dev.weft.client.internal.message;

import dev.weft.client.Message;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.Wire;
import dev.weft.protocol.lane.LaneRecord;
import dev.weft.protocol.sbe.Kind;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** A run of messages, or one large message, with a cursor. It has its own copy of the bytes, unless it shows a lane's. */
public final class MessageBatch {
    private static final byte[] NOTHING = {};

    public String subject = "";
    public Kind kind = Kind.PUBLISH;
    public long senderId;
    public long callId;
    public int envelopeCost;
    public boolean isLarge;

    /** Whether its taker has finished with it, if it is one that is used again. */
    public volatile boolean isSpent;

    private byte[] bytes = NOTHING;
    private @Nullable DirectBuffer lane;
    private int headersLength;
    private int limit;

    /** Whether its bytes are one message, with no length before it. */
    private boolean isBare;

    /** Zero unless it is a latency sample. A lane has only the low 32 bits. */
    private long publishedNs;

    // The present message, with its headers.
    private int start;
    private int end;

    /** A lone payload is copied just once, into the array that its message keeps. */
    public static MessageBatch of(String subject, MessageView view, byte @Nullable [] largePayload) {
        int at = view.payloadsStart() + Wire.PAYLOAD_PREFIX_LENGTH;
        if (largePayload != null || view.count() != 1 || view.length() <= at) {
            return new MessageBatch().fill(subject, view, largePayload);
        }
        var lone = new byte[view.length() - at];
        view.buffer().getBytes(view.offset() + at, lone);
        MessageBatch batch = new MessageBatch().fill(subject, view, lone);
        batch.isLarge = false;
        return batch;
    }

    /** Copies a run, into the array that it has if that is long enough. */
    MessageBatch fill(String name, MessageView view, byte @Nullable [] largePayload) {
        subject = name;
        kind = view.kind();
        senderId = view.publisherId();
        callId = view.callId();
        envelopeCost = view.envelopeCost();
        headersLength = view.headersLength();
        isLarge = largePayload != null;
        isBare = isLarge;
        publishedNs = view.publishedNs();
        end = 0;
        if (largePayload != null) {
            bytes = largePayload;
            limit = largePayload.length;
        } else {
            limit = view.length() - view.payloadsStart();
            bytes = bytes.length < limit ? new byte[limit] : bytes;
            view.buffer().getBytes(view.offset() + view.payloadsStart(), bytes, 0, limit);
        }
        return this;
    }

    void reserve(int capacity) {
        bytes = new byte[capacity];
    }

    int capacity() {
        return bytes.length;
    }

    /** Shows a lane's record where it lies. */
    public void show(LaneRecord record) {
        lane = record.buffer();
        kind = record.kind();
        callId = record.callId();
        headersLength = record.headersLength();
        isLarge = record.isLarge();
        isBare = isLarge;
        publishedNs = record.stamp();
        end = record.start();
        limit = record.end();
    }

    public boolean hasNext() {
        return end < limit;
    }

    /** Moves to the next message, and returns its length with its headers. */
    public int next() {
        if (isBare) {
            start = end;
            end = limit;
        } else {
            start = end + Wire.PAYLOAD_PREFIX_LENGTH;
            end = start
                    + (lane == null ? Envelope.payloadLength(bytes, end) : lane.getChar(end, ByteOrder.LITTLE_ENDIAN));
        }
        return end - start;
    }

    public int payloadLength() {
        return end - start - headersLength;
    }

    public boolean isSample() {
        return publishedNs != 0;
    }

    /** The time since a sample was published. The rest of its run is then no sample. */
    public long takeAgeNs(long nowNs) {
        long ageNs = nowNs - publishedNs;
        publishedNs = 0;
        return lane == null ? ageNs : Integer.toUnsignedLong((int) ageNs);
    }

    public Message first() {
        next();
        return message();
    }

    /** The present message, to keep. */
    public Message message() {
        byte[] payload = isBare && lane == null && headersLength == 0 ? bytes : copy(start + headersLength, end);
        return headersLength == 0
                ? new Message(subject, payload)
                : new Message(subject, payload, new Headers(copy(start, start + headersLength)));
    }

    /** Points a buffer at the present payload. */
    public void point(UnsafeBuffer payload) {
        int at = start + headersLength;
        if (lane == null) {
            payload.wrap(bytes, at, end - at);
        } else {
            payload.wrap(lane, at, end - at);
        }
    }

    private byte[] copy(int from, int to) {
        if (lane == null) {
            return Arrays.copyOfRange(bytes, from, to);
        }
        var copy = new byte[to - from];
        lane.getBytes(from, copy);
        return copy;
    }
}
