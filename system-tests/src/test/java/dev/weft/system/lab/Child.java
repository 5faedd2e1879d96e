package dev.weft.system.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.Text;
import dev.weft.harness.process.LoggedProcess;
import dev.weft.harness.process.Program;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A process that a test started, with the waits and assertions that tests need. */
public final class Child {
    private static final int MAX_REPORT_BYTES = 4096;
    private static final int SHOWN_ERROR_BYTES = 6000;
    private static final int SHOWN_OUTPUT_BYTES = 1200;

    private final String command;
    private final LoggedProcess logged;
    private final Path output;
    private final Path errors;
    private final Process process;

    Child(LoggedProcess logged, String command) {
        this.command = command.replaceAll("-cp \\S+ ", "").replace('\n', ' ');
        this.logged = logged;
        this.output = logged.outputFile();
        this.errors = logged.errorFile();
        this.process = logged.process();
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public Path outputFile() {
        return output;
    }

    public Path errorFile() {
        return errors;
    }

    public String output() {
        return logged.output();
    }

    public String errors() {
        return logged.errors();
    }

    /** Waits for a word on standard error. */
    public Child awaitLog(String word) {
        var pattern = Pattern.compile("\\b" + Pattern.quote(word) + "\\b");
        Wait.patiently("'" + word + "' from " + this)
                .until(() -> !isAlive() || pattern.matcher(errors()).find());
        assertThat(errors()).as("log of %s", this).containsPattern(pattern);
        return this;
    }

    /** Waits for some text on standard output. */
    public Child awaitOutput(String text) {
        Wait.patiently("'" + text + "' from " + this).until(() -> !isAlive() || output().contains(text));
        assertThat(output()).as("output of %s", this).contains(text);
        return this;
    }

    public int awaitExit() {
        return awaitExit(Wait.PATIENCE);
    }

    public int awaitExit(Duration limit) {
        try {
            assertThat(process.waitFor(limit))
                    .withFailMessage("%s still runs after %s", this, limit)
                    .isTrue();
            return process.exitValue();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AssertionError("interrupted while waiting for " + this, e);
        }
    }

    public Child awaitSuccess() {
        assertThat(awaitExit()).as("exit status of %s: %s", this, errors()).isZero();
        return this;
    }

    /** Writes an empty line to standard input, which moves a service on to its next step. */
    public Child cue() {
        return tell("");
    }

    /** Writes a line to standard input. */
    public Child tell(String line) {
        try {
            logged.tell(line);
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(this + " has ended: " + errors(), e);
        }
    }

    /** Closes standard input. */
    public Child endInput() {
        try {
            process.getOutputStream().close();
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(this + " has ended: " + errors(), e);
        }
    }

    /** The counts that a service reported last. */
    public Map<String, Long> counts() {
        Wait.patiently("a report from " + this).until(() -> Files.size(output) > 0);
        return parse(wholeLines(2 * MAX_REPORT_BYTES).getLast());
    }

    /** The counts that a service has reported, the oldest first. */
    public List<Map<String, Long>> reports() {
        return wholeLines(LoggedProcess.MAX_READ_BYTES).stream()
                .map(Child::parse)
                .toList();
    }

    private List<String> wholeLines(int maxBytes) {
        String text = LoggedProcess.tail(output, maxBytes);
        return text.substring(0, text.lastIndexOf('\n') + 1)
                .lines()
                .skip(text.length() == maxBytes ? 1 : 0)
                .toList();
    }

    private static Map<String, Long> parse(String line) {
        Map<String, Long> counts = new HashMap<>();
        for (String pair : line.split(" ")) {
            String[] parts = pair.split("=");
            counts.put(parts[0], Long.valueOf(parts[1]));
        }
        return counts;
    }

    public long count(String name) {
        return counts().getOrDefault(name, 0L);
    }

    /** Waits until a service has counted at least so many, and returns its count. */
    public long awaitCount(String name, long least) {
        Wait.patiently(name + " to reach " + least + " in " + this).until(() -> !isAlive() || count(name) >= least);
        long count = count(name);
        assertThat(count).as("%s in %s: %s", name, this, errors()).isGreaterThanOrEqualTo(least);
        return count;
    }

    /** Waits until a service's count has been above zero and unchanged for a second by its own clock. */
    public long awaitStandstill(String name) {
        awaitCount(name, 1);
        Map<String, Long> lastChange = counts();
        Wait.patiently(name + " to stand still in " + this).until(() -> {
            assertThat(isAlive()).as("%s is alive: %s", this, errors()).isTrue();
            Map<String, Long> now = counts();
            if (!now.get(name).equals(lastChange.get(name))) {
                lastChange.putAll(now);
            }
            return now.get("nanos") - lastChange.get("nanos") > TimeUnit.SECONDS.toNanos(1);
        });
        return lastChange.get(name);
    }

    /** The resident memory that is the process's own: not mapped files, whose size is fixed. */
    public long privateBytes() {
        try (var lines = Files.lines(Path.of("/proc/" + pid() + "/status"))) {
            String line = lines.filter(l -> l.startsWith("RssAnon:")).findAny().orElseThrow();
            return 1024 * Long.parseLong(line.replaceAll("\\D", ""));
        } catch (IOException e) {
            throw new UncheckedIOException(this + " has ended", e);
        }
    }

    /** Sends a signal, named like {@code STOP}. */
    public Child signal(String name) {
        return shell("kill -" + name + " " + pid());
    }

    /** Stops the process for a time. One shell does it all, so that a busy machine adds little to the pause. */
    public Child pause(Duration time) {
        return shell("kill -STOP %d; sleep %s; kill -CONT %1$d".formatted(pid(), time.toMillis() / 1000.0));
    }

    private Child shell(String script) {
        try {
            Program.run(List.of("sh", "-ec", script));
            return this;
        } catch (IOException e) {
            throw new AssertionError("'" + script + "' failed for " + this, e);
        }
    }

    /** Sends SIGKILL and waits until the process is gone. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    public List<ProcessHandle> descendants() {
        return isAlive() ? process.descendants().toList() : List.of();
    }

    void deleteLogs() {
        try {
            Files.delete(output);
            Files.delete(errors);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    String describe() {
        String state = isAlive() ? "running" : "exit status " + process.exitValue();
        return "---- %s (%s)%n%s%s"
                .formatted(
                        this, state, shown("err", errors, SHOWN_ERROR_BYTES), shown("out", output, SHOWN_OUTPUT_BYTES));
    }

    private static String shown(String label, Path file, int maxBytes) {
        return LoggedProcess.tail(file, maxBytes)
                .lines()
                .map(line -> label + "| " + Text.printable(line.replace('\t', ' ')) + "\n")
                .collect(Collectors.joining());
    }

    @Override
    public String toString() {
        return output.getFileName().toString().replace(".out", "") + " [" + command + "]";
    }
}
