package dev.weft.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** The starter's end of a {@link Worker}. */
final class WorkerProcess implements AutoCloseable {
    /** The same for every system measured: room for a client that has no back pressure to queue what it receives. */
    private static final List<String> HEAP = List.of("-Xms512m", "-Xmn256m");

    private static final Pattern FIGURES = Pattern.compile("[0-9][0-9 ]*");
    private static final Duration GRACE = Duration.ofSeconds(30);
    private static final long CHECK_INTERVAL_MS = 100;
    private static final long EXIT_LIMIT_S = 5;

    private final BlockingQueue<String> answers = new ArrayBlockingQueue<>(1);
    private final String name;
    private final Process process;
    private final PrintStream orders;
    private final CompletableFuture<String> firstFailure;

    /** Processes that work together share {@code firstFailure}, so that a wait for one ends when another fails. */
    WorkerProcess(Side side, Worker.Role role, String prefix, int amount, CompletableFuture<String> firstFailure) {
        List<String> arguments = List.of(role.name(), side.url(), prefix, Integer.toString(amount));
        List<String> command = new ArrayList<>(side.launcher());
        command.addAll(Jvm.command(side.mainClass(), HEAP, arguments));
        this.name = "The benchmark's " + role.name().toLowerCase(Locale.ROOT) + " process";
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

    void awaitReady() {
        awaitLine(GRACE);
    }

    void order(Worker.Order order, Duration... times) {
        var line = new StringBuilder(order.name());
        for (Duration time : times) {
            line.append(' ').append(time.toNanos());
        }
        orders.println(line);
    }

    /** Waits for the figures of a run that should take about the given time. */
    long[] awaitFigures(Duration expected) {
        return Arrays.stream(awaitLine(expected.plus(GRACE)).split(" "))
                .mapToLong(Long::parseLong)
                .toArray();
    }

    private String awaitLine(Duration limit) {
        long deadlineNs = System.nanoTime() + limit.toNanos();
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
                "%s did not answer within %d s. See the broker's log.".formatted(name, limit.toSeconds())));
    }

    private void readAnswers() {
        try (var lines = process.inputReader(UTF_8)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (line.startsWith(Worker.FAILED)) {
                    firstFailure.complete(line.substring(Worker.FAILED.length()));
                } else if (line.equals(Worker.READY) || FIGURES.matcher(line).matches()) {
                    answers.put(line);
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
