package dev.weft.cli.doctor;

import dev.weft.broker.BrokerSettings;
import dev.weft.fabric.FabricUrl;
import dev.weft.server.ServerSettings;
import dev.weft.streams.StoreSettings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the settings say of the broker on this host.
 *
 * @param places the main directory, and then those of the partitions
 * @param networked whether it has any link over a network
 * @param budgetBytes of all the partitions too
 * @param meshes the main broker's, and then those of the partitions
 */
record Setup(
        List<Place> places,
        List<String> interfaces,
        List<FabricUrl> ofiListeners,
        boolean networked,
        @Nullable Path tlsDir,
        long budgetBytes,
        List<Mesh> meshes,
        List<StoreSettings> stores) {
    /** A shared-memory directory, and the group that it is to have. */
    record Place(Path directory, @Nullable String group, int maxClients) {}

    /** The peers leave out its own addresses, since all brokers of a mesh may have one list. */
    record Mesh(String name, List<FabricUrl> peers, int maxMessageBytes) {
        static Mesh of(BrokerSettings broker) {
            return new Mesh(
                    broker.mesh().name(),
                    broker.peers().stream()
                            .filter(url -> !broker.listen().contains(url))
                            .toList(),
                    broker.maxMessageBytes());
        }
    }

    static Setup of(ServerSettings settings) {
        BrokerSettings main = settings.broker();
        List<Place> places = settings.brokers().stream()
                .flatMap(each -> each.directories().stream()
                        .map(directory -> new Place(
                                directory,
                                each.group().orElse(null),
                                each.broker().maxClients())))
                .toList();
        return new Setup(
                places,
                main.listen().stream()
                        .filter(url -> url.scheme().equals("omx"))
                        .map(url -> url.address().replaceFirst("[/?].*", ""))
                        .distinct()
                        .toList(),
                main.listen().stream().filter(url -> url.scheme().equals("ofi")).toList(),
                !main.peers().isEmpty()
                        || settings.brokers().getFirst().nats().isPresent()
                        || main.listen().stream().anyMatch(url -> !url.scheme().equals("ipc")),
                main.tlsDir(),
                settings.brokers().stream()
                        .mapToLong(each -> each.broker().memoryBudgetBytes())
                        .sum(),
                settings.brokers().stream().map(each -> Mesh.of(each.broker())).toList(),
                settings.brokers().stream()
                        .flatMap(each -> each.store().stream())
                        .toList());
    }

    /** The same, with the main directory somewhere else. */
    Setup in(Path directory) {
        if (places.stream().anyMatch(place -> place.directory().equals(directory))) {
            return this;
        }
        var moved = new ArrayList<>(places);
        moved.set(
                0,
                new Place(
                        directory, places.getFirst().group(), places.getFirst().maxClients()));
        return new Setup(moved, interfaces, ofiListeners, networked, tlsDir, budgetBytes, meshes, stores);
    }

    /** That of the partition with this mesh, or else the main broker's. */
    Mesh mesh(String name) {
        return meshes.stream()
                .filter(mesh -> mesh.name().equals(name))
                .findFirst()
                .orElse(meshes.getFirst());
    }

    Path directory() {
        return places.getFirst().directory();
    }
}
