package dev.weft.broker.report;

import dev.weft.fabric.Internal;
import dev.weft.protocol.stream.ConsumerFacts;
import java.util.Comparator;
import java.util.List;

/**
 * A consumer of a stream.
 *
 * @param state as in {@link ConsumerFacts#state}
 * @param lag how many messages it is not done with
 * @param unacknowledged how many of those have been delivered
 * @param waitedMs how long the oldest of them has waited, at least
 * @param clientIds of its members, as in {@link ClientReport#id}
 */
@Internal
public record ConsumerReport(
        String stream,
        String name,
        String state,
        long lag,
        int unacknowledged,
        long waitedMs,
        int members,
        List<String> clientIds) {

    private static final List<String> STATES =
            List.of(ConsumerFacts.BEHIND, ConsumerFacts.UNATTENDED, ConsumerFacts.PAUSED, ConsumerFacts.OK);

    /** By state, so that many abandoned consumers cannot hide one that is at work and behind, and then by lag. */
    public static final Comparator<ConsumerReport> WORST_FIRST = Comparator.comparingInt(
                    (ConsumerReport each) -> STATES.indexOf(each.state))
            .thenComparingLong(each -> -each.lag);

    public boolean keepsUp() {
        return state.equals(ConsumerFacts.OK);
    }

    public String fullName() {
        return stream + "/" + name;
    }
}
