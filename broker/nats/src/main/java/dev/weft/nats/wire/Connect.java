package dev.weft.nats.wire;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import dev.weft.fabric.Text;
import dev.weft.protocol.stream.Bytes;

/**
 * What a client says of itself in CONNECT. Texts that it leaves out are empty.
 *
 * @param takesInfo whether it may be sent INFO again
 * @param signature of the server's nonce, by the {@code nkey}
 */
public record Connect(
        boolean isVerbose,
        boolean isPedantic,
        boolean echoes,
        boolean hasHeaders,
        boolean wantsNoResponders,
        boolean takesInfo,
        String name,
        String user,
        String password,
        String token,
        String nkey,
        String signature) {
    /** The parser recurses for each. */
    private static final int MAX_BRACKETS = 256;

    /** For a client that sends none. */
    public static final Connect DEFAULTS = of(new JsonObject());

    /** Throws a {@link Violation} if it is wrong. */
    public static Connect parse(Bytes json) {
        String text = json.text();
        if (text.chars().filter(next -> next == '[' || next == '{').count() > MAX_BRACKETS) {
            throw new Violation(Failure.MALFORMED, "CONNECT has over " + MAX_BRACKETS + " opening brackets");
        }
        try {
            return of(JsonParser.object().from(text));
        } catch (JsonParserException e) {
            throw new Violation(Failure.MALFORMED, "CONNECT is not followed by a JSON object");
        }
    }

    public boolean hasCredentials() {
        return !(user + password + token + nkey).isEmpty();
    }

    @Override
    public String toString() {
        return "CONNECT of " + Text.quoted(name);
    }

    private static Connect of(JsonObject fields) {
        int protocol = fields.getInt("protocol", 0);
        if (protocol != 0 && protocol != 1) {
            throw new Violation(Failure.BAD_PROTOCOL, "its protocol is neither 0 nor 1");
        } else if (fields.getBoolean("no_responders", false) && !fields.getBoolean("headers", false)) {
            throw new Violation(Failure.NEEDS_HEADERS, "it wants no_responders without headers");
        }
        return new Connect(
                fields.getBoolean("verbose", true),
                fields.getBoolean("pedantic", true),
                fields.getBoolean("echo", true),
                fields.getBoolean("headers", false),
                fields.getBoolean("no_responders", false),
                protocol == 1,
                fields.getString("name", ""),
                fields.getString("user", ""),
                fields.getString("pass", ""),
                fields.getString("auth_token", ""),
                fields.getString("nkey", ""),
                fields.getString("sig", ""));
    }
}
