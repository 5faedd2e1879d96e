package dev.weft.harness.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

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

    /** Looks in the sbin directories too, which hold ip and are often not on an ordinary user's PATH. */
    static String find(String program, String packageName) {
        String path = System.getenv().getOrDefault("PATH", "");
        return Stream.concat(Stream.of(path.split(File.pathSeparator)), Stream.of("/usr/sbin", "/sbin"))
                .filter(directory -> !directory.isEmpty())
                .map(directory -> Path.of(directory, program))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> new HarnessException(
                        "The program '" + program + "' was not found. Install " + packageName + " (Linux only)."))
                .toString();
    }
}
