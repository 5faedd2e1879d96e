package dev.weft.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.cli.keygen.KeygenCommand;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import picocli.CommandLine;

/** The server processes of a benchmark, and a temporary directory. They go when this is closed or the JVM ends. */
public final class Servers implements AutoCloseable {
    private static final Duration START_LIMIT = Duration.ofSeconds(60);
    private static final Duration CHECK_INTERVAL = Duration.ofMillis(10);
    private static final Path SETPRIV = Path.of("/usr/bin/setpriv");

    private final Map<Process, Path> logs = new LinkedHashMap<>();
    private final List<Process> brokers = new ArrayList<>();
    private final Path directory;
    private boolean closed;

    public Servers() throws IOException {
        var sharedMemory = new File("/dev/shm");
        directory = sharedMemory.canWrite()
                ? Files.createTempDirectory(sharedMemory.toPath(), "weft-bench-")
                : Files.createTempDirectory("weft-bench-");
        Runtime.getRuntime().addShutdownHook(new Thread(this::close, "bench-exit"));
    }

    public Path file(String name) {
        return directory.resolve(name);
    }

    /** A directory from {@code weft keygen}, which is made on first use. */
    public Path certificates() {
        Path tls = file("tls");
        if (!Files.exists(tls)) {
            var errors = new StringWriter();
            var keygen = new CommandLine(new KeygenCommand()).setErr(new PrintWriter(errors, true));
            if (keygen.execute(tls.toString()) != 0) {
                throw new BenchException("The benchmark has no certificates: " + errors);
            }
        }
        return tls;
    }

    /** Starts a Weft broker with default settings but for the options, and returns the URL for its clients. */
    public String startBroker(String name, List<String> launcher, String... options) throws IOException {
        List<String> arguments = new ArrayList<>(
                List.of("broker", "--name", name, "--dir", file(name).toString()));
        arguments.addAll(List.of(options));
        brokers.add(start(name, launcher, Jvm.command(MeteredBroker.class, List.of(), arguments)));
        return "ipc://" + file(name);
    }

    /** Where the system allows, the command is ended even if the calling thread is killed outright. */
    static List<String> tethered(List<String> launcher, List<String> command) {
        List<String> tether =
                Files.isExecutable(SETPRIV) ? List.of(SETPRIV.toString(), "--pdeathsig", "KILL") : List.of();
        return Stream.of(launcher, tether, command).flatMap(List::stream).toList();
    }

    /** Starts a server, with none of this process's Weft settings. */
    public synchronized Process start(String name, List<String> launcher, List<String> command) throws IOException {
        if (closed) {
            throw new BenchException("The benchmark was stopped.");
        }
        Path log = file(name + ".log");
        var builder = new ProcessBuilder(tethered(launcher, command))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().keySet().removeIf(variable -> variable.startsWith("WEFT_"));
        Process process = builder.start();
        logs.put(process, log);
        return process;
    }

    /** The heap bytes that the Weft brokers have allocated so far, or NaN if there is none. */
    double allocatedByBrokers() throws IOException, InterruptedException {
        double bytes = brokers.isEmpty() ? Double.NaN : 0;
        for (Process broker : brokers) {
            bytes += MeteredBroker.ask(broker, Objects.requireNonNull(logs.get(broker)));
        }
        return bytes;
    }

    /** Waits until every server has logged the text. */
    public void awaitLog(String text) throws IOException, InterruptedException {
        long deadlineNs = System.nanoTime() + START_LIMIT.toNanos();
        for (var server : logs.entrySet()) {
            while (!read(server.getValue()).contains(text)) {
                if (!server.getKey().isAlive() || System.nanoTime() - deadlineNs > 0) {
                    String last = read(server.getValue()).lines().reduce("it logged nothing.", (_, line) -> line);
                    throw new BenchException(
                            "The benchmark's server did not start: " + last.replaceFirst("^weft: ", ""));
                }
                Thread.sleep(CHECK_INTERVAL);
            }
        }
    }

    /** Waits until the brokers serve. */
    public void awaitBrokers() throws IOException, InterruptedException {
        awaitLog(" ready");
    }

    /** All that the servers have logged. */
    public String log() throws IOException {
        var all = new StringBuilder();
        for (Path log : logs.values()) {
            all.append(read(log));
        }
        return all.toString();
    }

    /** The end of what they have logged, to explain a failure. */
    List<String> complaints() {
        try {
            List<String> lines = log().lines()
                    .filter(line -> !line.startsWith(MeteredBroker.PREFIX))
                    .toList();
            return lines.subList(Math.max(0, lines.size() - 20), lines.size());
        } catch (IOException e) {
            return List.of("The log cannot be read: " + e);
        }
    }

    public List<ProcessHandle> processes() {
        return logs.keySet().stream().map(Process::toHandle).toList();
    }

    /** Asks before it kills, so that a profiler in a broker can write its file. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        logs.keySet().forEach(Process::destroy);
        Signals.resume(processes());
        for (Process process : logs.keySet()) {
            process.onExit().completeOnTimeout(process, 5, TimeUnit.SECONDS).join();
            process.destroyForcibly().onExit().join();
        }
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            System.err.println("weft: Cannot remove " + directory + " (" + e + "). Remove it by hand.");
        }
    }

    private static String read(Path log) throws IOException {
        return new String(Files.readAllBytes(log), UTF_8);
    }
}
