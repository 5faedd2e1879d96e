package dev.weft.harness.bench;

import java.io.IOException;
import java.util.Optional;

/** Discards runs in which the JIT compilers were busy. */
final class WarmUp {
    /** The end of a first run takes branches that the compiler had left out, so the second is not warm either. */
    private static final int COLD_RUNS = 2;

    private WarmUp() {}

    @FunctionalInterface
    interface Run {
        Sample make() throws IOException, InterruptedException;
    }

    /**
     * Is empty if no run is warm.
     *
     * @param cold whether the processes have yet to run this code
     */
    static Optional<Sample> firstWarm(Run run, boolean cold, int maxDiscarded)
            throws IOException, InterruptedException {
        int least = cold ? Math.min(COLD_RUNS, maxDiscarded) : 0;
        for (int discarded = 0; discarded <= maxDiscarded; discarded++) {
            Sample sample = run.make();
            if (sample.compilerShare() < CpuTime.QUIET_COMPILERS && discarded >= least) {
                return Optional.of(sample);
            }
        }
        return Optional.empty();
    }
}
