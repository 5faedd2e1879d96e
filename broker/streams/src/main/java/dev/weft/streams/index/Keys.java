package dev.weft.streams.index;

import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.Bytes;
import dev.weft.streams.disk.Checksums;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.agrona.collections.LongArrayList;

/**
 * The keys and values of the index. A key is a <i>prefix</i>, and an i64 that makes it unique. Its numbers are big-endian, so that they sort.
 *
 * <pre>
 * SUBJECT, subject, 0,  ~first number   each message's number as a varint, from the one before
 * ID, u8 length, id,    ~number         i64 time, i32 CRC32C of the payload, i32 of the subject
 * TIMER, i64 when due,   number         i64 time
 * </pre>
 */
final class Keys {
    static final byte SUBJECT = 1;
    static final byte ID = 2;
    static final byte TIMER = 3;

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private Keys() {}

    static byte[] subjectPrefix(byte[] subject) {
        return prefix(subject, subject.length, 1);
    }

    /** What the keys of all subjects that match begin with. */
    static byte[] patternPrefix(byte[] pattern) {
        for (int at = 0; at < pattern.length; at = Subjects.tokenEnd(pattern, at, pattern.length) + 1) {
            if (pattern[at] == Subjects.ANY_TOKEN || pattern[at] == Subjects.ANY_REST) {
                return prefix(pattern, at, 0);
            }
        }
        return subjectPrefix(pattern);
    }

    static byte[] subjectOf(byte[] key) {
        return Arrays.copyOfRange(key, 1, key.length - Long.BYTES - 1);
    }

    static byte[] idPrefix(Bytes id) {
        return ByteBuffer.allocate(2 + id.length())
                .put(ID)
                .put((byte) id.length())
                .put(id.array(), id.offset(), id.length())
                .array();
    }

    static byte[] timer(long dueMs, long sequence) {
        return ByteBuffer.allocate(1 + 2 * Long.BYTES)
                .put(TIMER)
                .putLong(dueMs)
                .putLong(sequence)
                .array();
    }

    static long dueOf(byte[] timer) {
        return (long) LONGS.get(timer, 1);
    }

    /** The newest sorts first. */
    static byte[] withSequence(byte[] prefix, long sequence) {
        byte[] key = Arrays.copyOf(prefix, prefix.length + Long.BYTES);
        LONGS.set(key, prefix.length, ~sequence);
        return key;
    }

    static long sequenceOf(byte[] key) {
        long suffix = (long) LONGS.get(key, key.length - Long.BYTES);
        return key[0] == TIMER ? suffix : ~suffix;
    }

    static boolean startsWith(byte[] key, byte[] prefix) {
        return key.length >= prefix.length && Arrays.equals(key, 0, prefix.length, prefix, 0, prefix.length);
    }

    static long hashOfPrefix(byte[] key, int prefixLength) {
        long hash = Checksums.of(0, key, 0, prefixLength) * 0x9E3779B97F4A7C15L;
        return hash ^ (hash >>> 29);
    }

    /** Puts the numbers of a subject's entry into the list, the oldest first. */
    static void readPostings(byte[] key, Bytes value, LongArrayList into) {
        into.clear();
        long sequence = sequenceOf(key);
        into.addLong(sequence);
        for (var in = new ByteReader(value); in.remaining() > 0; ) {
            sequence += in.getVarint();
            into.addLong(sequence);
        }
    }

    private static byte[] prefix(byte[] name, int length, int zeros) {
        var prefix = new byte[1 + length + zeros];
        prefix[0] = SUBJECT;
        System.arraycopy(name, 0, prefix, 1, length);
        return prefix;
    }
}
