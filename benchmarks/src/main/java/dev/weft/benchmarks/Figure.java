package dev.weft.benchmarks;

import java.util.Locale;

/** Something measured: a column of the tables. */
enum Figure {
    RATE("One way, M msg/s", 1e6, "%,.3f"),
    RATE_CPU("CPU per message, ns", 1, "%,.0f"),
    P50("Round trip p50, µs", 1e3, "%,.1f"),
    P99("p99", 1e3, "%,.1f"),
    P999("p99.9", 1e3, "%,.1f"),
    TRIP_CPU("CPU per trip, µs", 1e3, "%,.0f"),
    SPARSE_P50("Sparse round trip p50, µs", 1e3, "%,.1f"),
    SPARSE_P99("p99", 1e3, "%,.1f"),
    SPARSE_CPU("CPU per trip, µs", 1e3, "%,.0f"),
    IDLE_CPU("Idle server with ten clients, % of a core", 0.01, "%.2f");

    private final String heading;
    private final double unit;
    private final String layout;

    Figure(String heading, double unit, String layout) {
        this.heading = heading;
        this.unit = unit;
        this.layout = layout;
    }

    String heading() {
        return heading;
    }

    String show(double value) {
        return String.format(Locale.ROOT, layout, value / unit);
    }
}
