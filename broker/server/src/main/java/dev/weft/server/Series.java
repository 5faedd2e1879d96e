package dev.weft.server;

import dev.weft.fabric.Text;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricMetadata;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The series of one scrape whose labels are other people's text. Names need not be unique, and a repeated series would
 * fail the whole scrape, so counters with the same labels add up, and of such gauges the highest counts.
 */
final class Series {
    /** Of each metric that has no limit of its own. Those that are added first are kept. */
    static final int MAX_SERIES = 256;

    private final List<Family> families = new ArrayList<>();
    private final Labels common;
    private int leftOut;

    /** One metric. */
    final class Family {
        private final Map<Labels, Double> values = new LinkedHashMap<>();
        private final MetricMetadata metadata;
        private final boolean isCounter;
        private int limit = MAX_SERIES;

        private Family(String name, String help, boolean isCounter) {
            metadata = new MetricMetadata(name, help);
            this.isCounter = isCounter;
            families.add(this);
        }

        Family upTo(int series) {
            limit = series;
            return this;
        }

        /** A negative value is one that is not known, and has no series. */
        void add(double value, Labels labels) {
            if (value < 0) {
                return;
            }
            Labels all = common.merge(labels);
            if (values.size() < limit || values.containsKey(all)) {
                values.merge(all, value, isCounter ? Double::sum : Double::max);
            } else {
                leftOut++;
            }
        }

        private MetricSnapshot snapshot() {
            var points = values.entrySet().stream();
            return isCounter
                    ? new CounterSnapshot(
                            metadata,
                            points.map(point -> new CounterDataPointSnapshot(point.getValue(), point.getKey(), null, 0))
                                    .toList())
                    : new GaugeSnapshot(
                            metadata,
                            points.map(point -> new GaugeDataPointSnapshot(point.getValue(), point.getKey(), null))
                                    .toList());
        }
    }

    Series(Labels common) {
        this.common = common;
    }

    /** Takes names and values in turn. */
    static Labels labels(String... pairs) {
        String[] printable = pairs.clone();
        for (int i = 1; i < pairs.length; i += 2) {
            printable[i] = Text.printable(pairs[i]);
        }
        return Labels.of(printable);
    }

    /** Prometheus adds {@code _total} to the name. */
    Family counter(String name, String help) {
        return new Family(name, help, true);
    }

    Family gauge(String name, String help) {
        return new Family(name, help, false);
    }

    /** Ends the scrape. */
    MetricSnapshots finish() {
        gauge("weft_series_left_out", "Series that this scrape lacks, as their metric had too many")
                .add(leftOut, Labels.EMPTY);
        return new MetricSnapshots(families.stream().map(Family::snapshot).toList());
    }
}
