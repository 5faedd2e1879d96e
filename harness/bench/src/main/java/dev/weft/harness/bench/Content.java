package dev.weft.harness.bench;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * The payloads of one size. Each begins with a stamp, and goes on with a slice of a fixed random table that the stamp
 * chooses. So making one is a copy, checking all of it is a comparison, and parts of two neighbours never pass as one.
 */
public final class Content {
    static final int MIN_SIZE = Long.BYTES;

    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
    private static final int SLICES = 256;
    private static final int MAX_BY_WORDS = 128;
    private static final int CHUNK = 8192;

    private final byte[] chunk = new byte[CHUNK];
    private final byte[] table;
    private final int size;
    private final boolean byWords;

    public Content(int size) {
        this.size = size;
        this.byWords = size <= MAX_BY_WORDS && size % Long.BYTES == 0;
        this.table = new byte[size + SLICES * Long.BYTES];
        new Random(size).nextBytes(table);
    }

    public int size() {
        return size;
    }

    /** The payload as a new array. */
    public byte[] array(long stamp) {
        int slice = slice(stamp);
        byte[] payload = Arrays.copyOfRange(table, slice, slice + size);
        WORD.set(payload, 0, stamp);
        return payload;
    }

    /** Writes the payload in place. */
    public void write(long stamp, MutableDirectBuffer into, int offset) {
        int slice = slice(stamp);
        into.putLong(offset, stamp);
        if (byWords) {
            for (int i = Long.BYTES; i < size; i += Long.BYTES) {
                into.putLong(offset + i, (long) WORD.get(table, slice + i));
            }
        } else {
            into.putBytes(offset + Long.BYTES, table, slice + Long.BYTES, size - Long.BYTES);
        }
    }

    /** What a payload says that it is, unchecked. */
    static long stamp(byte[] payload) {
        if (payload.length < MIN_SIZE) {
            throw new BenchException("A message has only " + payload.length + " bytes.");
        }
        return (long) WORD.get(payload, 0);
    }

    /** Returns the stamp of a payload whose every byte is right. */
    public long check(byte[] payload) {
        requireSize(payload.length);
        long stamp = (long) WORD.get(payload, 0);
        int slice = slice(stamp);
        return require(Arrays.equals(payload, Long.BYTES, size, table, slice + Long.BYTES, slice + size), stamp);
    }

    /** Like {@link #check(byte[])}, for one thread at a time. */
    long check(DirectBuffer buffer, int offset, int length) {
        requireSize(length);
        long stamp = buffer.getLong(offset);
        int slice = slice(stamp);
        if (byWords) {
            long difference = 0;
            for (int i = Long.BYTES; i < size; i += Long.BYTES) {
                difference |= buffer.getLong(offset + i) ^ (long) WORD.get(table, slice + i);
            }
            return require(difference == 0, stamp);
        }
        for (int i = Long.BYTES; i < size; i += CHUNK) {
            int part = Math.min(CHUNK, size - i);
            buffer.getBytes(offset + i, chunk, 0, part);
            require(Arrays.equals(chunk, 0, part, table, slice + i, slice + i + part), stamp);
        }
        return stamp;
    }

    private static int slice(long stamp) {
        return ((int) stamp & (SLICES - 1)) * Long.BYTES;
    }

    private void requireSize(int length) {
        if (length != size) {
            throw new BenchException("A message has %d bytes where %d were sent.".formatted(length, size));
        }
    }

    private static long require(boolean intact, long stamp) {
        if (!intact) {
            throw new BenchException("Message " + (stamp & NumberedStream.NUMBER) + " is not what was sent.");
        }
        return stamp;
    }
}
