package dev.weft.cli.doctor;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A network interface.
 *
 * @param master the bridge or bond that takes its frames, if that can be told
 * @param coalescing null if its driver has no such settings
 * @param ring likewise
 */
record Nic(
        String name,
        boolean ethernet,
        boolean up,
        boolean carrier,
        int mtu,
        @Nullable String master,
        @Nullable Coalescing coalescing,
        @Nullable Ring ring) {
    private static final int ARPHRD_ETHER = 1;
    private static final int MAC_LENGTH = 6;
    private static final int IFF_UP = 0x1;
    private static final int IFF_RUNNING = 0x40;
    private static final int ETHTOOL_GLINK = 0x0A;
    private static final int ETHTOOL_GCOALESCE = 0x0E;
    private static final int ETHTOOL_GRINGPARAM = 0x10;

    /** How long, and for how many frames, it holds an interrupt back when it receives. */
    record Coalescing(boolean adaptive, int micros, int frames) {}

    /** The frames that its receive ring holds, and could hold. */
    record Ring(int frames, int maxFrames) {}

    /** Those of this network namespace. */
    static List<String> names() {
        return KernelFiles.lines(Path.of("/proc/self/net/dev")).stream()
                .filter(line -> line.contains(":"))
                .map(line -> line.substring(0, line.indexOf(':')).strip())
                .toList();
    }

    /** Reads one of the {@link #names}. */
    static Nic read(String name) throws IOException {
        try (var kernel = new Ioctl(name)) {
            MemorySegment address = required(kernel.ask(Ioctl.HARDWARE_ADDRESS));
            int flags = required(kernel.ask(Ioctl.FLAGS)).get(JAVA_SHORT, 0);
            String mac = HexFormat.ofDelimiter(":")
                    .formatHex(address.asSlice(Short.BYTES, MAC_LENGTH).toArray(JAVA_BYTE));
            return new Nic(
                    name,
                    address.get(JAVA_SHORT, 0) == ARPHRD_ETHER,
                    (flags & IFF_UP) != 0,
                    // The flag can lag a second behind the driver.
                    kernel.ethtool(ETHTOOL_GLINK).map(link -> link[1] != 0).orElse((flags & IFF_RUNNING) != 0),
                    required(kernel.ask(Ioctl.MTU)).get(JAVA_INT, 0),
                    master(Path.of("/sys/class/net", name), mac),
                    kernel.ethtool(ETHTOOL_GCOALESCE)
                            .map(fields -> new Coalescing(fields[10] != 0, fields[1], fields[2]))
                            .orElse(null),
                    kernel.ethtool(ETHTOOL_GRINGPARAM)
                            .map(fields -> new Ring(fields[5], fields[1]))
                            .orElse(null));
        }
    }

    /** Sysfs may be that of another network namespace, so it counts only if it shows the same address. */
    static @Nullable String master(Path sysfs, String mac) throws IOException {
        boolean same = KernelFiles.value(sysfs.resolve("address")).equals(Optional.of(mac));
        boolean port = Files.exists(sysfs.resolve("brport")) || Files.exists(sysfs.resolve("bonding_slave"));
        return same && port
                ? String.valueOf(Files.readSymbolicLink(sysfs.resolve("master")).getFileName())
                : null;
    }

    private static MemorySegment required(Optional<MemorySegment> answer) throws IOException {
        return answer.orElseThrow(() -> new IOException("the kernel does not describe it"));
    }
}
