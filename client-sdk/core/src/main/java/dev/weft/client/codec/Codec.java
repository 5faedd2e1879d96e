package dev.weft.client.codec;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.fabric.Text;
import java.util.Locale;
import java.util.Objects;

/**
 * Turns values of one type into payloads, and messages into values. The receiver's codec alone decides the type.
 * A codec must be safe from any thread.
 *
 * <pre>{@code
 * Codec<Order> orders = JsonCodec.of(Order.class);
 * weft.publish("orders.eu", orders.write(order));
 * weft.subscribe("orders.*").map(orders::read);
 * }</pre>
 *
 * @param <T> the type of the values
 */
public interface Codec<T> {
    /** The header that names a payload's media type. */
    String CONTENT_TYPE = "content-type";

    /** Any bytes, as they are. */
    static Codec<byte[]> bytes() {
        return PlainCodecs.BYTES;
    }

    /** Text in UTF-8, of any media type. Bytes that are not UTF-8 are refused. */
    static Codec<String> text() {
        return PlainCodecs.TEXT;
    }

    /** The media type that it writes, like {@code application/json}. */
    String contentType();

    /** Throws any unchecked exception if it cannot. */
    byte[] encode(T value);

    /** Throws any unchecked exception if it cannot. */
    T decode(byte[] bytes);

    /** Whether it reads a media type, which is in lower case and without parameters. By default it reads its own. */
    default boolean reads(String mediaType) {
        return mediaType.equals(mediaType(contentType()));
    }

    /**
     * The encoded value, with the header {@link #CONTENT_TYPE}.
     *
     * @throws WeftException {@code BAD_PAYLOAD}, if the value cannot be encoded
     */
    default Payload write(T value) {
        Objects.requireNonNull(value);
        try {
            return Payload.of(encode(value)).withHeader(CONTENT_TYPE, contentType());
        } catch (RuntimeException e) {
            throw new WeftException(
                    WeftException.Reason.BAD_PAYLOAD,
                    "A " + value.getClass().getName() + " cannot be written as " + contentType() + " (" + describe(e)
                            + "). Change the value or the codec.",
                    e);
        }
    }

    /**
     * The message's value. One with no {@link #CONTENT_TYPE} is taken to have this codec's.
     *
     * @throws WeftException {@code BAD_PAYLOAD}, if the message has a type that it does not read, or cannot be decoded
     */
    default T read(Message message) {
        String type = message.headers().get(CONTENT_TYPE);
        if (type != null && !reads(mediaType(type))) {
            throw new WeftException(
                    WeftException.Reason.BAD_PAYLOAD,
                    "The message to " + Text.quoted(message.subject()) + " is " + Text.quoted(type) + ", where "
                            + contentType() + " is expected. Use the same codec at both ends.");
        }
        try {
            return Objects.requireNonNull(decode(message.payload()), "it has no value");
        } catch (RuntimeException e) {
            throw new WeftException(
                    WeftException.Reason.BAD_PAYLOAD,
                    "The message to " + Text.quoted(message.subject()) + " cannot be read as " + contentType() + " ("
                            + describe(e) + "). Check what its sender writes.",
                    e);
        }
    }

    private static String mediaType(String contentType) {
        int end = contentType.indexOf(';');
        return (end < 0 ? contentType : contentType.substring(0, end)).strip().toLowerCase(Locale.ROOT);
    }

    /** A parser's complaint may have several lines, and any amount of the sender's text. */
    private static String describe(RuntimeException e) {
        String line = Objects.requireNonNullElse(e.getMessage(), e.toString())
                .lines()
                .findFirst()
                .orElse("");
        return Text.printable(line.substring(0, Math.min(line.length(), 300)));
    }
}
