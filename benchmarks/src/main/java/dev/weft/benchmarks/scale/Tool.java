package dev.weft.benchmarks.scale;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.cli.bench.BenchException;
import java.io.IOException;

/** Runs a program that measures something. */
final class Tool {
    private Tool() {}

    /** Returns its output, without the space around it. */
    static String run(String... command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
        if (process.waitFor() != 0) {
            throw new BenchException(command[0] + " failed: " + output);
        }
        return output;
    }
}
