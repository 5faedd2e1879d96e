package dev.weft.cli;

import static java.util.stream.Collectors.joining;

import dev.weft.client.Peer;
import dev.weft.client.Weft;
import dev.weft.fabric.Text;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "peers", description = "List the brokers that the broker is connected to.")
final class PeersCommand implements Runnable {
    @Option(names = "--json", description = "Write an array of objects: name, fabric, address, roundTripNs and why.")
    private boolean json;

    @Mixin
    private ClientOptions client = new ClientOptions();

    @Override
    public void run() {
        List<Peer> peers;
        try (Weft weft = Weft.connect(client.options())) {
            peers = new ArrayList<>(weft.peers().blockOptional().orElseThrow());
        }
        peers.sort(Comparator.comparing(Peer::name));
        write(json ? json(peers) : table(peers), System.out);
    }

    static void write(String list, PrintStream out) {
        out.print(list);
        if (out.checkError()) {
            throw CommandException.failure("Cannot write to standard output. Send it somewhere else.");
        }
    }

    static String json(List<Peer> peers) {
        return peers.stream()
                .map(peer -> "{\"name\":" + Json.string(peer.name())
                        + ",\"fabric\":" + Json.string(peer.fabric())
                        + ",\"address\":" + Json.string(peer.address())
                        + ",\"roundTripNs\":" + peer.roundTrip().toNanos()
                        + ",\"why\":" + Json.string(peer.why()) + "}")
                .collect(joining(",", "[", "]\n"));
    }

    static String table(List<Peer> peers) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("NAME", "FABRIC", "ADDRESS", "ROUND TRIP", "WHY"));
        for (Peer peer : peers) {
            long roundTripNs = peer.roundTrip().toNanos();
            rows.add(List.of(
                    Text.printable(peer.name()),
                    Text.printable(peer.fabric()),
                    Text.printable(peer.address()),
                    roundTripNs > 0 ? String.format(Locale.ROOT, "%.1f µs", roundTripNs / 1e3) : "-",
                    Text.printable(peer.why())));
        }
        String layout = "%-" + width(rows, 0) + "s  %-" + width(rows, 1) + "s  %-" + width(rows, 2) + "s  %-"
                + width(rows, 3) + "s  %s\n";
        return rows.stream().map(row -> layout.formatted(row.toArray())).collect(joining());
    }

    private static int width(List<List<String>> rows, int column) {
        return rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow();
    }
}
