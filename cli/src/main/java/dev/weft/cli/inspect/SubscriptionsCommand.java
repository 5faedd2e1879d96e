package dev.weft.cli.inspect;

import com.grack.nanojson.JsonObject;
import dev.weft.broker.report.Report;
import dev.weft.broker.report.SubscriptionReport;
import dev.weft.cli.Columns;
import dev.weft.cli.Figures;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;

/** {@code weft subscriptions}. */
@Command(
        name = "subscriptions",
        description = "List the subscriptions of the broker's clients, the longest queue first.")
public final class SubscriptionsCommand extends ListCommand {
    @Override
    Columns table(Report report) {
        var holds = new Holds(report);
        var table = new Columns()
                .text("CLIENT", "PATTERN", "KIND")
                .figures("DELIVERED", "QUEUED")
                .text("STATE");
        for (SubscriptionReport subscription : report.subscriptions()) {
            table.add(
                    subscription.client(),
                    subscription.pattern(),
                    subscription.kind().equals("group") ? "group " + subscription.group() : subscription.kind(),
                    Figures.count(subscription.delivered()),
                    Figures.bytes((double) subscription.queuedBytes()),
                    holds.state(subscription));
        }
        return table;
    }

    @Override
    List<JsonObject> objects(Report report) {
        var holds = new Holds(report);
        return report.subscriptions().stream()
                .map(subscription -> Reports.object(subscription)
                        .value("slow", subscription.slow())
                        .value("held", holds.heldBy(subscription))
                        .done())
                .toList();
    }

    @Override
    Optional<String> cut(Report report) {
        return cut(report.subscriptions(), report.totals().subscriptions(), "subscriptions");
    }
}
