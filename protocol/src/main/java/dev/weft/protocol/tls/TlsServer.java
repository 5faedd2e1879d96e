package dev.weft.protocol.tls;

import dev.weft.fabric.Certified;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLEngine;

/** The accepting end of mutual TLS for another protocol than Weft's, such as HTTP, on the same terms as a link. */
public final class TlsServer {
    private final TlsDirectory directory;

    public TlsServer(TlsDirectory directory) {
        this.directory = directory;
    }

    /** An engine for one connection, with what the files hold now. */
    public SSLEngine newEngine(String remote) throws GeneralSecurityException {
        Credentials own = directory.reload();
        return Negotiation.newEngine(own, new Verifier(own.trust(), remote), false);
    }

    /** Who showed this certificate, in a handshake that has finished. */
    public static Certified holder(X509Certificate certificate) throws CertificateParsingException {
        return Certificates.holder(certificate);
    }
}
