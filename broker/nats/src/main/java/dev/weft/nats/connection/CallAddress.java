package dev.weft.nats.connection;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.weft.protocol.stream.Bytes;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The reply subject under which a NATS client gets a request of the SDK. It names the call, so any broker can turn an answer into its reply. */
record CallAddress(long clientId, long callId) {
    private static final String PREFIX = "_WEFT.";
    private static final Pattern FORM = Pattern.compile("_WEFT\\.([0-9a-f]{16})\\.([0-9a-f]{16})");
    private static final int LENGTH = PREFIX.length() + 16 + 1 + 16;

    /** Null for any other subject. */
    static @Nullable CallAddress of(byte[] subject) {
        if (subject.length != LENGTH || subject[1] != PREFIX.charAt(1)) {
            return null;
        }
        Matcher parts = FORM.matcher(new String(subject, US_ASCII));
        return parts.matches()
                ? new CallAddress(
                        HexFormat.fromHexDigitsToLong(parts.group(1)), HexFormat.fromHexDigitsToLong(parts.group(2)))
                : null;
    }

    Bytes subject() {
        HexFormat hex = HexFormat.of();
        return Bytes.of((PREFIX + hex.toHexDigits(clientId) + "." + hex.toHexDigits(callId)).getBytes(US_ASCII));
    }
}
