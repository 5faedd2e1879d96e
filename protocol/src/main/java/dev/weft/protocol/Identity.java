package dev.weft.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.fabric.Text;
import dev.weft.protocol.sbe.Role;

/**
 * Who is at one end of a link.
 *
 * @param incarnation random, and drawn anew at each start
 * @param name for people; it need not be unique
 * @param maxMessageLength the largest payload that this end takes
 * @param mesh the name that brokers must share to be peers; empty for a client
 * @param silenceLimitMs how long a broker waits for a sign of life over a network; zero for a client
 */
public record Identity(
        Role role, long incarnation, String name, int maxMessageLength, String mesh, int silenceLimitMs) {
    public Identity {
        requireName(name);
    }

    public static Identity ofClient(Role role, long incarnation, String name) {
        return new Identity(role, incarnation, name, Wire.MAX_MESSAGE_LENGTH, "", 0);
    }

    /**
     * Checks the name of a broker or client.
     *
     * @throws IllegalArgumentException with the cause and the remedy
     */
    public static void requireName(String name) {
        if (name.isBlank()
                || name.getBytes(UTF_8).length > Wire.MAX_NAME_LENGTH
                || !Text.printable(name).equals(name)) {
            throw new IllegalArgumentException("The name " + Text.quoted(name) + " cannot be used. Choose one of 1 to "
                    + Wire.MAX_NAME_LENGTH + " bytes with no control characters.");
        }
    }
}
