package dev.weft.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The starter's end of a {@link Worker}. */
final class WorkerProcess implements AutoCloseable {
    private static final Duration GRACE = Duration.ofSeconds(30);
    private static final long CHECK_INTERVAL_MS = 100;
    private static final long EXIT_LIMIT_S = 5;

    private final BlockingQueue<String> answers = new ArrayBlockingQueue<>(1);
    private final String name;
    private final Process process;
    private final PrintStream orders;
    private final CompletableFuture<String> firstFailure;

    /** Processes that work together share {@code firstFailure}, so that a wait for one ends when another fails. */
    WorkerProcess(Side side, String role, String prefix, CompletableFuture<String> firstFailure) {
        List<String> arguments = new ArrayList<>(side.program());
        arguments.add(prefix);
        arguments.addAll(side.settings());
        List<String> command = Servers.tethered(side.launcher(), arguments);
        this.name = "The benchmark's " + role + " process";
        this.firstFailure = firstFailure;
        try {
            this.process = new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
        } catch (IOException e) {
            throw new BenchException(name + " did not start: " + e.getMessage(), e);
        }
        this.orders = new PrintStream(process.getOutputStream(), true, UTF_8);
        Thread.ofPlatform().daemon().name("bench-answers").start(this::readAnswers);
    }

    ProcessHandle handle() {
        return process.toHandle();
    }

    WorkerProcess order(Worker.Order order, long... numbers) {
        var line = new StringBuilder(order.name());
        for (long number : numbers) {
            line.append(' ').append(number);
        }
        orders.println(line);
        return this;
    }

    /** Waits for an answer that is about due. */
    String await() {
        long deadlineNs = System.nanoTime() + GRACE.toNanos();
        try {
            while (!firstFailure.isDone() && System.nanoTime() - deadlineNs < 0) {
                String line = answers.poll(CHECK_INTERVAL_MS, TimeUnit.MILLISECONDS);
                if (line != null) {
                    return line;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new BenchException("The benchmark was interrupted.", e);
        }
        throw new BenchException(firstFailure.getNow(
                "%s still waited after %d s: messages were lost or held up.".formatted(name, GRACE.toSeconds())));
    }

    private void readAnswers() {
        try (var lines = process.inputReader(UTF_8)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (line.startsWith(Worker.FAILED)) {
                    firstFailure.complete(line.substring(Worker.FAILED.length()));
                } else if (line.startsWith(Worker.ANSWER)) {
                    answers.put(line.substring(Worker.ANSWER.length()));
                } else {
                    System.err.println(line); // From a profiler, perhaps.
                }
            }
            firstFailure.complete(name + " ended early with status " + process.waitFor() + ". See its output above.");
        } catch (IOException | InterruptedException e) {
            firstFailure.complete(name + " could not be read: " + e.getMessage());
        }
    }

    @Override
    public void close() {
        orders.close();
        try {
            if (!process.waitFor(EXIT_LIMIT_S, TimeUnit.SECONDS)) {
                process.destroyForcibly().waitFor();
            }
        } catch (InterruptedException e) {
            process.destroyForcibly();
            Thread.currentThread().interrupt();
        }
    }
}
