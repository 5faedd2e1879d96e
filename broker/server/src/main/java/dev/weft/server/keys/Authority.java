package dev.weft.server.keys;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.Text;
import dev.weft.protocol.tls.PemFile;
import dev.weft.protocol.tls.TlsDirectory;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.SignatureException;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;

/** A CA. Bouncy Castle lays the certificates out, and the JDK makes the keys and the signatures. */
public record Authority(Issued own) {
    public static final int DAYS = 3650;

    /** So that a host whose clock is behind takes a new certificate. */
    private static final Duration BACKDATING = Duration.ofHours(1);

    private static final Pattern DNS_NAME =
            Pattern.compile("(?i)(\\*\\.)?([a-z0-9][a-z0-9-]{0,62}\\.)*(?!\\d+$)[a-z0-9][a-z0-9-]{0,62}");
    private static final int MAX_HOST_LENGTH = 253;
    private static final int SERIAL_BITS = 127;
    private static final SecureRandom RANDOM = new SecureRandom();

    /** A certificate with its key. */
    public record Issued(X509Certificate certificate, PrivateKey key) {}

    public static Authority create() throws GeneralSecurityException, IOException {
        KeyPair keys = newKeys();
        // Two CAs of one name could not be told apart while one replaces the other.
        X500Name name = named("Weft CA " + HexFormat.of().toHexDigits(RANDOM.nextInt()));
        X509v3CertificateBuilder builder = draft(name, name, keys.getPublic(), DAYS)
                .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
                .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign));
        return new Authority(new Issued(sign(builder, keys.getPrivate()), keys.getPrivate()));
    }

    public static Authority read(Path directory) {
        X509Certificate certificate =
                PemFile.read(directory.resolve("ca.crt")).certificates().getFirst();
        return new Authority(new Issued(
                certificate, PemFile.read(directory.resolve("ca.key")).privateKey(certificate.getPublicKey())));
    }

    /** Whether a broker's certificate can be for it: an IP address, or a DNS name that may begin with {@code *.}. */
    public static boolean isHost(String text) {
        return IPAddress.isValid(text)
                || (text.length() <= MAX_HOST_LENGTH && DNS_NAME.matcher(text).matches());
    }

    /** Those that it was issued for. */
    public static List<String> hostsOf(X509Certificate certificate) throws CertificateParsingException {
        Collection<List<?>> names = certificate.getSubjectAlternativeNames();
        return Stream.ofNullable(names)
                .flatMap(Collection::stream)
                .filter(name -> name.getFirst().equals(GeneralName.dNSName)
                        || name.getFirst().equals(GeneralName.iPAddress))
                .map(name -> String.valueOf(name.get(1)))
                .filter(host -> !host.equals(TlsDirectory.BROKER_DNS_NAME))
                .toList();
    }

    /** Only a broker's names the hosts, which NATS clients compare with their URL. */
    public Issued issue(String name, boolean broker, int days, String... hosts)
            throws GeneralSecurityException, IOException {
        KeyPair keys = newKeys();
        PublicKey issuerKey = own.certificate().getPublicKey();
        X500Name issuer =
                X500Name.getInstance(own.certificate().getSubjectX500Principal().getEncoded());
        var usages = broker
                ? new ExtendedKeyUsage(
                        new KeyPurposeId[] {KeyPurposeId.id_kp_serverAuth, KeyPurposeId.id_kp_clientAuth})
                : new ExtendedKeyUsage(KeyPurposeId.id_kp_clientAuth);
        X509v3CertificateBuilder builder = draft(issuer, named(name), keys.getPublic(), days)
                .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
                .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
                .addExtension(Extension.extendedKeyUsage, false, usages)
                .addExtension(
                        Extension.authorityKeyIdentifier,
                        false,
                        new JcaX509ExtensionUtils().createAuthorityKeyIdentifier(issuerKey));
        if (broker) {
            GeneralName[] names = Stream.concat(Stream.of(TlsDirectory.BROKER_DNS_NAME), Stream.of(hosts))
                    .distinct()
                    .map(host -> new GeneralName(
                            IPAddress.isValid(host) ? GeneralName.iPAddress : GeneralName.dNSName, host))
                    .toArray(GeneralName[]::new);
            builder.addExtension(Extension.subjectAlternativeName, false, new GeneralNames(names));
        }
        X509Certificate certificate = sign(builder, own.key());
        try {
            certificate.verify(issuerKey);
        } catch (SignatureException e) {
            throw new FabricException(
                    "ca.key is not the key of " + Text.quoted(issuer.toString())
                            + ", the first certificate in ca.crt. Put the certificate of that key first.",
                    e);
        }
        return new Issued(certificate, keys.getPrivate());
    }

    private static X509v3CertificateBuilder draft(X500Name issuer, X500Name subject, PublicKey key, int days)
            throws GeneralSecurityException, IOException {
        Instant now = Instant.now();
        return new JcaX509v3CertificateBuilder(
                        issuer,
                        new BigInteger(SERIAL_BITS, RANDOM).add(BigInteger.ONE),
                        Date.from(now.minus(BACKDATING)),
                        Date.from(now.plus(Duration.ofDays(days))),
                        subject,
                        key)
                .addExtension(
                        Extension.subjectKeyIdentifier,
                        false,
                        new JcaX509ExtensionUtils().createSubjectKeyIdentifier(key));
    }

    private static X509Certificate sign(X509v3CertificateBuilder builder, PrivateKey key)
            throws GeneralSecurityException {
        try {
            return new JcaX509CertificateConverter()
                    .getCertificate(builder.build(new JcaContentSignerBuilder("SHA256withECDSA").build(key)));
        } catch (OperatorCreationException e) {
            throw new FabricException("ca.key is no EC key. Use the tool that made this CA.", e);
        }
    }

    private static X500Name named(String name) {
        return new X500NameBuilder().addRDN(BCStyle.CN, name).build();
    }

    private static KeyPair newKeys() throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(new ECGenParameterSpec("secp256r1"));
        return generator.generateKeyPair();
    }
}
