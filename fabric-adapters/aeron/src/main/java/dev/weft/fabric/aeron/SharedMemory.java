package dev.weft.fabric.aeron;

import dev.weft.fabric.FabricException;
import java.util.Locale;

/** What things take, and the checks that keep a full volume from showing up later as SIGBUS. */
final class SharedMemory {
    /** A writer may be half a term ahead of its reader. */
    static final int TERM_LENGTH = 256 * 1024;

    private static final long MIB = 1024 * 1024;

    /** Two logs of three terms each, and some pages for their metadata, their counters and the sleep marks. */
    private static final long LINK_BYTES = 2 * 3 * TERM_LENGTH + 6 * 4096;

    /** Aeron allows no smaller control file, and fills it before {@link EmbeddedDriver} can give most of it back. */
    private static final long START_BYTES = 48 * MIB;

    /** Against another program that takes space between our check and our use. */
    private static final long RESERVE_BYTES = MIB;

    /** Lanes only add speed, so they leave room for ten more clients. */
    private static final long ROOM_FOR_LINKS_BYTES = 16 * MIB;

    private SharedMemory() {}

    static void requireForRegion(Layout layout, int length) {
        require(layout, length + ROOM_FOR_LINKS_BYTES, "a direct lane needs %.1f MiB to be free", "or do without");
    }

    static void requireForStart(Layout layout) {
        require(layout, START_BYTES, "a broker needs %.1f MiB to start", "or choose a directory on another");
    }

    /** Links that are still opening have not taken their share yet. */
    static void requireForLink(Layout layout, int opening) {
        require(
                layout,
                (opening + 1) * LINK_BYTES + RESERVE_BYTES,
                "another client needs %.1f MiB",
                "or close some clients");
    }

    private static void require(Layout layout, long neededBytes, String need, String otherRemedy) {
        long freeBytes = layout.root().toFile().getUsableSpace();
        if (freeBytes < neededBytes) {
            throw new FabricException(String.format(
                    Locale.ROOT,
                    "There is too little shared memory: " + need + ", but %s has %.1f MiB free."
                            + " Enlarge that volume (in Docker: --shm-size), %s.",
                    (double) neededBytes / MIB,
                    layout,
                    (double) freeBytes / MIB,
                    otherRemedy));
        }
    }
}
