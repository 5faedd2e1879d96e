package dev.weft.fabric.aeron;

import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** Gets round the kernel's limit on the path of a socket (108 bytes; 104 on macOS), with a short-lived symbolic link. */
final class SocketAddresses {
    private static final int MAX_PATH_BYTES = 100;

    /** A bind or a connect. */
    interface Use {
        void accept(UnixDomainSocketAddress address) throws IOException;
    }

    private SocketAddresses() {}

    static void use(Path socket, Use use) throws IOException {
        if (socket.toString().getBytes(StandardCharsets.UTF_8).length <= MAX_PATH_BYTES) {
            use.accept(UnixDomainSocketAddress.of(socket));
            return;
        }
        Path detour;
        try {
            detour = Files.createTempDirectory(Path.of("/tmp"), "weft");
        } catch (IOException e) {
            throw new IOException("a socket path of over " + MAX_PATH_BYTES + " bytes needs a writable /tmp", e);
        }
        Path link = detour.resolve("to");
        try {
            Files.createSymbolicLink(link, Objects.requireNonNull(socket.getParent()));
            use.accept(UnixDomainSocketAddress.of(link.resolve(socket.getFileName())));
        } finally {
            Files.deleteIfExists(link);
            Files.delete(detour);
        }
    }
}
