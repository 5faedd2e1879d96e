package dev.weft.cli.inspect;

import dev.weft.broker.report.Latencies;
import dev.weft.broker.report.Report;
import dev.weft.broker.report.Totals;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * What happened in a second, between two reports of one broker.
 *
 * @param latencyP50Ns null if no delivery was sampled
 * @param latencyP99Ns likewise
 */
record Rates(
        double messagesIn,
        double messagesOut,
        double bytesIn,
        double bytesOut,
        double unwanted,
        double dropped,
        double denied,
        @Nullable Long latencyP50Ns,
        @Nullable Long latencyP99Ns) {

    /** Whether the second can be a later report of the broker that gave the first. */
    static boolean follows(Report before, Report now) {
        return before.name().equals(now.name())
                && now.uptimeNs() > before.uptimeNs()
                && now.totals().messagesIn() >= before.totals().messagesIn()
                && now.latencies().upToNs().equals(before.latencies().upToNs());
    }

    static Rates between(Report before, Report now) {
        return new Rates(
                of(before, now, Totals::messagesIn),
                of(before, now, Totals::messagesOut),
                of(before, now, Totals::bytesIn),
                of(before, now, Totals::bytesOut),
                of(before, now, Totals::unwanted),
                of(before, now, Totals::dropped),
                of(before, now, Totals::denied),
                quantile(before.latencies(), now.latencies(), 0.5),
                quantile(before.latencies(), now.latencies(), 0.99));
    }

    /** A count's growth in a second, to three decimals. */
    static double perSecond(Report before, Report now, long growth) {
        return Math.rint(Math.max(0, growth) * 1e12 / (now.uptimeNs() - before.uptimeNs())) / 1e3;
    }

    private static double of(Report before, Report now, ToLongFunction<Totals> count) {
        return perSecond(before, now, count.applyAsLong(now.totals()) - count.applyAsLong(before.totals()));
    }

    /** Takes the samples of a bucket to be spread evenly over it, as Prometheus does. */
    private static @Nullable Long quantile(Latencies before, Latencies now, double share) {
        long[] counts = IntStream.range(0, now.counts().size())
                .mapToLong(
                        i -> Math.max(0, now.counts().get(i) - before.counts().get(i)))
                .toArray();
        double rank = share * LongStream.of(counts).sum();
        for (int i = 0; i < counts.length; i++) {
            if (counts[i] > 0 && rank <= counts[i]) {
                long from = i == 0 ? 0 : now.upToNs().get(i - 1);
                return from + Math.round((now.upToNs().get(i) - from) * rank / counts[i]);
            }
            rank -= counts[i];
        }
        return null;
    }
}
