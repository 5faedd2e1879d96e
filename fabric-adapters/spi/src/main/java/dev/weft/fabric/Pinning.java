package dev.weft.fabric;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Pins a thread to a processor with {@code taskset}, since Java 17 cannot ask the kernel without native code. */
final class Pinning {
    private static final int PATIENCE_SECONDS = 5;

    private Pinning() {}

    /** A thread that cannot be pinned works all the same, so failure is a warning. */
    static void pinThisThread(int core) {
        String problem;
        try {
            problem = runTaskset(core);
        } catch (IOException | UnsupportedOperationException e) {
            problem = e.toString();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            problem = "interrupted";
        }
        if (problem != null) {
            Loggers.of(Pinning.class)
                    .log(
                            System.Logger.Level.WARNING,
                            "The polling thread is not pinned to core " + core + " (" + Text.printable(problem)
                                    + "). Pinning needs Linux, the taskset command, and a core that this process may use.");
        }
    }

    private static @Nullable String runTaskset(int core) throws IOException, InterruptedException {
        String threadId = String.valueOf(
                Files.readSymbolicLink(Path.of("/proc/thread-self")).getFileName());
        Process taskset = new ProcessBuilder("taskset", "-p", "-c", Integer.toString(core), threadId)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        try {
            if (!taskset.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
                return "taskset did not end";
            }
            return taskset.exitValue() == 0
                    ? null
                    : new String(taskset.getErrorStream().readAllBytes(), UTF_8).strip();
        } finally {
            taskset.destroy();
        }
    }
}
