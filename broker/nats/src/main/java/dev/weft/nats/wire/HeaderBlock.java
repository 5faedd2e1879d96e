package dev.weft.nats.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.weft.protocol.Wire;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.EncodedHeaders;
import dev.weft.protocol.stream.StoreHeaders;
import java.util.Arrays;

/**
 * Turns a NATS header block into Weft's headers and back, keeping case, order and repeated names. What Weft has no place for travels under
 * names that begin with a colon, which the SDK does not show: the reply subject, a status, and a block that is not made of headers.
 */
public final class HeaderBlock {
    /** By the convention of NATS services, a reply with these is a failure. */
    public static final byte[] SERVICE_ERROR = ascii("Nats-Service-Error");

    public static final byte[] SERVICE_ERROR_CODE = ascii("Nats-Service-Error-Code");
    public static final byte[] REPLY = ascii(":reply");
    public static final byte[] STATUS = ascii(":status");
    public static final byte[] KEY = ascii(StoreHeaders.KEY);

    private static final byte[] OPAQUE = ascii(":nats");
    private static final byte[] VERSION = ascii("NATS/1.0");

    private HeaderBlock() {}

    /** Adds the block's headers. Throws a {@link Violation} if it is too long for that. */
    public static void toWeft(Bytes block, ByteWriter out) {
        int before = out.length();
        if (block.length() < Wire.MAX_HEADERS_LENGTH && !tryConvert(block, out)) {
            out.truncate(before);
            EncodedHeaders.put(out, OPAQUE, block);
        }
        if (Math.max(block.length() + 1, out.length()) > Wire.MAX_HEADERS_LENGTH) {
            throw new Violation(
                    Failure.PAYLOAD_TOO_LARGE,
                    "a message's headers take over " + Wire.MAX_HEADERS_LENGTH
                            + " bytes. Move the long ones to the payload");
        }
    }

    /** Writes nothing if there is nothing to show. A line break in a value becomes a space, so that no text can pass for another header. */
    public static void toNats(Bytes headers, ByteWriter out) {
        byte[] array = headers.array();
        boolean hasBegun = false;
        for (int at = headers.offset(), end; (end = EncodedHeaders.endOf(array, at, headers.limit())) > 0; at = end) {
            int valueAt = EncodedHeaders.skip(array, at);
            boolean isStatus = EncodedHeaders.isNamed(array, at, STATUS);
            if (!hasBegun && EncodedHeaders.isNamed(array, at, OPAQUE)) {
                out.put(array, valueAt + Short.BYTES, end - valueAt - Short.BYTES);
                return;
            } else if (valueAt > at + Short.BYTES && (array[at + Short.BYTES] != ':' || (isStatus && !hasBegun))) {
                if (!hasBegun) {
                    out.put(VERSION);
                }
                if (!isStatus) {
                    putText(out.putByte('\r').putByte('\n'), array, at).putByte(':');
                }
                putText(out.putByte(' '), array, valueAt);
                hasBegun = true;
            }
        }
        if (hasBegun) {
            out.putByte('\r').putByte('\n').putByte('\r').putByte('\n');
        }
    }

    public static byte[] ascii(String text) {
        return text.getBytes(US_ASCII);
    }

    private static boolean tryConvert(Bytes block, ByteWriter out) {
        byte[] array = block.array();
        int last = block.limit() - 2;
        int at = block.offset() + VERSION.length;
        if (at > last || !Arrays.equals(array, block.offset(), at, VERSION, 0, VERSION.length)) {
            return false;
        }
        int end = lineEnd(array, at, last);
        if (end < 0 || (end > at && array[at] != ' ')) {
            return false;
        } else if (end > at) {
            EncodedHeaders.put(out, STATUS, new Bytes(array, at + 1, end - at - 1));
        }
        for (at = end + 2; at < last; at = end + 2) {
            end = lineEnd(array, at, last);
            int colon = at;
            while (colon < end && array[colon] != ':') {
                colon++;
            }
            if (colon == at || colon >= end) {
                return false;
            }
            int valueAt = colon + 1;
            while (valueAt < end && (array[valueAt] == ' ' || array[valueAt] == '\t')) {
                valueAt++;
            }
            out.putShort(colon - at).put(array, at, colon - at);
            out.putShort(end - valueAt).put(array, valueAt, end - valueAt);
        }
        return array[last] == '\r' && array[last + 1] == '\n';
    }

    /** Where the next CRLF begins, or -1 if there is none before the limit, or a lone CR or LF comes first. */
    private static int lineEnd(byte[] array, int from, int limit) {
        int at = LineBreaks.find(array, from, limit);
        return at + 1 < limit && array[at] == '\r' && array[at + 1] == '\n' ? at : -1;
    }

    private static ByteWriter putText(ByteWriter out, byte[] array, int at) {
        int end = EncodedHeaders.skip(array, at);
        for (int from = at + Short.BYTES; ; out.putByte(' ')) {
            int lineEnd = LineBreaks.find(array, from, end);
            out.put(array, from, lineEnd - from);
            if (lineEnd == end) {
                return out;
            }
            from = lineEnd + 1;
        }
    }
}
