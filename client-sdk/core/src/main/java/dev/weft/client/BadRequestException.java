package dev.weft.client;

import org.jspecify.annotations.Nullable;

/** An answer which says that the request itself is wrong. A NATS requester gets the code 400 for it, and 500 for any other error. */
public class BadRequestException extends ReplyException {
    private static final long serialVersionUID = 1L;

    /** With what any requester may read. */
    public BadRequestException(String message) {
        super(message);
    }

    /** With the failure behind it, which is neither sent nor logged. */
    public BadRequestException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
