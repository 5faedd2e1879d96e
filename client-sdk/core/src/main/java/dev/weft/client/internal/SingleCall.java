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
    private @Nullable Parcel reply;

    SingleCall(ClientAgent agent, Topic topic, Duration timeout, MonoSink<Message> sink) {
        super(agent, topic, timeout);
        this.sink = sink;
    }

    void start(Payload payload) {
        if (agent.begin(sink, () -> agent.requests.start(this, payload))) {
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
        reply = Parcel.of(topic.name, view, largePayload);
        agent.requests.end(this, null);
    }

    @Override
    void onEnded(@Nullable WeftException failure) {
        Parcel parcel = reply;
        if (failure != null) {
            agent.workers.execute(() -> sink.error(failure));
        } else {
            agent.workers.execute(parcel == null ? sink::success : () -> sink.success(parcel.first()));
        }
    }
}
