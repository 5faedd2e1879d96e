package dev.weft.nats.auth;

import dev.weft.fabric.Text;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import org.bouncycastle.crypto.generators.OpenBSDBCrypt;

/**
 * One way for a NATS client to prove that it is the user of this name, whom permissions call {@code nats:NAME}.
 *
 * @param secret a bcrypt hash of the password or token, or the public nkey
 */
public record Login(String name, Kind kind, String secret) {
    /** bcrypt reads no further. */
    public static final int MAX_SECRET_BYTES = 72;

    private static final int COST = 10;
    private static final int SALT_BYTES = 16;

    /** What the client shows. */
    public enum Kind {
        PASSWORD,
        TOKEN,
        NKEY
    }

    /** Throws an {@link IllegalArgumentException} with the cause and the remedy, which never has the secret. */
    public Login {
        if (!name.matches("[^\\s*\\p{Cntrl}]{1,128}")) {
            throw new IllegalArgumentException("The name " + Text.quoted(name)
                    + " cannot be used. Choose 1 to 128 characters with no space or star.");
        } else if (kind == Kind.NKEY && Nkeys.publicKeyOf(secret) == null) {
            throw new IllegalArgumentException(
                    "That is no public nkey of a user. Give the one of 56 characters that begins with U, and keep the seed with the client.");
        } else if (kind != Kind.NKEY && !secret.matches("\\$2[aby]\\$(0[4-9]|1[0-4])\\$[./A-Za-z0-9]{53}")) {
            throw new IllegalArgumentException(
                    "That is no bcrypt hash with a cost of 4 to 14. Give what 'weft passwd' prints, and not the secret itself.");
        }
    }

    /** What a login keeps of a password or token. */
    public static String hash(String secret) {
        int length = secret.getBytes(StandardCharsets.UTF_8).length;
        if (length == 0 || length > MAX_SECRET_BYTES) {
            throw new IllegalArgumentException(
                    "The secret has " + length + " bytes. Choose one of 1 to " + MAX_SECRET_BYTES + ".");
        }
        var salt = new byte[SALT_BYTES];
        new SecureRandom().nextBytes(salt);
        return OpenBSDBCrypt.generate("2a", secret.toCharArray(), salt, COST);
    }

    @Override
    public String toString() {
        return name;
    }
}
