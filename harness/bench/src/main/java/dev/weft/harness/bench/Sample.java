package dev.weft.harness.bench;

import java.util.Map;

/**
 * One run that passed its checks. All but the tally is sampled from outside during the timed part.
 *
 * @param tally what the workers counted
 * @param cpuShares of a core, by process: the sender, each server, the receiver
 * @param compilerShare of a core that all JIT compilers took, with the lead-in
 * @param brokerBytesPerSecond allocated by Weft's brokers together, or NaN if it started none
 */
public record Sample(Tally tally, Map<String, Double> cpuShares, double compilerShare, double brokerBytesPerSecond) {
    /** A message to several subscribers counts once, and so does a round trip. */
    public double perSecond() {
        return tally.perSecond();
    }

    public double percentileNs(double percent) {
        return (double) tally.trips().getValueAtPercentile(percent);
    }

    public double cpuNsPerMessage() {
        return 1e9 * cpuShares.values().stream().mapToDouble(share -> share).sum() / perSecond();
    }

    public double brokerBytesPerMessage() {
        return brokerBytesPerSecond / perSecond();
    }
}
