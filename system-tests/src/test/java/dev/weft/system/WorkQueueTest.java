package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Cast;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Segment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;

/** A queue group keeps quick and slow workers on three hosts busy, and hands each job to one of them. */
@Isolated("It measures time, which a neighbour at full load would take from it")
class WorkQueueTest {
    /** The milliseconds that a job takes each worker, by host. The jobs come from the first. */
    private static final List<List<Integer>> WORKERS = List.of(List.of(1, 50), List.of(50, 50, 50), List.of(1, 1, 50));

    private static final int WARM_UP_JOBS = 3000;
    private static final int MEASURED_JOBS = 9000;

    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void unevenWorkersRunNearTheirCapacityAndLoseNoJobInARollingRestart() {
        Segment segment = lab.segment();
        List<Host> hosts = Stream.of("a", "b", "c").map(segment::host).toList();
        List<Child> brokers = hosts.stream()
                .map(host -> host.broker("--insecure", "--interface", Segment.INTERFACE))
                .toList();
        Cast producer = new Cast(hosts.getFirst());
        List<Cast> casts = new ArrayList<>(hosts.stream().map(Cast::new).toList());
        brokers.forEach(broker -> broker.awaitLog("ready"));
        Loads.awaitPeers(producer.play("connect producer " + hosts.getFirst().url()), "b", "c");
        for (int i = 0; i < hosts.size(); i++) {
            employ(casts.get(i), hosts.get(i), WORKERS.get(i));
        }
        producer.play("publish jobs max 1024");

        assertThat(shareOfCapacity(casts)).as("share of the summed capacity").isGreaterThanOrEqualTo(0.9);

        List<Long> done = new ArrayList<>();
        for (int i = 0; i < hosts.size(); i++) {
            Cast successor = new Cast(hosts.get(i));
            done.addAll(casts.get(i).drain());
            employ(successor, hosts.get(i), WORKERS.get(i));
            successor.awaitMore("jobs", 10);
            casts.set(i, successor);
        }
        Loads.assertEachJobIsDoneOnce(producer.play("stop").count("publish:jobs"), done, casts);
    }

    private static void employ(Cast cast, Host host, List<Integer> workers) {
        List<String> commands = new ArrayList<>();
        for (int i = 0; i < workers.size(); i++) {
            commands.add("connect worker" + i + " " + host.url());
            commands.add("work jobs worker" + i + " " + workers.get(i));
        }
        cast.play(commands.toArray(String[]::new));
    }

    /** A worker's capacity is its rate while it is inside jobs, so a machine that oversleeps lowers both figures alike. */
    private static double shareOfCapacity(List<Cast> casts) {
        // The last host has two of the three quick workers.
        casts.getLast().awaitMore("jobs", WARM_UP_JOBS * 2 / 3);
        List<Map<String, Long>> before = reports(casts);
        casts.getLast().awaitMore("jobs", MEASURED_JOBS * 2 / 3);
        List<Map<String, Long>> after = reports(casts);
        double rate = 0;
        double capacity = 0;
        for (int host = 0; host < casts.size(); host++) {
            double seconds = growth(before.get(host), after.get(host), "nanos") / 1e9;
            for (int i = 0; i < WORKERS.get(host).size(); i++) {
                double jobs = growth(before.get(host), after.get(host), "worker" + i);
                double busySeconds = growth(before.get(host), after.get(host), "worker" + i + ".busy") / 1e9;
                assertThat(busySeconds / seconds)
                        .as("busy share of worker %d on host %d", i, host)
                        .isGreaterThan(0.5);
                rate += jobs / seconds;
                capacity += jobs / busySeconds;
            }
        }
        System.out.printf("The workers did %.0f jobs a second, and could do %.0f.%n", rate, capacity);
        return rate / capacity;
    }

    private static List<Map<String, Long>> reports(List<Cast> casts) {
        return casts.stream().map(cast -> cast.process().counts()).toList();
    }

    private static long growth(Map<String, Long> before, Map<String, Long> after, String name) {
        return after.getOrDefault(name, 0L) - before.getOrDefault(name, 0L);
    }
}
