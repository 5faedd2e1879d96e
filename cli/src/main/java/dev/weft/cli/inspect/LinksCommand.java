package dev.weft.cli.inspect;

import com.grack.nanojson.JsonObject;
import dev.weft.broker.report.LinkReport;
import dev.weft.broker.report.Report;
import dev.weft.broker.report.Unreached;
import dev.weft.cli.Columns;
import dev.weft.cli.Figures;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

/** {@code weft links}. */
@Command(name = "links", description = "List the broker's links to its peers, and the addresses that it cannot reach.")
public final class LinksCommand extends ListCommand {
    static final String UNREACHABLE = "unreachable";

    static String state(LinkReport link) {
        if (!link.answering()) {
            return "silent";
        }
        return link.inUse() ? "in use" : "standing by";
    }

    /** By peer, and the one in use first. */
    static List<LinkReport> sorted(Report report) {
        return report.links().stream()
                .sorted(Comparator.comparing(LinkReport::peer).thenComparing(link -> !link.inUse()))
                .toList();
    }

    static String fabric(Unreached address) {
        return address.url().replaceFirst("(?s):.*", "");
    }

    @Override
    Columns table(Report report) {
        var holds = new Holds(report);
        var table = new Columns()
                .text("PEER", "FABRIC", "ADDRESS", "STATE")
                .figures("ROUND TRIP", "RESENT", "WINDOW", "UNACKED", "FAILOVERS")
                .text("WHY");
        for (LinkReport link : sorted(report)) {
            List<String> held = holds.heldBy(link);
            table.add(
                    link.peer(),
                    link.fabric(),
                    link.address(),
                    state(link) + (held.isEmpty() ? "" : ", holds " + String.join(", ", held)),
                    Figures.time(link.roundTripNs()),
                    Figures.count(link.retransmits()),
                    Figures.bytes((double) link.windowBytes()),
                    link.inUse() ? Figures.bytes((double) link.unacknowledgedBytes()) : "-",
                    link.inUse() ? Figures.count(link.failovers()) : "-",
                    link.inUse() ? link.why() : "");
        }
        for (Unreached address : report.unreached()) {
            table.add("-", fabric(address), address.url(), UNREACHABLE, "-", "-", "-", "-", "-", address.reason());
        }
        return table;
    }

    @Override
    List<JsonObject> objects(Report report) {
        var holds = new Holds(report);
        return Stream.concat(
                        sorted(report).stream()
                                .map(link -> Reports.object(link)
                                        .value("state", state(link))
                                        .value("held", holds.heldBy(link))
                                        .done()),
                        report.unreached().stream()
                                .map(address -> JsonObject.builder()
                                        .nul("peer")
                                        .value("fabric", fabric(address))
                                        .value("address", address.url())
                                        .value("inUse", false)
                                        .value("why", address.reason())
                                        .value("state", UNREACHABLE)
                                        .done()))
                .toList();
    }

    @Override
    Optional<String> cut(Report report) {
        return Math.max(report.links().size(), report.unreached().size()) < Report.MAX_ROWS
                ? Optional.empty()
                : Optional.of("The list has reached its limit of " + Figures.count(Report.MAX_ROWS)
                        + " links or addresses, so there may be more.");
    }
}
