package dev.weft.harness.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.time.Duration;

/** A process whose two outputs go to files, so that it never waits for a reader. */
public final class LoggedProcess extends ChildProcess {
    /** How much of the end of an output is read. */
    public static final int MAX_READ_BYTES = 1 << 20;

    private static final long CHECK_INTERVAL_MS = 10;

    private final Path output;
    private final Path errors;

    LoggedProcess(Process process, Path output, Path errors) {
        super(process);
        this.output = output;
        this.errors = errors;
    }

    public Path outputFile() {
        return output;
    }

    public Path errorFile() {
        return errors;
    }

    public String output() {
        return tail(output, MAX_READ_BYTES);
    }

    public String errors() {
        return tail(errors, MAX_READ_BYTES);
    }

    /**
     * Waits for some text in either output.
     *
     * @param name begins the message of a {@link HarnessException}, if the process ends or the time runs out first
     */
    public void awaitLog(String name, String text, Duration limit) throws InterruptedException {
        long deadlineNs = System.nanoTime() + limit.toNanos();
        while (true) {
            boolean over = !process().isAlive() || System.nanoTime() - deadlineNs > 0;
            String log = output() + errors();
            if (log.contains(text)) {
                return;
            }
            if (over) {
                String last = log.lines().reduce("it logged nothing.", (earlier, line) -> line);
                throw new HarnessException(name + " did not start: " + last.replaceFirst("^weft: ", ""));
            }
            Thread.sleep(CHECK_INTERVAL_MS);
        }
    }

    /** The end of a file that may still be written. */
    public static String tail(Path file, int maxBytes) {
        try (var in = new RandomAccessFile(file.toFile(), "r")) {
            long length = in.length();
            byte[] bytes = new byte[(int) Math.min(length, maxBytes)];
            in.seek(length - bytes.length);
            in.readFully(bytes);
            return new String(bytes, UTF_8);
        } catch (IOException e) {
            throw new HarnessException("Cannot read a log: " + e.getMessage(), e);
        }
    }

    @Override
    void requestEnd() {
        process().destroy();
    }
}
