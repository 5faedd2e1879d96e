package dev.weft.protocol.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Objects;
import java.util.stream.Stream;

/** Why a store has not done what it was asked. The message is for people: the cause, and then the remedy. */
public final class Refusal extends RuntimeException {
    /** The header of a reply that has a code, and then the message as its payload. */
    public static final String HEADER = "error";

    /** The header with the {@link Cause}. */
    public static final String CAUSE = "cause";

    private static final long serialVersionUID = 1L;

    private final Code code;
    private final Cause cause;

    /** The SDK has a reason of each name. */
    public enum Code {
        /** Ask again. */
        RESPONDER_LOST,
        RESPONDER_FAILED,
        NO_STREAM,
        CONFLICT,
        STORAGE,
        LIMIT,
        BAD_SUBJECT,
        BAD_PAYLOAD,
        TIMEOUT
    }

    /** What JetStream's clients tell apart, and the code does not. */
    public enum Cause {
        OTHER,
        STREAM_DIFFERS,
        SUBJECTS_TAKEN,
        NO_REPLICAS,
        SEALED,
        DELETE_DENIED,
        PURGE_DENIED,
        DIRECT_GET_DENIED,
        NO_CONSUMER,
        CONSUMER_REMOVED,
        CONSUMER_DIFFERS,
        CONSUMER_BOUND,
        NOTHING_TO_UPDATE,
        /** The message is the name of the setting. */
        SETTING_FIXED,
        NEEDS_MANAGER,
        TOO_MANY_CONSUMERS,
        DELIVERY_CYCLE,
        QUEUE_NEEDS_ACKS,
        QUEUE_NEEDS_ALL,
        QUEUE_TAKEN,
        QUEUE_FILTER_TAKEN
    }

    public Refusal(Code code, String message) {
        this(code, Cause.OTHER, message);
    }

    public Refusal(Code code, Cause cause, String message) {
        super(message, null, false, false);
        this.code = code;
        this.cause = cause;
    }

    /** The refusal that a store's reply with headers tells of. */
    public static Refusal decode(Slice reply) {
        return new Refusal(
                constantOf(reply, HEADER, Code.RESPONDER_FAILED),
                constantOf(reply, CAUSE, Cause.OTHER),
                reply.payload().text());
    }

    public Slice encode() {
        ByteWriter headers = EncodedHeaders.put(new ByteWriter(64), HEADER, code.name());
        return Slice.of(EncodedHeaders.put(headers, CAUSE, cause.name()).view(), Bytes.of(text().getBytes(UTF_8)));
    }

    /** After this one the client asks again. */
    public static Refusal notNow(String why) {
        return new Refusal(Code.RESPONDER_LOST, why + " Ask again.");
    }

    public Code code() {
        return code;
    }

    public String text() {
        return String.valueOf(getMessage());
    }

    public Cause cause() {
        return cause;
    }

    private static <E extends Enum<E>> E constantOf(Slice reply, String header, E otherwise) {
        String name = Objects.requireNonNullElse(
                        EncodedHeaders.find(reply.headers(), header.getBytes(UTF_8)), Bytes.NONE)
                .text();
        return Stream.of(otherwise.getDeclaringClass().getEnumConstants())
                .filter(each -> each.name().equals(name))
                .findAny()
                .orElse(otherwise);
    }
}
