package dev.weft.benchmarks;

import dev.weft.harness.bench.Table;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;

/** A speed target, and what a run found. What was not measured is NaN. */
public record Target(String what, String figure, Bound bound, double limit, String unit, double measured) {
    /** On which side of the limit a figure must be. */
    public enum Bound {
        AT_LEAST,
        ABOVE,
        AT_MOST,
        UNDER;

        boolean holds(double measured, double limit) {
            return switch (this) {
                case AT_LEAST -> measured >= limit;
                case ABOVE -> measured > limit;
                case AT_MOST -> measured <= limit;
                case UNDER -> measured < limit;
            };
        }
    }

    public static Table table(List<Target> targets) {
        var table = Table.ofText("Case", "Figure", "Target", "Measured", "Verdict");
        for (Target target : targets) {
            String measured = Double.isNaN(target.measured) ? "" : Table.number(target.measured) + target.unit;
            table.add(target.what, List.of(target.figure, target.aim(), measured, target.verdict()));
        }
        return table;
    }

    String aim() {
        String number = BigDecimal.valueOf(limit).stripTrailingZeros().toPlainString();
        return bound.name().toLowerCase(Locale.ROOT).replace('_', ' ') + " " + number + unit;
    }

    String verdict() {
        return Double.isNaN(measured) ? "no figure" : bound.holds(measured, limit) ? "met" : "NOT MET";
    }
}
