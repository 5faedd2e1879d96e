package dev.weft.protocol.tls;

import java.security.PublicKey;
import java.security.cert.X509CRL;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Who is shut out. The file is trusted as {@code ca.crt} is, so a list's signature and dates are not checked.
 *
 * @param keys so that a new certificate for a stolen key is of no use
 */
record Revocations(Set<PublicKey> keys, List<X509CRL> lists) {

    /** It passes over a CA's certificate, since a {@code tls.crt} that is added whole brings its intermediates. */
    static Revocations of(PemFile file) {
        Set<PublicKey> keys = file.anyCertificates().stream()
                .filter(certificate -> certificate.getBasicConstraints() < 0)
                .map(X509Certificate::getPublicKey)
                .collect(Collectors.toUnmodifiableSet());
        List<X509CRL> lists = file.revocationLists();
        if (keys.isEmpty()
                && lists.isEmpty()
                && !file.text().lines().allMatch(line -> line.isBlank() || line.startsWith("#"))) {
            throw file.fault("revokes nothing. Put the certificates of clients or brokers in it, or CRLs, in PEM.");
        }
        return new Revocations(keys, lists);
    }

    boolean covers(List<X509Certificate> chain) {
        return chain.stream()
                .anyMatch(certificate -> keys.contains(certificate.getPublicKey())
                        || lists.stream().anyMatch(list -> list.isRevoked(certificate)));
    }
}
