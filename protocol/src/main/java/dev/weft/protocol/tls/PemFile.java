package dev.weft.protocol.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.Text;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.CertificateFactory;
import java.security.cert.X509CRL;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A PEM file as it was read. Every method throws a {@link FabricException} that names the file. */
public record PemFile(Path path, String text) {
    private static final int MAX_LENGTH = 1024 * 1024;
    private static final Pattern CERTIFICATE = Pattern.compile("-----BEGIN CERTIFICATE-----([^-]*+)(-----END)?");
    private static final Pattern CRL = Pattern.compile("-----BEGIN X509 CRL-----([^-]*+)(-----END)?");
    private static final Pattern KEY = Pattern.compile("-----BEGIN (RSA |EC )?PRIVATE KEY-----([^-]*+)-----END");
    private static final int SEQUENCE = 0x30;
    private static final int OCTET_STRING = 0x04;
    private static final int LONG_LENGTH = 0x80;

    private interface Reader<T> {
        T read(CertificateFactory factory, InputStream in) throws GeneralSecurityException;
    }

    public static PemFile read(Path path) {
        var unread = new PemFile(path, "");
        if (!Files.isRegularFile(path)) {
            throw unread.fault("is missing. Check the directory, or make one with 'weft keygen'.");
        }
        try (InputStream in = Files.newInputStream(path)) {
            byte[] bytes = in.readNBytes(MAX_LENGTH + 1);
            if (bytes.length > MAX_LENGTH) {
                throw unread.fault("has over 1 MiB. Check that it is the right one.");
            }
            return new PemFile(path, new String(bytes, ISO_8859_1));
        } catch (IOException e) {
            throw unread.fault("cannot be read. Check its owner and its mode.");
        }
    }

    /** At least one. */
    public List<X509Certificate> certificates() {
        List<X509Certificate> all = anyCertificates();
        if (all.isEmpty()) {
            throw fault("has no certificate. It needs one in PEM, from '-----BEGIN CERTIFICATE-----' on.");
        }
        return all;
    }

    List<X509Certificate> anyCertificates() {
        return blocks(CERTIFICATE, "certificate", (factory, in) -> (X509Certificate) factory.generateCertificate(in));
    }

    List<X509CRL> revocationLists() {
        return blocks(CRL, "CRL", (factory, in) -> (X509CRL) factory.generateCRL(in));
    }

    /** Reads a key of the same algorithm as the given one, in PKCS #8, PKCS #1 or SEC 1. */
    public PrivateKey privateKey(PublicKey counterpart) {
        Matcher block = KEY.matcher(text);
        if (!block.find()) {
            throw fault("has no private key that can be read. It needs one in PEM, with no passphrase.");
        }
        try {
            byte[] key = decode(block.group(2));
            return KeyFactory.getInstance(counterpart.getAlgorithm())
                    .generatePrivate(new PKCS8EncodedKeySpec(block.group(1) == null ? key : inPkcs8(key, counterpart)));
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw fault("has a damaged key, or not the " + Text.printable(counterpart.getAlgorithm())
                    + " key of its certificate. Use a pair that was made together.");
        }
    }

    /** Keeps a key out of logs. */
    @Override
    public String toString() {
        return name();
    }

    String name() {
        return Text.quoted(path.toString());
    }

    FabricException fault(String causeAndRemedy) {
        return new FabricException("The TLS file " + name() + " " + causeAndRemedy);
    }

    private <T> List<T> blocks(Pattern form, String kind, Reader<T> reader) {
        var all = new ArrayList<T>();
        try {
            CertificateFactory factory = CertificateFactory.getInstance("X.509");
            for (Matcher block = form.matcher(text); block.find(); ) {
                if (block.group(2) == null) {
                    throw fault("is cut short. Copy it again.");
                }
                all.add(reader.read(factory, new ByteArrayInputStream(decode(block.group(1)))));
            }
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw fault("has a damaged " + kind + ". Copy it again.");
        }
        return List.copyOf(all);
    }

    private static byte[] decode(String base64) {
        return Base64.getMimeDecoder().decode(base64);
    }

    /** The JDK reads only PKCS #8, which is version 0, the algorithm as the public key states it, and the older form. */
    private static byte[] inPkcs8(byte[] key, PublicKey counterpart) {
        byte[] info = counterpart.getEncoded();
        int algorithmAt = 2 + ((info[1] & LONG_LENGTH) == 0 ? 0 : info[1] & (LONG_LENGTH - 1));
        var content = new ByteArrayOutputStream();
        content.writeBytes(new byte[] {2, 1, 0});
        content.write(info, algorithmAt, 2 + info[algorithmAt + 1]);
        content.writeBytes(der(OCTET_STRING, key));
        return der(SEQUENCE, content.toByteArray());
    }

    private static byte[] der(int tag, byte[] content) {
        var out = new ByteArrayOutputStream();
        out.write(tag);
        if (content.length > 0xFF) {
            out.write(LONG_LENGTH + 2);
            out.write(content.length >> Byte.SIZE);
        } else if (content.length >= LONG_LENGTH) {
            out.write(LONG_LENGTH + 1);
        }
        out.write(content.length);
        out.writeBytes(content);
        return out.toByteArray();
    }
}
