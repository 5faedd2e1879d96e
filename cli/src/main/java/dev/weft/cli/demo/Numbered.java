package dev.weft.cli.demo;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.concurrent.atomic.AtomicLong;

/** One end of a stream of messages that carry their own numbers. One thread uses it, and any may read its counts. */
final class Numbered {
    private static final VarHandle NUMBER = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final AtomicLong count = new AtomicLong();
    private final AtomicLong outOfPlace = new AtomicLong();

    /** Makes the next message. */
    byte[] next(int size) {
        byte[] message = new byte[size];
        NUMBER.set(message, 0, advance());
        return message;
    }

    /** Counts a message, and notes if it is not the one that was due. */
    void check(byte[] message) {
        if ((long) NUMBER.get(message, 0) != count.getPlain()) {
            outOfPlace.incrementAndGet();
        }
        advance();
    }

    long count() {
        return count.get();
    }

    long outOfPlace() {
        return outOfPlace.get();
    }

    private long advance() {
        long number = count.getPlain();
        count.setRelease(number + 1);
        return number;
    }
}
