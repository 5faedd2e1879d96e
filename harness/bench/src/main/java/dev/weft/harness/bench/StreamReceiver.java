package dev.weft.harness.bench;

import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.agrona.concurrent.NanoClock;

/** Checks that each subscriber gets a {@link NumberedStream} whole and in order, and times its marked part. */
final class StreamReceiver {
    private final int subscribers;
    private final NanoClock clock;
    private final Consumer<Tally> onEnd;
    private int ended;
    private long startNumber;
    private long startNs;

    StreamReceiver(int subscribers, NanoClock clock, Consumer<Tally> onEnd) {
        this.subscribers = subscribers;
        this.clock = clock;
        this.onEnd = onEnd;
    }

    /** Takes the stamps of one subscriber. */
    LongConsumer subscriber() {
        return new LongConsumer() {
            private long expected;

            @Override
            public void accept(long stamp) {
                if (stamp != expected++) {
                    onMark(stamp, expected - 1);
                }
            }
        };
    }

    /** A mark counts as passed when the last subscriber has it. */
    private synchronized void onMark(long stamp, long expected) {
        long number = stamp & NumberedStream.NUMBER;
        if (number != expected) {
            throw new BenchException("Message %d came where %d was due.".formatted(number, expected));
        }
        if ((stamp & NumberedStream.START) != 0) {
            startNumber = number;
            startNs = clock.nanoTime();
        } else if (++ended == subscribers) {
            onEnd.accept(new Tally(number + 1, number - startNumber, clock.nanoTime() - startNs, Tally.histogram()));
        }
    }
}
