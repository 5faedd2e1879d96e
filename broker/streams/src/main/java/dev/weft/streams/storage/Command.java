package dev.weft.streams.storage;

import dev.weft.client.internal.stream.Batch;
import dev.weft.client.internal.stream.Fields;
import dev.weft.protocol.stream.Block;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * A change to a store, as the replicated log keeps it: a u8 version, a u8 kind, the stream's i64 id, an i64 number and a body.
 * Applying one again does no harm.
 *
 * @param length how much of the array it takes
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record Command(byte[] array, int length) {
    public static final int HEADER_LENGTH = 2 + 2 * Long.BYTES;

    /** The body has the stream's settings. A later edition of them amends a stream that exists. */
    static final byte CREATE = 1;

    static final byte REMOVE = 2;

    /** The number is the stream's next sequence number, and the body has blocks. */
    static final byte APPEND = 3;

    static final byte PURGE = 4;

    /** The number is the length of a name, which the body has before the state. */
    static final byte CONSUMER = 5;

    static final byte FINISH_RESTORING = 6;

    private static final byte VERSION = 1;

    public Command {
        if (length < HEADER_LENGTH || array[0] != VERSION) {
            throw new IllegalArgumentException("A command is of a later version of Weft. Upgrade this broker.");
        }
    }

    public Command(byte[] bytes) {
        this(bytes, bytes.length);
    }

    public static Command create(Fields settings) {
        return of(CREATE, settings.number("id"), 0, settings.encode());
    }

    public static Command remove(long stream) {
        return of(REMOVE, stream, 0);
    }

    /** The array has room for the header in front of its blocks. */
    public static Command append(long stream, long next, byte[] blocks, int length) {
        Batch.littleEndian(blocks).put(VERSION).put(APPEND).putLong(stream).putLong(next);
        return new Command(blocks, length);
    }

    public static Command purge(long stream, long until) {
        return of(PURGE, stream, until);
    }

    public static Command consumer(long stream, String name, byte[] state) {
        return of(CONSUMER, stream, name.length(), name.getBytes(StandardCharsets.US_ASCII), state);
    }

    public static Command finishRestoring(long stream, long next) {
        return of(FINISH_RESTORING, stream, next);
    }

    public byte[] bytes() {
        return length == array.length ? array : Arrays.copyOf(array, length);
    }

    public long stream() {
        return Batch.littleEndian(array).getLong(2);
    }

    public long number() {
        return Batch.littleEndian(array).getLong(2 + Long.BYTES);
    }

    public boolean isAppend() {
        return kind() == APPEND;
    }

    public boolean isCreate() {
        return kind() == CREATE;
    }

    public boolean isRemove() {
        return kind() == REMOVE;
    }

    public boolean finishesRestoring() {
        return kind() == FINISH_RESTORING;
    }

    /** For an append: the stream's next sequence number after it. */
    public long end() {
        var block = new Block();
        for (int at = HEADER_LENGTH; at < length; at += block.length()) {
            block.wrap(array, at);
        }
        return block.end();
    }

    byte kind() {
        return array[1];
    }

    byte[] body(int from) {
        return Arrays.copyOfRange(array, HEADER_LENGTH + from, length);
    }

    String name() {
        return new String(array, HEADER_LENGTH, (int) number(), StandardCharsets.US_ASCII);
    }

    private static Command of(byte kind, long stream, long number, byte[]... body) {
        ByteBuffer out = ByteBuffer.allocate(HEADER_LENGTH
                        + Arrays.stream(body).mapToInt(part -> part.length).sum())
                .order(ByteOrder.LITTLE_ENDIAN);
        out.put(VERSION).put(kind).putLong(stream).putLong(number);
        Arrays.stream(body).forEach(out::put);
        return new Command(out.array());
    }
}
