package dev.weft.broker.internal.stats;

import dev.weft.broker.LatencyListener;
import dev.weft.broker.report.Latencies;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Counts delivery times for the broker's report, and passes every sample on. */
public final class LatencyHistogram implements LatencyListener {
    /** Four to each doubling, from 128 ns to 34 s. */
    private static final long[] BOUNDS_NS = IntStream.rangeClosed(7 * 4, 35 * 4)
            .mapToLong(step -> Math.round(Math.pow(2, step / 4.0)))
            .toArray();

    private static final List<Long> UP_TO_NS = Arrays.stream(BOUNDS_NS).boxed().toList();

    private final long[] counts = new long[BOUNDS_NS.length];
    private final LatencyListener next;

    public LatencyHistogram(LatencyListener next) {
        this.next = next;
    }

    @Override
    public void onDelivery(String fabric, long nanos) {
        int found = Arrays.binarySearch(BOUNDS_NS, nanos);
        counts[Math.min(counts.length - 1, found < 0 ? -found - 1 : found)]++;
        next.onDelivery(fabric, nanos);
    }

    @Override
    public void onRoundTrip(String fabric, long nanos) {
        next.onRoundTrip(fabric, nanos);
    }

    public Latencies report() {
        return new Latencies(UP_TO_NS, Arrays.stream(counts).boxed().toList());
    }
}
