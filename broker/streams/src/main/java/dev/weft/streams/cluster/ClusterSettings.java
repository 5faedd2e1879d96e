package dev.weft.streams.cluster;

import java.nio.file.Path;
import java.util.List;

/**
 * One member's view of the cluster.
 *
 * @param members each {@code HOST:PORT}, in the same order everywhere
 * @param self this member's place in that list
 * @param directory on disk, for the log alone
 * @param sharedMemory a directory that it may make and delete, for Aeron's media driver
 * @param trimBytes after how much log a snapshot is taken, and the log before it dropped
 */
public record ClusterSettings(List<String> members, int self, Path directory, Path sharedMemory, long trimBytes) {}
