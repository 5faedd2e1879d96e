package dev.weft.cli.kv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.cli.BodyFormat;
import dev.weft.cli.Lifetime;
import dev.weft.cli.Printer;
import dev.weft.client.stream.KeyValueEntry;
import dev.weft.fabric.Text;
import picocli.CommandLine.Option;
import reactor.core.publisher.Flux;

/** Writes the changes of keys for {@code history} and {@code watch}. */
final class Changes {
    @Option(names = "--json", description = "Write an object a line: key, revision, time, deleted, and text or base64.")
    private boolean json;

    void print(Flux<KeyValueEntry> entries) {
        try (var printer =
                new Printer<KeyValueEntry>(json ? BodyFormat.JSON_LINE::render : Changes::line, true, false)) {
            entries.subscribe(printer);
            Lifetime.join(printer.ended());
        }
    }

    /** It is escaped in a pipe too, so that no value can pass for another line. */
    private static byte[] line(KeyValueEntry entry) {
        String change = entry.isDeleted() ? "delete " + entry.key() : "put " + entry.key() + " " + entry.text();
        return Text.printable(entry.revision() + " " + change).getBytes(UTF_8);
    }
}
