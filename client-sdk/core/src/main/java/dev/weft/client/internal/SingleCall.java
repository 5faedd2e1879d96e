package dev.weft.client.internal;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.sbe.Kind;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.MonoSink;

/** A request for one reply. */
final class SingleCall extends Call {
    private final MonoSink<Message> sink;
    private @Nullable Message reply;

    SingleCall(ClientAgent agent, Topic topic, Duration timeout, MonoSink<Message> sink) {
        super(agent, topic, timeout);
        this.sink = sink;
    }

    void start(Payload payload) {
        if (agent.begin(sink, topic.isForStoring(), () -> agent.requests.start(this, payload))) {
            sink.onCancel(() -> agent.change(() -> agent.requests.cancel(this)));
        }
    }

    @Override
    Kind kind() {
        return Kind.REQUEST;
    }

    @Override
    boolean isTimed() {
        return true;
    }

    @Override
    void onReply(MessageView view, byte @Nullable [] largePayload) {
        onReply(Parcel.of(topic.name, view, largePayload));
    }

    @Override
    void onReply(Parcel parcel) {
        parcel.subject = topic.name;
        reply = parcel.first();
        agent.requests.end(this, null);
    }

    @Override
    void onEnded(@Nullable WeftException failure) {
        Message message = reply;
        if (failure != null) {
            agent.handlers.execute(() -> sink.error(failure));
        } else {
            agent.handlers.execute(message == null ? sink::success : () -> sink.success(message));
        }
    }
}
