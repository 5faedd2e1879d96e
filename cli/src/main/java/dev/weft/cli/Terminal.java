package dev.weft.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Console;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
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

    /** Writes to standard output, and returns whether it is still read. A reader that has seen enough, like head, is no failure. */
    public static boolean write(String text) {
        return write(text, new FileOutputStream(FileDescriptor.out));
    }

    static boolean write(String text, OutputStream out) {
        try {
            out.write(text.getBytes(UTF_8));
            return true;
        } catch (IOException e) {
            if (String.valueOf(e.getMessage()).contains("Broken pipe")) {
                return false;
            }
            throw CommandException.failure(
                    "Cannot write to standard output: " + e.getMessage() + ". Send it somewhere else.", e);
        }
    }

    public static boolean isStandardOutput() {
        return isTerminal(1);
    }

    public static boolean isStandardError() {
        return isTerminal(2);
    }

    /** The JDK's own test is only the fallback, since it also wants standard input to be a terminal. */
    @SuppressWarnings("SystemConsoleNull") // since JDK 25 it is null again without a terminal
    private static boolean isTerminal(int descriptor) {
        try {
            String target = Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor))
                    .toString();
            return target.startsWith("/dev/pts/") || target.startsWith("/dev/tty") || target.equals("/dev/console");
        } catch (IOException e) {
            Console console = System.console();
            return console != null && console.isTerminal();
        }
    }
}
