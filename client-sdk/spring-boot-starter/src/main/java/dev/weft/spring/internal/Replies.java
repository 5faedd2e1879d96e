package dev.weft.spring.internal;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.codec.Codec;
import dev.weft.client.codec.Codecs;
import dev.weft.spring.SpringHeaders;
import java.util.Map;
import java.util.function.Function;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.ResolvableType;

/** Chooses how what a method returns becomes a reply. */
final class Replies {
    private Replies() {}

    static Function<Object, Payload> encoder(Signature signature, Codecs codecs) {
        Class<?> reply = signature.reply().toClass();
        if (reply == Message.class) {
            throw new IllegalArgumentException(
                    "It returns a Message. Return a Payload to reply with bytes and headers.");
        }
        if (!signature.replies() || reply == Payload.class) {
            return Payload.class::cast;
        }
        if (org.springframework.messaging.Message.class.isAssignableFrom(reply)) {
            ResolvableType payload = signature
                    .reply()
                    .as(org.springframework.messaging.Message.class)
                    .getGeneric();
            if (payload.resolve() == null) {
                throw new IllegalArgumentException(
                        "It returns a Message, and does not say of what. Name the payload's type, as in Message<String>.");
            }
            Codec<Object> codec = codecs.forType(GenericTypes.concrete(payload));
            return message -> withHeaders(codec, (org.springframework.messaging.Message<?>) message);
        }
        return codecs.<Object>forType(
                GenericTypeResolver.resolveType(signature.reply().getType(), signature.owner()))::write;
    }

    /** Headers are often copied from the request, so theirs is the content type only of a payload that is written as it is. */
    private static Payload withHeaders(Codec<Object> codec, org.springframework.messaging.Message<?> message) {
        Object value = message.getPayload();
        Map<String, String> headers = SpringHeaders.write(message.getHeaders());
        if (!(value instanceof byte[] || value instanceof String)) {
            headers.remove(Codec.CONTENT_TYPE);
        }
        return codec.write(value).withHeaders(headers);
    }
}
