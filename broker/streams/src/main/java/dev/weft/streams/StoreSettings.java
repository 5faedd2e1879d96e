package dev.weft.streams;

import dev.weft.streams.cluster.ClusterSettings;
import java.nio.file.Path;
import java.util.List;

/**
 * Where a broker keeps streams, and with whom. A value that cannot work is refused with an {@link IllegalArgumentException}.
 *
 * @param data on disk
 * @param sharedMemory a directory that the store may make and delete, for Aeron's buffers
 * @param replicas the names of all 3 or 5 storage brokers, in the same order on each; empty if this is not one
 * @param self this broker's place in that list
 * @param logBytes how much the replicated log grows before it is trimmed
 */
public record StoreSettings(Path data, Path sharedMemory, List<String> replicas, int self, long logBytes) {
    public StoreSettings {
        replicas = List.copyOf(replicas);
        if (!replicas.isEmpty()) {
            if (replicas.size() != 3 && replicas.size() != 5) {
                throw new IllegalArgumentException("List 3 or 5 storage brokers, not " + replicas.size() + ".");
            }
            cluster(data, sharedMemory, replicas, self, logBytes);
        }
    }

    /** For streams with one replica. */
    public static StoreSettings of(Path data, Path sharedMemory) {
        return new StoreSettings(data, sharedMemory, List.of(), 0, 0);
    }

    ClusterSettings cluster() {
        return cluster(data, sharedMemory, replicas, self, logBytes);
    }

    private static ClusterSettings cluster(
            Path data, Path sharedMemory, List<String> replicas, int self, long logBytes) {
        return new ClusterSettings(replicas, self, data.resolve("log"), sharedMemory.resolve("log"), logBytes);
    }
}
