package dev.weft.broker.report;

import dev.weft.fabric.Internal;
import java.util.List;

/**
 * A broker at one moment. Each list has {@value #MAX_ROWS} rows at most.
 *
 * @param uptimeNs by the broker's monotonic clock, for turning two reports into rates
 * @param stopping whether it is moving its clients away in order to stop
 * @param clients those with the most waiting first
 * @param subscriptions those with the most waiting first
 * @param links one for each link to a peer, in use or standing by
 * @param unreached addresses of peers that it dials in vain
 * @param consumers the worst first: those of the streams that it serves, and those elsewhere that do not keep up and have a member here
 * @param consumerCount how many those are, listed or not
 */
@Internal
public record Report(
        String name,
        String mesh,
        long uptimeNs,
        boolean stopping,
        Totals totals,
        Latencies latencies,
        List<ClientReport> clients,
        List<SubscriptionReport> subscriptions,
        List<HoldReport> holds,
        List<LinkReport> links,
        List<Unreached> unreached,
        List<ConsumerReport> consumers,
        int consumerCount) {
    /** The limit of each list. */
    public static final int MAX_ROWS = 1000;

    /** In ASCII, with the records' components as keys. */
    public String toJson() {
        return ReportJson.of(this);
    }
}
