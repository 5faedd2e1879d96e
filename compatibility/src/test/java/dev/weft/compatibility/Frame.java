package dev.weft.compatibility;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A frame on a client's TCP connection, taken apart as docs/reference/protocol.md says, and not by the code under test. */
record Frame(boolean isFromClient, byte[] bytes) {
    private static final int HEADER_LENGTH = 16;

    /** Returns null at the end of the stream. */
    static Frame read(boolean isFromClient, InputStream in) throws IOException {
        try {
            return new Frame(isFromClient, in.readNBytes(Integer.reverseBytes(new DataInputStream(in).readInt())));
        } catch (EOFException e) {
            return null;
        }
    }

    void write(OutputStream out) throws IOException {
        out.write(littleEndian(new byte[Integer.BYTES + bytes.length])
                .putInt(bytes.length)
                .put(bytes)
                .array());
    }

    long sequence() {
        return littleEndian(bytes).getLong(0);
    }

    /** A copy that acknowledges this frame of the other end. */
    Frame acknowledging(long sequence) {
        return new Frame(
                isFromClient, littleEndian(bytes.clone()).putLong(8, sequence).array());
    }

    /** Each in a buffer of its own. */
    List<ByteBuffer> records() {
        var records = new ArrayList<ByteBuffer>();
        for (int at = HEADER_LENGTH; at < bytes.length; at += records.getLast().capacity()) {
            records.add(littleEndian(
                    Arrays.copyOfRange(bytes, at, at + littleEndian(bytes).getChar(at))));
        }
        return records;
    }

    static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
