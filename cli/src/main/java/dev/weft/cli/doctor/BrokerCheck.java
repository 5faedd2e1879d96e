package dev.weft.cli.doctor;

import dev.weft.broker.report.Report;
import dev.weft.broker.report.Totals;
import dev.weft.cli.Figures;
import dev.weft.fabric.Text;

/** Whether a broker answers, and has room. */
final class BrokerCheck {
    static final String NAME = "broker";

    private static final double NEARLY_FULL = 0.9;

    private BrokerCheck() {}

    /** A broker is expected where a URL was named. Otherwise it may be yet to start. */
    static Finding judge(Visit visit, boolean expected) {
        Report report = visit.report();
        if (report != null) {
            return judge(report, visit.urls());
        }
        return switch (visit.outcome()) {
            case DENIED ->
                Finding.warning(
                        NAME,
                        "A broker answers at " + visit.urls() + ", and gives no report. " + visit.error(),
                        "Give this identity 'inspect: true' in the broker's permissions, or run this as one that has it.");
            case ABSENT ->
                expected
                        ? Finding.ofError(NAME, visit.error())
                        : Finding.notChecked(NAME, "None is running at " + visit.urls() + ".");
            default -> Finding.ofError(NAME, visit.error());
        };
    }

    private static Finding judge(Report report, String urls) {
        String broker = Text.quoted(report.name()) + " at " + urls;
        Totals totals = report.totals();
        if (report.stopping()) {
            return Finding.warning(NAME, broker + " is stopping.", "Start it again, and check then.");
        }
        if (totals.memoryUsedBytes() > NEARLY_FULL * totals.memoryBudgetBytes()) {
            return Finding.warning(
                    NAME,
                    "%s has used %s of its memory budget of %s."
                            .formatted(
                                    broker, Words.mib(totals.memoryUsedBytes()), Words.mib(totals.memoryBudgetBytes())),
                    "Speed up the slow subscribers that 'weft subscriptions' lists, or raise memory-budget.");
        }
        return Finding.ok(
                NAME,
                "%s has run for %s, and has %s."
                        .formatted(
                                broker,
                                Figures.age(report.uptimeNs() / 1_000_000),
                                Words.count(totals.clients() - 1L, "other client")));
    }
}
