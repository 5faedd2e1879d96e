package dev.weft.client.internal.stream;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.fabric.Text;

/** The headers by which a store's replies differ. One without any has {@link Fields}, or sequence numbers. */
public final class Replies {
    /** On blocks: the sequence number that the reader has got to. */
    public static final String NEXT = "next";

    /** Messages before {@link #NEXT} are missing, and the payload says why. Its value is one of the next three. */
    public static final String GAP = "gap";

    public static final String REMOVED = "removed";
    public static final String DAMAGED = "damaged";
    public static final String LOST = "lost";

    private static final String ERROR = "error";

    private Replies() {}

    /** With the reason RESPONDER_LOST, the client tries again. */
    public static Payload of(WeftException error) {
        return Payload.of(String.valueOf(error.getMessage()))
                .withHeader(ERROR, error.reason().name());
    }

    /** Throws the error that the reply tells of, if any. */
    public static Message checked(Message reply) {
        String error = reply.headers().get(ERROR);
        if (error == null) {
            return reply;
        }
        Reason reason = Reason.RESPONDER_FAILED;
        for (Reason known : Reason.values()) {
            reason = known.name().equals(error) ? known : reason;
        }
        throw new WeftException(reason, Text.printable(reply.text()));
    }
}
