package dev.weft.fabric;

import java.nio.file.Path;

/** The kinds of operating system that Weft tells apart. */
@Internal
public enum Platform {
    LINUX,
    /** macOS and the BSDs, which have no {@code /dev/shm}. */
    OTHER_UNIX,
    /** Has no {@code ipc://}, which relies on Unix permissions and on deleting files that others have mapped. */
    WINDOWS;

    /** The volume that Linux keeps in memory. */
    public static final String SHARED_MEMORY = "/dev/shm";

    /** The one that this JVM runs on. */
    public static Platform current() {
        String name = System.getProperty("os.name", "");
        if (name.startsWith("Linux")) {
            return LINUX;
        }
        return name.startsWith("Windows") ? WINDOWS : OTHER_UNIX;
    }

    /** Where a broker listens, and a client looks for it, unless they are told otherwise. */
    public FabricUrl defaultUrl() {
        return switch (this) {
            case LINUX -> new FabricUrl("ipc", SHARED_MEMORY + "/weft");
            case OTHER_UNIX ->
                new FabricUrl(
                        "ipc",
                        Path.of(System.getProperty("java.io.tmpdir"), "weft")
                                .toAbsolutePath()
                                .toString());
            case WINDOWS -> new FabricUrl("tcp", "127.0.0.1:7400");
        };
    }
}
