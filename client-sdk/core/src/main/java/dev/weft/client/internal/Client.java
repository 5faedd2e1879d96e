package dev.weft.client.internal;

import dev.weft.client.Messages;
import dev.weft.client.Peer;
import dev.weft.client.Subscribe;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Mono;

/** The API over a {@link ClientAgent}, whoever drives that. */
public final class Client implements Weft {
    private final ClientAgent agent;
    private final Runnable onClose;

    /** Publishers repeat subjects. A race here only encodes one twice, since a topic is immutable. */
    private @Nullable Topic latestTopic;

    public Client(ClientAgent agent, Runnable onClose) {
        this.agent = agent;
        this.onClose = onClose;
    }

    @Override
    public Messages subscribe(String pattern, Subscribe options) {
        return new SubscriptionFlux(agent, pattern, Objects.requireNonNull(options));
    }

    @Override
    public Mono<Void> publish(String subject, byte[] payload) {
        Objects.requireNonNull(payload);
        try {
            Topic topic = topic(subject);
            return Mono.create(sink -> SinglePublish.start(agent, topic, payload, sink));
        } catch (WeftException e) {
            return Mono.error(e);
        }
    }

    @Override
    public Mono<Void> publish(String subject, Publisher<byte[]> payloads) {
        Objects.requireNonNull(payloads);
        try {
            Topic topic = topic(subject);
            return Mono.create(sink -> Feed.start(agent, topic, payloads, sink));
        } catch (WeftException e) {
            return Mono.error(e);
        }
    }

    @Override
    public Mono<Void> flush() {
        return Mono.create(sink -> {
            if (agent.begin(sink, () -> agent.outbox.flush(sink))) {
                sink.onCancel(() -> agent.change(() -> agent.outbox.flushes.cancel(sink)));
            }
        });
    }

    @Override
    public Mono<List<Peer>> peers() {
        return Mono.create(sink -> agent.begin(sink, () -> agent.listPeers(sink)));
    }

    @Override
    public int maxMessageBytes() {
        return agent.maxMessageLength();
    }

    @Override
    public void close() {
        onClose.run();
    }

    private Topic topic(String subject) {
        Topic topic = latestTopic;
        if (topic == null || !topic.name.equals(subject)) {
            topic = new Topic(subject, agent.incarnation);
            latestTopic = topic;
        }
        return topic;
    }
}
