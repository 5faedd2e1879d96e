package dev.weft.cli.inspect;

import dev.weft.broker.report.ClientReport;
import dev.weft.broker.report.ConsumerReport;
import dev.weft.broker.report.HoldReport;
import dev.weft.broker.report.LinkReport;
import dev.weft.broker.report.Report;
import dev.weft.broker.report.SubscriptionReport;
import dev.weft.cli.Figures;
import dev.weft.protocol.stream.ConsumerFacts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Works out from a report who is slow and who is held by whom, and puts it in words. */
final class Holds {
    static final String OK = "ok";
    static final long STALLED_MS = 1000;

    private static final int MAX_CONSUMERS_NAMED = 3;

    private final Report report;
    private final Map<String, List<ConsumerReport>> lagging = new HashMap<>();

    Holds(Report report) {
        this.report = report;
        for (ConsumerReport consumer : report.consumers()) {
            if (!consumer.keepsUp()) {
                consumer.clientIds()
                        .forEach(id -> lagging.computeIfAbsent(id, _ -> new ArrayList<>())
                                .add(consumer));
            }
        }
    }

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

    /** The consumers that it is a member of, and that do not keep up. */
    List<ConsumerReport> laggingWith(ClientReport client) {
        return lagging.getOrDefault(client.id(), List.of());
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
        List<ConsumerReport> lagging = laggingWith(client);
        lagging.stream()
                .limit(MAX_CONSUMERS_NAMED)
                .forEach(each -> states.add(Figures.count(each.lag()) + " behind on " + each.fullName()
                        + (each.state().equals(ConsumerFacts.PAUSED) ? ", which is paused" : "")));
        if (lagging.size() > MAX_CONSUMERS_NAMED) {
            states.add("and on " + Figures.count(lagging.size() - MAX_CONSUMERS_NAMED) + " more");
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
