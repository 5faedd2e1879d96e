package dev.weft.protocol;

import dev.weft.protocol.sbe.Flag;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** Decodes and checks the kinds of field that several records have. What is out of range is a {@link ProtocolException}. */
final class RecordFields {
    /** Far beyond any real one, and far from overflowing a clock. */
    private static final long MAX_AGE_NS = Long.MAX_VALUE / 8;

    private RecordFields() {}

    @FunctionalInterface
    interface Bytes {
        void copyTo(byte[] destination, int offset, int length);
    }

    static byte[] bytes(int length, Bytes field) {
        var bytes = new byte[length];
        field.copyTo(bytes, 0, length);
        return bytes;
    }

    static byte[] pattern(int length, Bytes field) {
        byte[] pattern = bytes(length, field);
        Subjects.verify(pattern, length, true);
        return pattern;
    }

    /** Reads a Flag where it lies, for a record that is decoded without allocating. */
    static boolean isSet(short flag) {
        if (flag != Flag.YES.value() && flag != Flag.NO.value()) {
            throw new ProtocolException("a flag is " + flag);
        }
        return flag == Flag.YES.value();
    }

    static long age(long ageNs) {
        if (ageNs < 0 || ageNs > MAX_AGE_NS) {
            throw new ProtocolException("a time is out of range");
        }
        return ageNs;
    }

    static <T> List<Long> numbers(Iterable<T> rows, ToLongFunction<T> value) {
        var numbers = new ArrayList<Long>();
        rows.forEach(row -> numbers.add(value.applyAsLong(row)));
        return numbers;
    }
}
