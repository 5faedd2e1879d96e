package dev.weft.cli.bench;

import java.util.function.Consumer;
import org.agrona.concurrent.NanoClock;

/** Receives one {@link NumberedStream} after another, checks every message, and times the marked part. */
final class StreamReceiver implements Consumer<byte[]> {
    private final int size;
    private final NanoClock clock;
    private final Consumer<OneWay> onEnd;
    private long expected;
    private long startNumber;
    private long startNs;

    StreamReceiver(int size, NanoClock clock, Consumer<OneWay> onEnd) {
        this.size = size;
        this.clock = clock;
        this.onEnd = onEnd;
    }

    @Override
    public void accept(byte[] payload) {
        if (payload.length != size) {
            throw new BenchException("Message %d has %d bytes where %d were sent, so the run does not count."
                    .formatted(expected, payload.length, size));
        }
        long stamp = NumberedStream.stampOf(payload);
        long number = stamp >>> NumberedStream.MARK_BITS;
        if (number != expected) {
            throw new BenchException(
                    "Message %d came where %d was due, so the run does not count.".formatted(number, expected));
        }
        expected++;
        if ((stamp & NumberedStream.START) != 0) {
            startNumber = number;
            startNs = clock.nanoTime();
        } else if ((stamp & NumberedStream.END) != 0) {
            var result = new OneWay(expected, number - startNumber, clock.nanoTime() - startNs);
            expected = 0;
            onEnd.accept(result);
        }
    }
}
