package dev.weft.system.services;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.WeftException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What the services have in common. Ten times a second they write their counts to standard output, as a line of
 * {@code name=number} pairs that begins with {@code nanos}, the time.
 */
public final class Service {
    /** The exit status after the SDK signalled an error. Standard error then ends with its reason and message. */
    public static final int SDK_ERROR = 3;

    private static final int OTHER_ERROR = 4;
    private static final long REPORT_INTERVAL_MS = 100;

    private final Map<String, AtomicLong> counts = new ConcurrentHashMap<>();
    private final BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));

    private Service() {}

    interface Body {
        void run(Service service) throws IOException;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The reports go on until the executor is shut down.
    static void run(Body body) {
        var service = new Service();
        ScheduledExecutorService reporter = Executors.newSingleThreadScheduledExecutor();
        reporter.scheduleWithFixedDelay(service::report, 0, REPORT_INTERVAL_MS, TimeUnit.MILLISECONDS);
        try {
            body.run(service);
        } catch (IOException | RuntimeException e) {
            service.fail(e);
        }
        reporter.shutdown();
        service.report();
    }

    AtomicLong count(String name) {
        return counts.computeIfAbsent(name, unused -> new AtomicLong());
    }

    /** Returns at the next line of standard input, or at its end. */
    void awaitCue() throws IOException {
        input.readLine();
    }

    /** The next line of standard input, which is empty at its end. */
    String nextLine() throws IOException {
        return Objects.requireNonNullElse(input.readLine(), "");
    }

    /** Writes what has just happened to standard error, after {@code @} and the time. */
    void note(String event) {
        System.err.println("@" + System.nanoTime() + " " + event);
    }

    synchronized void fail(Throwable cause) {
        report();
        if (cause instanceof WeftException e) {
            System.err.println(e.reason() + ": " + e.getMessage());
            System.exit(SDK_ERROR);
        }
        cause.printStackTrace();
        System.exit(OTHER_ERROR);
    }

    private synchronized void report() {
        var line = new StringBuilder("nanos=").append(System.nanoTime());
        counts.forEach(
                (name, count) -> line.append(' ').append(name).append('=').append(count));
        System.out.println(line);
    }
}
