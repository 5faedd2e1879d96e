package dev.weft.client.internal;

import dev.weft.client.WeftException;
import dev.weft.protocol.Body;
import java.util.concurrent.locks.ReentrantLock;
import reactor.core.publisher.MonoSink;

/** Publishes one message: on the caller's thread if it can go at once, and otherwise through the outbox. */
final class SinglePublish implements Waiting.Sender {
    private final ClientAgent agent;
    private final Topic topic;
    private final MonoSink<Void> sink;

    private SinglePublish(ClientAgent agent, Topic topic, MonoSink<Void> sink) {
        this.topic = topic;
        this.agent = agent;
        this.sink = sink;
    }

    static void start(ClientAgent agent, Topic topic, Body payload, MonoSink<Void> sink) {
        WeftException tooLarge = topic.refusalOf(payload, agent.maxMessageLength());
        if (tooLarge != null) {
            sink.error(tooLarge);
            return;
        }
        WeftException refusal;
        Waiting waiting = null;
        boolean sent = false;
        ReentrantLock lock = agent.lock();
        lock.lock();
        try {
            refusal = agent.refusal();
            if (refusal == null) {
                long publishedNs = agent.outbox.sampler.sample();
                sent = agent.outbox.trySend(topic, payload, publishedNs);
                if (!sent) {
                    waiting = agent.outbox.enqueue(topic, payload, publishedNs, new SinglePublish(agent, topic, sink));
                }
                agent.sendNow();
                if (sent && !(agent.completions.isAllOnItsWay() && agent.outbox.copies.isEmpty())) {
                    sent = false;
                    agent.completions.add(topic, sink);
                }
            }
        } finally {
            lock.unlock();
        }
        if (refusal != null) {
            sink.error(refusal);
        } else if (sent) {
            sink.success();
        } else if (waiting != null) {
            Waiting message = waiting;
            sink.onCancel(() -> agent.change(() -> agent.outbox.withdraw(message)));
        }
    }

    @Override
    public void onSent() {
        agent.completions.add(topic, sink);
    }

    @Override
    public void onFailed(WeftException cause) {
        agent.workers.execute(() -> sink.error(cause));
    }

    @Override
    public boolean isSingle() {
        return true;
    }
}
