package dev.weft.client.internal.publish;

import dev.weft.client.WeftException;
import dev.weft.client.internal.message.Topic;
import dev.weft.protocol.Body;
import dev.weft.protocol.Transfer;
import org.jspecify.annotations.Nullable;

/** A message that could not be sent at once. */
public final class PendingMessage {
    final Topic topic;
    final Body payload;
    final Sender sender;

    /** Its place among all of the client's messages. */
    final long ticket;

    final long publishedNs;
    long deadlineNs;

    /** That of a message which is sent again, or is on its way in chunks. Otherwise zero. */
    long number;

    /** Whether it is on its way in chunks, marked as one that its stream gets a copy of. */
    boolean needsCopy;

    @Nullable
    Transfer transfer;

    /** Who published it. Called under the client's lock, so it hands users' callbacks to a worker. */
    public interface Sender {
        /** For a message whose fate nobody waits for. */
        Sender NOBODY = new Sender() {
            @Override
            public void onSent() {}

            @Override
            public void onFailed(WeftException cause) {}

            @Override
            public boolean isSingle() {
                return false;
            }
        };

        void onSent();

        void onFailed(WeftException cause);

        /** Whether the message is subject to the timeout and the limit on waiting bytes. */
        boolean isSingle();
    }

    PendingMessage(Topic topic, Body payload, Sender sender, long ticket, long publishedNs) {
        this.topic = topic;
        this.payload = payload;
        this.sender = sender;
        this.ticket = ticket;
        this.publishedNs = publishedNs;
    }
}
