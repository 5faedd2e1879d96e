package dev.weft.cli.doctor;

import static dev.weft.cli.doctor.Words.shell;
import static java.util.stream.Collectors.toSet;

import dev.weft.cli.doctor.Finding.Status;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertPathBuilder;
import java.security.cert.CertStore;
import java.security.cert.CollectionCertStoreParameters;
import java.security.cert.PKIXBuilderParameters;
import java.security.cert.PKIXCertPathBuilderResult;
import java.security.cert.TrustAnchor;
import java.security.cert.X509CertSelector;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;

/** Whether the other end of a link will take a certificate, and for how much longer. */
final class CertificatesCheck {
    static final String NAME = "certificates";

    /** A broker begins to warn at the same point. */
    private static final int WARNING_SHARE_OF_LIFE = 10;

    private CertificatesCheck() {}

    static Finding unreadable(Path file, Account user) {
        return Finding.failure(
                        NAME,
                        user.name() + " cannot read " + file + ".",
                        "Run this as the user whose file it is. If that is to be " + user.name() + ":")
                .by(user.asRoot("chown " + shell(user.name()) + " " + shell(file)) + " && chmod u+r " + shell(file));
    }

    static List<Finding> judge(Pair pair, Instant now) {
        var findings = new ArrayList<>(List.of(validity(pair, now)));
        if (pair.keyIsPublic()) {
            findings.add(Finding.warning(
                            NAME,
                            "The mode of " + pair.file(".key") + " lets every user read it.",
                            "Close it (a Kubernetes secret: defaultMode: 0440):")
                    .by("chmod o-rwx " + shell(pair.file(".key"))));
        }
        return findings;
    }

    private static Finding validity(Pair pair, Instant now) {
        Path file = pair.file(".crt");
        if (pair.isRevoked()) {
            return renew(pair, file + " is revoked by the revoked.pem beside it.");
        }
        for (X509Certificate certificate : pair.chain()) {
            if (now.isAfter(end(certificate))) {
                return renew(pair, file + " expired at " + end(certificate) + ".");
            }
            if (now.isBefore(start(certificate))) {
                return Finding.failure(
                        NAME,
                        file + " is not valid until " + start(certificate) + ", and it is " + now + " here.",
                        "Set the clock of this host, or of the one that made it.");
            }
        }
        X509Certificate authority;
        try {
            authority = authorityOf(pair, now);
        } catch (GeneralSecurityException e) {
            return renew(pair, file + " is not from a CA in the ca.crt beside it.");
        }
        if (isNearItsEnd(authority, now)) {
            return Finding.warning(
                    NAME,
                    "The CA of " + file + " is valid only until " + end(authority) + ".",
                    "Make a new one with 'weft keygen'. Add it to ca.crt everywhere, and then replace the certificates.");
        }
        for (X509Certificate certificate : pair.chain()) {
            if (isNearItsEnd(certificate, now)) {
                return renew(pair, file + " expires at " + end(certificate) + ".")
                        .as(Status.WARNING);
            }
        }
        return Finding.ok(
                NAME,
                file + " fits its key and ca.crt, and is valid until "
                        + end(pair.chain().getFirst()) + ".");
    }

    @SuppressWarnings("JavaUtilDate") // PKIX takes no other time
    private static X509Certificate authorityOf(Pair pair, Instant now) throws GeneralSecurityException {
        var own = new X509CertSelector();
        own.setCertificate(pair.chain().getFirst());
        var search = new PKIXBuilderParameters(
                pair.authorities().stream().map(ca -> new TrustAnchor(ca, null)).collect(toSet()), own);
        search.addCertStore(CertStore.getInstance("Collection", new CollectionCertStoreParameters(pair.chain())));
        search.setRevocationEnabled(false);
        search.setDate(Date.from(now));
        var path =
                (PKIXCertPathBuilderResult) CertPathBuilder.getInstance("PKIX").build(search);
        return path.getTrustAnchor().getTrustedCert();
    }

    private static Finding renew(Pair pair, String detail) {
        return pair.hasCaKey() && !pair.name().equals("tls")
                ? Finding.failure(NAME, detail, "Renew it:").by("weft keygen --renew " + shell(pair.directory()))
                : Finding.failure(
                        NAME,
                        detail,
                        "Get a new one from the mesh's CA, and copy it here with its key and ca.crt. With keygen's CA:"
                                + " 'weft keygen --renew DIR', and '--client NAME' for a named client.");
    }

    private static boolean isNearItsEnd(X509Certificate certificate, Instant now) {
        Duration life = Duration.between(start(certificate), end(certificate));
        return now.isAfter(end(certificate).minus(life.dividedBy(WARNING_SHARE_OF_LIFE)));
    }

    private static Instant start(X509Certificate certificate) {
        return certificate.getNotBefore().toInstant();
    }

    private static Instant end(X509Certificate certificate) {
        return certificate.getNotAfter().toInstant();
    }
}
