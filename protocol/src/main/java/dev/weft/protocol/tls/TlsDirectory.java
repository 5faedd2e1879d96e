package dev.weft.protocol.tls;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.Loggers;
import dev.weft.fabric.Text;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * The PEM files of one end: {@code ca.crt}, and {@code tls.crt} with {@code tls.key}. A pair that is named after the
 * end's role, {@code broker} or {@code client}, comes first, so that one directory can serve both. Safe from any thread.
 */
public final class TlsDirectory {
    /** What makes a certificate a broker's. No host can have this name, so nobody is given it by accident. */
    public static final String BROKER_DNS_NAME = "broker.weft.invalid";

    private static final System.Logger LOG = Loggers.of(TlsDirectory.class);
    private static final int WARNING_SHARE_OF_LIFE = 10;

    private final Path directory;
    private final boolean broker;
    private List<PemFile> files;
    private Credentials credentials;
    private String lastWarning = "";

    private TlsDirectory(Path directory, boolean broker) {
        this.directory = directory;
        this.broker = broker;
        files = read(directory, broker);
        credentials = parse(files, broker);
    }

    /**
     * Reads a broker's files. An expired certificate is taken, since it may be renewed while the broker runs.
     *
     * @throws FabricException if they cannot be used
     */
    public static TlsDirectory ofBroker(Path directory) {
        return new TlsDirectory(directory, true);
    }

    /** Like {@link #ofBroker}, for a client. */
    public static TlsDirectory ofClient(Path directory) {
        return new TlsDirectory(directory, false);
    }

    /** The name of the certificate and key that an end of this role takes, without their endings. */
    public static String pairIn(Path directory, boolean broker) {
        String role = broker ? "broker" : "client";
        return Files.exists(directory.resolve(role + ".crt")) ? role : "tls";
    }

    /** Returns what the files hold now, or else the last that could be used. It may block. */
    synchronized Credentials reload() {
        try {
            List<PemFile> present = read(directory, broker);
            if (!present.equals(files)) {
                replace(present);
            }
            warn(nearingItsEnd());
        } catch (FabricException e) {
            warn("The certificates were not reloaded, and the old ones stay in use. " + e.getMessage());
        }
        return credentials;
    }

    private void replace(List<PemFile> present) {
        Credentials fresh = parse(present, broker);
        String lapse = Certificates.lapse(fresh.chain());
        if (lapse != null && Certificates.lapse(credentials.chain()) == null) {
            throw present.get(1).fault("has a certificate that " + lapse + ". Renew it, or check the clock.");
        }
        files = present;
        credentials = fresh;
        LOG.log(Level.INFO, "Reloaded the certificates in " + Text.quoted(directory.toString()));
    }

    private String nearingItsEnd() {
        X509Certificate own = credentials.chain().get(0);
        Instant end = Certificates.end(own);
        Duration margin = Duration.between(Certificates.start(own), end).dividedBy(WARNING_SHARE_OF_LIFE);
        String lapse = Certificates.lapse(credentials.chain());
        if (lapse == null && Instant.now().isBefore(end.minus(margin))) {
            return "";
        }
        return "The certificate in " + files.get(1).name() + " " + (lapse == null ? "expires at " + end : lapse)
                + ". Renew it.";
    }

    /** A warning that repeats is logged once. */
    private void warn(String warning) {
        if (!warning.isEmpty() && !warning.equals(lastWarning)) {
            LOG.log(Level.WARNING, warning);
        }
        lastWarning = warning;
    }

    private static List<PemFile> read(Path directory, boolean broker) {
        String pair = pairIn(directory, broker);
        return List.of(
                PemFile.read(directory.resolve("ca.crt")),
                PemFile.read(directory.resolve(pair + ".crt")),
                PemFile.read(directory.resolve(pair + ".key")));
    }

    private static Credentials parse(List<PemFile> files, boolean broker) {
        Credentials parsed = Credentials.of(files.get(0), files.get(1), files.get(2));
        if (broker && !parsed.holder().broker()) {
            throw files.get(1)
                    .fault("has a client's certificate. A broker needs one with the DNS name " + BROKER_DNS_NAME
                            + ", and the usages server auth and client auth.");
        }
        return parsed;
    }
}
