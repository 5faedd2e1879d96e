package dev.weft.cli.kv;

import dev.weft.cli.BodyFormat;
import dev.weft.cli.CommandException;
import dev.weft.cli.OutputOptions;
import dev.weft.cli.Printer;
import dev.weft.cli.stream.Connection;
import dev.weft.client.stream.KeyValueEntry;
import dev.weft.fabric.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import reactor.core.publisher.Mono;

@Command(name = "get", description = "Write a key's value, and with --json its revision. Fails if there is none.")
final class GetCommand implements Runnable {
    @Mixin
    private Bucket bucket = new Bucket();

    @Parameters(index = "1", paramLabel = "KEY", description = "Like users.42.name.")
    private String key = "";

    @Mixin
    private OutputOptions output = new OutputOptions();

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {

        BodyFormat format = output.format();
        KeyValueEntry entry = connection.ask(streams -> bucket.in(streams)
                .get(key)
                .switchIfEmpty(Mono.error(() -> CommandException.failure(
                        "The key " + Text.quoted(key) + " has no value. Set one with 'weft kv put'."))));
        try (var printer = new Printer<KeyValueEntry>(format::render, format.endsWithNewline(), false)) {
            Mono.just(entry).subscribe(printer);
        }
    }
}
