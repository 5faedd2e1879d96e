package dev.weft.server;

import dev.weft.broker.BrokerSettings;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Text;
import dev.weft.streams.StoreSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads where the main broker and the partitions keep streams. */
final class StoreSections {
    private static final String SHARED_MEMORY = "streams";

    private StoreSections() {}

    private record Replica(String name, String address) {}

    static Optional<StoreSettings> ofMain(Source source, BrokerSettings broker) {
        Optional<Path> data = source.optional(Setting.DATA, StoreSections::path);
        List<Replica> replicas = source.list(Setting.REPLICA, StoreSections::replica);
        long logBytes = source.value(Setting.REPLICA_LOG, Sizes::parse);
        if (replicas.isEmpty()) {
            return data.map(directory -> StoreSettings.of(directory, sharedMemory(broker, directory)));
        }
        Path directory = data.orElseThrow(
                () -> new IllegalArgumentException("A storage broker needs a disk. Add --data DIR to --replica."));
        List<String> names = replicas.stream().map(Replica::name).toList();
        if (!names.contains(broker.name()) || Set.copyOf(names).size() < names.size()) {
            throw new IllegalArgumentException("--replica names " + Text.quoted(String.join(", ", names))
                    + ", and this broker is " + Text.quoted(broker.name())
                    + ". Name each storage broker once, and give this one its --name from that list.");
        }
        if (isAlone(broker)) {
            throw new IllegalArgumentException(
                    "Storage brokers must be in one mesh too. Add --listen and --peer, or --interface.");
        }
        List<String> addresses = replicas.stream().map(Replica::address).toList();
        return Optional.of(new StoreSettings(
                directory, sharedMemory(broker, directory), addresses, names.indexOf(broker.name()), logBytes));
    }

    /** A partition replicates between the same hosts as the main broker. */
    static Optional<StoreSettings> ofPartition(Source section, BrokerSettings broker, Optional<StoreSettings> main) {
        Optional<Path> data = section.optional(Setting.PARTITION_DATA, StoreSections::path);
        Optional<Integer> port = section.optional(Setting.PARTITION_REPLICA_PORT, Values::port);
        if (port.isEmpty()) {
            return data.map(directory -> StoreSettings.of(directory, sharedMemory(broker, directory)));
        }
        if (data.isEmpty() || main.isEmpty() || main.get().replicas().isEmpty()) {
            throw new IllegalArgumentException(
                    "Its replica-port needs its data, and the main broker's --replica. Add them, or remove the port.");
        }
        if (isAlone(broker)) {
            throw new IllegalArgumentException("Its replicas must be in one mesh too. Add its port.");
        }
        List<String> addresses = main.get().replicas().stream()
                .map(address -> address.replaceFirst("\\d+$", "" + port.get()))
                .toList();
        return Optional.of(new StoreSettings(
                data.get(),
                sharedMemory(broker, data.get()),
                addresses,
                main.get().self(),
                main.get().logBytes()));
    }

    private static boolean isAlone(BrokerSettings broker) {
        return broker.peers().isEmpty()
                && broker.listen().stream().allMatch(url -> url.scheme().equals("ipc"));
    }

    private static Path path(String text) {
        if (text.startsWith("~")) {
            throw new IllegalArgumentException("Only a shell knows ~. Write the path in full.");
        }
        return Path.of(text).toAbsolutePath().normalize();
    }

    private static Replica replica(String text) {
        int split = text.lastIndexOf('=');
        if (split < 1) {
            throw new IllegalArgumentException(
                    "Write a broker's name and its address for replication, like a=10.0.0.1:7500.");
        }
        String address = text.substring(split + 1).strip();
        var _ = Values.hostAndPort(address);
        return new Replica(Values.name(text.substring(0, split).strip()), address);
    }

    /** Inside the broker's own, whose lock keeps a second store away. */
    private static Path sharedMemory(BrokerSettings broker, Path data) {
        FabricUrl first = broker.listen().getFirst();
        return first.scheme().equals("ipc") ? Path.of(first.address(), SHARED_MEMORY) : data.resolve("buffers");
    }
}
