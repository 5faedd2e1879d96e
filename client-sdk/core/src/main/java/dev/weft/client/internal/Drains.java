package dev.weft.client.internal;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.loop.EventLoop;
import dev.weft.client.internal.publish.Outbox;
import dev.weft.client.internal.request.Requests;
import dev.weft.client.internal.request.Responses;
import dev.weft.client.internal.stream.Endless;
import dev.weft.client.internal.subscribe.Subscriptions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import reactor.core.publisher.MonoSink;

/** Those who wait for the client to finish what it has received. Every method needs the client's lock. */
final class Drains {
    /** A Flux that is fed by a subscription ends just after that. Any other may be endless, and is not waited for. */
    private static final long FEED_GRACE_NS = TimeUnit.SECONDS.toNanos(1);

    final Endless endless = new Endless();

    private final EventLoop loop;
    private final Subscriptions subscriptions;
    private final Requests requests;
    private final Responses responses;
    private final Outbox outbox;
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

    Drains(EventLoop loop, Subscriptions subscriptions, Requests requests, Responses responses, Outbox outbox) {
        this.loop = loop;
        this.subscriptions = subscriptions;
        this.requests = requests;
        this.responses = responses;
        this.outbox = outbox;
    }

    void add(Drain drain) {
        lastBusyNs = loop.clock.nanoTime();
        drain.deadlineNs = lastBusyNs + loop.options.closeTimeout().toNanos();
        open.add(drain);
        subscriptions.finishAll();
        loop.workers.execute(endless::finishAll);
    }

    void tick(long nowNs) {
        if (open.isEmpty()) {
            return;
        }
        boolean busy = !subscriptions.isEmpty() || !responses.isEmpty() || !requests.isEmpty() || !endless.isEmpty();
        lastBusyNs = busy ? nowNs : lastBusyNs;
        boolean idle = !busy && (!outbox.hasFeeds() || nowNs - lastBusyNs >= FEED_GRACE_NS);
        open.removeIf(drain -> {
            if (idle && drain.workIsDone) {
                loop.workers.execute(drain.sink::success);
                return true;
            }
            if (nowNs - drain.deadlineNs >= 0) {
                fail(
                        drain,
                        new WeftException(
                                Reason.TIMEOUT,
                                openWork(drain) + " still open after "
                                        + loop.options.closeTimeout().toMillis()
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
        if (!subscriptions.isEmpty()) {
            return "A subscription or responder was";
        }
        if (!responses.isEmpty()) {
            return "An answer to a request was";
        }
        if (!endless.isEmpty()) {
            return "A consumer or reader of a stream was";
        }
        return drain.workIsDone && !requests.isEmpty() ? "A request was" : "Work was";
    }

    private void fail(Drain drain, WeftException cause) {
        loop.workers.execute(() -> drain.sink.error(cause));
    }
}
