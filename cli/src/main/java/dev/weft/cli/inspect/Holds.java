package dev.weft.cli.inspect;

import dev.weft.broker.report.ClientReport;
import dev.weft.broker.report.HoldReport;
import dev.weft.broker.report.LinkReport;
import dev.weft.broker.report.Report;
import dev.weft.broker.report.SubscriptionReport;
import dev.weft.cli.Figures;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Works out from a report who is slow and who is held by whom, and puts it in words. */
record Holds(Report report) {
    static final String OK = "ok";
    static final long STALLED_MS = 1000;

    static String holder(HoldReport hold) {
        return switch (hold.cause()) {
            case "subscriber" -> hold.holder();
            case "link" -> "the full link to " + hold.holder();
            default -> hold.cause() + " " + hold.holder();
        };
    }

    /** The patterns on which it is slow. */
    List<String> slowOn(ClientReport client) {
        return report.subscriptions().stream()
                .filter(subscription -> subscription.clientId().equals(client.id()) && subscription.slow())
                .map(SubscriptionReport::pattern)
                .distinct()
                .toList();
    }

    /** The holds that name it. Names are all that a hold has, so clients that share one cannot be told apart. */
    List<HoldReport> on(ClientReport client) {
        return report.holds().stream()
                .filter(hold -> hold.held().contains(client.name()))
                .toList();
    }

    /** The clients and peers that it holds. */
    List<String> heldBy(SubscriptionReport subscription) {
        return held(report.holds().stream()
                .filter(hold -> subscription.holding() && hold.pattern().equals(subscription.pattern()))
                .filter(hold -> switch (hold.cause()) {
                    case "subscriber" -> hold.holder().equals(subscription.client());
                    case "group" ->
                        subscription.group().isEmpty() || hold.holder().equals(subscription.group());
                    default -> false;
                }));
    }

    /** The clients that are held for its peer, or because it is full. */
    List<String> heldBy(LinkReport link) {
        return held(report.holds().stream()
                .filter(hold -> link.inUse() && hold.holder().equals(link.peer()))
                .filter(hold -> hold.cause().equals("peer") || hold.cause().equals("link")));
    }

    String state(ClientReport client) {
        List<String> states = new ArrayList<>();
        List<String> patterns = slowOn(client);
        if (!patterns.isEmpty()) {
            states.add("slow on " + String.join(", ", patterns));
        }
        on(client).forEach(hold -> states.add("held by " + holder(hold) + " on " + hold.pattern()));
        return states.isEmpty() ? OK : String.join("; ", states);
    }

    String state(SubscriptionReport subscription) {
        if (!subscription.holding()) {
            return subscription.slow() ? "slow" : OK;
        }
        List<String> held = heldBy(subscription);
        return (subscription.stalledMs() < STALLED_MS ? "slow" : "stalled " + Figures.age(subscription.stalledMs()))
                + ", holds " + (held.isEmpty() ? "its publishers" : String.join(", ", held));
    }

    private static List<String> held(Stream<HoldReport> holds) {
        return holds.flatMap(hold -> hold.held().stream()).distinct().toList();
    }
}
