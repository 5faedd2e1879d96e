package dev.weft.nats.wire;

import dev.weft.protocol.stream.ByteReader;

/** Finds CR and LF, eight bytes at a time. */
final class LineBreaks {
    private static final long EACH_BYTE = 0x0101010101010101L;
    private static final long HIGH_BITS = EACH_BYTE << 7;

    private LineBreaks() {}

    /** Where the first of either is, or else the limit. */
    static int find(byte[] array, int from, int limit) {
        int at = from;
        while (at < limit) {
            if (at + Long.BYTES <= array.length) {
                // Marks the first byte that is no higher than CR, if there is one.
                long word = ByteReader.longAt(array, at);
                long low = (word - ('\r' + 1) * EACH_BYTE) & ~word & HIGH_BITS;
                at += Long.numberOfTrailingZeros(low) / Byte.SIZE;
                if (low == 0 || at >= limit) {
                    continue;
                }
            }
            if (array[at] == '\r' || array[at] == '\n') {
                return at;
            }
            at++;
        }
        return limit;
    }
}
