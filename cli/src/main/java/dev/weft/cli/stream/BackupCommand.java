package dev.weft.cli.stream;

import dev.weft.cli.CommandException;
import dev.weft.cli.Notices;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "backup", description = "Write a stream's settings, messages and consumers' positions to a file.")
final class BackupCommand implements Runnable {
    @Parameters(index = "0", paramLabel = "NAME", description = "The stream.")
    private String name = "";

    @Parameters(
            index = "1",
            paramLabel = "FILE",
            description = "A new file. If the backup is cut off, the same command goes on where it was.")
    private Path file = Path.of("");

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {
        var damages = new AtomicLong();
        connection.order(streams -> streams.backup(name, file, damage -> {
                    damages.incrementAndGet();
                    Notices.print("Passing over damage. " + damage.getMessage());
                })
                .map(count -> "Messages in the backup: " + count + "."));
        if (damages.get() > 0) {
            throw CommandException.failure(
                    "The backup is written and can be restored, but lacks what is named above. Keep an older one too.");
        }
    }
}
