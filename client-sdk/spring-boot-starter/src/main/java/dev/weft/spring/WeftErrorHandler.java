package dev.weft.spring;

import dev.weft.client.Message;
import org.jspecify.annotations.Nullable;

/** Hears what goes wrong in {@link WeftListener}s. A bean of this type replaces the default, which logs. */
@FunctionalInterface
public interface WeftErrorHandler {
    /**
     * Is called on the thread where the failure happened, so possibly on several at once. Only a stream's message is delivered
     * again. Whatever this method throws is logged. So is a request's failure, with the id that its requester gets; a
     * {@link dev.weft.client.ReplyException} is an answer, and does not come here.
     *
     * @param listener its {@linkplain WeftListener#id id}
     * @param error what the method threw or signalled; or a {@link dev.weft.client.WeftException} with the reason
     *     {@code BAD_PAYLOAD} if a payload, token or header could not be read, or {@code GAP} or {@code STALLED} if messages
     *     may be missing
     * @param message null if the failure is not that of one message
     */
    void onError(String listener, Throwable error, @Nullable Message message);
}
