package dev.weft.broker.internal.store;

import dev.weft.protocol.MessageView;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.store.StorePort;
import dev.weft.protocol.stream.Slice;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** The requests that the store has made of others. */
final class StoreRequests {
    private final StoreEndpoint store;
    private final Map<Long, Open> open = new LinkedHashMap<>();
    private long lastId;

    private static final class Open {
        final StorePort.Requester requester;
        final long deadlineNs;
        long responderId;

        Open(StorePort.Requester requester, long deadlineNs) {
            this.requester = requester;
            this.deadlineNs = deadlineNs;
        }
    }

    StoreRequests(StoreEndpoint store) {
        this.store = store;
    }

    void start(byte[] subject, byte[] payload, int timeoutMs, StorePort.Requester requester) {
        open.put(
                ++lastId,
                new Open(requester, store.services.clock().nanoTime() + TimeUnit.MILLISECONDS.toNanos(timeoutMs)));
        if (!store.tryRoute(
                subject,
                store.builder.build(Kind.REQUEST, subject, store.id, 0, lastId, timeoutMs, Slice.of(payload)))) {
            open.remove(lastId);
            requester.onFailure();
        }
    }

    void onMessage(MessageView message) {
        Open request = open.get(message.callId());
        if (request != null && message.kind() == Kind.ACCEPTED) {
            request.responderId = message.publisherId();
        } else if (request != null) {
            open.remove(message.callId());
            if (message.kind() == Kind.REPLY) {
                request.requester.onReply(message.copyMessages().get(0));
            } else {
                request.requester.onFailure();
            }
        }
    }

    void onResponderGone(long clientId) {
        fail(request -> request.responderId == clientId);
    }

    void tick(long nowNs) {
        fail(request -> nowNs - request.deadlineNs >= 0);
    }

    private void fail(Predicate<Open> which) {
        if (!open.isEmpty()) {
            List<Open> failed = open.values().stream().filter(which).toList();
            open.values().removeIf(which);
            failed.forEach(request -> request.requester.onFailure());
        }
    }
}
