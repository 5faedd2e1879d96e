package dev.weft.client.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.fabric.Internal;
import org.jspecify.annotations.Nullable;

/** Which values of {@link Streams#ID} tell one message from another. */
@Internal
public final class Ids {
    private static final int MAX_LENGTH = 128;
    private static final int REPLACEMENT = 0xFFFD;

    private Ids() {}

    /** Why different messages could share this id by accident, or it cannot be remembered. Null for a good one. */
    public static @Nullable WeftException refusalOf(String id) {
        if (id.getBytes(UTF_8).length > MAX_LENGTH) {
            return refusal(Reason.TOO_LARGE, "is too long. Keep it to " + MAX_LENGTH + " bytes.");
        }
        if (id.codePoints().allMatch(Ids::isInvisible)) {
            return refusal(
                    Reason.BAD_PAYLOAD,
                    "is blank, which would make all such messages repeats of the first. Give each its own, or leave it out.");
        }
        if (id.codePoints().anyMatch(c -> c == REPLACEMENT || Character.getType(c) == Character.SURROGATE)) {
            return refusal(
                    Reason.BAD_PAYLOAD,
                    "is not valid Unicode, so different ids would become the same. Write raw bytes as hex, and check the locale.");
        }
        return null;
    }

    private static boolean isInvisible(int c) {
        return Character.isSpaceChar(c) || Character.isISOControl(c) || Character.getType(c) == Character.FORMAT;
    }

    private static WeftException refusal(Reason reason, String problem) {
        return new WeftException(reason, "The " + Streams.ID + " " + problem);
    }
}
