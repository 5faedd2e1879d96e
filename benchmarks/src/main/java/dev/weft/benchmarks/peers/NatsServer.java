package dev.weft.benchmarks.peers;

import dev.weft.harness.bench.BenchException;
import dev.weft.harness.process.Program;
import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleDescriptor.Version;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * A {@code nats-server} on this machine.
 *
 * @param program its path
 * @param version as it gives it
 */
public record NatsServer(String program, Version version) {
    /** Of all that are on the PATH. */
    public static NatsServer newest() {
        return newest(System.getenv().getOrDefault("PATH", ""));
    }

    static NatsServer newest(String path) {
        return Stream.of(path.split(File.pathSeparator))
                .map(directory -> Path.of(directory, "nats-server"))
                .filter(Files::isExecutable)
                .map(program -> at(program.toAbsolutePath().toString()))
                .max(Comparator.comparing(NatsServer::version))
                .orElseThrow(() -> new BenchException(
                        "nats-server was not found. Install it, or give --cases that do not need it."));
    }

    private static NatsServer at(String program) {
        try {
            return new NatsServer(
                    program,
                    Version.parse(Program.run(List.of(program, "--version")).replaceFirst("^\\D*", "")));
        } catch (IOException | IllegalArgumentException e) {
            throw new BenchException(program + " does not tell its version: " + e.getMessage(), e);
        }
    }
}
