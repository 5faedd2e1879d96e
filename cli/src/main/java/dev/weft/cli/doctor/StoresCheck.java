package dev.weft.cli.doctor;

import dev.weft.broker.report.Report;
import dev.weft.streams.StoreSettings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Whether streams can be kept where the settings say, and a storage broker reaches the others. */
final class StoresCheck {
    static final String DATA = "data";
    static final String REPLICAS = "replicas";

    /** What a store leaves free. */
    private static final long RESERVE_BYTES = 16 * Words.MIB;

    private static final long LOW_BYTES = 512 * Words.MIB;

    private StoresCheck() {}

    static List<Finding> examine(List<StoreSettings> stores, @Nullable Report report, Account user) {
        var findings = new ArrayList<Finding>();
        for (StoreSettings store : stores) {
            try {
                findings.add(judge(Directory.of(store.data()), Volume.of(store.data()), store.logBytes(), user));
            } catch (IOException | UnsupportedOperationException e) {
                findings.add(Finding.notChecked(DATA, "The file system gives no answer: " + e.getMessage() + "."));
            }
        }
        // Partitions replicate between the main broker's hosts.
        stores.stream()
                .filter(store -> !store.replicas().isEmpty())
                .findFirst()
                .ifPresent(store -> findings.add(replicas(store, report)));
        return findings;
    }

    /** The log grows to twice its size before the older half goes. */
    static Finding judge(Directory directory, Volume volume, long logBytes, Account user) {
        if (directory.access() != Directory.Access.WRITE) {
            return Finding.failure(
                    DATA,
                    "The user %s cannot keep streams in %s.".formatted(user.name(), directory.describe()),
                    "Give --data a directory on a writable volume, and make that user its owner.");
        }
        String free = "%s is on %s, which has %s free"
                .formatted(directory.wanted(), volume.type(), Words.mib(volume.freeBytes()));
        String fix = "Enlarge the volume, purge a stream, or choose another --data.";
        if (volume.freeBytes() <= RESERVE_BYTES) {
            return Finding.failure(DATA, free + ", so durable publishes are refused.", fix);
        }
        if (List.of("tmpfs", "ramfs", "overlay").contains(volume.type())) {
            return Finding.warning(
                    DATA,
                    free + ", and streams there end with the host's uptime or the container.",
                    "Give --data a directory on a disk, or mount a persistent volume there.");
        }
        long wanted = Math.max(LOW_BYTES, 2 * logBytes + RESERVE_BYTES);
        return volume.freeBytes() < wanted
                ? Finding.warning(DATA, free + ", and should have " + Words.mib(wanted) + ".", fix)
                : Finding.ok(DATA, free + ".");
    }

    private static Finding replicas(StoreSettings store, @Nullable Report report) {
        String own = store.replicas().get(store.self());
        if (report == null || !report.name().equals(own)) {
            return Finding.notChecked(REPLICAS, "That takes the report of the broker " + own + ".");
        }
        List<String> absent = store.replicas().stream()
                .filter(name -> !name.equals(own))
                .filter(name -> report.links().stream()
                        .noneMatch(link -> link.answering() && link.peer().equals(name)))
                .toList();
        return absent.isEmpty()
                ? Finding.ok(REPLICAS, "The other storage brokers answer in the mesh.")
                : Finding.warning(
                        REPLICAS,
                        "The mesh has no link to " + Words.list(absent) + ", and replication needs one.",
                        "Start the storage brokers, and give each a --peer for every other.");
    }
}
