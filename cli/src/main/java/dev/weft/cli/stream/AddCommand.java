package dev.weft.cli.stream;

import dev.weft.cli.Usage;
import dev.weft.client.stream.StreamSpec;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "add",
        description =
                "Make a stream, unless it exists with the same settings. By default it has one replica and no limits.")
final class AddCommand implements Runnable {

    @Parameters(paramLabel = "NAME", description = "Up to 64 letters, digits, _ and -.")
    private String name = "";

    @Option(
            names = "--subjects",
            required = true,
            split = ",",
            paramLabel = "PATTERN",
            description = "What it captures, like 'orders.>'. Repeatable.")
    private List<String> subjects = new ArrayList<>();

    @Mixin
    private Keeping keeping = new Keeping();

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {
        StreamSpec spec = keeping.applyTo(Usage.checked(() -> StreamSpec.of(name, subjects.toArray(String[]::new))));
        connection.add(spec, "stream " + name);
    }
}
