package dev.weft.harness.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * A process that takes orders on standard input and answers on standard output, a line each, and ends when its input
 * does. A wait for one worker ends when any worker of its group fails.
 */
public final class WorkerProcess extends ChildProcess {
    /** Begins a line that is an answer. */
    public static final String ANSWER = "answer ";

    /** Begins a line that says why the worker gives up. */
    public static final String FAILED = "failed ";

    private static final long CHECK_INTERVAL_MS = 100;
    private static final int MAX_UNREAD_ANSWERS = 16;

    private final BlockingQueue<String> answers = new ArrayBlockingQueue<>(MAX_UNREAD_ANSWERS);
    private final String name;
    private final CompletableFuture<String> firstFailure;

    WorkerProcess(Process process, String name, Consumer<String> otherOutput, CompletableFuture<String> firstFailure) {
        super(process);
        this.name = name;
        this.firstFailure = firstFailure;
        var reader = new Thread(() -> read(otherOutput), "weft-worker-output");
        reader.setDaemon(true);
        reader.start();
    }

    /** Does not wait for the answer. */
    public WorkerProcess order(String line) {
        try {
            tell(line);
        } catch (IOException e) {
            // It has ended, and its output tells why better than the broken pipe does.
        }
        return this;
    }

    /** Returns the next answer, or throws {@link HarnessException}. */
    public String await(Duration limit) {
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
            throw new HarnessException(name + " was not waited for to its end.", e);
        }
        throw new HarnessException(
                firstFailure.getNow("%s did not answer within %d s: messages were lost, or the machine is too busy."
                        .formatted(name, limit.toSeconds())));
    }

    @Override
    void requestEnd() {
        try {
            process().getOutputStream().close();
        } catch (IOException e) {
            // It has ended already.
        }
    }

    private void read(Consumer<String> otherOutput) {
        String lastWords = "it said nothing.";
        try (var lines = process().inputReader(UTF_8)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (line.startsWith(FAILED)) {
                    firstFailure.complete(line.substring(FAILED.length()));
                } else if (line.startsWith(ANSWER)) {
                    answers.put(line.substring(ANSWER.length()));
                } else {
                    otherOutput.accept(line);
                    lastWords = line.startsWith("\t") ? lastWords : line;
                }
            }
            firstFailure.complete(name + " ended with status " + process().waitFor() + ": " + lastWords);
        } catch (IOException | InterruptedException e) {
            firstFailure.complete(name + " could not be read: " + e.getMessage());
        }
    }
}
