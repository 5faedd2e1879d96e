package dev.weft.protocol;

import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.sbe.MessageDecoder;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Slice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Reads a Message record, which is a run of one or more messages, where it lies. A view is good only during the call that it is passed to. */
public final class MessageView {
    private final MessageDecoder decoder = new MessageDecoder();
    private int offset;
    private int length;
    private int subjectOffset;
    private int subjectLength;
    private int payloadsLength;
    private int count;
    private int longestPayload;
    private int shortestPayload;
    private Kind kind = Kind.PUBLISH;
    private long publishedNs;
    private @Nullable LargePayload large;

    /** A view of an envelope that was made here. */
    public static MessageView of(byte[] envelope) {
        var reader = new RecordReader().wrap(new UnsafeBuffer(envelope), 0, envelope.length);
        reader.next();
        var view = new MessageView();
        view.wrap(reader);
        return view;
    }

    void wrap(RecordReader record) {
        try {
            decode(record);
        } catch (RuntimeException e) {
            throw ProtocolException.ofDecoding(e);
        }
    }

    private void decode(RecordReader record) {
        offset = record.offset();
        length = record.length();
        decoder.wrap(record.buffer(), offset + Wire.RECORD_HEADER_LENGTH, record.blockLength(), Wire.NEWEST_VERSION);
        subjectOffset = decoder.limit() + MessageDecoder.subjectHeaderLength();
        subjectLength = decoder.skipSubject();
        payloadsLength = decoder.skipPayloads();
        if (record.blockLength() < MessageDecoder.BLOCK_LENGTH || decoder.limit() != offset + length) {
            throw new ProtocolException("the parts of a message do not add up to its length");
        }
        if (subjectLength > Subjects.MAX_LENGTH) {
            throw new ProtocolException("a subject has " + subjectLength + " bytes");
        }
        kind = decoder.kind();
        if (kind == Kind.NULL_VAL || headersLength() < 0 || headersLength() > Wire.MAX_HEADERS_LENGTH) {
            throw new ProtocolException("a message has no kind, or too long headers");
        }
        countPayloads();
    }

    /** Every receiver walks the run, so that a broker never passes a damaged one on. */
    private void countPayloads() {
        DirectBuffer buffer = buffer();
        int end = offset + length;
        int at = end - payloadsLength;
        int found = 0;
        int longest = 0;
        int shortest = Integer.MAX_VALUE;
        for (; at + Wire.PAYLOAD_PREFIX_LENGTH <= end; found++) {
            int payloadLength = buffer.getChar(at, MessageDecoder.BYTE_ORDER);
            longest = Math.max(longest, payloadLength);
            shortest = Math.min(shortest, payloadLength);
            at += Wire.PAYLOAD_PREFIX_LENGTH + payloadLength;
        }
        count = found;
        longestPayload = longest;
        shortestPayload = shortest;
        if (at != end || found == 0 || cost() > Wire.MAX_COST) {
            throw new ProtocolException("a run of payloads is empty, too long, or does not add up to its length");
        }
    }

    int longestPayload() {
        return longestPayload;
    }

    public int shortestPayload() {
        return shortestPayload;
    }

    long stamp() {
        return decoder.stamp();
    }

    void publishedNs(long localNs) {
        publishedNs = localNs;
    }

    /** A view of an envelope, and of the large payload that goes with it. */
    public static MessageView of(byte[] envelope, byte[] largePayload) {
        MessageView view = of(envelope);
        view.large = new LargePayload(largePayload);
        return view;
    }

    void large(@Nullable LargePayload payload) {
        large = payload;
    }

    /** The payload, if it came in chunks. Retain it to keep it beyond the call. */
    public @Nullable LargePayload large() {
        return large;
    }

    /** Like {@link #payloadBytes}, but with a payload that came in chunks, whose array may be longer than it is. */
    public int totalBytes() {
        return large == null ? payloadBytes() : large.length;
    }

    /** Equal for messages that must stay in order: those with one subject, or of one call. */
    long seriesHash() {
        return Envelope.isDirect(kind) ? callId() : subjectHash();
    }

    /** When the message was published, on this host's clock; or zero if it is no latency sample. */
    public long publishedNs() {
        return publishedNs;
    }

    public DirectBuffer buffer() {
        return decoder.buffer();
    }

    public int offset() {
        return offset;
    }

    /** The length of the whole record. */
    public int length() {
        return length;
    }

