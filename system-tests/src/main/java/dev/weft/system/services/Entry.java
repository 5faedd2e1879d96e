package dev.weft.system.services;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;

/** A durable message of one of {@link Books}' sources. Its length and all its bytes follow from these two numbers. */
record Entry(int source, int number) {
    private static final int HEADER_LENGTH = 2 * Integer.BYTES;
    private static final int USUAL_LENGTH = 500;
    /** Several blocks. */
    private static final int RARE_LENGTH = 200_000;

    /** Throws unless every byte is right. */
    static Entry of(byte[] payload) {
        var bytes = ByteBuffer.wrap(payload);
        var entry = new Entry(bytes.getInt(), bytes.getInt());
        if (!Arrays.equals(payload, entry.payload())) {
            throw new IllegalStateException(entry + " has been changed");
        }
        return entry;
    }

    static Entry unpack(long packed) {
        return new Entry((int) (packed >>> Integer.SIZE) - 1, (int) packed);
    }

    /** Never zero. */
    long packed() {
        return (source + 1L) << Integer.SIZE | number;
    }

    byte[] payload() {
        var random = new SplittableRandom((long) source << Integer.SIZE | number);
        byte[] payload =
                new byte[HEADER_LENGTH + random.nextInt(random.nextInt(500) == 0 ? RARE_LENGTH : USUAL_LENGTH)];
        random.nextBytes(payload);
        return ByteBuffer.wrap(payload).putInt(source).putInt(number).array();
    }
}
