package dev.weft.spring.internal;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.codec.Codecs;
import java.util.function.Function;
import org.springframework.core.GenericTypeResolver;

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
        return codecs.<Object>forType(
                GenericTypeResolver.resolveType(signature.reply().getType(), signature.owner()))::write;
    }
}
