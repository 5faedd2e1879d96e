package dev.weft.cli.inspect;

import com.grack.nanojson.JsonObject;
import dev.weft.broker.report.ClientReport;
import dev.weft.broker.report.Report;
import dev.weft.cli.Columns;
import dev.weft.cli.Figures;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;

/** {@code weft clients}. */
@Command(name = "clients", description = "List the broker's clients: who is slow or behind, and who is held by whom.")
public final class ClientsCommand extends ListCommand {
    @Override
    Columns table(Report report) {
        var holds = new Holds(report);
        var table = new Columns()
                .text("NAME", "IDENTITY", "FABRIC")
                .figures("SUBS", "IN", "OUT", "QUEUED", "DENIED", "ROUND TRIP")
                .text("ID", "STATE");
        for (ClientReport client : report.clients()) {
            table.add(
                    client.name(),
                    client.identity(),
                    client.fabric(),
                    Figures.count(client.subscriptions()),
                    Figures.count(client.messagesIn()),
                    Figures.count(client.messagesOut()),
                    Figures.bytes((double) client.queuedBytes()),
                    Figures.count(client.denied()),
                    Figures.time(client.roundTripNs()),
                    client.id(),
                    holds.state(client));
        }
        return table;
    }

    @Override
    List<JsonObject> objects(Report report) {
        var holds = new Holds(report);
        return report.clients().stream()
                .map(client -> Reports.object(client)
                        .value("slowOn", holds.slowOn(client))
                        .value("heldBy", holds.on(client))
                        .value(
                                "behindOn",
                                holds.laggingWith(client).stream()
                                        .map(each -> Map.of(
                                                "stream",
                                                each.stream(),
                                                "consumer",
                                                each.name(),
                                                "state",
                                                each.state(),
                                                "lag",
                                                each.lag()))
                                        .toList())
                        .done())
                .toList();
    }

    @Override
    Optional<String> cut(Report report) {
        return cut(report.clients(), report.totals().clients(), "clients");
    }
}
