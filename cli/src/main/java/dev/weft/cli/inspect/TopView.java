package dev.weft.cli.inspect;

import static dev.weft.cli.Figures.bytes;
import static dev.weft.cli.Figures.count;
import static dev.weft.cli.Figures.time;

import dev.weft.broker.report.ClientReport;
import dev.weft.broker.report.ConsumerReport;
import dev.weft.broker.report.HoldReport;
import dev.weft.broker.report.LinkReport;
import dev.weft.broker.report.Report;
import dev.weft.broker.report.SubscriptionReport;
import dev.weft.broker.report.Totals;
import dev.weft.broker.report.Unreached;
import dev.weft.cli.Columns;
import dev.weft.cli.Figures;
import dev.weft.cli.inspect.Line.Style;
import dev.weft.fabric.Text;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Lays out a frame for a screen of some size. */
final class TopView {
    private static final DateTimeFormatter CLOCK =
            DateTimeFormatter.ofPattern("HH:mm:ss", Locale.ROOT).withZone(ZoneId.systemDefault());

    private TopView() {}

    static List<Line> lines(Frame frame, int width, int height) {
        List<Line> lines = new ArrayList<>(
                switch (frame) {
                    case Frame.Missing missing -> summary(missing, width);
                    case Frame.Seen seen -> summary(seen);
                });
        lines.replaceAll(line -> new Line(Columns.cut(Text.printable(line.text()), width), line.style()));
        if (frame instanceof Frame.Seen seen) {
            List<Section> sections =
                    List.of(holds(seen.report()), slow(seen), consumers(seen.report()), links(seen), clients(seen));
            lines.addAll(Section.layOut(sections, width, height - lines.size()));
        }
        return lines.subList(0, Math.min(height, lines.size()));
    }

    private static List<Line> summary(Frame.Missing missing, int width) {
        List<Line> lines = new ArrayList<>(List.of(title(missing.time(), "no report, trying again", Style.FAULT)));
        String wrapped = Text.printable(missing.error()).replaceAll("(.{1," + width + "})(?: +|$)", "$1\n");
        wrapped.lines().forEach(text -> lines.add(new Line(text, Style.PLAIN)));
        return lines;
    }

    private static List<Line> summary(Frame.Seen seen) {
        Report report = seen.report();
        Totals totals = report.totals();
        Rates rates = seen.rates();
        String broker = report.name() + " in mesh " + report.mesh() + ", "
                + (report.stopping() ? "stopping" : "up " + Figures.age(report.uptimeNs() / 1_000_000));
        String messages = rates == null
                ? "measuring"
                : "in " + count(rates.messagesIn()) + "/s (" + bytes(rates.bytesIn()) + "/s)   out "
                        + count(rates.messagesOut()) + "/s (" + bytes(rates.bytesOut()) + "/s)";
        String latency = rates == null
                ? "measuring"
                : "p50 " + time(rates.latencyP50Ns()) + "   p99 " + time(rates.latencyP99Ns());
        String lost = "dropped " + growing(totals.dropped(), rates == null ? 0 : rates.dropped())
                + "   unwanted " + growing(totals.unwanted(), rates == null ? 0 : rates.unwanted())
                + "   denied " + growing(totals.denied(), rates == null ? 0 : rates.denied())
                + "   gaps " + count(totals.gaps());
        long percent = 100 * totals.memoryUsedBytes() / Math.max(1, totals.memoryBudgetBytes());
        String memory = bytes((double) totals.memoryUsedBytes()) + " of " + bytes((double) totals.memoryBudgetBytes())
                + " (" + percent + "%)";
        String serving = "clients " + count(totals.clients()) + "   subscriptions " + count(totals.subscriptions())
                + "   peers " + count(totals.peers()) + "   lanes " + count(totals.lanes())
                + (report.consumerCount() == 0 ? "" : "   consumers " + count(report.consumerCount()));
        return List.of(
                title(seen.time(), broker, report.stopping() ? Style.WARNING : Style.TITLE),
                new Line("Messages  " + messages, Style.PLAIN),
                new Line("Latency   " + latency, Style.PLAIN),
                new Line("Memory    " + memory, warnIf(percent >= 80)),
                new Line("Drops     " + lost, warnIf(rates != null && rates.dropped() + rates.denied() > 0)),
                new Line("Serving   " + serving, Style.PLAIN));
    }

