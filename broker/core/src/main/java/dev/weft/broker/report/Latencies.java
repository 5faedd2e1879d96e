package dev.weft.broker.report;

import dev.weft.fabric.Internal;
import java.util.List;

/**
 * A histogram of sampled delivery times. The difference of two describes the time between them.
 *
 * @param upToNs the buckets' upper bounds, rising, and the same in every report. The last bucket has all longer times too
 * @param counts the samples in each bucket alone
 */
@Internal
public record Latencies(List<Long> upToNs, List<Long> counts) {}
