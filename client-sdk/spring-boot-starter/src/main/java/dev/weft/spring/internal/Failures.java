package dev.weft.spring.internal;

import dev.weft.client.BadRequestException;
import dev.weft.client.Message;
import dev.weft.client.ReplyException;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.fabric.ErrorId;
import dev.weft.spring.WeftErrorHandler;
import dev.weft.spring.WeftListener;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Takes one listener's failures to the error handler, which cannot harm the listener. */
record Failures(String listener, WeftErrorHandler handler) {
    void report(Throwable error, @Nullable Message message) {
        try {
            handler.onError(listener, error, message);
        } catch (Throwable second) {
            new LoggingErrorHandler().onError(listener, error, message);
            LogFactory.getLog(WeftListener.class).error("The WeftErrorHandler failed on that error", second);
        }
    }

    /** Reports a request's failure, and returns what its requester may know. The id is logged whatever the handler does. */
    ReplyException reportRequest(Throwable error, Message request, boolean wasUnreadable) {
        ErrorId id = ErrorId.next();
        LoggingErrorHandler.log(LoggingErrorHandler.where(listener, request) + " (" + id + ")", error);
        if (!(handler instanceof LoggingErrorHandler)) {
            report(error, request);
        }
        String hint = wasUnreadable ? "It cannot read the request's payload, subject or headers. " : "";
        return wasUnreadable && error instanceof WeftException weft && weft.reason() == Reason.BAD_PAYLOAD
                ? new BadRequestException(hint + id.forRequester(), error)
                : new ReplyException(hint + id.forRequester(), error);
    }
}
