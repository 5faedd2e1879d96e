package dev.weft.client.internal;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.stream.Endless;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import reactor.core.publisher.MonoSink;

/** Those who wait for the client to finish what it has received. Every method needs the client's lock. */
final class Drains {
    /** A Flux that is fed by a subscription ends just after that. Any other may be endless, and is not waited for. */
    private static final long FEED_GRACE_NS = TimeUnit.SECONDS.toNanos(1);

    final Endless endless = new Endless();

    private final ClientAgent agent;
    private final List<Drain> open = new ArrayList<>();
    private long lastBusyNs;

    /** One call of {@code drain}. */
    static final class Drain {
        final MonoSink<Void> sink;
        volatile boolean workIsDone;
        private long deadlineNs;

        Drain(MonoSink<Void> sink) {
            this.sink = sink;
        }
    }

    Drains(ClientAgent agent) {
        this.agent = agent;
    }

    void add(Drain drain) {
        lastBusyNs = agent.clock.nanoTime();
        drain.deadlineNs = lastBusyNs + agent.options.closeTimeout().toNanos();
        open.add(drain);
        agent.subscriptions.finishAll();
        agent.workers.execute(endless::finishAll);
    }

    void tick(long nowNs) {
        if (open.isEmpty()) {
            return;
        }
        boolean busy = !agent.subscriptions.isEmpty()
                || !agent.responses.isEmpty()
                || !agent.requests.isEmpty()
                || !endless.isEmpty();
        lastBusyNs = busy ? nowNs : lastBusyNs;
        boolean idle = !busy && (agent.outbox.feeds.isEmpty() || nowNs - lastBusyNs >= FEED_GRACE_NS);
        open.removeIf(drain -> {
            if (idle && drain.workIsDone) {
                agent.workers.execute(drain.sink::success);
                return true;
            }
            if (nowNs - drain.deadlineNs >= 0) {
                fail(
                        drain,
                        new WeftException(
                                Reason.TIMEOUT,
                                openWork(drain) + " still open after "
                                        + agent.options.closeTimeout().toMillis()
                                        + " ms of draining. Look for a stuck subscriber or an endless stream, or raise the close timeout."));
                return true;
            }
            return false;
        });
    }

    void failAll(WeftException cause) {
        open.forEach(drain -> fail(drain, cause));
        open.clear();
    }

    private String openWork(Drain drain) {
        if (!agent.subscriptions.isEmpty()) {
            return "A subscription or responder was";
        }
        if (!agent.responses.isEmpty()) {
            return "An answer to a request was";
        }
        if (!endless.isEmpty()) {
            return "A consumer or reader of a stream was";
        }
        return drain.workIsDone && !agent.requests.isEmpty() ? "A request was" : "Work was";
    }

    private void fail(Drain drain, WeftException cause) {
        agent.workers.execute(() -> drain.sink.error(cause));
    }
}
