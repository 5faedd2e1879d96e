package dev.weft.server;

import dev.weft.fabric.Text;
import dev.weft.nats.NatsSettings;
import dev.weft.streams.StoreSettings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Refuses brokers of one process that would share a directory or a port. */
final class Overlaps {
    private Overlaps() {}

    static void refuse(List<PartitionSettings> brokers, Optional<InetSocketAddress> http) {
        for (int i = 0; i < brokers.size(); i++) {
            for (PartitionSettings earlier : brokers.subList(0, i)) {
                refuseDirectories(earlier, brokers.get(i));
                refuseStores(earlier, brokers.get(i));
            }
        }
        refuseDataAmongBuffers(
                brokers.stream().flatMap(broker -> broker.store().stream()).toList());
        Map<Integer, String> users = new HashMap<>();
        http.ifPresent(address -> users.put(address.getPort(), "--http"));
        for (PartitionSettings broker : brokers) {
            for (int port : ports(broker)) {
                String earlier = users.put(port, broker.title());
                if (earlier != null && !broker.isMain()) {
                    throw ServerException.badSetting("Port " + port + " is that of both " + earlier + " and "
                            + broker.title() + ". Change weft.partitions." + broker.name() + ".port.");
                }
            }
        }
        for (PartitionSettings broker : brokers) {
            if (broker.nats().isPresent()) {
                String prefix = "weft.partitions." + broker.name() + ".";
                NatsSettings nats = broker.nats().get();
                claim(users, nats.address(), broker.isMain() ? "--nats" : prefix + "nats-port");
                claim(
                        users,
                        nats.webSocketAddress(),
                        broker.isMain() ? "--nats-websocket" : prefix + "nats-websocket-port");
            }
        }
    }

    private static void claim(Map<Integer, String> users, @Nullable InetSocketAddress address, String setting) {
        if (address != null && address.getPort() != 0) {
            String earlier = users.put(address.getPort(), setting);
            if (earlier != null) {
                throw ServerException.badSetting("Port " + address.getPort() + " is that of both " + earlier + " and "
                        + setting + ". Change one.");
            }
        }
    }

    private static void refuseDirectories(PartitionSettings earlier, PartitionSettings later) {
        for (Path one : earlier.directories()) {
            for (Path other : later.directories()) {
                if (real(one).startsWith(real(other)) || real(other).startsWith(real(one))) {
                    throw ServerException.badSetting("The directory of " + later.title() + ", "
                            + Text.quoted(other.toString()) + ", and that of " + earlier.title() + ", "
                            + Text.quoted(one.toString())
                            + ", are the same, or one is inside the other. Change weft.partitions."
                            + later.name() + ".dir.");
                }
            }
        }
    }

    private static void refuseStores(PartitionSettings earlier, PartitionSettings later) {
        if (earlier.store().isEmpty() || later.store().isEmpty()) {
            return;
        }
        StoreSettings one = earlier.store().get();
        StoreSettings other = later.store().get();
        String both = " of " + later.title() + " and of " + earlier.title();
        if (real(one.data()).startsWith(real(other.data()))
                || real(other.data()).startsWith(real(one.data()))) {
            throw ServerException.badSetting("The data" + both
                    + " are the same, or one is inside the other. Change weft.partitions." + later.name() + ".data.");
        }
    }

    private static void refuseDataAmongBuffers(List<StoreSettings> stores) {
        for (StoreSettings store : stores) {
            for (StoreSettings other : stores) {
                if (real(store.data()).startsWith(real(other.sharedMemory()))) {
                    throw ServerException.badSetting("The data would be in "
                            + Text.quoted(other.sharedMemory().toString())
                            + ", which is deleted at each stop. Choose a directory on a disk.");
                }
            }
        }
    }

    /** A broker that only dials has its port in its peers' addresses. */
    private static List<Integer> ports(PartitionSettings settings) {
        return Stream.concat(settings.broker().listen().stream(), settings.broker().peers().stream())
                .filter(url -> url.scheme().matches("tcp|ofi"))
                .map(url -> Integer.valueOf(url.address().replaceFirst(".*:(\\d+).*", "$1")))
                .distinct()
                .toList();
    }

    /** With symbolic links followed, as far as the path exists. */
    private static Path real(Path path) {
        Path parent = path.getParent();
        try {
            return parent == null || Files.exists(path)
                    ? path.toRealPath()
                    : real(parent).resolve(path.getFileName());
        } catch (IOException e) {
            return path;
        }
    }
}