    public long target() {
        return decoder.target();
    }

    public Kind kind() {
        return kind;
    }

    public long publisherId() {
        return decoder.publisherId();
    }

    public long callId() {
        return decoder.callId();
    }

    public int argument() {
        return decoder.argument();
    }

    public int headersLength() {
        return decoder.headersLength();
    }

    /** Where the first payload's length is, counted from the start of the record. */
    public int payloadsStart() {
        return length - payloadsLength;
    }

    public int subjectLength() {
        return subjectLength;
    }

    /** Whether the subject is the first {@code knownLength} bytes of {@code known}. */
    public boolean hasSubject(byte[] known, int knownLength) {
        if (knownLength != subjectLength) {
            return false;
        }
        DirectBuffer buffer = buffer();
        int at = 0;
        for (; at + Long.BYTES <= knownLength; at += Long.BYTES) {
            if (buffer.getLong(subjectOffset + at, Envelope.ORDER) != (long) Envelope.LONGS.get(known, at)) {
                return false;
            }
        }
        for (; at < knownLength; at++) {
            if (buffer.getByte(subjectOffset + at) != known[at]) {
                return false;
            }
        }
        return true;
    }

    /** A 64-bit hash of the subject, the same on every broker. */
    public long subjectHash() {
        DirectBuffer buffer = buffer();
        int end = subjectOffset + subjectLength;
        long hash = subjectLength;
        for (int at = subjectOffset; at < end; at += Long.BYTES) {
            // The last word is read backwards from the end, where the envelope's fields keep it within the record.
            int excess = Math.max(0, at + Long.BYTES - end);
            hash = (hash ^ (buffer.getLong(at - excess, Envelope.ORDER) >>> (Byte.SIZE * excess)))
                    * 0xBF58476D1CE4E5B9L;
            hash ^= hash >>> 32;
        }
        hash *= 0x94D049BB133111EBL;
        return hash ^ (hash >>> 32);
    }

    public void copySubject(byte[] destination) {
        buffer().getBytes(subjectOffset, destination, 0, subjectLength);
    }

    /** Where the subject starts, counted from the start of the record. */
    public int subjectStart() {
        return subjectOffset - offset;
    }

    /** How many messages the run has. */
    public int count() {
        return count;
    }

    /** The lengths of all the payloads, added up. */
    public int payloadBytes() {
        return payloadsLength - count * Wire.PAYLOAD_PREFIX_LENGTH;
    }

    /** What each message costs besides its payload. */
    public int envelopeCost() {
        return Wire.cost(length - payloadsLength + Wire.PAYLOAD_PREFIX_LENGTH);
    }

    /** What the whole run costs. */
    public int cost() {
        return count * envelopeCost() + payloadBytes();
    }

    /** The payloads, each behind its length. */
    public byte[] copyPayloads() {
        var payloads = new byte[payloadsLength];
        buffer().getBytes(offset + length - payloadsLength, payloads);
        return payloads;
    }

    /** Copies each message of the run, with its headers. */
    public List<Slice> copyMessages() {
        return large == null
                ? messagesIn(copyPayloads(), 0)
                : List.of(sliceOf(Arrays.copyOf(large.bytes, large.length), 0, large.length));
    }

    /** Each message of the run where it lies, for a record in an array. */
    public List<Slice> messagesInPlace() {
        return large == null
                ? messagesIn(buffer().byteArray(), buffer().wrapAdjustment() + offset + length - payloadsLength)
                : List.of(sliceOf(large.bytes, 0, large.length));
    }

    /** Likewise. */
    public Bytes subjectInPlace() {
        return new Bytes(buffer().byteArray(), buffer().wrapAdjustment() + subjectOffset, subjectLength);
    }

    private List<Slice> messagesIn(byte[] array, int from) {
        var messages = new ArrayList<Slice>(count);
        for (int at = from; at < from + payloadsLength; ) {
            int payloadLength = Envelope.payloadLength(array, at);
            messages.add(sliceOf(array, at + Wire.PAYLOAD_PREFIX_LENGTH, payloadLength));
            at += Wire.PAYLOAD_PREFIX_LENGTH + payloadLength;
        }
        return messages;
    }

    private Slice sliceOf(byte[] array, int at, int messageLength) {
        return new Slice(array, at, messageLength, Math.min(messageLength, headersLength()));
    }
}
