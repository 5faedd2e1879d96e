package dev.weft.harness.bench;

import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/**
 * What a worker counted in a run that passed its checks.
 *
 * @param total all messages or round trips, with the lead-in
 * @param timed those that came during {@code elapsedNs}
 * @param elapsedNs the length of the timed part
 * @param trips the times of the timed round trips in nanoseconds; empty for a one-way run
 */
public record Tally(long total, long timed, long elapsedNs, Histogram trips) {
    static Histogram histogram() {
        return new Histogram(TimeUnit.HOURS.toNanos(2), 3);
    }

    double perSecond() {
        return timed * 1e9 / elapsedNs;
    }

    /** The three counts, and then each time of a trip with the number that took it. */
    String toLine() {
        var line = new StringBuilder(total + " " + timed + " " + elapsedNs);
        trips.recordedValues()
                .forEach(step -> line.append(" " + step.getValueIteratedTo() + " " + step.getCountAtValueIteratedTo()));
        return line.toString();
    }

    static Tally parse(String line) {
        long[] numbers =
                Arrays.stream(line.split(" ")).mapToLong(Long::parseLong).toArray();
        Histogram trips = histogram();
        for (int i = 3; i < numbers.length; i += 2) {
            trips.recordValueWithCount(numbers[i], numbers[i + 1]);
        }
        return new Tally(numbers[0], numbers[1], numbers[2], trips);
    }
}
