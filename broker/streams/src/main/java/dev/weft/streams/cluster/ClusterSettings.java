package dev.weft.streams.cluster;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/**
 * One member's view of the cluster.
 *
 * @param members their names. A new cluster needs the same order everywhere. One that exists changes to these.
 * @param self this member's place in that list
 * @param directory on disk, for the log alone
 * @param sharedMemory a directory that it may make and delete, for Aeron's media driver
 * @param trimBytes after how much log a snapshot is taken, and the log before it dropped
 */
public record ClusterSettings(List<String> members, int self, Path directory, Path sharedMemory, long trimBytes) {
    /** Checks the settings. */
    public ClusterSettings {
        members = List.copyOf(members);
        if (self < 0 || self >= members.size()) {
            throw new IllegalArgumentException("This broker must be in the list of storage brokers.");
        }
        if (trimBytes <= 0 || trimBytes > 1L << 40) {
            throw new IllegalArgumentException("The log is trimmed every 1 byte to 1 TiB, not " + trimBytes + ".");
        }
        if (Set.copyOf(members).size() < members.size()) {
            throw new IllegalArgumentException("List each storage broker once.");
        }
    }

    /** This member's. */
    public String name() {
        return members.get(self);
    }

    ClusterSettings among(List<String> lineup) {
        return new ClusterSettings(lineup, lineup.indexOf(name()), directory, sharedMemory, trimBytes);
    }
}
