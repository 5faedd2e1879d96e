package dev.weft.protocol.stream;

/** One message where it lies: its headers, and then its payload. */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record Slice(byte[] array, int offset, int length, int headersLength) {
    public int payloadOffset() {
        return offset + headersLength;
    }

    public int payloadLength() {
        return length - headersLength;
    }
}
