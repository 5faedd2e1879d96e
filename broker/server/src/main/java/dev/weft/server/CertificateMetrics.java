package dev.weft.server;

import dev.weft.fabric.FabricException;
import dev.weft.protocol.tls.PemFile;
import dev.weft.protocol.tls.TlsDirectory;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.Comparator;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The life of whichever certificate in the broker's chain ends first. Like the broker, it ignores unusable files. */
final class CertificateMetrics {
    private final Path directory;
    private @Nullable PemFile file;
    private @Nullable X509Certificate firstToEnd;

    CertificateMetrics(Path directory) {
        this.directory = directory;
        var _ = current();
    }

    @SuppressWarnings("JavaUtilDate") // a certificate has no other kind of date
    void register(MeterRegistry registry) {
        Gauge.builder(
                        "weft.tls.certificate.start.timestamp.seconds",
                        () -> current()
                                .map(certificate -> certificate.getNotBefore().getTime() / 1e3)
                                .orElse(Double.NaN))
                .description("When the broker's certificate became valid")
                .register(registry);
        Gauge.builder(
                        "weft.tls.certificate.expiry.timestamp.seconds",
                        () -> current()
                                .map(certificate -> certificate.getNotAfter().getTime() / 1e3)
                                .orElse(Double.NaN))
                .description("When the broker's certificate expires")
                .register(registry);
    }

    private synchronized Optional<X509Certificate> current() {
        try {
            PemFile present = PemFile.read(directory.resolve(TlsDirectory.pairIn(directory, true) + ".crt"));
            if (!present.equals(file)) {
                var _ = TlsDirectory.ofBroker(directory);
                firstToEnd = present.certificates().stream()
                        .min(Comparator.comparing(X509Certificate::getNotAfter))
                        .orElseThrow();
                file = present;
            }
        } catch (FabricException unusable) {
            // The broker warns of it, and keeps the certificate that it had.
        }
        return Optional.ofNullable(firstToEnd);
    }
}
