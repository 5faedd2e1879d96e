package dev.weft.spring.internal;

import dev.weft.client.Message;
import dev.weft.client.WeftException;
import dev.weft.fabric.Text;
import dev.weft.spring.WeftErrorHandler;
import dev.weft.spring.WeftListener;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Logs Weft's own errors in one line, since they say all there is and may quote a sender, and others with their stack. */
public final class LoggingErrorHandler implements WeftErrorHandler {
    private static final Log LOG = LogFactory.getLog(WeftListener.class);

    @Override
    public void onError(String listener, Throwable error, @Nullable Message message) {
        log(message == null ? listener + " failed" : where(listener, message), error);
    }

    static String where(String listener, Message message) {
        return listener + " failed on " + Text.quoted(message.subject());
    }

    static void log(String where, Throwable error) {
        if (error instanceof WeftException weft) {
            LOG.error(where + ": " + weft.reason() + ": " + Text.printable(String.valueOf(weft.getMessage())));
        } else {
            LOG.error(where, error);
        }
    }
}
