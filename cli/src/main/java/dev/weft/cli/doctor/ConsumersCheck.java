package dev.weft.cli.doctor;

import dev.weft.broker.report.ConsumerReport;
import dev.weft.broker.report.Report;
import dev.weft.cli.Figures;
import dev.weft.fabric.Text;
import dev.weft.protocol.stream.ConsumerFacts;
import java.util.ArrayList;
import java.util.List;

/** Which consumers of streams do not keep up. */
final class ConsumersCheck {
    static final String NAME = "consumers";

    private static final int MAX_SHOWN = 10;

    private ConsumersCheck() {}

    /** It says nothing of a broker that knows of no consumer. */
    static List<Finding> judge(Report report) {
        List<ConsumerReport> lagging =
                report.consumers().stream().filter(each -> !each.keepsUp()).toList();
        if (lagging.isEmpty()) {
            return report.consumerCount() == 0
                    ? List.of()
                    : List.of(Finding.ok(
                            NAME,
                            "The broker has " + Words.count(report.consumerCount(), "consumer")
                                    + ", and none is behind."));
        }
        var findings = new ArrayList<>(
                lagging.stream().limit(MAX_SHOWN).map(ConsumersCheck::lagging).toList());
        if (lagging.size() > MAX_SHOWN) {
            findings.add(Finding.warning(
                    NAME,
                    (lagging.size() == Report.MAX_ROWS ? "At least " : "") + (lagging.size() - MAX_SHOWN)
                            + " more do not keep up.",
                    "See 'weft top' and 'weft stream consumers' for them."));
        }
        return findings;
    }

    private static Finding lagging(ConsumerReport consumer) {
        String detail = "The consumer " + Text.quoted(consumer.name()) + " of the stream "
                + Text.quoted(consumer.stream()) + " is " + Figures.count(consumer.lag()) + " behind";
        return switch (consumer.state()) {
            case ConsumerFacts.PAUSED ->
                Finding.warning(NAME, detail + ", and paused.", "Resume it once the reason for the pause is gone.")
                        .by("weft stream resume " + Words.shell(consumer.stream()) + " "
                                + Words.shell(consumer.name()));
            case ConsumerFacts.UNATTENDED ->
                Finding.warning(
                        NAME,
                        detail + ", and has no members.",
                        "Start its service, or remove a consumer that is no longer used with 'weft stream remove --consumer'.");
            default ->
                Finding.warning(
                        NAME,
                        detail
                                + (consumer.waitedMs() < 1000
                                        ? "."
                                        : ", and a message has waited " + Figures.age(consumer.waitedMs())
                                                + " or more."),
                        "Speed it up or run more members. If it does not move, look in their logs for a message that keeps failing.");
        };
    }
}
