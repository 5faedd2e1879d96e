package dev.weft.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.weft.benchmarks.Target.Bound;
import dev.weft.benchmarks.peers.NatsServer;
import dev.weft.harness.bench.BenchException;
import dev.weft.harness.bench.Servers;
import dev.weft.harness.bench.Table;
import dev.weft.harness.process.ProcessGroup;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.agrona.CloseHelper;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** What idle NATS connections cost a server. Each has subscribed to a subject of its own, and has had one message. */
@Command(name = "connections", description = "Measure the memory of idle NATS connections beside nats-server.")
final class ConnectionsComparison implements Callable<Integer> {
    private static final int MOST = 20_000;
    private static final int PATIENCE_MS = 30_000;

    @Option(names = "--connections", paramLabel = "N", description = "1 to " + MOST + ". Default: 10000.")
    private int count = 10_000;

    @Option(
            names = "--rest",
            paramLabel = "S",
            description = "How long a server rests before each reading: 0 to 600. Default: 20.")
    private int restSeconds = 20;

    @SuppressWarnings("UnusedVariable") // picocli acts on it
    @Option(names = "--help", usageHelp = true, description = "Show this.")
    private boolean help;

    private final Table table =
            new Table("Resident memory", List.of("With one connection, MB", "With all, MB", "Each, kB"));

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (count < 1 || count > MOST || restSeconds < 0 || restSeconds > 600) {
            System.err.println("A number is out of range. See --help for the ranges.");
            return ExitCode.USAGE;
        }
        double ratio = bytesEach(true) / bytesEach(false);
        System.out.println(table);
        System.out.print(Target.table(List.of(new Target(
                Table.number(count) + " idle connections",
                "Memory for each, over nats-server's",
                Bound.AT_MOST,
                1,
                "×",
                ratio))));
        return ExitCode.OK;
    }

    private double bytesEach(boolean isWeft) throws IOException, InterruptedException {
        int port;
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        var sockets = new ArrayList<Socket>();
        try (var group = new ProcessGroup("bench")) {
            var servers = new Servers(group);
            if (isWeft) {
                servers.startBroker(
                        "a", List.of(), "nats=127.0.0.1:" + port, "insecure=true", "max-clients=" + (count + 1));
            } else {
                servers.start(
                        "nats",
                        List.of(),
                        List.of(NatsServer.newest().program(), "--addr=127.0.0.1", "--port=" + port));
            }
            servers.awaitLog(" ready");
            connect(port, sockets, 1);
            long before = residentAtRest(servers);
            connect(port, sockets, count);
            long after = residentAtRest(servers);
            double each = (double) (after - before) / count;
            table.add(
                    isWeft ? "Weft" : "nats-server " + NatsServer.newest().version(),
                    List.of(Table.number(before / 1e6), Table.number(after / 1e6), Table.number(each / 1e3)));
            return each;
        } finally {
            CloseHelper.quietCloseAll(sockets);
        }
    }

    private long residentAtRest(Servers servers) throws IOException, InterruptedException {
        Thread.sleep(1000L * restSeconds);
        return Machine.residentBytes(servers.processes().getFirst());
    }

    private static void connect(int port, List<Socket> sockets, int more) throws IOException {
        for (int i = 0; i < more; i++) {
            var socket = new Socket(InetAddress.getLoopbackAddress(), port);
            sockets.add(socket);
            socket.setSoTimeout(PATIENCE_MS);
            socket.getOutputStream()
                    .write("CONNECT {\"verbose\":false}\r\nSUB idle.%1$d 1\r\nPUB idle.%1$d 5\r\nhello\r\n"
                            .formatted(sockets.size())
                            .getBytes(US_ASCII));
            if (new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII))
                    .lines()
                    .noneMatch("hello"::equals)) {
                throw new BenchException("The server has closed connection " + sockets.size() + ". Raise 'ulimit -n'.");
            }
        }
    }
}
