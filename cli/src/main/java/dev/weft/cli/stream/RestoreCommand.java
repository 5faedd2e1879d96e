package dev.weft.cli.stream;

import dev.weft.cli.Usage;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "restore", description = "Make a stream again from its backup.")
final class RestoreCommand implements Runnable {
    @Parameters(paramLabel = "FILE", description = "What 'weft stream backup' has written.")
    private Path file = Path.of("");

    @Option(names = "--replicas", paramLabel = "N", description = "Default: as many as it had.")
    private @Nullable Integer replicas;

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {
        Integer count = replicas;
        connection.order(streams -> streams.restore(
                        file, spec -> count == null ? spec : Usage.checked(() -> spec.withReplicas(count)))
                .map(info -> "Restored the stream " + info.spec().name() + ". Messages: " + info.messages() + "."));
    }
}
