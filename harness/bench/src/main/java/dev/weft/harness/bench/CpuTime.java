package dev.weft.harness.bench;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** The CPU time that a process has used up to one moment. On Linux it is by thread and to the nanosecond. */
public final class CpuTime {
    /** A run in which the JIT compilers took more of a core than this was not warm. */
    public static final double QUIET_COMPILERS = 0.1;

    private final Map<String, Long> threads = new HashMap<>();
    private final long atNs = System.nanoTime();
    private long compilersNs;

    public CpuTime(ProcessHandle process) {
        try (DirectoryStream<Path> tasks = Files.newDirectoryStream(Path.of("/proc/" + process.pid() + "/task"))) {
            tasks.forEach(this::read);
        } catch (IOException e) {
            threads.clear();
        }
        if (threads.isEmpty()) {
            threads.put(
                    "all",
                    process.info().totalCpuDuration().orElse(Duration.ZERO).toNanos());
        }
    }

    /** What the threads that are still there have used since. */
    public long nanosSince(CpuTime earlier) {
        return threads.entrySet().stream()
                .mapToLong(thread -> thread.getValue() - earlier.threads.getOrDefault(thread.getKey(), 0L))
                .sum();
    }

    /** One is a whole core. */
    double shareSince(CpuTime earlier) {
        return (double) nanosSince(earlier) / (atNs - earlier.atNs);
    }

    /** The part of that which went to the JIT compilers. */
    public double compilerShareSince(CpuTime earlier) {
        return (double) (compilersNs - earlier.compilersNs) / (atNs - earlier.atNs);
    }

    private void read(Path task) {
        try {
            String statistics = Files.readString(task.resolve("schedstat"));
            long usedNs = Long.parseLong(statistics.substring(0, statistics.indexOf(' ')));
            if (Files.readString(task.resolve("comm")).contains("CompilerThre")) {
                compilersNs += usedNs;
            }
            threads.put(task.getFileName().toString(), usedNs);
        } catch (IOException e) {
            // The thread has just ended, or the kernel keeps no such figures.
        }
    }
}
