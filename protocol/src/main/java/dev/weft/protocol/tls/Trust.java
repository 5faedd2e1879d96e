package dev.weft.protocol.tls;

import dev.weft.fabric.FabricException;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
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
        String lapse = Certificates.lapse(chain);
        return lapse != null || objectionTo(chain) == null ? lapse : "is not from a CA in ca.crt";
    }
}
