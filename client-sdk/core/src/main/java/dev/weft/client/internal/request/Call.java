package dev.weft.client.internal.request;

import dev.weft.client.WeftException;
import dev.weft.client.internal.message.MessageBatch;
import dev.weft.client.internal.message.Topic;
import dev.weft.client.internal.publish.PendingMessage;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.sbe.Kind;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A request that this client has made. Every method needs the client's lock. */
abstract class Call implements PendingMessage.Sender {
    final Requests requests;
    final Topic topic;
    final Duration timeout;
    long id;
    long deadlineNs;

    /** The request, until it has been sent. */
    @Nullable
    PendingMessage waiting;

    /** Zero until a responder has said that it has begun. */
    long responderId;

    /** The topic of the request itself, which tells of the lane that it took. */
    Topic sentAs;

    /** Whether it may have been lost with a broker, and fails unless a responder begins it in time. */
    boolean suspect;

    long suspectUntilNs;

    Call(Requests requests, Topic topic, Duration timeout) {
        this.requests = requests;
        this.topic = topic;
        sentAs = topic;
        this.timeout = timeout;
    }

    abstract Kind kind();

    /** Whether the deadline still applies. */
    abstract boolean isTimed();

    void onAccepted() {}

    abstract void onReply(MessageView reply, byte @Nullable [] largePayload);

    /** The one reply has come through a lane. */
    void onReply(MessageBatch reply) {}

    /** It has been forgotten, and hears nothing more. */
    abstract void onEnded(@Nullable WeftException failure);

    @Override
    public final void onSent() {
        waiting = null;
    }

    @Override
    public final void onFailed(WeftException cause) {
        waiting = null;
        requests.end(this, cause);
    }

    @Override
    public final boolean isSingle() {
        return true;
    }
}
