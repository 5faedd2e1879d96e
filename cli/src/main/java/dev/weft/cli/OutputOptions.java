package dev.weft.cli;

import picocli.CommandLine.Option;

/** The options of every command that writes messages. */
public final class OutputOptions {
    @Option(names = "--raw", description = "Write the bodies alone, and unescaped even to a terminal.")
    private boolean raw;

    @Option(names = "--json", description = "Write an object a line: subject, size, headers, and text or base64.")
    private boolean json;

    public BodyFormat format() {
        Usage.notBoth(raw && json, "--raw", "--json");
        if (json) {
            return BodyFormat.JSON_LINE;
        }
        if (raw) {
            return BodyFormat.RAW;
        }
        return Terminal.isStandardOutput() ? BodyFormat.PRINTABLE_LINE : BodyFormat.LINE;
    }
}
