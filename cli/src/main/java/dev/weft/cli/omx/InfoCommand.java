package dev.weft.cli.omx;

import com.grack.nanojson.JsonObject;
import dev.weft.cli.Columns;
import dev.weft.cli.JsonLine;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.Text;
import dev.weft.fabric.openmx.api.MxEndpoint;
import dev.weft.fabric.openmx.api.MxOptions;
import dev.weft.fabric.openmx.api.MxPeer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "info", description = "List the Open-MX hosts and Weft brokers that answer on an interface.")
final class InfoCommand implements Callable<Integer> {
    /** Away from endpoint 0, which programs ask for by number, and from the brokers, which count down from 31. */
    private static final int SPARE_ENDPOINT = 16;

    private static final int MAX_WAIT_SECONDS = 600;

    @Mixin
    private InterfaceOptions where = new InterfaceOptions();

    @Option(names = "--wait", paramLabel = "SECONDS", description = "How long to listen. Default: 2.")
    private int waitSeconds = 2;

    @Option(names = "--json", description = "Write an array of objects: mac, local, names and brokers.")
    private boolean json;

    @Override
    public Integer call() throws InterruptedException {
        InterfaceOptions.requireRange("--wait", waitSeconds, 1, MAX_WAIT_SECONDS);
        List<MxPeer> peers;
        String ownMac;
        try (MxEndpoint endpoint = open(where.toOptions().spin(Duration.ZERO))) {
            endpoint.poll(Duration.ofSeconds(waitSeconds));
            peers = new ArrayList<>(endpoint.peers());
            ownMac = endpoint.mac();
        }
        peers.sort(Comparator.comparing(MxPeer::mac));
        System.out.print(json ? json(peers, ownMac) : table(peers, ownMac));
        if (peers.isEmpty()) {
            System.err.println("No host answered on " + Text.quoted(where.interfaceName()) + " in " + waitSeconds
                    + " s. Start a broker, 'weft omx perf' or omxoed on another host of its segment.");
        }
        return ExitCode.OK;
    }

    private static MxEndpoint open(MxOptions options) {
        try {
            return MxEndpoint.open(options.endpoint(SPARE_ENDPOINT));
        } catch (FabricException e) {
            // If the number was not the trouble, this fails in the same way.
            return MxEndpoint.open(options);
        }
    }

    static String json(List<MxPeer> peers, String ownMac) {
        return JsonLine.of(peers.stream()
                        .map(peer -> JsonObject.builder()
                                .value("mac", peer.mac())
                                .value("local", peer.mac().equals(ownMac))
                                .value("names", peer.names())
                                .value(
                                        "brokers",
                                        peer.brokers().stream()
                                                .map(InfoCommand::json)
                                                .toList())
                                .done())
                        .toList())
                + "\n";
    }

    private static Map<String, Object> json(MxPeer.Broker broker) {
        return JsonObject.builder()
                .value("name", broker.name())
                .value("endpoint", broker.endpoint())
                .done();
    }

    static String table(List<MxPeer> peers, String ownMac) {
        var table = new Columns().text("MAC", "HOST", "NAMES", "BROKERS");
        for (MxPeer peer : peers) {
            table.add(
                    peer.mac(),
                    peer.mac().equals(ownMac) ? "local" : "remote",
                    cell(peer.names()),
                    cell(peer.brokers().stream()
                            .map(broker -> (broker.name() + " (endpoint " + broker.endpoint() + ")").strip())
                            .toList()));
        }
        return table.toString();
    }

    private static String cell(List<String> items) {
        return items.isEmpty() ? "-" : String.join(", ", items);
    }
}
