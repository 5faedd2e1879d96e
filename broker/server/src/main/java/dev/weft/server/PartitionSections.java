package dev.weft.server;

import dev.weft.broker.BrokerSettings;
import dev.weft.broker.MeshSettings;
import dev.weft.broker.Permission;
import dev.weft.broker.Permission.Patterns;
import dev.weft.broker.Tuning;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Polling;
import dev.weft.fabric.Text;
import dev.weft.server.Setting.Scope;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the partitions from the config file, and gives each what it takes over from the main broker. */
final class PartitionSections {
    /** Half of an interface's Open-MX endpoints. */
    private static final int MAX_PARTITIONS = 16;

    /** The directory's group and the partition's own logins have chosen these already. Without this, every client from a network would get in too. */
    private static final List<Permission> OWN_USERS = List.of(
            new Permission(List.of("user:*"), Patterns.ALL, Patterns.ALL, true, true, Permission.Streams.ALL, true),
            new Permission(List.of("nats:*"), Patterns.ALL, Patterns.ALL, true, false));

    private PartitionSections() {}

    /** Whether they are those of a broker or a partition that has been given none. */
    static boolean areDefault(List<Permission> permissions) {
        return permissions.isEmpty() || permissions.equals(OWN_USERS);
    }

    static List<PartitionSettings> read(Branch all, PartitionSettings main) {
        Map<String, Branch> named =
                all.asMap("the names of partitions as keys, like 'shop: {port: 7401}'", PartitionSections::name);
        if (named.size() > MAX_PARTITIONS) {
            throw all.bad("has " + named.size() + " partitions. Give at most " + MAX_PARTITIONS + ".");
        }
        List<PartitionSettings> partitions = new ArrayList<>();
        named.forEach((name, branch) -> {
            var section = new Section(Scope.PARTITION, branch);
            BrokerSettings broker = section.checked(() -> broker(name, section, main.broker()));
            partitions.add(new PartitionSettings(
                    name,
                    section.optional(Setting.PARTITION_GROUP, Values::group),
                    broker,
                    section.checked(() -> StoreSections.ofPartition(section, broker, main.store())),
                    section.checked(() -> NatsSections.ofPartition(section, main.nats()))));
        });
        return partitions;
    }

    private static String name(String written, Branch place) {
        if (!written.matches("[a-z0-9-]{1,32}") || written.equals(NamedBroker.MAIN)) {
            throw place.bad("has a partition named " + Text.quoted(written)
                    + ". Choose a name of 1 to 32 characters from a-z, 0-9 and '-', other than '" + NamedBroker.MAIN
                    + "'.");
        }
        return written;
    }

    private static BrokerSettings broker(String name, Section section, BrokerSettings main) {
        Optional<Integer> port = section.optional(Setting.PARTITION_PORT, Values::port);
        List<FabricUrl> tcp = onPort(main.listen(), port);
        List<FabricUrl> peers = onPort(main.peers(), port);
        if (port.isPresent() && tcp.isEmpty() && peers.isEmpty()) {
            throw new IllegalArgumentException(
                    "It has a port, but the main broker has no TCP address to use it with. Add --listen, or remove the port.");
        }
        List<FabricUrl> listen = new ArrayList<>();
        listen.add(section.optional(Setting.PARTITION_DIR, Values::directory)
                .orElseGet(() -> Values.directory(main.listen().getFirst().address() + "-" + name)));
        main.listen().stream()
                .filter(url -> url.scheme().equals("omx"))
                .map(url -> new FabricUrl(url.scheme(), url.address().replaceFirst("\\?.*", "")))
                .forEach(listen::add);
        listen.addAll(tcp);

        long budget = section.value(Setting.PARTITION_MEMORY_BUDGET, Sizes::parse);
        return new BrokerSettings(
                Values.shortened(main.name(), "/" + name),
                listen,
                peers,
                budget,
                section.optional(Setting.PARTITION_MAX_MESSAGE, Values::messageSize)
                        .orElse(Values.fittingMessage(budget)),
                section.value(Setting.PARTITION_MAX_CLIENTS, Values::count),
                main.stallLimit(),
                main.groupGrace(),
                new MeshSettings(
                        Values.shortened(main.mesh().name(), "/" + name),
                        onPort(main.mesh().advertise(), port),
                        main.mesh().silenceLimit()),
                new Tuning(Polling.BALANCED, main.tuning().lanes()),
                main.tlsDir(),
                main.insecure(),
                section.branch(Setting.PARTITION_PERMISSIONS)
                        .map(PermissionSections::read)
                        .orElse(OWN_USERS));
    }

    private static List<FabricUrl> onPort(List<FabricUrl> urls, Optional<Integer> port) {
        return urls.stream()
                .filter(url -> url.scheme().equals("tcp") && port.isPresent())
                .map(url -> new FabricUrl(url.scheme(), url.address().replaceFirst("\\d+/?$", "" + port.orElseThrow())))
                .distinct()
                .toList();
    }
}
