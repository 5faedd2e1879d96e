package dev.weft.client.internal.publish;

import dev.weft.client.internal.message.Topic;
import dev.weft.client.internal.session.BrokerSession;
import dev.weft.protocol.Session;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.MonoSink;

/**
 * Completes publishes. On one host that waits until the link has the message, where it outlives this process, since the broker takes a client's
 * death there for no loss. Every method needs the client's lock.
 */
public final class Completions {
    private final Executor workers;
    private final StreamCopies copies;
    private final ArrayDeque<Completion> waiting = new ArrayDeque<>();

    private @Nullable Session onHost;

    private record Completion(Session session, long frame, Runnable signal) {}

    Completions(Executor workers, StreamCopies copies) {
        this.workers = workers;
        this.copies = copies;
    }

    public void onConnected(BrokerSession session) {
        onHost = session.isOnThisHost() ? session.channel.session() : null;
    }

    /** Whether what has been written can count as on its way. */
    boolean isAllOnItsWay() {
        return onHost == null || onHost.lastFrameSent() == onHost.lastFrameWritten() || onHost.endReason() != null;
    }

    /** Has a worker complete the publish once that holds for what has been written so far, and its stream has its copies. */
    void add(Topic topic, MonoSink<Void> sink) {
        if (copies.complete(topic, sink)) {
            return;
        }
        Runnable signal = sink::success;
        if (isAllOnItsWay()) {
            workers.execute(signal);
        } else {
            Session session = Objects.requireNonNull(onHost);
            waiting.add(new Completion(session, session.lastFrameWritten(), signal));
        }
    }

    /** What a session has ended with is sent again in the next. */
    public void poll() {
        for (Completion next = waiting.peek();
                next != null && (next.session.lastFrameSent() >= next.frame || next.session.endReason() != null);
                next = waiting.peek()) {
            workers.execute(waiting.remove().signal);
        }
    }
}
