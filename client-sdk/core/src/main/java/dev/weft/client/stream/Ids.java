package dev.weft.client.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.fabric.Internal;
import dev.weft.protocol.stream.StoreHeaders;
import org.jspecify.annotations.Nullable;

/** Which values of {@link Streams#ID} tell one message from another. */
@Internal
public final class Ids {

    private Ids() {}

    /** Why different messages could share this id by accident, or it cannot be remembered. Null for a good one. */
    public static @Nullable WeftException refusalOf(String id) {
        if (id.getBytes(UTF_8).length > StoreHeaders.MAX_ID_LENGTH) {
            return refusal(Reason.TOO_LARGE, "is too long. Keep it to " + StoreHeaders.MAX_ID_LENGTH + " bytes.");
        }
        String problem = StoreHeaders.problemOfId(id);
        return problem == null ? null : refusal(Reason.BAD_PAYLOAD, problem);
    }

    private static WeftException refusal(Reason reason, String problem) {
        return new WeftException(reason, "The " + Streams.ID + " " + problem);
    }
}
