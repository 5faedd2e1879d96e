package dev.weft.nats;

import dev.weft.fabric.Text;
import dev.weft.nats.auth.Login;
import dev.weft.nats.auth.Logins;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How a broker serves NATS clients.
 *
 * @param address where it listens on TCP, if it does
 * @param webSocketAddress likewise for WebSocket
 * @param advertise what other brokers' clients are told in place of {@code address}, if anything
 * @param origins the sites whose pages may connect, besides the broker's own host: each like {@code https://shop.example}, or {@code *}
 * @param maxPayload the largest message that a client may publish, with its headers. The broker's own limit lowers it
 * @param tlsDir null for a broker that is insecure
 * @param pingInterval after how long a silence a client is pinged. It is closed after two that it has not answered
 */
public record NatsSettings(
        @Nullable InetSocketAddress address,
        @Nullable InetSocketAddress webSocketAddress,
        @Nullable InetSocketAddress advertise,
        List<String> origins,
        int maxPayload,
        List<Login> logins,
        @Nullable Path tlsDir,
        Duration pingInterval) {

    public static final Duration DEFAULT_PING_INTERVAL = Duration.ofMinutes(2);

    private static final int MOST_PAYLOAD = 64 << 20;

    /** Throws an {@link IllegalArgumentException} with the cause and the remedy. */
    public NatsSettings {
        origins = origins.stream().map(NatsSettings::requireOrigin).toList();
        logins = List.copyOf(logins);
        if (maxPayload < 1 || maxPayload > MOST_PAYLOAD) {
            throw new IllegalArgumentException(
                    "nats-max-payload is " + maxPayload + " bytes. Give it from 1 byte to 64MiB.");
        } else if (logins.stream()
                        .filter(login -> login.kind() == Login.Kind.TOKEN)
                        .count()
                > Logins.MAX_TOKENS) {
            throw new IllegalArgumentException("There are over " + Logins.MAX_TOKENS
                    + " tokens, each of which has to be tried. Give the others a password or an nkey.");
        }
    }

    /** As a browser writes it. Throws an {@link IllegalArgumentException} if it is none. */
    public static String requireOrigin(String origin) {
        String plain = origin.toLowerCase(Locale.ROOT)
                .replaceFirst("/$", "")
                .replaceFirst("^(http://.*):80$|^(https://.*):443$", "$1$2");
        if (!plain.matches("\\*|[a-z][a-z0-9+.-]*://([\\w.-]+|\\[[0-9a-f:.]+])(:\\d{1,5})?")) {
            throw new IllegalArgumentException(Text.quoted(origin)
                    + " is no origin. Write it like https://shop.example or http://localhost:3000, or * for all.");
        }
        return plain;
    }
}
