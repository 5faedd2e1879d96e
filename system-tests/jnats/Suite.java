import io.nats.NatsServerRunner;
import io.nats.client.NatsTestServer;
import java.io.BufferedReader;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.FileReader;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs a class of jnats's tests, or one method, and writes a line for each test to a file: its name, its outcome, the servers that it started,
 * and why it failed. The outcome is "refused" if the launcher would not start a server for it.
 */
public final class Suite implements TestExecutionListener {
    private static final String PACKAGE = "io.nats.";

    /** The launcher adds a line for each start: empty, or why it refused. */
    private static final File LAUNCHES = new File(System.getenv("LAUNCHES"));

    private final PrintStream results;

    private Suite(PrintStream results) {
        this.results = results;
    }

    public static void main(String[] arguments) throws IOException {
        // The suite gives a server 0.3 s to start, which is too little for a JVM. Its class sets that when it is first used.
        NatsTestServer.quiet();
        NatsServerRunner.setDefaultValidateTries(400);
        String name = PACKAGE + arguments[0];
        var request = LauncherDiscoveryRequestBuilder.request()
                .selectors(name.contains("#") ? DiscoverySelectors.selectMethod(name) : DiscoverySelectors.selectClass(name))
                .configurationParameter("junit.jupiter.execution.timeout.default", "150s")
                .build();
        Thread tests = Thread.currentThread();
        Executors.newSingleThreadScheduledExecutor()
                .scheduleWithFixedDelay(() -> interruptIfRefused(tests), 0, 200, TimeUnit.MILLISECONDS);
        try (var results = new PrintStream(arguments[1])) {
            LauncherFactory.create().execute(request, new Suite(results));
        }
        System.exit(0); // Some tests leave threads behind.
    }

    /** A test would otherwise wait out all its tries. */
    private static synchronized void interruptIfRefused(Thread tests) {
        if (launches().stream().anyMatch(line -> !line.isEmpty())) {
            tests.interrupt();
        }
    }

    /** Returns the launches since the last call. */
    private static synchronized List<String> takeLaunches() {
        List<String> launches = launches();
        LAUNCHES.delete();
        return launches;
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (!test.isTest() && result.getThrowable().isEmpty()) {
            return;
        }
        String name = test.getSource().orElse(null) instanceof MethodSource method
                ? method.getClassName().substring(PACKAGE.length()) + "#" + method.getMethodName()
                : test.getDisplayName();
        List<String> launches = takeLaunches();
        Thread.interrupted();
        String refusal = launches.stream().filter(line -> !line.isEmpty()).findFirst().orElse("");
        String failure = result.getThrowable().map(Throwable::toString).orElse("");
        String outcome = !refusal.isEmpty() ? "refused" : failure.isEmpty() ? "passed" : "failed";
        String why = (refusal.isEmpty() ? failure : refusal).replaceAll("\\s+", " ");
        results.println(name + "\t" + outcome + "\t" + launches.size() + "\t" + why);
        System.out.println("==== " + name + " " + outcome);
        result.getThrowable().ifPresent(thrown -> thrown.printStackTrace(System.out));
    }

    /** Read as a stream, which an interrupt does not close. */
    private static List<String> launches() {
        try (var lines = new BufferedReader(new FileReader(LAUNCHES))) {
            return lines.lines().toList();
        } catch (FileNotFoundException none) {
            return List.of();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
