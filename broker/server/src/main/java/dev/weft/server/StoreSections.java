package dev.weft.server;

import dev.weft.broker.BrokerSettings;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Text;
import dev.weft.streams.StoreSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Reads where the main broker and the partitions keep streams. */
final class StoreSections {
    private static final String SHARED_MEMORY = "streams";

    private StoreSections() {}

    static Optional<StoreSettings> ofMain(Source source, BrokerSettings broker) {
        Optional<Path> data = source.optional(Setting.DATA, StoreSections::path);
        List<String> names = source.list(Setting.REPLICA, StoreSections::replica);
        long logBytes = source.value(Setting.REPLICA_LOG, Sizes::parse);
        if (names.isEmpty()) {
            return data.map(directory -> StoreSettings.of(directory, sharedMemory(broker, directory)));
        }
        Path directory = data.orElseThrow(
                () -> new IllegalArgumentException("A storage broker needs a disk. Add --data DIR to --replica."));
        if (!names.contains(broker.name())) {
            throw new IllegalArgumentException("--replica names " + Text.quoted(String.join(", ", names))
                    + ", and this broker is " + Text.quoted(broker.name())
                    + ". Give this one its --name from that list.");
        }
        if (isAlone(broker)) {
            throw new IllegalArgumentException(
                    "Storage brokers must be in one mesh too. Add --listen and --peer, or --interface.");
        }
        return Optional.of(new StoreSettings(
                directory, sharedMemory(broker, directory), names, names.indexOf(broker.name()), logBytes));
    }

    /** A partition replicates between the same hosts as the main broker. */
    static Optional<StoreSettings> ofPartition(Source section, BrokerSettings broker, Optional<StoreSettings> main) {
        Optional<Path> data = section.optional(Setting.PARTITION_DATA, StoreSections::path);
        boolean hasPort =
                section.optional(Setting.PARTITION_REPLICA_PORT, Values::port).isPresent();
        if (!section.value(Setting.PARTITION_REPLICATED, Values::truth) && !hasPort) {
            return data.map(directory -> StoreSettings.of(directory, sharedMemory(broker, directory)));
        }
        if (data.isEmpty() || main.isEmpty() || main.get().replicas().isEmpty()) {
            throw new IllegalArgumentException(
                    "To be replicated it needs its data, and the main broker's --replica. Add them.");
        }
        if (isAlone(broker)) {
            throw new IllegalArgumentException("Its replicas must be in one mesh too. Add its port.");
        }
        return Optional.of(new StoreSettings(
                data.get(),
                sharedMemory(broker, data.get()),
                main.get().replicas(),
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

    /** An address may follow the name, and is not used. */
    private static String replica(String text) {
        int split = text.lastIndexOf('=');
        if (split < 0) {
            return Values.brokerName(text);
        }
        var _ = Values.hostAndPort(text.substring(split + 1).strip());
        return Values.brokerName(text.substring(0, split).strip());
    }

    /** Inside the broker's own, whose lock keeps a second store away. */
    private static Path sharedMemory(BrokerSettings broker, Path data) {
        FabricUrl first = broker.listen().getFirst();
        return first.scheme().equals("ipc") ? Path.of(first.address(), SHARED_MEMORY) : data.resolve("buffers");
    }
}
