package dev.weft.cli.doctor;

import dev.weft.broker.report.HoldReport;
import dev.weft.broker.report.Report;
import dev.weft.broker.report.SubscriptionReport;
import dev.weft.cli.Figures;
import dev.weft.fabric.Text;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Who holds publishers back. */
final class SubscribersCheck {
    static final String NAME = "subscribers";

    /** Longer than a collection or a slow call takes, and well before the default stall limit. */
    private static final long STALLED_MS = 5000;

    private static final int MAX_SHOWN = 10;

    private SubscribersCheck() {}

    static List<Finding> judge(Report report) {
        List<Finding> all = Stream.concat(
                        report.subscriptions().stream()
                                .filter(SubscriptionReport::holding)
                                .sorted(Comparator.comparingLong(SubscriptionReport::stalledMs)
                                        .reversed())
                                .map(subscription -> holding(subscription, report)),
                        report.holds().stream().flatMap(SubscribersCheck::fromAfar))
                .toList();
        if (all.isEmpty()) {
            String count = Words.count(report.totals().subscriptions(), "subscription");
            return List.of(Finding.ok(NAME, "The broker has " + count + ", and holds no publisher."));
        }
        if (all.size() <= MAX_SHOWN) {
            return all;
        }
        Finding rest = Finding.warning(
                NAME,
                all.size() - MAX_SHOWN + " more hold publishers.",
                "See 'weft subscriptions' and 'weft links' for them all.");
        return Stream.concat(all.stream().limit(MAX_SHOWN), Stream.of(rest)).toList();
    }

    private static Finding holding(SubscriptionReport subscription, Report report) {
        String holds =
                Text.quoted(subscription.client()) + " holds the publishers of " + Text.quoted(subscription.pattern());
        if (subscription.stalledMs() >= STALLED_MS) {
            return Finding.failure(
                    NAME,
                    holds + ", and has taken nothing for " + Figures.age(subscription.stalledMs()) + ".",
                    "Unblock or restart that service. The broker ends its subscription at the stall limit.");
        }
        boolean isNats = report.clients().stream()
                .anyMatch(client -> client.id().equals(subscription.clientId())
                        && client.fabric().equals("nats"));
        String otherwise = isNats
                ? "give it 'hold: false', which closes it instead."
                : "let it drop messages (overflow drop-oldest or latest).";
        return Finding.warning(
                NAME,
                holds + ", with " + Figures.bytes((double) subscription.queuedBytes()) + " waiting.",
                subscription.kind().equals("hold")
                        ? "Speed it up, share its work in a group, or " + otherwise
                        : "Speed it up, or run more instances of it.");
    }

    private static Stream<Finding> fromAfar(HoldReport hold) {
        String peer = Text.quoted(hold.holder());
        String holds = " holds the publishers of " + Text.quoted(hold.pattern()) + ".";
        return switch (hold.cause()) {
            case "peer" ->
                Stream.of(Finding.warning(
                        NAME, "A subscriber on " + peer + holds, "Run 'weft doctor' there to see which."));
            case "link" ->
                Stream.of(Finding.warning(
                        NAME,
                        "The full link to " + peer + holds,
                        "Send less that way, or make the link faster: Open-MX, and an MTU of 9000."));
            default -> Stream.empty();
        };
    }
}
