package dev.weft.protocol.tls;

import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.Text;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Objects;

/**
 * Why TLS has ended a link.
 *
 * @param event what it is counted as
 * @param reason one line for a user: the cause, then the remedy
 */
record Failure(Event event, String reason) {
    static Failure plainText(String remote) {
        return new Failure(
                Event.TLS_MISMATCH,
                remote + " does not use TLS, and this end does. Give that end a TLS directory too (--tls-dir).");
    }

    static Failure ofChain(String remote, String name, List<X509Certificate> chain, Exception cause) {
        String lapse = Certificates.lapse(chain);
        return lapse == null
                ? new Failure(
                        Event.TLS_UNTRUSTED,
                        certificate(remote, name) + " is not trusted by this end's ca.crt: " + detail(cause)
                                + ". Give both ends certificates of the same CA.")
                : new Failure(
                        Event.TLS_EXPIRED,
                        certificate(remote, name) + " " + lapse + ". Renew it, or check the clocks.");
    }

    static Failure revoked(String remote, String name) {
        return new Failure(
                Event.TLS_REVOKED,
                certificate(remote, name) + " is revoked. If that end is yours, give it a new certificate and key.");
    }

    static Failure noBroker(String remote, String name) {
        return new Failure(
                Event.TLS_ROLE,
                certificate(remote, name)
                        + " is not a broker's. Check the URL, or give that end a broker's certificate.");
    }

    static Failure ofHandshake(String remote, Exception cause) {
        return new Failure(
                Event.TLS_HANDSHAKE,
                "The TLS handshake with " + remote + " failed: " + detail(cause)
                        + ". Check that it is Weft, and has a certificate.");
    }

    /** The other end broke off on seeing this end's certificate. The JDK's alert is the same for a wrong CA, expiry and revocation. */
    static Failure refused(String remote, Credentials own) {
        String refused = remote + " refused this end's certificate "
                + Text.quoted(own.holder().name());
        String lapse = Certificates.lapse(own.chain());
        return lapse == null
                ? new Failure(
                        Event.TLS_UNTRUSTED,
                        refused + ". Check that it is not revoked, and give both ends certificates of the same CA.")
                : new Failure(Event.TLS_EXPIRED, refused + ", which " + lapse + ". Renew it, or check the clocks.");
    }

    static Failure timedOut(String remote) {
        return new Failure(
                Event.TLS_HANDSHAKE,
                remote + " did not finish the TLS handshake in " + TlsLink.HANDSHAKE_SECONDS
                        + " s. Check that it is Weft, and is not paused.");
    }

    static Failure tooLong(String remote) {
        return new Failure(
                Event.TLS_HANDSHAKE,
                remote + " sent a TLS handshake of over " + Handshake.MAX_INPUT_LENGTH
                        + " bytes. Check that it is Weft, and shorten its chain of certificates.");
    }

    static Failure tooMany(String remote) {
        return new Failure(
                Event.REFUSED,
                remote + " got no turn for its TLS handshake, since " + Handshakes.MAX_ACCEPTED
                        + " were under way. If that lasts, look for who begins handshakes and leaves them.");
    }

    static Failure forged(String remote, Exception cause) {
        return new Failure(
                Event.TLS_FORGED,
                "A frame on the link with " + remote + " was forged, repeated or altered: " + detail(cause)
                        + ". Check the network between the two.");
    }

    static Failure broken(String remote, Exception cause) {
        return new Failure(
                Event.TLS_HANDSHAKE,
                "TLS failed on the link with " + remote + ": " + detail(cause)
                        + ". Check this JVM's security settings.");
    }

    private static String certificate(String remote, String name) {
        return "The certificate " + Text.quoted(name) + " of " + remote;
    }

    private static String detail(Exception failure) {
        Throwable cause = failure;
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        return Text.quoted(
                Objects.requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName()));
    }
}
