package dev.weft.protocol;

import java.nio.ByteBuffer;
import java.util.List;
import org.agrona.MutableDirectBuffer;

/** The bytes of one message, read from where they lie: an array, and then any number of buffers. */
public final class Body {
    public static final Body EMPTY = of(new byte[0]);

    private final List<ByteBuffer> rest;
    private byte[] head;
    private int headLength;
    private int length;

    private Body(byte[] head, List<ByteBuffer> rest, int length) {
        this.head = head;
        this.headLength = head.length;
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

    /** Makes a body that was {@linkplain #of(byte[]) one array} the start of another, for an owner that must not allocate. */
    public Body reuse(byte[] bytes, int count) {
        head = bytes;
        headLength = count;
        length = count;
        return this;
    }

    /** Copies all of it. */
    public void copyTo(MutableDirectBuffer destination, int at) {
        destination.putBytes(at, head, 0, headLength);
        int partAt = at + headLength;
        for (int i = 0; i < rest.size(); i++) {
            ByteBuffer part = rest.get(i);
            destination.putBytes(partAt, part, 0, part.limit());
            partAt += part.limit();
        }
    }

    public int length() {
        return length;
    }

    void copy(int from, byte[] destination, int at, int count) {
        int done = Math.min(count, Math.max(0, headLength - from));
        if (done > 0) {
            System.arraycopy(head, from, destination, at, done);
        }
        if (done < count) {
            copyRest(from + done, destination, at + done, count - done);
        }
    }

    private void copyRest(int from, byte[] destination, int at, int count) {
        int partStart = headLength;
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
