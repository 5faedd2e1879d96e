package dev.weft.streams.disk;

/**
 * The sizes by which a store works. A simulation makes them small, so that little traffic brings out all that they trigger.
 *
 * @param memoryBytes the store's share of the broker's budget. An eighth is for requests, and the methods divide the rest
 * @param segmentBytes after which a stream's messages go to a new file
 * @param checkpointBytes how much is journalled between two checkpoints, which bounds the work of a start
 * @param stepBytes how much upkeep reads before requests get a turn
 * @param reserveBytes left free on the disk, so that state can be saved and streams purged when it is full
 */
public record Limits(long memoryBytes, int segmentBytes, long checkpointBytes, int stepBytes, long reserveBytes) {
    private static final int MIB = 1 << 20;

    public static Limits of(long memoryBytes) {
        return new Limits(memoryBytes, 16 * MIB, 32 * MIB, MIB / 4, 16 * MIB);
    }

    /** For the index entries of all streams that are in no file yet. */
    public long memtableBytes() {
        return memoryBytes / 4;
    }

    /** For pages of index files. */
    public long pageBytes() {
        return memoryBytes / 4;
    }

    /** For the tables that say where in a segment a message is. */
    public long offsetsBytes() {
        return memoryBytes / 16;
    }

    /** For the messages that consumers have out, or that wait behind their keys. */
    public long consumerBytes() {
        return memoryBytes * 3 / 16;
    }

    /** For the numbers of the messages that match the filters in use. */
    public long viewBytes() {
        return memoryBytes * 3 / 32;
    }

    /** For the numbers of the messages of subjects that have a high limit. */
    public long subjectBytes() {
        return memoryBytes / 32;
    }
}
