package dev.weft.cli.omx;

import dev.weft.cli.CommandException;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.Text;
import dev.weft.fabric.openmx.api.MxConnection;
import dev.weft.fabric.openmx.api.MxEndpoint;
import dev.weft.fabric.openmx.api.MxOptions;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "perf",
        description = {
            "Measure latency and bandwidth between two hosts. Either end may be Open-MX's omx_perf.",
            "  on one host:    weft omx perf --interface eth1 --name b",
            "  on the other:   weft omx perf --interface eth1 --to b"
        })
final class PerfCommand implements Callable<Integer> {
    private static final int MAX_SECONDS = 3600;
    private static final int MAX_REMOTE_ENDPOINT = 255;

    @Mixin
    private InterfaceOptions where = new InterfaceOptions();

    @Option(
            names = {"-d", "--to"},
            paramLabel = "NAME",
            description = "Send to the receiver with this name or MAC. Without it, be the receiver.")
    private @Nullable String to;

    @Option(
            names = "--mtu",
            paramLabel = "BYTES",
            description = "The MTU that a real partner was built for. Default: the interface's.")
    private @Nullable Integer mtu;

    @Option(
            names = {"-e", "--endpoint"},
            paramLabel = "N",
            description = "The local endpoint. Default: 0 for the receiver, the first free one for the sender.")
    private @Nullable Integer localEndpoint;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "How long to look for the receiver, and to wait for a silent partner. Default: 10.")
    private int timeoutSeconds = 10;

    @Option(
            names = {"-w", "--sleep"},
            description = "Sleep while waiting for a message, instead of polling.")
    private boolean sleep;

    @Option(
            names = {"-s", "--serve"},
            description = "As the receiver, answer one run after another, instead of ending after the first.")
    private boolean serve;

    @ArgGroup(exclusive = false, heading = "With --to:%n")
    private @Nullable PerfSenderOptions senderOptions;

    @Override
    public Integer call() throws InterruptedException {
        InterfaceOptions.requireRange("--timeout", timeoutSeconds, 1, MAX_SECONDS);
        if (to == null) {
            receive();
        } else {
            send(to, senderOptions == null ? new PerfSenderOptions() : senderOptions);
        }
        return ExitCode.OK;
    }

    private void send(String host, PerfSenderOptions chosen) throws InterruptedException {
        if (serve) {
            throw CommandException.usage("--serve is for the receiver. Leave it out, or leave out --to.");
        }
        InterfaceOptions.requireRange("--to-endpoint", chosen.remoteEndpoint, 0, MAX_REMOTE_ENDPOINT);
        InterfaceOptions.requireRange("--pause", chosen.pauseMs, 0, MAX_SECONDS * 1000L);
        PerfPlan plan;
        try {
            plan = chosen.toPlan();
        } catch (IllegalArgumentException e) {
            throw CommandException.usage(String.valueOf(e.getMessage()));
        }
        try (MxEndpoint endpoint = MxEndpoint.open(options(localEndpoint))) {
            MxConnection receiver = endpoint.connect(host, chosen.remoteEndpoint, PerfRun.KEY, timeout());
            System.out.printf(Locale.ROOT, "%10s  %12s  %16s\n", "LENGTH", "LATENCY (us)", "BANDWIDTH (MB/s)");
            try {
                new PerfRun(endpoint, receiver, plan, timeout())
                        .measure(Duration.ofMillis(chosen.pauseMs), PerfCommand::print);
            } catch (FabricException e) {
                throw PerfRun.brokenOff(Text.quoted(host), e);
            }
        }
    }

    /** Returns whether anyone still reads. */
    private static boolean print(PerfRun.Result result) {
        System.out.printf(
                Locale.ROOT,
                "%10d  %12.2f  %16.2f\n",
                result.length(),
                result.latencyNs() / 1e3,
                result.megabytesPerSecond());
        return !System.out.checkError();
    }

    private void receive() throws InterruptedException {
        if (senderOptions != null) {
            throw CommandException.usage(
                    "Lengths, iterations and the like are chosen by the sender. Add --to NAME, or leave them out.");
        }
        try (MxEndpoint endpoint = MxEndpoint.open(options(localEndpoint == null ? 0 : localEndpoint))) {
            System.err.println("ready at endpoint " + endpoint.number() + ". On another host, run: weft omx perf"
                    + " --interface IF --to " + endpoint.mac()
                    + (endpoint.number() == 0 ? "" : " --to-endpoint " + endpoint.number()));
            var receiver = new PerfReceiver(endpoint, timeout());
            do {
                try {
                    System.err.println("Answered a run from " + receiver.answerNext() + ", which has the results.");
                } catch (CommandException e) {
                    if (!serve) {
                        throw e;
                    }
                    System.err.println("weft: " + e.getMessage());
                }
            } while (serve);
        }
    }

    private MxOptions options(@Nullable Integer number) {
        try {
            MxOptions options = where.toOptions().key(PerfRun.KEY).patience(timeout());
            options = number == null ? options : options.endpoint(number);
            options = mtu == null ? options : options.mtu(mtu);
            return sleep ? options.spin(Duration.ZERO) : options;
        } catch (IllegalArgumentException e) {
            throw CommandException.usage(String.valueOf(e.getMessage()));
        }
    }

    private Duration timeout() {
        return Duration.ofSeconds(timeoutSeconds);
    }
}
