package dev.weft.protocol.stream;

/** One message where it lies: its headers, and then its payload. */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record Slice(byte[] array, int offset, int length, int headersLength) {
    /** With no headers. */
    public static Slice of(byte[] payload) {
        return new Slice(payload, 0, payload.length, 0);
    }

    public static Slice of(Bytes headers, Bytes payload) {
        return new Slice(
                new ByteWriter(headers.length() + payload.length())
                        .put(headers)
                        .put(payload)
                        .array(),
                0,
                headers.length() + payload.length(),
                headers.length());
    }

    public Bytes headers() {
        return new Bytes(array, offset, headersLength);
    }

    public Bytes payload() {
        return new Bytes(array, payloadOffset(), payloadLength());
    }

    public int payloadOffset() {
        return offset + headersLength;
    }

    public int payloadLength() {
        return length - headersLength;
    }
}
