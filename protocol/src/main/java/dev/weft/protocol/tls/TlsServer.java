package dev.weft.protocol.tls;

import dev.weft.fabric.Certified;
import dev.weft.fabric.FabricCounters.Event;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;

/** The accepting end of mutual TLS for another protocol than Weft's, such as HTTP, on the same terms as a link. */
public final class TlsServer {
    private final TlsDirectory directory;
    private final CertificateWatch watch;

    /** The cause of a handshake that has failed for the other end's certificate. Its message is for people. */
    public static final class Refusal extends CertificateException {
        private static final long serialVersionUID = 1;

        /** What it is counted as. */
        public final Event event;

        Refusal(Failure verdict) {
            super(verdict.reason());
            event = verdict.event();
        }
    }

    public TlsServer(TlsDirectory directory) {
        this.directory = directory;
        watch = new CertificateWatch(directory);
    }

    /** An engine for one connection, with what the files hold now. */
    public SSLEngine newEngine(String remote) throws GeneralSecurityException {
        Credentials own = directory.reload();
        return Negotiation.newEngine(own, new Verifier(own.trust(), remote), false);
    }

    /**
     * For a handshake that has finished. Tells the listener, in a {@link #review}, once the other end's certificate is no longer good.
     *
     * @return what to run when the connection has closed
     * @throws SSLPeerUnverifiedException if the other end has shown none
     */
    public Runnable watch(SSLSession session, String remote, BiConsumer<Event, String> onRefused)
            throws SSLPeerUnverifiedException, CertificateParsingException {
        List<X509Certificate> chain = Certificates.chainOf(session.getPeerCertificates());
        return watch.add(List.of(), chain, remote, holder(chain.get(0)).name(), false, entry -> {
            Failure verdict = Objects.requireNonNull(entry.verdict());
            onRefused.accept(verdict.event(), verdict.reason());
        })::remove;
    }

    /** Is for the owner to call, as often as {@link TlsDirectory#RELOAD_SECONDS} says. It may block. */
    public void review() {
        watch.review();
    }

    /** Who showed this certificate, in a handshake that has finished. */
    public static Certified holder(X509Certificate certificate) throws CertificateParsingException {
        return Certificates.holder(certificate);
    }
}
