package dev.weft.fabric.openmx.internal.socket;

import dev.weft.fabric.openmx.internal.wire.HostPacket;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The name that a real node would have on its first interface. The JDK would ask DNS for it. */
public final class HostName {
    private static final String NAME = HostPacket.shorten(read() + ":0");

    private HostName() {}

    public static String get() {
        return NAME;
    }

    private static String read() {
        try {
            return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        } catch (IOException e) {
            return "weft";
        }
    }
}
