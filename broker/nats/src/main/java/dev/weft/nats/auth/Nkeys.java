package dev.weft.nats.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.protocol.stream.ByteReader;
import java.util.Arrays;
import java.util.Base64;
import org.bouncycastle.math.ec.rfc8032.Ed25519;
import org.bouncycastle.util.encoders.Base32;
import org.jspecify.annotations.Nullable;

/** An nkey is an Ed25519 public key in base 32, behind a byte that says whose it is, and before a CRC-16 of both, low byte first. */
final class Nkeys {
    private static final int POLYNOMIAL = 0x1021;
    private static final int CHECKED = 1 + Ed25519.PUBLIC_KEY_SIZE;

    private Nkeys() {}

    /** Null unless it is a user's. */
    static byte @Nullable [] publicKeyOf(String nkey) {
        if (!nkey.matches("U[A-D][A-Z2-7]{54}")) {
            return null;
        }
        byte[] bytes = Base32.decode(nkey);
        int crc = 0;
        for (int i = 0; i < CHECKED; i++) {
            crc ^= (bytes[i] & 0xFF) << Byte.SIZE;
            for (int bit = 0; bit < Byte.SIZE; bit++) {
                crc = (crc << 1 ^ ((crc & 0x8000) == 0 ? 0 : POLYNOMIAL)) & 0xFFFF;
            }
        }
        return crc == ByteReader.shortAt(bytes, CHECKED) ? Arrays.copyOfRange(bytes, 1, CHECKED) : null;
    }

    /** Clients write the signature in either alphabet of base 64. */
    static boolean hasSigned(String nkey, String nonce, String signature) {
        byte[] key = publicKeyOf(nkey);
        if (key == null || !signature.matches("[\\w+/-]{86}(==)?")) {
            return false;
        }
        byte[] signed = nonce.getBytes(UTF_8);
        byte[] bytes = Base64.getUrlDecoder().decode(signature.replace('+', '-').replace('/', '_'));
        return Ed25519.verify(bytes, 0, key, 0, signed, 0, signed.length);
    }
}
