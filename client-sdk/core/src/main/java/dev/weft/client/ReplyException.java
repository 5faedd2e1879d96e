package dev.weft.client;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An error that a responder means for its requester, who gets up to 1,000 characters of the message as {@code
 * RESPONDER_FAILED}. Of any other error, even one that has this as its cause, the requester gets only an id, under which the
 * responder logs it.
 */
public class ReplyException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** With what any requester may read. */
    public ReplyException(String message) {
        this(message, null);
    }

    /** With the failure behind it, which is neither sent nor logged. */
    public ReplyException(String message, @Nullable Throwable cause) {
        super(Objects.requireNonNull(message), cause);
    }
}
