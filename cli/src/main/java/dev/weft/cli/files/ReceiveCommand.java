package dev.weft.cli.files;

import dev.weft.cli.CommandException;
import dev.weft.cli.Usage;
import dev.weft.fabric.Text;
import dev.weft.protocol.Identity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "receive", description = "Wait for a file from 'weft send', check it, and store it under its name.")
public final class ReceiveCommand implements Runnable {
    @Parameters(arity = "0..1", paramLabel = "DIR", description = "Where to store it. Default: the current directory.")
    private Path directory = Path.of("");

    @Option(names = "--count", paramLabel = "N", description = "End after this many files. Default: 1.")
    private long count = 1;

    @Option(names = "--overwrite", description = "Replace a file that has the same name.")
    private boolean overwrite;

    @Option(
            names = "--name",
            paramLabel = "NAME",
            description = "What the sender calls this receiver. Default: HOST/PID.")
    private @Nullable String name;

    @Mixin
    private Meeting meeting = new Meeting();

    @Override
    public void run() {
        if (count < 1) {
            throw CommandException.usage("--count is " + count + ". Give 1 or more.");
        }
        String given = name;
        if (given != null) {
            Usage.checked(() -> {
                Identity.requireName(given);
                return given;
            });
        }
        if (!Files.isDirectory(directory) || !Files.isWritable(directory)) {
            throw CommandException.failure(
                    Text.quoted(directory.toAbsolutePath().toString())
                            + " is no directory that this user can write to. Make it, or name another.");
        }
        meeting.attend(weft -> {
            var receiving = new Receiving(weft, meeting, given == null ? ownName() : given, directory, overwrite);
            System.err.println("subscribed");
            for (long i = 0; i < count; i++) {
                Receiving.Stored stored = receiving.next();
                System.out.println(
                        stored.checksum() + "  " + Text.printable(stored.path().toString()));
            }
        });
    }

    /** The JDK would ask a name server for the host's name, and could wait long for it. */
    private static String ownName() {
        long pid = ProcessHandle.current().pid();
        try {
            return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip() + "/" + pid;
        } catch (IOException e) {
            return "pid-" + pid;
        }
    }
}
