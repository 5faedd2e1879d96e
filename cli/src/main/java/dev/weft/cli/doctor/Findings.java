package dev.weft.cli.doctor;

import com.grack.nanojson.JsonObject;
import dev.weft.cli.JsonLine;
import dev.weft.cli.doctor.Finding.Status;
import dev.weft.fabric.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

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
        return JsonLine.of(all.stream()
                        .map(finding -> JsonObject.builder()
                                .value("check", finding.check())
                                .value("status", finding.status().label())
                                .value("detail", finding.detail())
                                .value("fix", orNull(finding.fix()))
                                .value("command", orNull(finding.command()))
                                .done())
                        .toList())
                + "\n";
    }

    String summary() {
        return Words.count(count(Status.FAILURE), "failure") + ", " + Words.count(count(Status.WARNING), "warning")
                + ".";
    }

    private static @Nullable String orNull(String text) {
        return text.isEmpty() ? null : text;
    }
}
