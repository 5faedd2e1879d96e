package dev.weft.cli.omx;

import java.nio.ByteBuffer;
import java.util.stream.LongStream;

/**
 * What one run of omx_perf measures. The sender tells the receiver in its first message. A plan that would never end, or is
 * beyond the limits, is an {@link IllegalArgumentException}.
 *
 * @param iterations the timed round trips of each length
 * @param warmup the round trips before those
 * @param first the first length
 * @param end what all lengths are below
 * @param multiplier what a length is multiplied by to give the next
 * @param increment what is then added
 * @param aligned whether a real receiver is to align its buffers
 * @param unidirectional whether answers are empty
 * @param synchronous whether every message goes by rendezvous
 */
record PerfPlan(
        long iterations,
        long warmup,
        long first,
        long end,
        long multiplier,
        long increment,
        boolean aligned,
        boolean unidirectional,
        boolean synchronous) {
    static final int MESSAGE_LENGTH = 44;
    static final int MAX_LENGTH = 256 * 1024 * 1024;

    PerfPlan {
        require("number of iterations", iterations, 1, Integer.MAX_VALUE);
        require("number of warm-up iterations", warmup, 0, Integer.MAX_VALUE);
        require("first length", first, 0, MAX_LENGTH);
        require("end length", end, first + 1, MAX_LENGTH + 1L);
        require("multiplier", multiplier, 1, MAX_LENGTH);
        require("increment", increment, 0, MAX_LENGTH);
        if (multiplier == 1 && increment == 0) {
            throw new IllegalArgumentException(
                    "With a multiplier of 1 and no increment the length never grows. Raise one of them.");
        }
    }

    /** Reads the first {@link #MESSAGE_LENGTH} bytes. */
    static PerfPlan decode(ByteBuffer message) {
        return new PerfPlan(
                Integer.toUnsignedLong(message.getInt(0)),
                Integer.toUnsignedLong(message.getInt(4)),
                swapWords(message.getLong(8)),
                swapWords(message.getLong(16)),
                swapWords(message.getLong(24)),
                swapWords(message.getLong(32)),
                message.get(40) != 0,
                message.get(41) != 0,
                message.get(42) != 0);
    }

    ByteBuffer encode() {
        return ByteBuffer.allocate(MESSAGE_LENGTH)
                .putInt((int) iterations)
                .putInt((int) warmup)
                .putLong(swapWords(first))
                .putLong(swapWords(end))
                .putLong(swapWords(multiplier))
                .putLong(swapWords(increment))
                .put((byte) (aligned ? 1 : 0))
                .put((byte) (unidirectional ? 1 : 0))
                .put((byte) (synchronous ? 1 : 0))
                .clear();
    }

    LongStream lengths() {
        return LongStream.iterate(first, length -> length < end, this::after);
    }

    long after(long length) {
        return length == 0 ? Math.max(1, increment) : length * multiplier + increment;
    }

    int longest() {
        return (int) lengths().max().orElseThrow();
    }

    int answerTo(int length) {
        return unidirectional ? 0 : length;
    }

    /** A 64-bit value travels with its low word first. */
    private static long swapWords(long value) {
        return Long.rotateLeft(value, Integer.SIZE);
    }

    private static void require(String what, long value, long least, long most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException(
                    "The " + what + " cannot be " + value + ". Choose from " + least + " to " + most + ".");
        }
    }
}
