package dev.weft.cli.doctor;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the kernel allows a process.
 *
 * @param brokerPid that of the running broker, or {@link #THIS_PROCESS}, which stands in for one that is started likewise
 * @param mayGainNetRaw whether {@code CAP_NET_RAW} is in its bounding set, which a container's runtime chooses
 */
record Privileges(long brokerPid, long openFiles, boolean netRaw, boolean mayGainNetRaw) {
    static final long THIS_PROCESS = 0;

    private static final int CAP_NET_RAW = 13;
    private static final int PID_COLUMN = 4;
    private static final int FILE_COLUMN = 5;

    static Optional<Privileges> ofThisProcess() {
        return read(THIS_PROCESS, Path.of("/proc/self"));
    }

    /** Those of the broker that has this directory, if this process can see it. The lock itself is not touched. */
    static Optional<Privileges> ofBrokerAt(Path directory) {
        Map<String, Object> lock;
        try {
            lock = Files.readAttributes(directory.resolve("weft.lock"), "unix:dev,ino");
        } catch (IOException | UnsupportedOperationException e) {
            return Optional.empty();
        }
        if (!(lock.get("dev") instanceof Long device)) {
            return Optional.empty();
        }
        long major = (device >> 8) & 0xFFF;
        long minor = (device & 0xFF) | ((device >> 12) & 0xFFF00);
        String file = "%02x:%02x:%s".formatted(major, minor, lock.get("ino"));
        return KernelFiles.lines(Path.of("/proc/locks")).stream()
                .map(KernelFiles::words)
                .filter(row -> row.size() > FILE_COLUMN && row.get(FILE_COLUMN).equals(file))
                .findFirst()
                .flatMap(row -> read(Long.parseLong(row.get(PID_COLUMN)), Path.of("/proc", row.get(PID_COLUMN))));
    }

    boolean areABrokers() {
        return brokerPid != THIS_PROCESS;
    }

    String holder() {
        return areABrokers() ? "The broker (pid " + brokerPid + ")" : "This process";
    }

    private static Optional<Privileges> read(long pid, Path process) {
        List<String> status = KernelFiles.lines(process.resolve("status"));
        List<String> limits = KernelFiles.after("Max open files", KernelFiles.lines(process.resolve("limits")));
        if (status.isEmpty() || limits.isEmpty()) {
            return Optional.empty();
        }
        long openFiles = limits.getFirst().equals("unlimited") ? Long.MAX_VALUE : Long.parseLong(limits.getFirst());
        return Optional.of(new Privileges(pid, openFiles, hasNetRaw("CapEff:", status), hasNetRaw("CapBnd:", status)));
    }

    private static boolean hasNetRaw(String set, List<String> status) {
        return KernelFiles.after(set, status).stream()
                .anyMatch(mask -> (Long.parseUnsignedLong(mask, 16) >> CAP_NET_RAW & 1) == 1);
    }
}
