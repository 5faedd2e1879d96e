package dev.weft.cli.hosts;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;

/** Runs a program to its end. */
public final class Program {
    private Program() {}

    /**
     * Returns its output and errors, without the space around them.
     *
     * @throws IOException with what it wrote, on one line, if it fails
     */
    public static String run(List<String> command) throws IOException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        process.getOutputStream().close();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(output.isEmpty() ? String.join(" ", command) + " failed" : output.replace('\n', ' '));
        }
        return output;
    }
}
