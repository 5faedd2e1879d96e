package dev.weft.protocol.tls;

import java.math.BigInteger;
import java.security.PublicKey;
import java.security.cert.X509CRL;
import java.security.cert.X509CRLEntry;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Who is shut out. The file is trusted as {@code ca.crt} is, so a list's signature and dates are not checked.
 *
 * @param keys so that a new certificate for a stolen key is of no use
 */
record Revocations(Set<PublicKey> keys, List<X509CRL> lists) {

    static Revocations of(PemFile file) {
        Set<PublicKey> keys = file.anyCertificates().stream()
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

    /** A key counts only as the holder's own, since a certificate that is listed may bring along its CA's. */
    boolean covers(List<X509Certificate> chain) {
        return keys.contains(chain.get(0).getPublicKey())
                || chain.stream().anyMatch(certificate -> lists.stream().anyMatch(list -> list.isRevoked(certificate)));
    }

    /** Whether this lacks a key, or a CRL's entry, that the other has. */
    boolean lacksSomeOf(Revocations other) {
        return !keys.containsAll(other.keys) || !serialNumbers().containsAll(other.serialNumbers());
    }

    private Set<BigInteger> serialNumbers() {
        return lists.stream()
                .map(X509CRL::getRevokedCertificates)
                .filter(Objects::nonNull)
                .flatMap(Set::stream)
                .map(X509CRLEntry::getSerialNumber)
                .collect(Collectors.toSet());
    }
}
