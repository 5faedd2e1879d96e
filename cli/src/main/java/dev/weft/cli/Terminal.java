package dev.weft.cli;

import java.io.Console;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Standard output, and whether a person or a program reads it. */
public final class Terminal {
    private Terminal() {}

    /** Whether output may have colours: on a terminal, unless the user has said no. */
    public static boolean isColoured() {
        return isStandardOutput()
                && System.getenv().getOrDefault("NO_COLOR", "").isEmpty()
                && !"dumb".equals(System.getenv("TERM"));
    }

    /** Writes all that a command has to say, and fails if it was not taken. */
    public static void write(String text, PrintStream out) {
        out.print(text);
        if (out.checkError()) {
            throw CommandException.failure("Cannot write to standard output. Send it somewhere else.");
        }
    }

    /** The JDK's own test is only the fallback, since it also wants standard input to be a terminal. */
    @SuppressWarnings("SystemConsoleNull") // since JDK 25 it is null again without a terminal
    public static boolean isStandardOutput() {
        try {
            String target = Files.readSymbolicLink(Path.of("/proc/self/fd/1")).toString();
            return target.startsWith("/dev/pts/") || target.startsWith("/dev/tty") || target.equals("/dev/console");
        } catch (IOException e) {
            Console console = System.console();
            return console != null && console.isTerminal();
        }
    }
}
