package dev.weft.benchmarks.peers;

import dev.weft.harness.bench.BenchException;
import dev.weft.harness.process.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The worker that uses NATS through its Go client. It is built from what is on the machine, and nothing is downloaded. */
public final class GoClient {
    private static final Path MODULE =
            Path.of(System.getProperty("weft.root", "."), "benchmarks").toAbsolutePath();
    private static final String DEBIANS_LIBRARIES = "/usr/share/gocode";

    static final String PROGRAM = MODULE.resolve("target/nats-go-worker").toString();

    private GoClient() {}

    /** Returns the version of nats.go. Throws {@link BenchException} if that or Go is missing. */
    public static String build() {
        String libraries = System.getenv().getOrDefault("GOPATH", DEBIANS_LIBRARIES);
        String sources = MODULE.resolve("src/main/go").toString();
        try {
            Program.run(List.of(
                    "env", "GO111MODULE=off", "GOPATH=" + libraries, "go", "-C", sources, "build", "-o", PROGRAM));
            return Program.run(List.of(PROGRAM, "--version"));
        } catch (IOException e) {
            throw new BenchException(
                    "NATS's Go client was not built (" + e.getMessage()
                            + "). Put go on the PATH and nats.go on the GOPATH.",
                    e);
        }
    }
}
