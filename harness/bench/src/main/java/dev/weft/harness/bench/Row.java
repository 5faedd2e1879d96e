package dev.weft.harness.bench;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** The rounds of one case under one load. Once a round has failed, every figure is NaN. */
public final class Row {
    private static final int TRIPS_FOR_P999 = 1000;

    private final List<Sample> samples = new ArrayList<>();
    private final Histogram trips = Tally.histogram();
    private final Case which;
    private final Load load;
    private @Nullable String failure;

    Row(Case which, Load load) {
        this.which = which;
        this.load = load;
    }

    public Case which() {
        return which;
    }

    public Load load() {
        return load;
    }

    public void add(Sample sample) {
        samples.add(sample);
        trips.add(sample.tally().trips());
    }

    public void fail(String reason) {
        failure = reason;
        samples.clear();
        trips.reset();
    }

    public Optional<String> failure() {
        return Optional.ofNullable(failure);
    }

    /** Timed messages or round trips, in all rounds. */
    long count() {
        return samples.stream().mapToLong(sample -> sample.tally().timed()).sum();
    }

    /** A figure of each round, in order of size. */
    List<Double> sorted(ToDoubleFunction<Sample> figure) {
        return samples.stream().map(figure::applyAsDouble).sorted().toList();
    }

    public double median(ToDoubleFunction<Sample> figure) {
        return samples.isEmpty() ? Double.NaN : Table.median(sorted(figure));
    }

    public double perSecond() {
        return median(Sample::perSecond);
    }

    public double p50Ns() {
        return median(sample -> sample.percentileNs(50));
    }

    /** Over the trips of all rounds together. */
    public double p99Ns() {
        return samples.isEmpty() ? Double.NaN : (double) trips.getValueAtPercentile(99);
    }

    /** Likewise, and NaN if there are too few for it to mean anything. */
    public double p999Ns() {
        return trips.getTotalCount() < TRIPS_FOR_P999 ? Double.NaN : (double) trips.getValueAtPercentile(99.9);
    }

    /** Of a core, by process. */
    public Map<String, Double> cpuShares() {
        Map<String, Double> shares = new LinkedHashMap<>();
        for (Sample any : samples) {
            for (String name : any.cpuShares().keySet()) {
                shares.put(name, median(sample -> sample.cpuShares().getOrDefault(name, Double.NaN)));
            }
        }
        return shares;
    }
}
