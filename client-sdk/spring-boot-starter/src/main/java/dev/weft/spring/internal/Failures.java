package dev.weft.spring.internal;

import dev.weft.client.Message;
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
}
