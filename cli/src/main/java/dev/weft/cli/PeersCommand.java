package dev.weft.cli;

import com.grack.nanojson.JsonObject;
import dev.weft.client.Peer;
import dev.weft.client.Weft;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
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
        Terminal.write(json ? json(peers) : table(peers));
    }

    static String json(List<Peer> peers) {
        return JsonLine.of(peers.stream()
                        .map(peer -> JsonObject.builder()
                                .value("name", peer.name())
                                .value("fabric", peer.fabric())
                                .value("address", peer.address())
                                .value("roundTripNs", peer.roundTrip().toNanos())
                                .value("why", peer.why())
                                .done())
                        .toList())
                + "\n";
    }

    static String table(List<Peer> peers) {
        var table = new Columns().text("NAME", "FABRIC", "ADDRESS", "ROUND TRIP", "WHY");
        for (Peer peer : peers) {
            table.add(
                    peer.name(),
                    peer.fabric(),
                    peer.address(),
                    Figures.time(peer.roundTrip().toNanos()),
                    peer.why());
        }
        return table.toString();
    }
}
