package dev.weft.protocol.tls;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.Loggers;
import dev.weft.fabric.Text;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The PEM files of one end: {@code ca.crt}, {@code tls.crt} with {@code tls.key}, and perhaps {@code revoked.pem}. A pair that is named after the
 * end's role, {@code broker} or {@code client}, comes first, so that one directory can serve both. Safe from any thread.
 */
public final class TlsDirectory {
    /** What makes a certificate a broker's. No host can have this name, so nobody is given it by accident. */
    public static final String BROKER_DNS_NAME = "broker.weft.invalid";

    /** How often the files are to be read again. */
    public static final int RELOAD_SECONDS = 5;

    private static final System.Logger LOG = Loggers.of(TlsDirectory.class);
    private static final int WARNING_SHARE_OF_LIFE = 10;

    private final Path directory;
    private final boolean broker;
    private PemFile authorities;
    private PemFile revoked;
    private List<PemFile> pair;
    private Credentials credentials;
    private String lastWarning = "";
    private boolean hasBadFile;

    /**
     * How an end stands.
     *
     * @param chain the certificate in use, and those that it rests on up to its CA's
     * @param flaw why an end with the same files would refuse that, as in "is revoked"
     * @param hasBadFile whether it goes on with what a file held before
     */
    public record Status(
            List<X509Certificate> chain, @Nullable String flaw, boolean hasBadFile) {}

    private TlsDirectory(Path directory, boolean broker) {
        this.directory = directory;
        this.broker = broker;
        authorities = readAuthorities();
        pair = readPair();
        revoked = readRevoked();
        credentials = parse(new Trust(Trust.authoritiesIn(authorities), Revocations.of(revoked)), pair, broker);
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

    /** Reads the files first, so it may block. */
    public synchronized Status status() {
        Credentials now = reload();
        return new Status(now.trust().pathOf(now.chain()), now.trust().flawOf(now.chain()), hasBadFile);
    }

    /** Whether its own {@code revoked.pem} has its certificate, as last read. */
    public synchronized boolean isRevoked() {
        return credentials.trust().revoked().covers(credentials.chain());
    }

    boolean isBroker() {
        return broker;
    }

    /** Returns what each file holds now, or else the last that could be used, so a bad key delays no revocation. It may block. */
    synchronized Credentials reload() {
        Credentials before = credentials;
        var faults = new ArrayList<String>();
        for (Runnable step : List.<Runnable>of(this::reloadAuthorities, this::reloadRevoked, this::reloadPair)) {
            try {
                step.run();
            } catch (FabricException e) {
                faults.add(e.getMessage());
            }
        }
        if (!credentials.equals(before)) {
            LOG.log(
                    Level.INFO,
                    "Reloaded the certificates in " + Text.quoted(directory.toString()) + ". "
                            + credentials.describe());
        }
        hasBadFile = !faults.isEmpty();
        warn(
                hasBadFile
                        ? "Some certificates were not reloaded, and the old ones stay in use. "
                                + String.join(" ", faults)
                        : nearingItsEnd());
        return credentials;
    }

    private void reloadAuthorities() {
        PemFile present = readAuthorities();
        if (!present.equals(authorities)) {
            credentials = credentials.with(
                    new Trust(Trust.authoritiesIn(present), credentials.trust().revoked()));
            authorities = present;
        }
    }

    private void reloadRevoked() {
        PemFile present = readRevoked();
        if (!present.equals(revoked)) {
            Revocations fresh = Revocations.of(present);
            if (fresh.lacksSomeOf(credentials.trust().revoked())) {
                LOG.log(
                        Level.WARNING,
                        "Some certificates have left " + present.name()
                                + ", and are accepted again unless they have expired. If you did not mean that, put them back.");
            }
            if (Stream.of(credentials.trust().authorities().getAcceptedIssuers())
                    .anyMatch(ca -> fresh.keys().contains(ca.getPublicKey()))) {
                LOG.log(
                        Level.WARNING,
                        present.name()
                                + " lists a CA of ca.crt, which does not revoke what that has issued. For that, change the CA.");
            }
            credentials = credentials.with(new Trust(credentials.trust().authorities(), fresh));
            revoked = present;
        }
    }

    /** A certificate that comes before its CA is in the bundle waits for that, since the other ends would refuse it too. */
    private void reloadPair() {
        List<PemFile> present = readPair();
        if (present.equals(pair)) {
            return;
        }
        Trust trust = credentials.trust();
        Credentials fresh = parse(trust, present, broker);
        String lapse = trust.objectionTo(fresh.chain()) == null ? null : Certificates.lapse(fresh.chain());
        if (lapse != null && Certificates.lapse(credentials.chain()) == null) {
            throw present.get(0).fault("has a certificate that " + lapse + ". Renew it, or check the clock.");
        }
        String flaw = trust.flawOf(fresh.chain());
        if (flaw != null && trust.flawOf(credentials.chain()) == null) {
            throw present.get(0)
                    .fault("has a certificate that " + flaw + ". Get another, or add its CA to ca.crt everywhere.");
        }
        pair = present;
        credentials = fresh;
    }

    /** Weft's own links do not mind a CA that has expired, but other programs' do. */
    private String nearingItsEnd() {
        List<X509Certificate> path = credentials.trust().pathOf(credentials.chain());
        X509Certificate first = Collections.min(path, Comparator.comparing(Certificates::end));
        Instant end = Certificates.end(first);
        Duration margin = Duration.between(Certificates.start(first), end).dividedBy(WARNING_SHARE_OF_LIFE);
        String lapse = Certificates.lapse(path);
        if (lapse == null && Instant.now().isBefore(end.minus(margin))) {
            return "";
        }
        return (first.equals(path.get(0)) ? "The certificate in " : "A CA of the certificate in ")
                + pair.get(0).name() + " " + (lapse == null ? "expires at " + end : lapse) + ". Renew it.";
    }

    /** A warning that repeats is logged once. */
    private void warn(String warning) {
        if (!warning.isEmpty() && !warning.equals(lastWarning)) {
            LOG.log(Level.WARNING, warning);
        }
        lastWarning = warning;
    }

    private PemFile readAuthorities() {
        return PemFile.read(directory.resolve("ca.crt"));
    }

    private PemFile readRevoked() {
        Path file = directory.resolve("revoked.pem");
        return Files.notExists(file, LinkOption.NOFOLLOW_LINKS) ? new PemFile(file, "") : PemFile.read(file);
    }

    private List<PemFile> readPair() {
        String name = pairIn(directory, broker);
        return List.of(PemFile.read(directory.resolve(name + ".crt")), PemFile.read(directory.resolve(name + ".key")));
    }

    private static Credentials parse(Trust trust, List<PemFile> pair, boolean broker) {
        Credentials parsed = Credentials.of(trust, pair.get(0), pair.get(1));
        if (broker && !parsed.holder().broker()) {
            throw pair.get(0)
                    .fault("has a client's certificate. A broker needs one with the DNS name " + BROKER_DNS_NAME
                            + ", and the usages server auth and client auth.");
        }
        return parsed;
    }
}
