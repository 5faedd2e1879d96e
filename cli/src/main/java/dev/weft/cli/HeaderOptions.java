package dev.weft.cli;

import dev.weft.client.Payload;
import dev.weft.fabric.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import picocli.CommandLine.Option;

/** The headers of what a command sends. */
final class HeaderOptions {
    private static final Pattern FORM = Pattern.compile("([^=:]*)(?:=|: ?)(.*)", Pattern.DOTALL);

    @Option(
            names = {"--header", "-H"},
            paramLabel = "NAME=VALUE",
            description = "Set a header; NAME:VALUE works too. Repeatable.")
    private List<String> given = new ArrayList<>();

    /** Checked, and in the order given. */
    Map<String, String> headers() {
        return parse(given);
    }

    static Map<String, String> parse(List<String> texts) {
        Map<String, String> headers = new LinkedHashMap<>();
        for (String text : texts) {
            var form = FORM.matcher(text);
            if (!form.matches()) {
                throw CommandException.usage("The header " + Text.quoted(text) + " has no value. Write NAME=VALUE.");
            }
            if (headers.put(form.group(1), form.group(2)) != null) {
                throw CommandException.usage("The header " + Text.quoted(form.group(1)) + " is set twice. Keep one.");
            }
        }
        return Usage.checked(() -> Payload.of("").withHeaders(headers)).headers();
    }
}
