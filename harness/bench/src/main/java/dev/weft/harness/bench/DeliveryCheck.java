package dev.weft.harness.bench;

import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.agrona.concurrent.NanoClock;

/**
 * Checks that the receivers of some {@link Traffic} together get each message once, and each in order for a producer and
 * subject. It times them from the first start mark to the last end mark.
 */
final class DeliveryCheck {
    private final Traffic traffic;
    private final NanoClock clock;
    private final List<Receiver> receivers;
    private boolean started;
    private int ended;
    private long sent;
    private long startCount;
    private long startNs;
    private long endCount;
    private long endNs;

    DeliveryCheck(Traffic traffic, NanoClock clock) {
        this.traffic = traffic;
        this.clock = clock;
        this.receivers = Stream.generate(() -> new Receiver(traffic))
                .limit(traffic.kind().receivers)
                .toList();
    }

    void accept(int receiver, long stamp) {
        receivers.get(receiver).add(MessageSet.producer(stamp), MessageSet.number(stamp));
        if (stamp > NumberedStream.NUMBER) {
            onMark(stamp);
        }
    }

    synchronized boolean isComplete() {
        return ended == traffic.producers() && count() >= sent;
    }

    /** Throws {@link BenchException} unless every message has come, and to one receiver only. */
    synchronized Tally tally() {
        for (int producer = 0; producer < traffic.producers(); producer++) {
            var all = new BitSet();
            for (Receiver receiver : receivers) {
                receiver.addTo(all, producer);
            }
            if (all.cardinality() != all.length()) {
                throw failure(producer, all.nextClearBit(0), "was lost");
            }
        }
        if (!isComplete()) {
            throw new BenchException("The last messages of a producer were lost.");
        }
        return new Tally(count(), endCount - startCount, endNs - startNs, Tally.histogram());
    }

    private synchronized void onMark(long stamp) {
        if ((stamp & NumberedStream.END) != 0) {
            ended++;
            sent += MessageSet.number(stamp) + 1;
            endCount = count();
            endNs = clock.nanoTime();
        } else if (!started) {
            started = true;
            startCount = count();
            startNs = clock.nanoTime();
        }
    }

    private long count() {
        return receivers.stream().mapToLong(receiver -> receiver.count.get()).sum();
    }

    private static BenchException failure(int producer, int number, String what) {
        return new BenchException("Message %d of producer %d %s.".formatted(number, producer, what));
    }

    private static final class Receiver {
        private final AtomicLong count = new AtomicLong();
        private final BitSet[] seen;
        private final int subjects;

        Receiver(Traffic traffic) {
            seen = Stream.generate(BitSet::new).limit(traffic.producers()).toArray(BitSet[]::new);
            subjects = traffic.subjects();
        }

        /** A producer comes back to a subject after all the others, so those numbers must not have come yet. */
        synchronized void add(int producer, int number) {
            BitSet numbers = seen[producer];
            for (int later = number; later < numbers.length(); later += subjects) {
                if (numbers.get(later)) {
                    throw failure(producer, number, later == number ? "came twice" : "came after a later one");
                }
            }
            numbers.set(number);
            count.setRelease(count.getPlain() + 1);
        }

        synchronized void addTo(BitSet all, int producer) {
            if (all.intersects(seen[producer])) {
                all.and(seen[producer]);
                throw failure(producer, all.nextSetBit(0), "came to two receivers");
            }
            all.or(seen[producer]);
        }
    }
}
