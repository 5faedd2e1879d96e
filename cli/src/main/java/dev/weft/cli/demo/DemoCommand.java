package dev.weft.cli.demo;

import dev.weft.cli.CommandException;
import dev.weft.cli.Terminal;
import dev.weft.fabric.Text;
import dev.weft.harness.process.HarnessException;
import dev.weft.harness.process.TwoHosts.Host;
import dev.weft.harness.process.WorkerProcess;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

/** The {@code demo} command. */
@Command(name = "demo", description = "Show Weft at work on one host and between two, in half a minute.")
public final class DemoCommand implements Callable<Integer> {
    private static final int STREAM_SECONDS = 4;
    private static final int ROUND_TRIP_SECONDS = 3;
    private static final int SLOW_SECONDS = 5;
    private static final Duration DISCOVERY_DEADLINE = Duration.ofSeconds(15);

    DemoCommand() {}

    @Override
    public Integer call() throws InterruptedException {
        try (var stage = new Stage()) {
            try {
                show(stage, new Screen(System.out, Terminal.isColoured()));
            } catch (Screen.ClosedException e) {
                return ExitCode.OK;
            } catch (HarnessException e) {
                if (!stage.isBeingClosed()) {
                    throw CommandException.failure(String.valueOf(e.getMessage()), e);
                }
                return ExitCode.SOFTWARE;
            }
        }
        return ExitCode.OK;
    }

    private static void show(Stage stage, Screen screen) throws InterruptedException {
        screen.title("Weft: real brokers and services, each a process, measured as they run");
        screen.note("The first seconds of each part include the JVMs' warm-up.");
        screen.line("");
        try {
            stage.makeTwoHosts();
        } catch (HarnessException e) {
            screen.line("Showing one host only. " + Text.printable(String.valueOf(e.getMessage())));
            showOneHost(stage, screen);
            return;
        }
        showTwoHosts(stage, screen);
    }

    private static void showOneHost(Stage stage, Screen screen) throws InterruptedException {
        stage.startBrokers(Host.A);
        var local = new Scenes(
                screen, stage.startService("publisher", Host.A), stage.startService("subscriber", Host.A), "local");
        screen.heading("1. On one host, through shared memory (Aeron IPC)");
        showSpeed(local);
        screen.heading("2. A slow subscriber slows its publisher");
        local.slowSubscriber(SLOW_SECONDS);
        showNextSteps(screen);
    }

    private static void showTwoHosts(Stage stage, Screen screen) throws InterruptedException {
        screen.line("   host A                                         host B");
        screen.line("   publisher  ══╗");
        screen.line("                broker a ───── raw Ethernet ───── broker b ══ subscriber");
        screen.line("   subscriber ══╝              (Open-MX)");
        screen.line("");
        screen.note("  The hosts are network namespaces, joined by a veth pair with no IP address.");
        stage.startBrokers(Host.A, Host.B);
        WorkerProcess publisher = stage.startService("publisher", Host.A);
        WorkerProcess near = stage.startService("subscriber", Host.A);
        WorkerProcess far = stage.startService("subscriber", Host.B);
        awaitPeer(publisher);
        awaitPeer(far);
        screen.success("The brokers have found each other, with no list of peers.");

        screen.heading("1. On one host, through shared memory (Aeron IPC)");
        showSpeed(new Scenes(screen, publisher, near, "local"));
        var remote = new Scenes(screen, publisher, far, "remote");
        screen.heading("2. From host A to host B, in raw Ethernet frames (Open-MX)");
        showSpeed(remote);
        screen.heading("3. A slow subscriber on host B slows its publisher on host A");
        remote.slowSubscriber(SLOW_SECONDS);
        showNextSteps(screen);
    }

    private static void showSpeed(Scenes scenes) throws InterruptedException {
        scenes.stream(STREAM_SECONDS);
        scenes.roundTrips(ROUND_TRIP_SECONDS);
    }

    private static void showNextSteps(Screen screen) {
        screen.heading("Try it yourself, in three terminals");
        screen.line("  ./weft broker");
        screen.line("  ./weft sub 'orders.*'");
        screen.line("  ./weft pub orders.eu hello");
    }

    private static void awaitPeer(WorkerProcess service) throws InterruptedException {
        long deadlineNs = System.nanoTime() + DISCOVERY_DEADLINE.toNanos();
        while (Service.ask(service, "peers")[0] == 0) {
            if (System.nanoTime() - deadlineNs > 0) {
                throw new HarnessException("The demo's brokers did not find each other within "
                        + DISCOVERY_DEADLINE.toSeconds() + " s. Try again when the machine is less busy.");
            }
            Thread.sleep(50);
        }
    }
}
