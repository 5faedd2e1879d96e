package dev.weft.cli.doctor;

import dev.weft.protocol.tls.PemFile;
import dev.weft.protocol.tls.TlsDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.security.cert.X509Certificate;
import java.util.List;

/**
 * A certificate and its key in a TLS directory, with the CAs beside them.
 *
 * @param name of the two files, without their endings
 * @param hasCaKey whether {@code weft keygen} can renew it there
 */
record Pair(
        Path directory,
        String name,
        List<X509Certificate> chain,
        List<X509Certificate> authorities,
        boolean isRevoked,
        boolean keyIsPublic,
        boolean hasCaKey) {

    /** Throws the {@link dev.weft.fabric.FabricException} that would stop a broker or client. */
    static Pair read(Path directory, boolean broker) {
        TlsDirectory files = broker ? TlsDirectory.ofBroker(directory) : TlsDirectory.ofClient(directory);
        String name = TlsDirectory.pairIn(directory, broker);
        return new Pair(
                directory,
                name,
                PemFile.read(directory.resolve(name + ".crt")).certificates(),
                PemFile.read(directory.resolve("ca.crt")).certificates(),
                files.isRevoked(),
                othersMayRead(directory.resolve(name + ".key")),
                Files.exists(directory.resolve("ca.key")));
    }

    Path file(String ending) {
        return directory.resolve(name + ending);
    }

    private static boolean othersMayRead(Path file) {
        try {
            return Files.getPosixFilePermissions(file).contains(PosixFilePermission.OTHERS_READ);
        } catch (IOException | UnsupportedOperationException e) {
            return false;
        }
    }
}