    private static Section holds(Report report) {
        var section = new Section("HELD", columns -> columns.text("BY", "ON").figures("FOR"));
        for (HoldReport hold : report.holds()) {
            String held = hold.held().isEmpty() ? "-" : String.join(", ", hold.held());
            section.add(Style.WARNING, held, Holds.holder(hold), hold.pattern(), Figures.age(hold.ageMs()));
        }
        return section;
    }

    private static Section slow(Frame.Seen seen) {
        var holds = new Holds(seen.report());
        var section = new Section(
                "SLOW",
                columns -> columns.text("PATTERN", "KIND").figures("QUEUED").text("STATE"));
        for (SubscriptionReport slow : seen.slow()) {
            section.add(
                    slow.holding() && slow.stalledMs() >= Holds.STALLED_MS ? Style.FAULT : warnIf(slow.holding()),
                    slow.client(),
                    slow.pattern(),
                    slow.kind(),
                    bytes((double) slow.queuedBytes()),
                    holds.state(slow));
        }
        return section.worstFirst();
    }

    private static Section consumers(Report report) {
        var section = new Section(
                "CONSUMER",
                columns ->
                        columns.figures("LAG", "WAITED", "UNACKED", "MEMBERS").text("STATE"));
        for (ConsumerReport each : report.consumers()) {
            section.add(
                    warnIf(!each.keepsUp()),
                    each.fullName(),
                    count(each.lag()),
                    each.waitedMs() < 1000 ? "-" : Figures.age(each.waitedMs()),
                    count(each.unacknowledged()),
                    count(each.members()),
                    each.state());
        }
        return section;
    }

    private static Section links(Frame.Seen seen) {
        var section = new Section(
                "LINK TO", columns -> columns.text("FABRIC", "STATE").figures("IN/s", "OUT/s", "ROUND TRIP", "RESENT"));
        for (Frame.Busy<LinkReport> busy : seen.links()) {
            LinkReport link = busy.row();
            Style working = link.inUse() ? Style.PLAIN : Style.FAINT;
            section.add(
                    link.answering() ? working : Style.FAULT,
                    link.peer(),
                    link.fabric(),
                    LinksCommand.state(link),
                    count(busy.in()),
                    count(busy.out()),
                    time(link.roundTripNs()),
                    count(link.retransmits()));
        }
        for (Unreached address : seen.report().unreached()) {
            section.add(Style.FAULT, address.url(), LinksCommand.fabric(address), LinksCommand.UNREACHABLE);
        }
        return section.worstFirst();
    }

    private static Section clients(Frame.Seen seen) {
        var holds = new Holds(seen.report());
        var section = new Section(
                "CLIENT",
                columns -> columns.text("FABRIC")
                        .figures("IN/s", "OUT/s", "QUEUED")
                        .text("STATE"));
        for (Frame.Busy<ClientReport> busy : seen.clients()) {
            ClientReport client = busy.row();
            String state = holds.state(client);
            section.add(
                    warnIf(!state.equals(Holds.OK)),
                    client.name(),
                    client.fabric(),
                    count(busy.in()),
                    count(busy.out()),
                    bytes((double) client.queuedBytes()),
                    state);
        }
        return section;
    }

    private static Line title(Instant time, String text, Style style) {
        return new Line(CLOCK.format(time) + "  " + text, style);
    }

    private static String growing(long total, double perSecond) {
        return count(total) + (perSecond > 0 ? " (+" + count(perSecond) + "/s)" : "");
    }

    private static Style warnIf(boolean warning) {
        return warning ? Style.WARNING : Style.PLAIN;
    }
}
