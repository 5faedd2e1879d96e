package dev.weft.nats.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import java.util.Base64;

/** The INFO lines of one connection. */
final class ServerInfo {
    /** Clients choose features by this, so it is that of the NATS server whose features these are. */
    private static final String VERSION = "2.10.29";

    private static final int NONCE_BYTES = 16;

    /** For the client to sign. */
    final String nonce;

    private final Shared shared;
    private final Addresses.Ends ends;
    private final long number;
    private final boolean hadStore;

    ServerInfo(Shared shared, Addresses.Ends ends) {
        this.shared = shared;
        this.ends = ends;
        number = ++shared.lastClientNumber;
        hadStore = shared.jetStream.hasStore();
        var bytes = new byte[shared.logins.isEmpty() ? 0 : NONCE_BYTES];
        shared.random.nextBytes(bytes);
        nonce = Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    /** Whether a client that has been admitted is to know more than the first line has said. */
    boolean lacksSomething() {
        return (shared.needsProof() && shared.addresses.hasSiblings()) || (!hadStore && shared.jetStream.hasStore());
    }

    /** Only a client that has been admitted is told of the other brokers. A lame duck is about to stop. */
    byte[] line(boolean isAdmitted, boolean isLameDuck) {
        JsonObject info = JsonObject.builder()
                .value("server_id", shared.serverId)
                .value("server_name", shared.brokerName)
                .value("version", VERSION)
                .value("proto", 1)
                .value("go", "weft")
                .value("host", ends.local().getAddress().getHostAddress())
                .value("port", ends.local().getPort())
                .value("headers", true)
                .value("max_payload", shared.maxPayload)
                .value("client_id", number)
                .value("client_ip", ends.remote().getAddress().getHostAddress())
                .done();
        if (shared.jetStream.hasStore()) {
            info.put("jetstream", true);
        }
        if (!nonce.isEmpty()) {
            info.put("auth_required", true);
            info.put("nonce", nonce);
        }
        if (shared.hasTls) {
            info.put("tls_required", true);
            info.put("tls_verify", nonce.isEmpty());
        }
        if (shared.addresses.hasSiblings() && (isAdmitted || !shared.needsProof())) {
            info.put("connect_urls", shared.addresses.connectUrls(ends, !isLameDuck));
        }
        if (isLameDuck) {
            info.put("ldm", true);
        }
        return ("INFO " + JsonWriter.string(info) + "\r\n").getBytes(UTF_8);
    }
}
