package dev.weft.protocol.tls;

import dev.weft.fabric.FabricProvider;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Security;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.X509v2CRLBuilder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.io.pem.PemObject;

/** Makes TLS directories, good and bad. */
final class TestCa {
    static final KeyPurposeId[] BROKER = {KeyPurposeId.id_kp_serverAuth, KeyPurposeId.id_kp_clientAuth};

    /** As Vault's roles issue by default. Unlike {@link #BROKER}, it does not bring the brokers' DNS name. */
    static final KeyPurposeId[] BOTH_USAGES = BROKER.clone();

    static final KeyPurposeId[] CLIENT = {KeyPurposeId.id_kp_clientAuth};

    static {
        // The JDK reads this once. By default it changes keys after 128 GiB.
        Security.setProperty("jdk.tls.keyLimits", "AES/GCM/NoPadding KeyUpdate 2^20");
    }

    private final KeyPair keys = newKeys("EC");
    private final String name;
    private final String root;
    private final String intermediates;

    TestCa(String name) {
        this(name, Duration.ofDays(30));
    }

    TestCa(String name, Duration left) {
        this.name = name;
        root = pem(sign(name, keys, left, true));
        intermediates = "";
    }

    TestCa(String name, TestCa parent) {
        this.name = name;
        root = parent.root;
        intermediates = pem(parent.sign(name, keys, Duration.ofDays(30), true));
    }

    static KeyPair newKeys(String algorithm) {
        try {
            var generator = KeyPairGenerator.getInstance(algorithm);
            if (!algorithm.equals("Ed25519")) {
                generator.initialize(algorithm.equals("EC") ? 256 : 2048);
            }
            return generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Loads the files as a client's, so that a test may listen with any certificate. */
    static FabricProvider over(FabricProvider below, Path directory) {
        return TlsProvider.layer(TlsDirectory.ofClient(directory)).apply(below);
    }

    /** Writes a private key in its algorithm's older form. */
    static String pem(Object content) {
        var text = new StringWriter();
        try (var writer = new JcaPEMWriter(text)) {
            writer.writeObject(content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    String root() {
        return root;
    }

    Path issue(Path directory, int daysLeft, KeyPurposeId... usages) {
        return issue(directory, newKeys("EC"), daysLeft, usages);
    }

    /** The certificate is named after the directory. */
    Path issue(Path directory, KeyPair holder, int daysLeft, KeyPurposeId... usages) {
        return issue(directory, holder, Duration.ofDays(daysLeft), usages);
    }

    String revocationList(X509Certificate revoked) throws OperatorCreationException {
        return pem(new X509v2CRLBuilder(new X500Name("CN=" + name), Date.from(Instant.now()))
                .addCRLEntry(revoked.getSerialNumber(), Date.from(Instant.now()), CRLReason.keyCompromise)
                .build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate())));
    }

    Path issue(Path directory, KeyPair holder, Duration left, KeyPurposeId... usages) {
        return write(directory, holder, pem(sign(directory.getFileName().toString(), holder, left, false, usages)));
    }

    /** As {@code openssl req -x509} makes them by default. */
    Path issueWithTheFlagOfACa(Path directory) {
        KeyPair holder = newKeys("EC");
        return write(directory, holder, pem(sign("flagged", holder, Duration.ofDays(9), true, CLIENT)));
    }

    private Path write(Path directory, KeyPair holder, String certificate) {
        try {
            Files.createDirectories(directory);
            Files.writeString(directory.resolve("ca.crt"), root);
            Files.writeString(directory.resolve("tls.crt"), certificate + intermediates);
            Files.writeString(
                    directory.resolve("tls.key"),
                    pem(new PemObject("PRIVATE KEY", holder.getPrivate().getEncoded())));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return directory;
    }

    private X509CertificateHolder sign(
            String subject, KeyPair holder, Duration left, boolean ca, KeyPurposeId... usages) {
        var builder = new JcaX509v3CertificateBuilder(
                new X500Name("CN=" + name),
                BigInteger.valueOf(System.nanoTime()).abs(),
                Date.from(Instant.now().minus(Duration.ofDays(10))),
                Date.from(Instant.now().plus(left)),
                new X500Name("CN=" + subject),
                holder.getPublic());
        try {
            builder.addExtension(Extension.basicConstraints, true, new BasicConstraints(ca));
            if (usages.length > 0) {
                builder.addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(usages));
            }
            if (usages == BROKER) {
                var dnsName = new GeneralName(GeneralName.dNSName, "broker.weft.invalid");
                builder.addExtension(Extension.subjectAlternativeName, false, new GeneralNames(dnsName));
            }
            return builder.build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate()));
        } catch (IOException | OperatorCreationException e) {
            throw new IllegalStateException(e);
        }
    }
}
