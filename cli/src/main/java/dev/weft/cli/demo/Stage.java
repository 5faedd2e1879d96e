package dev.weft.cli.demo;

import dev.weft.cli.Main;
import dev.weft.harness.process.Command;
import dev.weft.harness.process.JavaCommand;
import dev.weft.harness.process.LoggedProcess;
import dev.weft.harness.process.ProcessGroup;
import dev.weft.harness.process.TwoHosts;
import dev.weft.harness.process.TwoHosts.Host;
import dev.weft.harness.process.WorkerProcess;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The hosts, brokers and services of the demo. */
final class Stage implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(20);

    private static final int MTU = 1500;

    private final ProcessGroup processes = new ProcessGroup("demo");
    private @Nullable TwoHosts hosts;

    /** Without this, there is only host A, which is this machine. */
    void makeTwoHosts() {
        hosts = TwoHosts.create(MTU);
    }

    /** Returns once they all serve. */
    void startBrokers(Host... where) throws InterruptedException {
        List<LoggedProcess> brokers =
                List.of(where).stream().map(this::startBroker).toList();
        for (int i = 0; i < where.length; i++) {
            brokers.get(i).awaitLog("The demo's broker on host " + where[i], " is ready on ", PATIENCE);
        }
    }

    WorkerProcess startService(String role, Host host) {
        List<String> java =
                JavaCommand.client(Service.class, List.of(), List.of("ipc://" + processes.file(name(host))));
        return processes.startWorker("The demo's " + role + " on host " + host, on(host, java), _ -> {});
    }

    /** Ctrl-C reaches the children as soon as it does this process, so their end may be noticed before the signal. */
    boolean isBeingClosed() throws InterruptedException {
        return processes.awaitClosing(Duration.ofMillis(500));
    }

    /** Kills rather than asks, since nothing that the processes hold is wanted any more. */
    @Override
    public void close() {
        processes.kill();
        if (hosts != null) {
            hosts.close();
        }
    }

    private LoggedProcess startBroker(Host host) {
        var arguments = new ArrayList<>(List.of("broker", "--name", name(host), "--memory-budget", "64MiB"));
        arguments.addAll(List.of("--dir", processes.file(name(host)).toString()));
        if (hosts != null) {
            arguments.addAll(List.of("--interface", TwoHosts.INTERFACE, "--insecure"));
        }
        return processes.start(
                on(host, JavaCommand.broker(Main.class, List.of(), arguments)), processes.file(name(host)));
    }

    private Command on(Host host, List<String> words) {
        return Command.of(hosts == null ? List.of() : hosts.on(host, List.of()), words);
    }

    private static String name(Host host) {
        return host.name().toLowerCase(Locale.ROOT);
    }
}
