package dev.weft.protocol;

import java.nio.ByteBuffer;
import java.util.List;

/** The bytes of one message, read from where they lie: an array, and then any number of buffers. */
public final class Body {
    public static final Body EMPTY = of(new byte[0]);

    private final byte[] head;
    private final List<ByteBuffer> rest;
    private final int length;

    private Body(byte[] head, List<ByteBuffer> rest, int length) {
        this.head = head;
        this.rest = rest;
        this.length = length;
    }

    public static Body of(byte[] bytes) {
        return new Body(bytes, List.of(), bytes.length);
    }

    /** Each buffer counts from its start to its limit. */
    public static Body of(byte[] head, List<ByteBuffer> rest) {
        int length = head.length;
        for (ByteBuffer part : rest) {
            length = Math.addExact(length, part.limit());
        }
        return new Body(head, rest, length);
    }

    public int length() {
        return length;
    }

    void copy(int from, byte[] destination, int at, int count) {
        int done = Math.min(count, Math.max(0, head.length - from));
        if (done > 0) {
            System.arraycopy(head, from, destination, at, done);
        }
        if (done < count) {
            copyRest(from + done, destination, at + done, count - done);
        }
    }

    private void copyRest(int from, byte[] destination, int at, int count) {
        int partStart = head.length;
        int done = 0;
        for (int i = 0; done < count; i++) {
            ByteBuffer part = rest.get(i);
            int taken = Math.min(count - done, partStart + part.limit() - (from + done));
            if (taken > 0) {
                part.get(from + done - partStart, destination, at + done, taken);
                done += taken;
            }
            partStart += part.limit();
        }
    }
}
