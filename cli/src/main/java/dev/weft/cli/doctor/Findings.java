package dev.weft.cli.doctor;

import static java.util.stream.Collectors.joining;

import dev.weft.cli.Json;
import dev.weft.cli.doctor.Finding.Status;
import dev.weft.fabric.Text;
import java.util.List;

/** All that was found, for people or for programs. */
record Findings(List<Finding> all) {
    private static final String LINE = "%-11s  %-13s  %s\n";

    long count(Status status) {
        return all.stream().filter(finding -> finding.status() == status).count();
    }

    String text() {
        var out = new StringBuilder();
        for (Finding finding : all) {
            out.append(LINE.formatted(finding.status().label(), finding.check(), Text.printable(finding.detail())));
            if (!finding.fix().isEmpty()) {
                out.append(LINE.formatted("", "", "Fix: " + Text.printable(finding.fix())));
            }
            if (!finding.command().isEmpty()) {
                out.append(LINE.formatted("", "", "  " + Text.printable(finding.command())));
            }
        }
        return out.toString();
    }

    String json() {
        return all.stream()
                .map(finding -> "{\"check\":" + Json.string(finding.check())
                        + ",\"status\":" + Json.string(finding.status().label())
                        + ",\"detail\":" + Json.string(finding.detail())
                        + ",\"fix\":" + stringOrNull(finding.fix())
                        + ",\"command\":" + stringOrNull(finding.command()) + "}")
                .collect(joining(",", "[", "]\n"));
    }

    String summary() {
        return Words.count(count(Status.FAILURE), "failure") + ", " + Words.count(count(Status.WARNING), "warning")
                + ".";
    }

    private static String stringOrNull(String text) {
        return text.isEmpty() ? "null" : Json.string(text);
    }
}
