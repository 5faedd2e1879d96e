package dev.weft.nats.jetstream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import dev.weft.fabric.Text;
import dev.weft.nats.wire.NatsSubjects;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Slice;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** The values that JetStream's JSON has in its own forms. */
final class Json {
    static final String NO_TIME = "0001-01-01T00:00:00Z";

    private static final long NS_PER_MS = 1_000_000;

    private Json() {}

    static Slice encode(JsonObject object) {
        return Slice.of(JsonWriter.string(object).getBytes(UTF_8));
    }

    static String timeOf(long ms) {
        return ms == 0 ? NO_TIME : Instant.ofEpochMilli(ms).toString();
    }

    /** Where a start is looked for. It errs on the early side, but for those who add a nanosecond to a message's time to get the next. */
    static long startMsOf(Instant time) {
        return time.toEpochMilli() + (time.get(ChronoField.NANO_OF_SECOND) % NS_PER_MS == 1 ? 1 : 0);
    }

    /** Where Weft has zero for no limit. */
    static long limitOf(long limit) {
        return limit == 0 ? -1 : limit;
    }

    /** Rounded up. */
    static long msOf(long ns) {
        return -Math.floorDiv(-ns, NS_PER_MS);
    }

    /** Weft's form of a client's pattern. */
    static String patternOf(String text, Function<String, ApiError> error) {
        try {
            byte[] pattern = NatsSubjects.toWeft(Bytes.of(text.getBytes(UTF_8)), true);
            if (pattern == null) {
                throw error.apply("invalid subject " + Text.quoted(text));
            }
            return new String(pattern, UTF_8);
        } catch (ProtocolException e) {
            throw error.apply("invalid subject: " + e.getMessage());
        }
    }

    /** And back. */
    static String subjectOf(String pattern) {
        return NatsSubjects.toNats(Bytes.of(pattern.getBytes(UTF_8))).text();
    }

    /** Leaves out what is zero, false or empty. */
    static JsonObject sparse(JsonObject object) {
        object.values()
                .removeIf(value -> value.equals(false)
                        || value.equals("")
                        || (value instanceof Number number && number.longValue() == 0)
                        || (value instanceof Map<?, ?> map && map.isEmpty())
                        || (value instanceof List<?> list && list.isEmpty()));
        return object;
    }

    /** What a store keeps for the gateway. It is the same text for the same fields, and empty for none. */
    static String notesOf(JsonObject fields) {
        return sparse(fields).isEmpty() ? "" : JsonWriter.string(new TreeMap<>(fields));
    }

    /** A client of the SDK could have left others than the gateway's. */
    static JsonObject ofNotes(String notes) {
        try {
            return Fields.parse(notes);
        } catch (ApiError e) {
            return new JsonObject();
        }
    }
}
