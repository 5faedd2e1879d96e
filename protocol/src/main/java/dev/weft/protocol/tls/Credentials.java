package dev.weft.protocol.tls;

import dev.weft.fabric.Certified;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.Text;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.X509Certificate;
import java.util.List;

/** What one end shows, and whom it trusts, as read at one moment. */
record Credentials(List<X509Certificate> chain, PrivateKey key, Certified holder, Trust trust) {
    /** Throws a {@link FabricException} that names the file at fault. */
    static Credentials of(Trust trust, PemFile certificate, PemFile keyFile) {
        List<X509Certificate> chain = certificate.certificates();
        X509Certificate own = chain.get(0);
        PrivateKey key = keyFile.privateKey(own.getPublicKey());
        try {
            if (!belongTogether(key, own)) {
                throw keyFile.fault("is not the key of " + certificate.name() + ". Use a pair that was made together.");
            }
            return new Credentials(chain, key, Certificates.holder(own), trust);
        } catch (GeneralSecurityException e) {
            throw new FabricException(
                    "The certificate in " + certificate.name()
                            + " cannot be used. Use one with an EC, RSA or Ed25519 key, as 'weft keygen' makes.",
                    e);
        }
    }

    Credentials with(Trust other) {
        return new Credentials(chain, key, holder, other);
    }

    /** For an operator who wants to know whether a change has arrived. */
    String describe() {
        X509Certificate own = chain.get(0);
        return "This end's is from %s, and expires at %s. CAs trusted: %d. Keys revoked: %d. CRLs: %d."
                .formatted(
                        Text.quoted(own.getIssuerX500Principal().getName()),
                        Certificates.end(own),
                        trust.authorities().getAcceptedIssuers().length,
                        trust.revoked().keys().size(),
                        trust.revoked().lists().size());
    }

    /** Keeps the key out of logs. */
    @Override
    public String toString() {
        return holder.toString();
    }

    private static boolean belongTogether(PrivateKey key, X509Certificate certificate) throws GeneralSecurityException {
        var signature = Signature.getInstance(
                switch (key.getAlgorithm()) {
                    case "EC" -> "SHA256withECDSA";
                    case "RSA" -> "SHA256withRSA";
                    default -> key.getAlgorithm();
                });
        signature.initSign(key);
        signature.update((byte) 0);
        byte[] signed = signature.sign();
        signature.initVerify(certificate.getPublicKey());
        signature.update((byte) 0);
        try {
            return signature.verify(signed);
        } catch (SignatureException otherLength) {
            return false;
        }
    }
}
