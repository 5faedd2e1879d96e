package dev.weft.protocol.tls;

import dev.weft.fabric.Certified;
import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/**
 * Judges the other end's certificate for one handshake, and keeps the verdict. The JDK checks the chain. No host name is
 * checked, since Open-MX has none and any broker may stand in for another.
 */
final class Verifier extends X509ExtendedTrustManager {
    private final X509ExtendedTrustManager trust;
    private final String remote;
    private @Nullable Certified certified;
    private @Nullable Failure failure;

    Verifier(X509ExtendedTrustManager trust, String remote) {
        this.trust = trust;
        this.remote = remote;
    }

    /** It is proved only once the handshake has finished. */
    @Nullable
    Certified certified() {
        return certified;
    }

    @Nullable
    Failure failure() {
        return failure;
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        Certified claim = Certificates.holder(chain[0]);
        try {
            trust.checkClientTrusted(chain, authType, engine);
        } catch (CertificateException e) {
            throw refuse(explain(chain, claim, e));
        }
        certified = claim;
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        Certified claim = Certificates.holder(chain[0]);
        if (!claim.broker()) {
            throw refuse(Failure.noBroker(remote, claim.name()));
        }
        try {
            trust.checkServerTrusted(chain, authType, engine);
        } catch (CertificateException e) {
            throw refuse(explain(chain, claim, e));
        }
        certified = claim;
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        throw onlyEngines();
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        throw onlyEngines();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        throw onlyEngines();
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        throw onlyEngines();
    }

    /** None are named, as each end has only one certificate to choose from. */
    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }

    private Failure explain(X509Certificate[] chain, Certified claim, CertificateException cause) {
        String lapse = Certificates.lapse(List.of(chain));
        return lapse == null
                ? Failure.untrusted(remote, claim.name(), cause)
                : Failure.expired(remote, claim.name(), lapse);
    }

    private CertificateException refuse(Failure verdict) {
        failure = verdict;
        return new CertificateException(verdict.reason());
    }

    private static CertificateException onlyEngines() {
        return new CertificateException("Only an SSLEngine may ask");
    }
}
