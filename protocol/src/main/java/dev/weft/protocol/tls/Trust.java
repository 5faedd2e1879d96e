package dev.weft.protocol.tls;

import dev.weft.fabric.FabricException;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** Whom one end trusts, as read at one moment. */
record Trust(X509ExtendedTrustManager authorities, Revocations revoked) {

    /** Throws a {@link FabricException} that names the file. */
    static X509ExtendedTrustManager authoritiesIn(PemFile file) {
        try {
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            for (X509Certificate authority : file.certificates()) {
                store.setCertificateEntry("ca-" + store.size(), authority);
            }
            TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
            factory.init(store);
            return (X509ExtendedTrustManager) factory.getTrustManagers()[0];
        } catch (GeneralSecurityException | IOException e) {
            throw new FabricException(
                    "The CAs in " + file.name() + " cannot be used. Check this JVM's security settings.", e);
        }
    }

    /** Why the chain is no good now, outside a handshake, or null if it is good. A broker's has a client's usage too. */
    @Nullable
    CertificateException objectionTo(List<X509Certificate> chain) {
        try {
            authorities.checkClientTrusted(chain.toArray(X509Certificate[]::new), "UNKNOWN");
            return null;
        } catch (CertificateException e) {
            return e;
        }
    }

    /** Says why this end would refuse its own chain, as in "is revoked", or returns null. */
    @Nullable
    String flawOf(List<X509Certificate> chain) {
        if (revoked.covers(chain)) {
            return "is revoked";
        }
        return objectionTo(chain) == null
                ? null
                : Objects.requireNonNullElse(Certificates.lapse(chain), "is not from a CA in ca.crt");
    }

    /** The certificates that the first of the chain rests on, from itself up to its CA's in {@code ca.crt}. */
    List<X509Certificate> pathOf(List<X509Certificate> chain) {
        var path = new ArrayList<>(List.of(chain.get(0)));
        while (true) {
            X509Certificate last = path.get(path.size() - 1);
            Optional<X509Certificate> anchor = issuerOf(last, Stream.of(authorities.getAcceptedIssuers()));
            Optional<X509Certificate> next =
                    anchor.or(() -> issuerOf(last, chain.stream().filter(each -> !path.contains(each))));
            next.ifPresent(path::add);
            if (anchor.isPresent() || next.isEmpty()) {
                return path;
            }
        }
    }

    private static Optional<X509Certificate> issuerOf(X509Certificate issued, Stream<X509Certificate> candidates) {
        return candidates
                .filter(each -> each.getSubjectX500Principal().equals(issued.getIssuerX500Principal())
                        && isSignedBy(issued, each))
                .max(Comparator.comparing(Certificates::end));
    }

    /** A renewed CA may keep its name, and have a new key. */
    private static boolean isSignedBy(X509Certificate issued, X509Certificate issuer) {
        try {
            issued.verify(issuer.getPublicKey());
            return true;
        } catch (GeneralSecurityException e) {
            return false;
        }
    }
}
