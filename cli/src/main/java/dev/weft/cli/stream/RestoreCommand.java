package dev.weft.cli.stream;

import dev.weft.cli.Usage;
import dev.weft.client.stream.StreamSpec;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "restore",
        description = "Make a stream again from its backup, by default with the settings that it had.")
final class RestoreCommand implements Runnable {
    @Parameters(paramLabel = "FILE", description = "What 'weft stream backup' has written.")
    private Path file = Path.of("");

    @Option(names = "--as", paramLabel = "NAME", description = "Another name for it.")
    private @Nullable String name;

    @Option(
            names = "--subjects",
            split = ",",
            paramLabel = "PATTERN",
            description = "What it captures from now on. Repeatable.")
    private List<String> subjects = new ArrayList<>();

    @Mixin
    private Keeping keeping = new Keeping();

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {
        connection.order(streams -> streams.restore(file, spec -> keeping.applyTo(changed(spec)))
                .map(info -> "Restored the stream " + info.spec().name() + ". Messages: " + info.messages() + "."));
    }

    private StreamSpec changed(StreamSpec spec) {
        return Usage.checked(() -> spec.withName(Objects.requireNonNullElse(name, spec.name()))
                .withSubjects(subjects.isEmpty() ? spec.subjects() : subjects));
    }
}
