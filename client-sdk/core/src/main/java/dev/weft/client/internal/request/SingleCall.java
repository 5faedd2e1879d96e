package dev.weft.client.internal.request;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.internal.message.MessageBatch;
import dev.weft.client.internal.message.Topic;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.sbe.Kind;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.MonoSink;

/** A request for one reply. */
public final class SingleCall extends Call {
    private final MonoSink<Message> sink;
    private @Nullable Message reply;

    public SingleCall(Requests requests, Topic topic, Duration timeout, MonoSink<Message> sink) {
        super(requests, topic, timeout);
        this.sink = sink;
    }

    public void start(Payload payload) {
        if (requests.loop.begin(sink, topic.isForStoring(), () -> requests.start(this, payload))) {
            sink.onCancel(() -> requests.loop.change(() -> requests.cancel(this)));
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
        onReply(MessageBatch.of(topic.name(), view, largePayload));
    }

    @Override
    void onReply(MessageBatch batch) {
        batch.subject = topic.name();
        reply = batch.first();
        requests.end(this, null);
    }

    @Override
    void onEnded(@Nullable WeftException failure) {
        Message message = reply;
        if (failure != null) {
            requests.loop.handlers.execute(() -> sink.error(failure));
        } else {
            requests.loop.handlers.execute(message == null ? sink::success : () -> sink.success(message));
        }
    }
}
