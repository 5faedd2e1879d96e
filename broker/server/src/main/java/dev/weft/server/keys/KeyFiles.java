package dev.weft.server.keys;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.cert.CertificateEncodingException;
import java.util.Base64;

/** Writes PEM files so that a reader never sees half of one, and nobody else ever a key. */
public final class KeyFiles {
    private static final String PRIVATE = "rw-------";
    private static final String PUBLIC = "rw-r--r--";
    private static final int LINE_LENGTH = 64;

    private KeyFiles() {}

    /** Writes NAME.key and NAME.crt. Unless it may replace them, it fails on a file that is there. */
    public static void writePair(Path directory, String name, Authority.Issued issued, boolean replace)
            throws IOException, CertificateEncodingException {
        write(directory.resolve(name + ".key"), pem("PRIVATE KEY", issued.key().getEncoded()), PRIVATE, replace);
        write(
                directory.resolve(name + ".crt"),
                pem("CERTIFICATE", issued.certificate().getEncoded()),
                PUBLIC,
                replace);
    }

    public static void copyPublic(Path from, Path to) throws IOException {
        write(to, Files.readAllBytes(from), PUBLIC, true);
    }

    private static void write(Path file, byte[] content, String mode, boolean replace) throws IOException {
        Path draft = Files.createTempFile(file.toAbsolutePath().getParent(), ".weft", ".tmp"); // has mode 600
        try {
            Files.write(draft, content);
            if (draft.getFileSystem().supportedFileAttributeViews().contains("posix")) {
                Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString(mode));
            }
            if (!replace) {
                Files.createFile(file); // Of two commands at once, only one gets past this.
            }
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private static byte[] pem(String label, byte[] content) {
        String lines = Base64.getMimeEncoder(LINE_LENGTH, new byte[] {'\n'}).encodeToString(content);
        return ("-----BEGIN " + label + "-----\n" + lines + "\n-----END " + label + "-----\n").getBytes(US_ASCII);
    }
}
