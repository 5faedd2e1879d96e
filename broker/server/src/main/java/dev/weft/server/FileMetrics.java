package dev.weft.server;

import dev.weft.protocol.tls.TlsDirectory;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.security.cert.X509Certificate;
import java.util.Collections;
import java.util.Comparator;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The metrics of the files that a process reloads: whether it could, and how its certificate stands. */
record FileMetrics(@Nullable TlsDirectory tls, Reloads reloads) {

    void register(MeterRegistry registry) {
        registerFailure("config", reloads::hasConfigFailed, registry);
        if (tls != null) {
            registerCertificate(tls, registry);
        }
    }

    @SuppressWarnings("JavaUtilDate") // a certificate has no other kind of date
    private static void registerCertificate(TlsDirectory tls, MeterRegistry registry) {
        registerFailure("tls", () -> tls.status().hasBadFile(), registry);
        Gauge.builder("weft.tls.certificate.usable", () -> tls.status().flaw() == null ? 1 : 0)
                .description("Whether the broker's certificate is valid, from a CA that it trusts, and not revoked")
                .register(registry);
        Gauge.builder(
                        "weft.tls.certificate.start.timestamp.seconds",
                        () -> firstToEnd(tls).getNotBefore().getTime() / 1e3)
                .description("When the broker's certificate became valid")
                .register(registry);
        Gauge.builder(
                        "weft.tls.certificate.expiry.timestamp.seconds",
                        () -> firstToEnd(tls).getNotAfter().getTime() / 1e3)
                .description("When the broker's certificate expires, or a CA's that it rests on if that is sooner")
                .register(registry);
    }

    private static void registerFailure(String files, BooleanSupplier hasFailed, MeterRegistry registry) {
        Gauge.builder("weft.reload.failed", () -> hasFailed.getAsBoolean() ? 1 : 0)
                .description(
                        "Whether the broker goes on with what a file held before, since it cannot use what is there now")
                .tag("files", files)
                .register(registry);
    }

    private static X509Certificate firstToEnd(TlsDirectory tls) {
        return Collections.min(tls.status().chain(), Comparator.comparing(X509Certificate::getNotAfter));
    }
}
