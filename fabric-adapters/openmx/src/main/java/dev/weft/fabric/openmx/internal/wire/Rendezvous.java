package dev.weft.fabric.openmx.internal.wire;

import static java.nio.ByteOrder.BIG_ENDIAN;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * What a rndv offers and a notify gives back: a length (32 bits) and a region (16), which is its id above its seqnum. A
 * rndv ends with the message's offset in the region (16), which Open-MX always leaves zero.
 */
public final class Rendezvous {
    public static final int LENGTH = 8;

    private static final int REGION = 4;
    private static final int REGION_OFFSET = 6;

    private Rendezvous() {}

    public static void write(MutableDirectBuffer buffer, int offset, long messageLength, int region) {
        buffer.putLong(offset, messageLength << Integer.SIZE | (long) region << Short.SIZE, BIG_ENDIAN);
    }

    public static long messageLength(DirectBuffer buffer, int offset) {
        return Integer.toUnsignedLong(buffer.getInt(offset, BIG_ENDIAN));
    }

    public static int region(DirectBuffer buffer, int offset) {
        return buffer.getShort(offset + REGION, BIG_ENDIAN) & 0xFFFF;
    }

    public static int region(int id, int seqnum) {
        return id << Byte.SIZE | (seqnum & 0xFF);
    }

    public static int regionId(int region) {
        return region >>> Byte.SIZE;
    }

    public static int regionSeqnum(int region) {
        return region & 0xFF;
    }

    static int regionOffset(DirectBuffer buffer, int offset) {
        return buffer.getShort(offset + REGION_OFFSET, BIG_ENDIAN) & 0xFFFF;
    }
}
