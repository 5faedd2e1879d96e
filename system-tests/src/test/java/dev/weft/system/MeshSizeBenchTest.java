package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Segment;
import dev.weft.system.lab.Segment.Traffic;
import dev.weft.system.lab.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Grows a mesh of real brokers, and prints what it costs at each size. {@code -Dbrokers=4,8,16} gives the sizes. */
@Extended
@Isolated
class MeshSizeBenchTest {
    private static final int PATTERNS = 1000;
    private static final Duration IDLE = Duration.ofSeconds(6);

    /** Longer than the burst of announcements and the dialling that follow a join. */
    private static final Duration SETTLING = Duration.ofSeconds(2);

    @RegisterExtension
    final Lab lab = new Lab();

    private final List<Host> hosts = new ArrayList<>();
    private final List<Child> brokers = new ArrayList<>();
    private Segment segment;

    /** What the whole mesh had sent and spent at a moment. */
    private record Reading(double seconds, long bytes, long frames, double cpuSeconds) {
        Reading since(Reading start) {
            return new Reading(
                    seconds - start.seconds, bytes - start.bytes, frames - start.frames, cpuSeconds - start.cpuSeconds);
        }

        double bytesBeyond(Reading idle) {
            return bytes - seconds * idle.bytes / idle.seconds;
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"omx", "tcp"})
    void costsOfEachSize(String fabric) throws IOException {
        segment = lab.segment();
        var table = new StringBuilder(
                "| Fabric | Brokers | Join | Idle bytes | Idle frames | Idle CPU | Subscription | Heap | Resident |\n");
        for (String size : System.getProperty("brokers", "2,4").split(",")) {
            table.append(measure(fabric, Integer.parseInt(size)));
        }
        System.out.print(table);
    }

    private String measure(String fabric, int size) throws IOException {
        grow(fabric, size - 1);
        Reading start = read();
        Wait.elapse(SETTLING);
        Reading idleBefore = read().since(start);

        start = read();
        double joinedAt = grow(fabric, size);
        Reading joined = read();

        Wait.elapse(IDLE);
        Reading idle = read().since(joined);
        double join = joined.since(start).bytes
                - (joinedAt - start.seconds) * idleBefore.bytes / idleBefore.seconds
                - (joined.seconds - joinedAt) * idle.bytes / idle.seconds;
        long resident = brokers.getFirst().privateBytes();
        long heap = liveHeap();

        start = read();
        Child subscriber = hosts.getLast().receiver(1, patterns());
        double subscription = read().since(start).bytesBeyond(idle) / PATTERNS;
        subscriber.cue().cue().awaitSuccess();
        Outcomes.assertDelivers(hosts.get(size / 2 - 1), hosts.getLast());
        brokers.forEach(broker -> assertThat(broker.errors()).doesNotContain("Lost peer"));

        assertThat(subscription / (size - 1))
                .as("bytes that tell a peer of a pattern")
                .isBetween(20.0, 1000.0);
        return String.format(
                Locale.ROOT,
                "| %s | %d | %.1f kB | %,.0f B/s | %.0f/s | %.1f%% | %,.0f B | %.1f MiB | %d MiB |%n",
                fabric,
                size,
                join / 1000,
                idle.bytes / idle.seconds / size,
                idle.frames / idle.seconds / size,
                100 * idle.cpuSeconds / idle.seconds / size,
                subscription,
                heap / 1048576.0,
                resident >> 20);
    }

    /** Adds brokers, each of which is told of the first at most. Returns the time at which the mesh was whole. */
    private double grow(String fabric, int size) {
        while (hosts.size() < size) {
            Host host = segment.host("host" + hosts.size());
            hosts.add(host);
            String address = "192.0.2." + hosts.size();
            if (fabric.equals("tcp")) {
                segment.cable(host).addressWithoutArp(hosts.size());
            }
            brokers.add(
                    fabric.equals("tcp")
                            ? host.broker(
                                    "--insecure",
                                    "--listen",
                                    "tcp://" + address + ":7400",
                                    "--peer",
                                    "tcp://192.0.2.1:7400")
                            : host.broker("--insecure", "--interface", Segment.INTERFACE));
            brokers.getLast().awaitLog("ready");
        }
        Wait.patiently("a whole mesh")
                .until(() ->
                        brokers.stream().allMatch(broker -> broker.errors().split(" joined at ", -1).length >= size));
        double wholeAt = System.nanoTime() / 1e9;
        Wait.elapse(SETTLING);
        brokers.forEach(broker -> assertThat(broker.errors()).doesNotContain("Lost peer"));
        return wholeAt;
    }

    private Reading read() throws IOException {
        long bytes = 0;
        long frames = 0;
        for (Host host : hosts) {
            Traffic sent = segment.sent(host);
            bytes += sent.bytes();
            frames += sent.frames();
        }
        long cpuMs = brokers.stream()
                .flatMap(broker ->
                        ProcessHandle.of(broker.pid())
                                .flatMap(process -> process.info().totalCpuDuration())
                                .stream())
                .mapToLong(Duration::toMillis)
                .sum();
        return new Reading(System.nanoTime() / 1e9, bytes, frames, cpuMs / 1e3);
    }

    /** Of the first broker, after a full collection. */
    private long liveHeap() {
        String histogram = hosts.getFirst()
                .run(Host.JDK + "/bin/jcmd", Long.toString(brokers.getFirst().pid()), "GC.class_histogram");
        return Long.parseLong(histogram.replaceAll("(?s).*Total +\\d+ +(\\d+).*", "$1"));
    }

    private static String[] patterns() {
        return IntStream.range(0, PATTERNS)
                .mapToObj("orders.europe.%06d:max"::formatted)
                .toArray(String[]::new);
    }
}
