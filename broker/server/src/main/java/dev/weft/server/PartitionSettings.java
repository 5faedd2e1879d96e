package dev.weft.server;

import dev.weft.broker.BrokerSettings;
import dev.weft.nats.NatsSettings;
import dev.weft.streams.StoreSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The settings of one broker of a process: the main one, or a partition's.
 *
 * @param name of the partition, or {@link NamedBroker#MAIN}
 * @param group the name or number of the Unix group that its directories must have, if one was chosen
 * @param store where it keeps streams, if it does
 * @param nats how it serves NATS clients, if it does
 */
public record PartitionSettings(
        String name,
        Optional<String> group,
        BrokerSettings broker,
        Optional<StoreSettings> store,
        Optional<NatsSettings> nats) {
    public boolean isMain() {
        return name.equals(NamedBroker.MAIN);
    }

    /** Its shared memory. The first is that of {@code dir}; there are more only if {@code listen} has {@code ipc://} URLs. */
    public List<Path> directories() {
        return broker.listen().stream()
                .filter(url -> url.scheme().equals("ipc"))
                .map(url -> Path.of(url.address()).normalize())
                .toList();
    }

    /** What a message calls it. */
    String title() {
        return isMain() ? "the main broker" : "partition " + name;
    }
}
