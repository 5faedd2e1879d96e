package dev.weft.cli.stream;

import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "backup", description = "Write a stream's settings, messages and consumers' positions to a file.")
final class BackupCommand implements Runnable {
    @Parameters(index = "0", paramLabel = "NAME", description = "The stream.")
    private String name = "";

    @Parameters(index = "1", paramLabel = "FILE", description = "A new file.")
    private Path file = Path.of("");

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {
        connection.order(streams -> streams.backup(name, file).map(count -> "Messages in the backup: " + count + "."));
    }
}
