package dev.weft.benchmarks;

import dev.weft.harness.bench.Plan;
import dev.weft.harness.bench.Servers;
import dev.weft.harness.bench.Table;
import dev.weft.harness.process.ProcessGroup;
import dev.weft.harness.process.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * How the {@code weft} script starts, as medians of a few starts after one that is not counted.
 *
 * @param brokerReadyS until the broker logs that it is ready
 * @param pubDoneS until {@code weft pub} has ended
 * @param idleResidentMb of a broker that has run for a while with nothing to do
 */
record StartUp(double brokerReadyS, double pubDoneS, double idleResidentMb) {
    static final StartUp NOT_MEASURED = new StartUp(Double.NaN, Double.NaN, Double.NaN);

    static StartUp measure(Path script, Plan plan) throws IOException, InterruptedException {
        List<String> weft = List.of("env", "-u", "WEFT_JAVA_OPTS", "WEFT_NO_BUILD=1", script.toString());
        List<StartUp> rounds = new ArrayList<>();
        for (int round = 0; round <= plan.rounds(); round++) {
            try (var group = new ProcessGroup("bench")) {
                var servers = new Servers(group);
                String directory = servers.file("broker").toString();
                long startNs = System.nanoTime();
                Process broker = servers.start("broker", List.of(), with(weft, "broker", "--dir", directory))
                        .process();
                servers.awaitBrokers();
                double readyS = secondsSince(startNs);
                Thread.sleep(round == 0 ? 0 : Math.round(Math.min(2000, 4000 * plan.seconds())));
                double residentMb = Machine.residentBytes(broker.toHandle()) / 1e6;
                startNs = System.nanoTime();
                Program.run(with(weft, "pub", "--url", "ipc://" + directory, "bench.start", "hello"));
                rounds.add(new StartUp(readyS, secondsSince(startNs), residentMb));
            }
        }
        rounds.removeFirst();
        return new StartUp(
                median(rounds, StartUp::brokerReadyS),
                median(rounds, StartUp::pubDoneS),
                median(rounds, StartUp::idleResidentMb));
    }

    private static double median(List<StartUp> rounds, ToDoubleFunction<StartUp> figure) {
        return Table.median(rounds.stream().map(figure::applyAsDouble).sorted().toList());
    }

    private static double secondsSince(long startNs) {
        return (System.nanoTime() - startNs) / 1e9;
    }

    private static List<String> with(List<String> command, String... arguments) {
        return Stream.concat(command.stream(), Stream.of(arguments)).toList();
    }
}
