package dev.weft.cli.doctor;

import static dev.weft.cli.doctor.Words.MIB;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Whether a volume is memory, and has room for all the clients of the brokers on it. The sizes are those of docs/operating/ipc.md. */
final class SharedMemoryCheck {
    static final String NAME = "shared-memory";

    private static final long START_BYTES = 48 * MIB;
    private static final long BROKER_BYTES = 3 * MIB;
    private static final long LINK_BYTES = 1560 * 1024;
    private static final long RESERVE_BYTES = MIB;

    /** No direct lane is made unless it leaves this much. */
    private static final long BESIDE_LANES_BYTES = 16 * MIB;

    private static final int MAX_LINKS = 1024;

    private SharedMemoryCheck() {}

    static List<Finding> judge(Path directory, Volume volume, List<Tenant> tenants, Account user) {
        long clients = tenants.stream()
                .mapToLong(tenant -> Math.min(tenant.maxClients(), MAX_LINKS))
                .sum();
        long starting = tenants.stream().filter(tenant -> !tenant.running()).count();
        long taken = tenants.stream().mapToLong(Tenant::linkBytes).sum();
        long room = volume.freeBytes() + taken;
        long toStart = START_BYTES + (starting - 1) * BROKER_BYTES;
        long toFill = clients * LINK_BYTES + starting * BROKER_BYTES + RESERVE_BYTES;
        long wanted = Math.max(starting > 0 ? toStart : 0, toFill) + 2 * BESIDE_LANES_BYTES;
        long fitting = Math.max(0, room - starting * BROKER_BYTES - RESERVE_BYTES) / LINK_BYTES;

        var findings = new ArrayList<Finding>();
        boolean tmpfs = volume.type().equals("tmpfs");
        if (!tmpfs) {
            findings.add(Finding.warning(
                    NAME,
                    "%s is on %s, not tmpfs, so messages may wait for a disk.".formatted(directory, volume.type()),
                    "Choose a directory under /dev/shm with --dir, or mount a tmpfs of " + Words.mib(wanted)
                            + " (Kubernetes: an emptyDir with medium: Memory)."));
        }
        String free =
                "%s (%s) has %s free".formatted(volume.mountPoint(), volume.type(), Words.mib(volume.freeBytes()));
        long sizeMib = Math.ceilDiv(volume.totalBytes() - room + wanted, MIB);
        String enlarge = tmpfs ? "enlarge the volume (Docker: --shm-size=" + sizeMib + "m)" : "make room there";
        String end = tmpfs ? ":" : ".";
        String command =
                tmpfs ? user.asRoot("mount -o remount,size=" + sizeMib + "m " + Words.shell(volume.mountPoint())) : "";
        if (starting > 0 && room < toStart) {
            String detail = free + ", and a broker needs " + Words.mib(toStart) + " to start.";
            findings.add(Finding.failure(NAME, detail, "Choose another --dir, or " + enlarge + end)
                    .by(command));
        } else if (fitting < clients && volume.freeBytes() < LINK_BYTES + RESERVE_BYTES && starting == 0) {
            findings.add(Finding.failure(
                            NAME, free + ", so new clients are refused.", "Close some clients, or " + enlarge + end)
                    .by(command));
        } else if (fitting < clients) {
            String detail = "%s, so %d of %s would fit.".formatted(free, fitting, Words.count(clients, "client"));
            findings.add(Finding.warning(NAME, detail, "Lower max-clients to " + fitting + ", or " + enlarge + end)
                    .by(command));
        } else if (tmpfs) {
            findings.add(Finding.ok(NAME, free + ", enough for " + Words.count(clients, "client") + "."));
        }
        return findings;
    }
}
