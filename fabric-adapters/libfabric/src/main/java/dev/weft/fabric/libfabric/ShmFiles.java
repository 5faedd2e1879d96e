package dev.weft.fabric.libfabric;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.Platform;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Names the files of an endpoint of the shm provider, which are its region and its {@link Gate}. A name has its process in it, so
 * that what a killed process leaves can be removed.
 */
final class ShmFiles {
    static final String PROVIDER = "shm";

    /** Makes the provider take a name as it is. */
    private static final String PREFIX = "fi_ns://";

    private static final Path DIRECTORY = Path.of(Platform.SHARED_MEMORY);
    private static final Pattern FILE = Pattern.compile("weft-ofi-(\\d{1,20})-(\\d{1,10})-\\p{XDigit}{1,16}(\\.gate)?");

    private ShmFiles() {}

    /** An address for a new endpoint of this process. */
    static String newAddress() {
        return PREFIX
                + "weft-ofi-%s-%d-%x"
                        .formatted(pidNamespace(), ProcessHandle.current().pid(), new SecureRandom().nextLong());
    }

    /** The address may be another process's word, and may end in a zero byte. */
    static String nameOf(String address) {
        return address.replaceFirst("^" + PREFIX + "([^\0]*)\0?$", "$1");
    }

    static Path gateOf(String address) {
        String file = nameOf(address) + ".gate";
        var parts = FILE.matcher(file);
        if (!parts.matches() || !parts.group(1).equals(pidNamespace())) {
            throw unreachable(null);
        }
        return DIRECTORY.resolve(file);
    }

    /** Whether the endpoint with this gate has closed, or its process has died. */
    static boolean isGone(Path gate) {
        return Files.notExists(gate) || isOrphan(gate);
    }

    static FabricException unreachable(@Nullable Throwable cause) {
        return new FabricException(
                "The shm provider cannot reach the other end. Run both as one user, on one host, with the same "
                        + DIRECTORY + " and PID namespace, or choose another provider.",
                cause);
    }

    /** Removes the files of dead processes, as far as it may. */
    static void sweep() {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(DIRECTORY, "weft-ofi-" + pidNamespace() + "-*")) {
            for (Path file : files) {
                if (isOrphan(file)) {
                    file.toFile().delete();
                }
            }
        } catch (IOException e) {
            throw new FabricException("The shm provider cannot use " + DIRECTORY + ". Mount a tmpfs there.", e);
        }
    }

    private static boolean isOrphan(Path file) {
        var parts = FILE.matcher(file.getFileName().toString());
        return parts.matches() && Files.notExists(Path.of("/proc", parts.group(2)));
    }

    private static String pidNamespace() {
        try {
            return Files.readSymbolicLink(Path.of("/proc/self/ns/pid"))
                    .toString()
                    .replaceAll("\\D", "");
        } catch (IOException e) {
            throw new FabricException("The shm provider needs /proc. Mount it, or choose another provider.", e);
        }
    }
}
