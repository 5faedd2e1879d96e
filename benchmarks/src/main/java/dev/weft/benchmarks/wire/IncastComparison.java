package dev.weft.benchmarks.wire;

import dev.weft.harness.process.JavaCommand;
import dev.weft.harness.process.TwoHosts;
import dev.weft.harness.process.TwoHosts.Host;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** Builds a bridge in a namespace of its own, and runs an {@link IncastWorker} there. */
@Command(
        name = "incast",
        description = "Measure many Open-MX senders behind one slow switch port.",
        sortOptions = false)
public final class IncastComparison implements Callable<Integer> {
    @Option(names = "--senders", paramLabel = "N", description = "From 1 to 64. Default: 7.")
    private int senders = 7;

    @Option(names = "--megabits", paramLabel = "N", description = "The port's rate, from 1 to 1000. Default: 8.")
    private int megabits = 8;

    @Option(names = "--queue", paramLabel = "KIB", description = "The port's queue, from 4 to 4096. Default: 32.")
    private int queueKib = 32;

    @SuppressWarnings("UnusedVariable") // picocli acts on it
    @Option(names = "--help", usageHelp = true, description = "Show this.")
    private boolean help;

    @Override
    public Integer call() throws IOException {
        if (senders < 1 || senders > 64 || megabits < 1 || megabits > 1000 || queueKib < 4 || queueKib > 4096) {
            System.err.println("Out of range. See --help.");
            return ExitCode.USAGE;
        }

        try (TwoHosts hosts = TwoHosts.create(1500)) {
            run(hosts, "ip link add name switch up type bridge mcast_snooping 0");
            for (int i = 0; i <= senders; i++) {
                run(hosts, "ip link add name port%d up master switch type veth peer name host%1$d".formatted(i));
                run(hosts, "ip link set host" + i + " up");
            }
            run(hosts, "tc qdisc add dev port0 root tbf rate %dmbit burst 16k limit %dk".formatted(megabits, queueKib));

            List<String> worker =
                    JavaCommand.client(IncastWorker.class, List.of(), List.of(senders + "", megabits + ""));
            System.out.print(hosts.run(Host.A, worker.toArray(String[]::new)));
        }
        return ExitCode.OK;
    }

    private static void run(TwoHosts hosts, String command) throws IOException {
        hosts.run(Host.A, command.split(" ", -1));
    }
}
