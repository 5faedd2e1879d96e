package dev.weft.protocol.tls;

import dev.weft.fabric.Certified;
import java.security.cert.Certificate;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.naming.ldap.Rdn;
import org.jspecify.annotations.Nullable;

/** What Weft reads from a certificate. */
final class Certificates {
    private static final List<String> BROKER_USAGES = List.of("1.3.6.1.5.5.7.3.1", "1.3.6.1.5.5.7.3.2");
    private static final int DNS = 2;
    private static final List<Integer> DNS_AND_URI = List.of(DNS, 6);

    private Certificates() {}

    /** Many CAs give every certificate both usages, so those alone make no broker. To the JDK, naming none would allow all. */
    static Certified holder(X509Certificate certificate) throws CertificateParsingException {
        List<String> usages = certificate.getExtendedKeyUsage();
        return new Certified(
                name(certificate),
                usages != null && usages.containsAll(BROKER_USAGES) && isMeantForABroker(certificate));
    }

    /** The first release named no host. Its own CAs gave both usages only to the certificate that they called broker. */
    private static boolean isMeantForABroker(X509Certificate certificate) throws CertificateParsingException {
        Collection<List<?>> alternatives = certificate.getSubjectAlternativeNames();
        return alternatives != null
                ? alternatives.contains(List.of(DNS, TlsDirectory.BROKER_DNS_NAME))
                : certificate.getSubjectX500Principal().getName().equals("CN=broker")
                        && certificate.getIssuerX500Principal().getName().matches("CN=Weft CA \\p{Alnum}{8}");
    }

    /** Says how a chain is out of its time, as in "expired at ...", or returns null if it is not. */
    static @Nullable String lapse(List<X509Certificate> chain) {
        Instant now = Instant.now();
        for (X509Certificate certificate : chain) {
            if (now.isAfter(end(certificate))) {
                return "expired at " + end(certificate);
            }
            if (now.isBefore(start(certificate))) {
                return "is not valid until " + start(certificate);
            }
        }
        return null;
    }

    static List<X509Certificate> chainOf(Certificate[] certificates) {
        return Stream.of(certificates).map(X509Certificate.class::cast).toList();
    }

    static Instant start(X509Certificate certificate) {
        return certificate.getNotBefore().toInstant();
    }

    static Instant end(X509Certificate certificate) {
        return certificate.getNotAfter().toInstant();
    }

    /** The most specific common name, or else the first DNS name or URI, or else the whole subject. */
    private static String name(X509Certificate certificate) throws CertificateParsingException {
        String subject = certificate.getSubjectX500Principal().getName();
        try {
            List<Rdn> parts = new LdapName(subject).getRdns();
            for (int i = parts.size() - 1; i >= 0; i--) {
                Rdn part = parts.get(i);
                if (part.getType().equals("CN") && part.getValue() instanceof String name) {
                    return name;
                }
            }
        } catch (InvalidNameException e) {
            throw new CertificateParsingException("The subject is malformed", e);
        }
        Collection<List<?>> alternatives = certificate.getSubjectAlternativeNames();
        return alternatives == null
                ? subject
                : alternatives.stream()
                        .filter(entry -> entry.get(0) instanceof Integer type && DNS_AND_URI.contains(type))
                        .map(entry -> String.valueOf(entry.get(1)))
                        .findFirst()
                        .orElse(subject);
    }
}
