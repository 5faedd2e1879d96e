package dev.weft.harness.process;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Owns processes and a directory in shared memory. They go when it is closed, from any thread, or the JVM ends. */
public final class ProcessGroup implements AutoCloseable {
    private static final long SHARED_MEMORY_WANTED_BYTES = 128L << 20;
    private static final long EXIT_LIMIT_S = 5;

    /** Where the system has it, this ends a child even if this JVM is killed outright. */
    private static final List<String> DIE_WITH_PARENT = ifUsable("setpriv", "--pdeathsig", "KILL");

    /** The kernel takes the thread that started a process for its parent, so all start from one that lasts. */
    private static final Executor STARTER = Executors.newSingleThreadExecutor(task -> {
        var thread = new Thread(task, "weft-starter");
        thread.setDaemon(true);
        return thread;
    });

    private final List<ChildProcess> members = new ArrayList<>();
    private final CompletableFuture<String> firstFailure = new CompletableFuture<>();
    private final CountDownLatch open = new CountDownLatch(1);
    private final Thread onExit = new Thread(this::kill, "weft-exit");
    private final String name;
    private @Nullable Path directory;

    /** The name is a word such as {@code demo}, for its directory and its errors. */
    public ProcessGroup(String name) {
        this.name = name;
        Runtime.getRuntime().addShutdownHook(onExit);
    }

    /** A path in its directory, which is made at the first call. */
    public synchronized Path file(String fileName) {
        requireOpen();
        try {
            if (directory == null) {
                var sharedMemory = new File("/dev/shm");
                directory = sharedMemory.canWrite() && sharedMemory.getUsableSpace() >= SHARED_MEMORY_WANTED_BYTES
                        ? Files.createTempDirectory(sharedMemory.toPath(), "weft-" + name + "-")
                        : Files.createTempDirectory("weft-" + name + "-");
            }
            return directory.resolve(fileName);
        } catch (IOException e) {
            throw new HarnessException(
                    "Cannot make a directory: " + e + ". Check that /dev/shm or /tmp is writable.", e);
        }
    }

    /** Starts a process that writes to the path with {@code .out} and {@code .err} added. */
    public synchronized LoggedProcess start(Command command, Path logs) {
        Path output = Path.of(logs + ".out");
        Path errors = Path.of(logs + ".err");
        var builder = new ProcessBuilder().redirectOutput(output.toFile()).redirectError(errors.toFile());
        return add(new LoggedProcess(spawn(builder, command), output, errors));
    }

    /**
     * Starts a worker.
     *
     * @param title begins the messages about it
     * @param otherOutput gets each line that is no answer
     */
    public synchronized WorkerProcess startWorker(String title, Command command, Consumer<String> otherOutput) {
        Process process = spawn(new ProcessBuilder().redirectErrorStream(true), command);
        return add(new WorkerProcess(process, title, otherOutput, firstFailure));
    }

    /** Throws {@link HarnessException} if a worker has failed or ended. */
    public void requireNoFailure() {
        if (firstFailure.isDone()) {
            throw new HarnessException(firstFailure.join());
        }
    }

    /** Stops the processes, so that they stay warm but take no time from others. */
    public void pause() {
        signal("STOP");
    }

    public void resume() {
        signal("CONT");
    }

    /** Whether it is closed within that time. */
    public boolean awaitClosing(Duration limit) throws InterruptedException {
        return open.await(limit.toNanos(), TimeUnit.NANOSECONDS);
    }

    /** Asks before it kills, so that a profiler can write its file. Workers go before the servers that they use. */
    @Override
    public synchronized void close() {
        try {
            resume();
            end(members.stream()
                    .filter(member -> member instanceof WorkerProcess)
                    .toList());
            end(members);
        } finally {
            kill();
        }
    }

    /** Closes it at once. */
    public synchronized void kill() {
        open.countDown();
        while (!members.isEmpty()) {
            members.remove(members.size() - 1).killWithDescendants();
        }
        try {
            if (directory != null && Files.exists(directory)) {
                deleteTree(directory);
            }
        } catch (IOException | UncheckedIOException e) {
            System.err.println("weft: Cannot remove " + directory + " (" + e + "). Remove it by hand.");
        }
        try {
            Runtime.getRuntime().removeShutdownHook(onExit);
        } catch (IllegalStateException e) {
            // The JVM is ending.
        }
    }

    /** Deletes a directory and all that is in it. */
    public static void deleteTree(Path tree) throws IOException {
        try (Stream<Path> files = Files.walk(tree)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(file);
            }
        }
    }

    private <T extends ChildProcess> T add(T child) {
        members.removeIf(member -> !member.process().isAlive());
        members.add(child);
        return child;
    }

    private Process spawn(ProcessBuilder builder, Command command) {
        requireOpen();
        builder.command(Stream.of(command.launcher(), DIE_WITH_PARENT, command.words())
                .flatMap(List::stream)
                .toList());
        builder.directory(command.directory().toFile());
        // Variables that stay are left alone, since their bytes may not be text.
        builder.environment()
                .keySet()
                .removeIf(variable -> !command.environment().containsKey(variable));
        command.environment().forEach((variable, value) -> {
            if (!value.equals(System.getenv(variable))) {
                builder.environment().put(variable, value);
            }
        });
        try {
            return CompletableFuture.supplyAsync(() -> startHere(builder), STARTER)
                    .join();
        } catch (CompletionException e) {
            throw new HarnessException("The " + name + " cannot start a process: " + e.getCause(), e);
        }
    }

    private static Process startHere(ProcessBuilder builder) {
        try {
            return builder.start();
        } catch (IOException e) {
            throw new CompletionException(e);
        }
    }

    private void requireOpen() {
        if (open.getCount() == 0) {
            throw new HarnessException("The " + name + " was stopped.");
        }
    }

    private static void end(List<ChildProcess> children) {
        children.forEach(ChildProcess::requestEnd);
        CompletableFuture.allOf(
                        children.stream().map(child -> child.process().onExit()).toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> true)
                .completeOnTimeout(false, EXIT_LIMIT_S, TimeUnit.SECONDS)
                .join();
    }

    /** One that has just ended is no error here: its partner reports it. */
    private synchronized void signal(String signal) {
        List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", "kill -s \"$0\" \"$@\" || true", signal));
        members.stream()
                .map(ChildProcess::process)
                .filter(Process::isAlive)
                .forEach(process -> command.add(Long.toString(process.pid())));
        try {
            Program.run(command);
        } catch (IOException e) {
            throw new HarnessException("Cannot signal the processes of the " + name + ": " + e.getMessage(), e);
        }
    }

    private static List<String> ifUsable(String... prefix) {
        try {
            Program.run(Stream.concat(Stream.of(prefix), Stream.of("true")).toList());
            return List.of(prefix);
        } catch (IOException e) {
            return List.of();
        }
    }
}
