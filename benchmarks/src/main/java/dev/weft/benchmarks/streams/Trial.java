package dev.weft.benchmarks.streams;

import dev.weft.harness.bench.Table;
import dev.weft.harness.process.HarnessException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** One load on one system: its warm-up, which also sizes its passes, and the figure of each round. */
final class Trial {
    /** A warm-up goes on until the JIT compilers have rested for so many passes in a row, for up to so many times its length. */
    private static final int WARM_PASSES = 2;

    private static final int LONGEST_WARM_UP = 20;

    /** A round in which the compilers were busy is made again, since another load may have undone some of their work. */
    private static final int MOST_DISCARDED = 3;

    private static final int LEAST_IN_A_PASS = 100;
    private static final int MOST_GROWTH = 20;

    final Load load;
    final String system;

    private final List<Double> figures = new ArrayList<>();
    private final StreamRig rig;
    private final int stored;
    private int count;
    private boolean hasWarmed;
    private String failure = "";

    /** What is stored counts only for a load of growth. */
    Trial(Load load, String system, StreamRig rig, int stored) {
        this.load = load;
        this.system = system;
        this.rig = rig;
        this.stored = stored;
        this.count = load.isTime() ? LEAST_IN_A_PASS : 2000;
    }

    void warmUp(double seconds, double passSeconds) throws IOException, InterruptedException {
        if (load == Load.START_UP) {
            return;
        }
        double spent = 0;
        int warmPasses = 0;
        while (spent < (warmPasses < WARM_PASSES ? LONGEST_WARM_UP : 1) * seconds) {
            double took = pass("warm-up");
            if (Double.isNaN(took)) {
                return;
            }
            double rate = count / took;
            warmPasses = rig.wasWarm() ? warmPasses + 1 : 0;
            spent += took;
            // Another size means filling the stream again, so one that is near enough stays.
            if (took < passSeconds / 1.5 || took > passSeconds * 2) {
                long wanted = Math.min((long) (rate * passSeconds), (long) MOST_GROWTH * count);
                count = Math.clamp(wanted, LEAST_IN_A_PASS, load.mostInAPass());
            }
        }
        hasWarmed = warmPasses > 0;
    }

    void measure() throws IOException, InterruptedException {
        double took = pass("round");
        for (int discarded = 0; hasWarmed && !rig.wasWarm() && discarded < MOST_DISCARDED; discarded++) {
            took = pass("round");
        }
        if (!Double.isNaN(took)) {
            figures.add(figure(took));
            figures.sort(null);
        }
    }

    /** NaN if it has failed. */
    double median() {
        return failure.isEmpty() ? Table.median(figures) : Double.NaN;
    }

    String range() {
        return failure.isEmpty() ? Table.number(figures.getFirst()) + " to " + Table.number(figures.getLast()) : "";
    }

    String unit() {
        return load == Load.START_UP ? "ms" : load.isTime() ? "µs" : "msg/s";
    }

    /** Empty if there was none. */
    String failure() {
        return failure;
    }

    /** Returns the seconds that it took, or NaN if this or an earlier one failed. */
    private double pass(String purpose) throws IOException, InterruptedException {
        if (!failure.isEmpty()) {
            return Double.NaN;
        }
        try {
            rig.prepare(load, load.kind == Load.Kind.GROWTH ? stored : count);
            double took = (load == Load.START_UP ? rig.restart() : rig.run(load, count)) / 1e9;
            System.err.printf("%s, %s, %s: %s %s%n", load, system, purpose, Table.number(figure(took)), unit());
            return took;
        } catch (HarnessException e) {
            failure = load + " failed on " + system + ": " + e.getMessage();
            System.err.println(failure);
            rig.close();
            return Double.NaN;
        }
    }

    private double figure(double seconds) {
        return load == Load.START_UP ? seconds * 1e3 : load.isTime() ? seconds * 1e6 / count : count / seconds;
    }
}
