package dev.weft.harness.bench;

import com.sun.management.ThreadMXBean;
import dev.weft.harness.process.LoggedProcess;
import dev.weft.server.BrokerServer;
import dev.weft.server.Logging;
import dev.weft.server.ServerException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A broker like that of {@code weft broker}, with a thread that logs how much the others have allocated whenever a byte comes in. */
public final class MeteredBroker {
    static final String PREFIX = "allocated ";

    private static final int ANSWER_LIMIT_MS = 10_000;

    private MeteredBroker() {}

    /** Each argument is a setting, like {@code name=a}. */
    public static void main(String[] arguments) {
        Logging.initialise();
        Logging.includeInfo();
        Thread.ofPlatform().daemon().name("bench-meter").start(MeteredBroker::answer);
        Map<String, String> settings = Stream.of(arguments)
                .map(argument -> argument.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
        try {
            BrokerServer.run(settings, Map.of());
            System.exit(0);
        } catch (ServerException e) {
            System.err.println(e.getMessage());
            System.exit(1);
        }
    }

    /** Asks such a process for the bytes so far. */
    static long ask(LoggedProcess broker) throws IOException, InterruptedException {
        int known = readings(broker).size();
        broker.tell("");
        for (int waitedMs = 0; waitedMs < ANSWER_LIMIT_MS; waitedMs += 2) {
            Thread.sleep(2);
            List<String> readings = readings(broker);
            if (readings.size() > known) {
                return Long.parseLong(readings.getLast().substring(PREFIX.length()));
            }
        }
        throw new BenchException("The broker has ended or hangs.");
    }

    private static List<String> readings(LoggedProcess broker) {
        String text = broker.output();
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
