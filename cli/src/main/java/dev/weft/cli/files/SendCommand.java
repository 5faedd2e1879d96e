package dev.weft.cli.files;

import dev.weft.cli.CommandException;
import dev.weft.cli.TimeConverter;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "send", description = "Copy a file of any size to every 'weft receive' that joins, on any host.")
public final class SendCommand implements Runnable {
    @Parameters(paramLabel = "FILE", description = "A regular file.")
    private Path file = Path.of("");

    @Option(names = "--as", paramLabel = "NAME", description = "The name of the copies. Default: the file's own.")
    private @Nullable String as;

    @Option(names = "--receivers", paramLabel = "N", description = "Begin only when this many have joined. Default: 1.")
    private int receivers = 1;

    @Option(
            names = "--wait",
            paramLabel = "TIME",
            converter = TimeConverter.class,
            description = "Fail if they have not joined by then. Default: 10s.")
    private Duration wait = Duration.ofSeconds(10);

    @Mixin
    private Meeting meeting = new Meeting();

    @Override
    public void run() {
        if (receivers < 1 || receivers > Roster.MAX_RECEIVERS) {
            throw CommandException.usage("--receivers is " + receivers + ". Give 1 to " + Roster.MAX_RECEIVERS + ".");
        }
        try (var original = new Original(file)) {
            String name = as == null ? String.valueOf(file.getFileName()) : as;
            String fault = FileNames.fault(name);
            if (fault != null) {
                throw CommandException.usage(fault);
            }
            meeting.attend(weft -> {
                try (var sending = new Sending(weft, meeting, original, name)) {
                    sending.gather(receivers, wait);
                    System.out.println(sending.send() + "  " + name);
                }
            });
        }
    }
}
