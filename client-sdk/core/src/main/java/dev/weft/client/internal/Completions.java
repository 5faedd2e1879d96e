package dev.weft.client.internal;

import dev.weft.protocol.Session;
import java.util.ArrayDeque;
import java.util.Objects;
import reactor.core.publisher.MonoSink;

/**
 * Completes publishes. On one host that waits until the link has the message, where it outlives this process, since the broker takes a client's
 * death there for no loss. Every method needs the client's lock.
 */
final class Completions {
    private final ClientAgent agent;
    private final ArrayDeque<Completion> waiting = new ArrayDeque<>();

    private record Completion(Session session, long frame, Runnable signal) {}

    Completions(ClientAgent agent) {
        this.agent = agent;
    }

    /** Whether what has been written can count as on its way. */
    boolean isAllOnItsWay() {
        Line line = agent.line();
        return line == null
                || line.channel.session().lastFrameSent()
                        == line.channel.session().lastFrameWritten()
                || !line.isOnThisHost();
    }

    /** Has a worker complete the publish once that holds for what has been written so far, and its stream has its copies. */
    void add(Topic topic, MonoSink<Void> sink) {
        if (agent.outbox.copies.complete(topic, sink)) {
            return;
        }
        Runnable signal = sink::success;
        if (isAllOnItsWay()) {
            agent.workers.execute(signal);
        } else {
            Session session = Objects.requireNonNull(agent.line()).channel.session();
            waiting.add(new Completion(session, session.lastFrameWritten(), signal));
        }
    }

    /** What a session has ended with is sent again in the next. */
    void poll() {
        for (Completion next = waiting.peek();
                next != null && (next.session.lastFrameSent() >= next.frame || next.session.endReason() != null);
                next = waiting.peek()) {
            agent.workers.execute(waiting.remove().signal);
        }
    }
}
