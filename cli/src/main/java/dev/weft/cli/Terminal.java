package dev.weft.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Console;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jline.terminal.TerminalBuilder;

/** Standard output, and whether a person or a program reads it. */
public final class Terminal {
    private static final Path STANDARD_OUTPUT = Path.of("/dev/fd/1");

    // In a file's mode.
    private static final int FILE_TYPE = 0xF000;
    private static final int FIFO = 0x1000;
    private static final int SOCKET = 0xC000;

    private Terminal() {}

    /** Whether output may have colours: on a terminal, unless the user has said no. */
    public static boolean isColoured() {
        return isStandardOutput()
                && System.getenv().getOrDefault("NO_COLOR", "").isEmpty()
                && !"dumb".equals(System.getenv("TERM"));
    }

    /** Writes to standard output, and returns whether it is still read. A reader that has seen enough, like head, is no failure. */
    public static boolean write(String text) {
        return write(text, new FileOutputStream(FileDescriptor.out), STANDARD_OUTPUT);
    }

    static boolean write(String text, OutputStream out, Path itsFile) {
        try {
            out.write(text.getBytes(UTF_8));
            return true;
        } catch (IOException e) {
            if (isPipe(itsFile)) {
                return false;
            }
            throw CommandException.failure(
                    "Cannot write to standard output: " + e.getMessage() + ". Send it somewhere else.", e);
        }
    }

    /** Whether standard output is a pipe or a socket, to which a write fails only once the reader has gone. */
    public static boolean isPiped() {
        return isPipe(STANDARD_OUTPUT);
    }

    private static boolean isPipe(Path file) {
        try {
            int type = (Integer) Files.getAttribute(file, "unix:mode") & FILE_TYPE;
            return type == FIFO || type == SOCKET;
        } catch (IOException | UnsupportedOperationException e) {
            return false;
        }
    }

    /** The terminal of standard input. Throws an {@link IllegalStateException} if there is none. */
    public static org.jline.terminal.Terminal open() throws IOException {
        return TerminalBuilder.builder()
                .system(true)
                .provider("ffm")
                .type("xterm")
                .encoding(UTF_8)
                .dumb(false)
                .nativeSignals(false)
                .graphemeCluster(false)
                .build();
    }

    public static boolean isStandardInput() {
        return isTerminal(0);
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
