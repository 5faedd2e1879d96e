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
    private final Trust trust;
    private final String remote;
    private @Nullable Certified certified;
    private @Nullable Failure failure;

    Verifier(Trust trust, String remote) {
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
            trust.authorities().checkClientTrusted(chain, authType, engine);
        } catch (CertificateException e) {
            throw refuse(Failure.ofChain(remote, claim.name(), List.of(chain), e));
        }
        accept(chain, claim);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        Certified claim = Certificates.holder(chain[0]);
        if (!claim.broker()) {
            throw refuse(Failure.noBroker(remote, claim.name()));
        }
        try {
            trust.authorities().checkServerTrusted(chain, authType, engine);
        } catch (CertificateException e) {
            throw refuse(Failure.ofChain(remote, claim.name(), List.of(chain), e));
        }
        accept(chain, claim);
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

    private void accept(X509Certificate[] chain, Certified claim) throws CertificateException {
        if (trust.revoked().covers(List.of(chain))) {
            throw refuse(Failure.revoked(remote, claim.name()));
        }
        certified = claim;
    }

    private CertificateException refuse(Failure verdict) {
        failure = verdict;
        return new TlsServer.Refusal(verdict);
    }

    private static CertificateException onlyEngines() {
        return new CertificateException("Only an SSLEngine may ask");
    }
}
