package dev.weft.nats.jetstream;

import dev.weft.nats.wire.HeaderBlock;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.EncodedHeaders;
import dev.weft.protocol.stream.StoreHeaders;
import dev.weft.protocol.stream.StoreHeaders.Option;
import dev.weft.protocol.stream.StreamConfig;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Locale;

/** Turns the headers by which a client steers a publish into a store's options. The headers themselves are stored too. */
final class PublishHeaders {
    private static final byte[] NATS = HeaderBlock.ascii("Nats-");
    private static final int LEAST_TTL_MS = 1000;

    private final ByteWriter out = new ByteWriter(0);

    /** The result lacks the reply subject, and is good until the next call. Throws an {@link ApiError} if the message must not be stored. */
    Bytes toStore(Bytes headers) {
        byte[] array = headers.array();
        out.truncate(0);
        for (int at = headers.offset(), end; (end = EncodedHeaders.endOf(array, at, headers.limit())) > 0; at = end) {
            if (!EncodedHeaders.isNamed(array, at, HeaderBlock.REPLY)) {
                out.put(array, at, end - at);
                Bytes name = EncodedHeaders.textAt(array, at);
                Bytes value = EncodedHeaders.textAt(array, EncodedHeaders.skip(array, at));
                if (JetStream.startsWith(name, NATS) && value.length() > 0) {
                    translate(name.text(), value);
                }
            }
        }
        return out.view();
    }

    private void translate(String name, Bytes value) {
        switch (name) {
            case "Nats-Msg-Id" -> put(Option.STRICT_ID, idOf(value));
            case "Nats-Expected-Last-Msg-Id" -> put(Option.EXPECT_ID, idOf(value));
            case "Nats-Expected-Stream" -> put(Option.EXPECT_STREAM, value.text());
            case "Nats-Expected-Last-Sequence" -> put(Option.EXPECT, numberOf(name, value.text()));
            case "Nats-Expected-Last-Subject-Sequence" -> put(Option.EXPECT_SUBJECT, numberOf(name, value.text()));
            case "Nats-Expected-Last-Subject-Sequence-Subject" ->
                put(Option.EXPECT_OF, Json.patternOf(value.text(), Errors::badRequest));
            case "Nats-Rollup" -> put(Option.ROLL_UP, rollUpOf(value.text()));
            case "Nats-TTL" ->
                put(
                        Option.TTL,
                        Long.toString(value.text().equals("never") ? StoreHeaders.MAX_NUMBER : ttlMsOf(value.text())));
            case "Nats-Incr" -> throw new ApiError(400, 10168, "message counters is disabled");
            case "Nats-Schedule" -> throw new ApiError(400, 10188, "message schedules is disabled");
            case "Nats-Batch-Id" -> throw new ApiError(400, 10174, "atomic publish is disabled");
            default -> {}
        }
    }

    private void put(Option option, String value) {
        EncodedHeaders.put(out, option.header, value);
    }

    /** One that a store would not take as it is goes by its hash. */
    private static String idOf(Bytes id) {
        String text = id.text();
        if (id.length() <= StoreHeaders.MAX_ID_LENGTH && StoreHeaders.problemOfId(text) == null) {
            return text;
        }
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(id.copy()));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String numberOf(String name, String text) {
        if (text.length() > Long.toString(StoreHeaders.MAX_NUMBER).length()
                || !text.chars().allMatch(c -> c >= '0' && c <= '9')) {
            throw Errors.badRequest(name + " is no sequence number");
        }
        return text;
    }

    private static String rollUpOf(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "sub" -> "1";
            case "all" -> Long.toString(StoreHeaders.ROLL_UP_ALL);
            default -> throw new ApiError(500, 10111, "rollup value invalid: \"" + text + "\"");
        };
    }

    /** Seconds, or a time as Go writes it. */
    private static long ttlMsOf(String text) {
        long ms = GoDuration.msOf(text.matches("\\d+") ? text + "s" : text);
        if (ms < LEAST_TTL_MS || ms > StreamConfig.LONGEST_MS) {
            throw new ApiError(400, 10165, "invalid per-message TTL");
        }
        return ms;
    }
}
