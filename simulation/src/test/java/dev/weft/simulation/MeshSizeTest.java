package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Messages;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Grows a full mesh from one seed, prints what it costs at each size, and checks how that grows. {@code -Dbrokers=16,65}
 * gives the sizes; docs/internals/scale.md has the command for larger ones.
 */
class MeshSizeTest {
    private static final int PATTERNS = 1000;

    /** A whole number of the 3 s in which the pattern of pings repeats. */
    private static final Duration IDLE = Duration.ofSeconds(3);

    /** Long enough for what was set off to end. */
    private static final Duration SETTLING = Duration.ofMillis(1800);

    private final World world = new World(1);
    private World.Process client;
    private long emptyHeap;

    /** All in bytes. Traffic is that of the whole mesh, but for the idle one. */
    private record Costs(
            int size, double join, double idleEachSecond, double subscription, double heap, double patternHeap) {}

    @AfterEach
    void stop() {
        world.close();
    }

    @Test
    void idleTrafficDoesNotGrowWithTheMeshAndTheRestInProportion() {
        world.step = Duration.ofMillis(20);
        grow(1);

        client = world.connect(name(0));
        emptyHeap = liveHeap();
        System.out.println("| Brokers | Join | Idle bytes | Subscription | Heap | Heap for a pattern |");
        for (String size : System.getProperty("brokers", "4,40").split(",")) {
            Costs costs = measure(Integer.parseInt(size));
            System.out.printf(
                    Locale.ROOT,
                    "| %d | %,.1f kB | %,.0f B/s | %,.0f B | %.2f MiB | %.0f B |%n",
                    costs.size,
                    costs.join / 1000,
                    costs.idleEachSecond,
                    costs.subscription,
                    costs.heap / 1048576,
                    costs.patternHeap);

            int peers = costs.size - 1;
            assertThat(costs.join / peers).as("bytes of a join for each peer").isBetween(300.0, 3000.0);
            assertThat(costs.idleEachSecond)
                    .as("bytes a second from an idle broker")
                    .isBetween(100.0, 1500.0);

            assertThat(costs.subscription / peers)
                    .as("bytes that tell a peer of a pattern")
                    .isBetween(20.0, 100.0);
        }
    }

    private Costs measure(int size) {
        grow(size - 1);
        world.run(IDLE);
        double idleBefore = idleBytesEachSecond();
        long bytes = bytesSent();
        double startSeconds = seconds();
        grow(size);
        double idleWhileJoining = (seconds() - startSeconds) * idleBefore;
        world.run(SETTLING);
        long sent = bytesSent() - bytes;
        double idle = idleBytesEachSecond();
        double join = sent - idleWhileJoining - SETTLING.toMillis() / 1e3 * idle;
        double heap = (liveHeap() - emptyHeap) / (double) size;

        bytes = bytesSent();
        startSeconds = seconds();
        List<Messages> subscriptions = IntStream.range(0, PATTERNS)
                .mapToObj(i -> client.weft.subscribe("orders.europe.%06d".formatted(i)))
                .toList();
        Disposable reading =
                Flux.merge(Flux.fromIterable(subscriptions), PATTERNS).subscribe();
        world.await(Mono.when(subscriptions.stream().map(Messages::active).toList()));
        double subscription = (bytesSent() - bytes - (seconds() - startSeconds) * idle) / PATTERNS;
        long heapWithPatterns = liveHeap();
        reading.dispose();
        world.run(SETTLING);
        double patternHeap = (heapWithPatterns - liveHeap()) / (double) PATTERNS / size;

        return new Costs(size, join, idle / size, subscription, heap, patternHeap);
    }

    private void grow(int size) {
        world.growTo(IntStream.range(0, size).mapToObj(MeshSizeTest::name).toList());
    }

    private double idleBytesEachSecond() {
        long bytes = bytesSent();
        world.run(IDLE);
        return (bytesSent() - bytes) / (double) IDLE.toSeconds();
    }

    private long bytesSent() {
        return world.network.links().stream()
                .filter(link -> link.capabilities() != Network.LOCAL)
                .mapToLong(link -> link.bytesSent)
                .sum();
    }

    private double seconds() {
        return world.clock.nanoTime() / 1e9;
    }

    /** As long as a real address. */
    private static String name(int number) {
        return "10.0." + (100 + number / 100) + "." + (100 + number % 100) + ":7400";
    }

    /** The serial collector leaves some garbage in place, but for every fourth full collection. */
    private static long liveHeap() {
        var memory = ManagementFactory.getMemoryMXBean();
        long least = Long.MAX_VALUE;
        for (int i = 0; i < 4; i++) {
            memory.gc();
            least = Math.min(least, memory.getHeapMemoryUsage().getUsed());
        }
        return least;
    }
}
