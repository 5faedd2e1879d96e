package dev.weft.benchmarks;

import dev.weft.benchmarks.peers.NatsServer;
import dev.weft.benchmarks.peers.Peer;
import dev.weft.harness.bench.BenchException;
import dev.weft.harness.bench.Case;
import dev.weft.harness.process.Program;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The hardware and the versions behind a run. */
final class Machine {
    private static final Pattern LIBRARY = Pattern.compile(
            "(jnats|chronicle-queue|lettuce-core|rsocket-core|aeron-driver|reactor-core|netty-transport)-(\\d.*)\\.jar");
    private static final Pattern VERSION = Pattern.compile("\\d+\\.\\d+\\.\\d+");

    private Machine() {}

    /** Throws {@link BenchException} if a program that a case needs is missing. */
    static Map<String, Object> describe(Path root, List<Case> cases) throws IOException {
        Map<String, Object> facts = new LinkedHashMap<>();
        facts.put("date", Instant.now().truncatedTo(ChronoUnit.SECONDS).toString());
        facts.put("cpu", field(Path.of("/proc/cpuinfo"), "model name"));
        facts.put("cores", Runtime.getRuntime().availableProcessors());
        facts.put("memory", field(Path.of("/proc/meminfo"), "MemTotal"));
        facts.put("kernel", System.getProperty("os.name") + " " + System.getProperty("os.version"));
        facts.put("java", System.getProperty("java.vm.vendor") + " " + Runtime.version());
        facts.put("WEFT_JAVA_OPTS", System.getenv().getOrDefault("WEFT_JAVA_OPTS", ""));
        facts.put("weft", revision(root));
        if (cases.stream().anyMatch(which -> which instanceof Peer peer && peer.isNats())) {
            facts.put("nats-server", NatsServer.newest().version().toString());
        }
        if (cases.contains(Peer.REDIS) || cases.contains(Peer.REDIS_REMOTE)) {
            facts.put("redis-server", version("redis-server"));
        }
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            Matcher jar = LIBRARY.matcher(new File(entry).getName());
            if (jar.matches()) {
                facts.put(jar.group(1), jar.group(2));
            }
        }
        return facts;
    }

    /** The value of the first line like {@code name: value}. */
    static String field(Path file, String name) throws IOException {
        return Files.readAllLines(file).stream()
                .filter(line -> line.startsWith(name))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse("unknown");
    }

    private static String revision(Path root) {
        try {
            return Program.run(List.of("git", "-C", root.toString(), "describe", "--always", "--dirty"));
        } catch (IOException e) {
            return "not from a Git checkout";
        }
    }

    private static String version(String program) {
        try {
            Matcher version = VERSION.matcher(Program.run(List.of(program, "--version")));
            return version.find() ? version.group() : "unknown";
        } catch (IOException e) {
            throw new BenchException(program + " was not found. Install it, or give --cases that do not need it.", e);
        }
    }

    /** Its shared memory counts. */
    static long residentBytes(ProcessHandle process) throws IOException {
        return 1024
                * Long.parseLong(field(Path.of("/proc/" + process.pid() + "/status"), "VmRSS")
                        .replace(" kB", ""));
    }
}
