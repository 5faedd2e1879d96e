package dev.weft.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.management.ThreadMXBean;
import dev.weft.cli.Main;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The {@code weft} command, with a thread that logs how much the others have allocated whenever a byte comes in. */
public final class MeteredBroker {
    static final String PREFIX = "allocated ";

    private static final int ANSWER_LIMIT_MS = 10_000;

    private MeteredBroker() {}

    public static void main(String[] arguments) {
        Thread.ofPlatform().daemon().name("bench-meter").start(MeteredBroker::answer);
        Main.main(arguments);
    }

    /** Asks the process that writes to the log. */
    static long ask(Process broker, Path log) throws IOException, InterruptedException {
        int known = readings(log).size();
        broker.getOutputStream().write('\n');
        broker.getOutputStream().flush();
        for (int waitedMs = 0; waitedMs < ANSWER_LIMIT_MS; waitedMs += 2) {
            Thread.sleep(2);
            List<String> readings = readings(log);
            if (readings.size() > known) {
                return Long.parseLong(readings.getLast().substring(PREFIX.length()));
            }
        }
        throw new BenchException("The broker has ended or hangs.");
    }

    private static List<String> readings(Path log) throws IOException {
        String text = new String(Files.readAllBytes(log), UTF_8);
        return text.substring(0, text.lastIndexOf('\n') + 1)
                .lines()
                .filter(line -> line.startsWith(PREFIX))
                .toList();
    }

    private static void answer() {
        try {
            while (System.in.read() >= 0) {
                var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
                long bytes = threads.getTotalThreadAllocatedBytes() - threads.getCurrentThreadAllocatedBytes();
                System.out.println(PREFIX + bytes);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
