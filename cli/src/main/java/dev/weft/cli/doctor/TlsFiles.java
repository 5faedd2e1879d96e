package dev.weft.cli.doctor;

import dev.weft.fabric.FabricException;
import dev.weft.protocol.tls.TlsDirectory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Examines the files of a TLS directory that this end would use. */
final class TlsFiles {
    private TlsFiles() {}

    /** Takes the broker's pair for a broker on a network, and otherwise whichever are there. */
    static List<Finding> examine(@Nullable Path directory, boolean forBroker, Account user) {
        if (directory == null) {
            return List.of(Finding.notChecked(CertificatesCheck.NAME, "No --tls-dir is named."));
        }
        Path absolute = directory.toAbsolutePath().normalize();
        Path visible = Directory.nearestVisible(absolute);
        if (Files.isDirectory(visible) && !Files.isExecutable(visible)) {
            return List.of(Finding.failure(
                    CertificatesCheck.NAME,
                    user.name() + " cannot enter " + visible + ".",
                    "Run this as the broker's user, or give this one a TLS directory of its own."));
        }
        if (forBroker) {
            return examinePair(absolute, true, user);
        }
        List<Boolean> roles = Stream.of(true, false)
                .filter(broker -> Files.exists(absolute.resolve(broker ? "broker.crt" : "client.crt")))
                .toList();
        return roles.isEmpty()
                ? examinePair(absolute, false, user)
                : roles.stream()
                        .flatMap(broker -> examinePair(absolute, broker, user).stream())
                        .toList();
    }

    private static List<Finding> examinePair(Path directory, boolean broker, Account user) {
        String name = TlsDirectory.pairIn(directory, broker);
        Optional<Path> closed = Stream.of("ca.crt", name + ".crt", name + ".key")
                .map(directory::resolve)
                .filter(file -> Files.exists(file) && !Files.isReadable(file))
                .findFirst();
        if (closed.isPresent()) {
            return List.of(CertificatesCheck.unreadable(closed.get(), user));
        }
        try {
            return CertificatesCheck.judge(
                    Pair.read(directory, broker), Instant.now().truncatedTo(ChronoUnit.SECONDS));
        } catch (FabricException e) {
            return List.of(Finding.ofError(CertificatesCheck.NAME, String.valueOf(e.getMessage())));
        }
    }
}
