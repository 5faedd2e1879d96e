package dev.weft.cli.kv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.cli.Lifetime;
import dev.weft.cli.Printer;
import dev.weft.cli.stream.Connection;
import dev.weft.client.Weft;
import dev.weft.fabric.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "keys", description = "Write the keys that have a value, one a line.")
final class KeysCommand implements Runnable {
    @Mixin
    private Bucket bucket = new Bucket();

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "PATTERN",
            description = "Only the keys that match, like 'users.*.name'.")
    private String pattern = ">";

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {

        try (Weft weft = connection.open();
                var printer = new Printer<String>(key -> Text.printable(key).getBytes(UTF_8), true, false)) {
            bucket.in(weft.streams()).keys(pattern).subscribe(printer);
            Lifetime.join(printer.ended());
        }
    }
}
