package dev.weft.server;

import dev.weft.fabric.OpenFiles;
import java.lang.System.Logger.Level;
import java.util.List;

/** Lowers {@code max-clients} to what the process has file descriptors for, so that clients cannot lock peers out. */
final class ClientLimits {
    private static final System.Logger LOG = System.getLogger(ClientLimits.class.getName());

    /** A link in shared memory takes three descriptors where one on the network takes one. */
    private static final int MORE_FOR_A_LOCAL_CLIENT = 2;

    private static final int MAX_LOCAL_CLIENTS = 1024;
    private static final int MAX_FOR_PEERS = 1024;

    private ClientLimits() {}

    /** The highest settings come down first, so a small partition keeps its own. */
    static List<PartitionSettings> fit(List<PartitionSettings> all, OpenFiles files) {
        int ceiling =
                all.stream().mapToInt(each -> each.broker().maxClients()).max().orElse(1);
        while (ceiling > 1 && descriptors(all, ceiling) > forClients(files)) {
            ceiling--;
        }
        int most = ceiling;
        return all.stream()
                .map(each -> each.broker().maxClients() <= most ? each : lower(each, most, files, limitNeeded(all)))
                .toList();
    }

    private static PartitionSettings lower(PartitionSettings settings, int clients, OpenFiles files, int needed) {
        LOG.log(
                Level.WARNING,
                "The max-clients of " + settings.title() + " is lowered from "
                        + settings.broker().maxClients() + " to " + clients + ", since this process may open only "
                        + files.limit() + " files. Raise 'ulimit -n' to " + needed + ", or set max-clients lower.");
        return new PartitionSettings(
                settings.name(),
                settings.group(),
                settings.broker().withMaxClients(clients),
                settings.store(),
                settings.nats());
    }

    private static int limitNeeded(List<PartitionSettings> all) {
        int descriptors = descriptors(all, Integer.MAX_VALUE);
        int limit = descriptors;
        while (forClients(new OpenFiles(limit)) < descriptors) {
            limit++;
        }
        return limit;
    }

    private static int descriptors(List<PartitionSettings> all, int ceiling) {
        int sum = 0;
        for (PartitionSettings each : all) {
            int clients = Math.min(each.broker().maxClients(), ceiling);
            sum += clients + MORE_FOR_A_LOCAL_CLIENT * Math.min(clients, MAX_LOCAL_CLIENTS);
        }
        return sum;
    }

    /** The rest is for the links of peers, and for newcomers that are yet to be told apart. */
    private static int forClients(OpenFiles files) {
        return files.forAcceptedLinks() - Math.min(files.limit() / 8, MAX_FOR_PEERS);
    }
}
