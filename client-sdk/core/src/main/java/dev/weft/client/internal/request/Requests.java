package dev.weft.client.internal.request;

import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.loop.EventLoop;
import dev.weft.client.internal.message.CallKey;
import dev.weft.client.internal.message.MessageBatch;
import dev.weft.client.internal.message.Outgoing;
import dev.weft.client.internal.metrics.Meters;
import dev.weft.client.internal.publish.Outbox;
import dev.weft.client.internal.subscribe.Inbox;
import dev.weft.fabric.Text;
import dev.weft.protocol.Body;
import dev.weft.protocol.ControlWriter;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Kind;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The client's open requests. Every method needs the client's lock.
 *
 * <p>A quick call is two messages. Only a responder that is still at work when it next reports to its broker says so to
 * the requester, and from then on the two can cancel, and are told of each other's death.
 */
public final class Requests {
    static final int MAX_OPEN = 65_536;

    /** A responder that lives says within a tick that it has begun. */
    private static final long SUSPICION_NS = 5 * Wire.TICK_NS;

    private static final long SHORTEST_SCAN_INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(2);
    private static final int MAX_ERROR_LENGTH = 1000;

    final EventLoop loop;
    final Outbox outbox;
    final Inbox inbox;

    private final @Nullable Meters meters;
    private final Long2ObjectHashMap<Call> open = new Long2ObjectHashMap<>();
    private long lastId;
    private long scanDueNs;

    public Requests(EventLoop loop, Outbox outbox, Inbox inbox, @Nullable Meters meters, long firstId) {
        this.loop = loop;
        this.outbox = outbox;
        this.inbox = inbox;
        this.meters = meters;
        lastId = firstId;
        scanDueNs = loop.clock.nanoTime();
    }

    public boolean isEmpty() {
        return open.isEmpty();
    }

    void start(Call call, Payload payload) {
        call.id = ++lastId;
        call.deadlineNs = loop.clock.nanoTime() + call.timeout.toNanos();
        if (open.isEmpty() || call.deadlineNs - scanDueNs < 0) {
            scanDueNs = call.deadlineNs;
            if (call.timeout.toNanos() < Wire.TICK_NS) {
                loop.wake();
            }
        }
        open.put(call.id, call);
        try {
            if (open.size() > MAX_OPEN) {
                throw new WeftException(
                        Reason.LIMIT,
                        "A client may have " + MAX_OPEN + " open requests. Wait for some, or limit their concurrency.");
            }
            int timeoutMs = (int) Math.min(Integer.MAX_VALUE, call.timeout.toMillis() + 1);
            Outgoing request = call.topic.as(call.kind(), call.id, timeoutMs).carry(payload);
            WeftException tooLarge = request.topic().refusalOf(request.body(), loop.maxMessageLength());
            if (tooLarge != null) {
                throw tooLarge;
            }
            call.sentAs = request.topic();
            call.waiting = outbox.send(request.topic(), request.body(), call);
        } catch (WeftException e) {
            end(call, e);
        }
    }

    /** Returns whether it was still open. */
    boolean cancel(Call call) {
        if (open.remove(call.id) == null) {
            return false;
        }
        if (call.waiting != null) {
            outbox.withdraw(call.waiting);
        }
        if (call.responderId != 0) {
            outbox.tell(Kind.CANCEL, new CallKey(call.responderId, call.id), Body.EMPTY);
        }
        return true;
    }

    void end(Call call, @Nullable WeftException failure) {
        if (open.remove(call.id) != null) {
            tellEnd(call, failure);
        }
    }

    public void onMessage(MessageView message, byte @Nullable [] largePayload) {
        Call call = open.get(message.callId());
        if (call == null) {
            if (message.kind() == Kind.ACCEPTED) {
                outbox.tell(Kind.CANCEL, new CallKey(message.publisherId(), message.callId()), Body.EMPTY);
            }
            return;
        }
        switch (message.kind()) {
            case REPLY -> call.onReply(message, largePayload);
            case ACCEPTED -> {
                call.responderId = message.publisherId();
                call.onAccepted();
            }
            case COMPLETE -> end(call, null);
            case ERROR -> end(call, failed(call, MessageBatch.of("", message, largePayload)));
            case NO_RESPONDER ->
                end(
                        call,
                        new WeftException(
                                Reason.NO_RESPONDERS,
                                "There are no responders for " + subject(call) + ". Start one, or check the subject."));
            default -> end(call, lost(call, Reason.RESPONDER_LOST, "The responder went away."));
        }
    }

    /** A reply, an error or the lack of either has come through a lane. */
    public void onAnswer(MessageBatch answer) {
        Call call = open.get(answer.callId);
        if (call != null && answer.kind == Kind.REPLY) {
            call.onReply(answer);
        } else if (call != null) {
            end(call, answer.kind == Kind.ERROR ? failed(call, answer) : null);
        }
    }

    /** The broker knows nothing of the requests that the responder has read from the lane, so this client watches for its death. */
    public void onLaneClosed(long laneId, long responderId, long readTo, ControlWriter control) {
        boolean anyOpen = false;
        for (Call call : open.values()) {
            if (call.sentAs.laneId == laneId && call.sentAs.lanePosition < readTo) {
                call.responderId = responderId;
                anyOpen = true;
            }
        }
        if (anyOpen) {
            control.watch(responderId);
        }
    }

    public void onGone(long clientId) {
        all().stream()
                .filter(call -> call.responderId == clientId)
                .forEach(call -> end(call, lost(call, Reason.RESPONDER_LOST, "The responder went away.")));
    }

    /** Nobody knows where the requests are that no responder has begun. They get a moment to show that they are alive. */
    public void onBrokerLost() {
        suspect(call -> true);
    }

    /** Other requests wait for a silent broker. Those to a store are safe to make again, and another may be taking its place. */
    public void onSilent(long responderId) {
        Predicate<Call> isToStore = call -> call.topic.subject.isReserved;
        if (responderId == 0) {
            suspect(isToStore);
            return;
        }
        for (Call call : all()) {
            if (call.responderId == responderId && isToStore.test(call) && cancel(call)) {
                tellEnd(call, lost(call, Reason.RESPONDER_LOST, "The responder's broker is silent."));
            }
        }
    }

    /** Requests that have not been sent wait for the next broker. */
    public void onBreak(String detail) {
        all().stream()
                .filter(call -> call.waiting == null)
                .forEach(call -> end(call, lost(call, Reason.DISCONNECTED, detail)));
    }

    public void onMoved(ControlWriter control) {
        open.values().stream()
                .mapToLong(call -> call.responderId)
                .filter(id -> id != 0)
                .distinct()
                .forEach(control::watch);
    }

    /** Spares those that store messages, if asked to. */
    public void failAll(WeftException cause, boolean sparesStoring) {
        for (Call call : all().stream()
                .filter(call -> !(sparesStoring && call.topic.isForStoring()))
                .toList()) {
            cancel(call);
            tellEnd(call, new WeftException(cause.reason(), cause.getMessage()));
        }
    }

    public long idleLimitNs(long nowNs) {
        return open.isEmpty() ? Long.MAX_VALUE : scanDueNs - nowNs;
    }

    public void expire(long nowNs) {
        if (open.isEmpty() || nowNs - scanDueNs < 0) {
            return;
        }
        long soonestNs = TimeUnit.DAYS.toNanos(1);
        for (Call call : all()) {
            long leftNs = call.isTimed() ? call.deadlineNs - nowNs : Long.MAX_VALUE;
            long trustedNs = call.suspect && call.responderId == 0 ? call.suspectUntilNs - nowNs : Long.MAX_VALUE;
            if (leftNs <= 0 && cancel(call)) {
                String remedy = loop.isConnected()
                        ? "Look at the responder, or allow more time."
                        : "The client has no broker: start one, or check the URL.";
                tellEnd(
                        call,
                        new WeftException(
                                Reason.TIMEOUT,
                                "The request to " + subject(call) + " was not answered in " + call.timeout.toMillis()
                                        + " ms. " + remedy));
            } else if (trustedNs <= 0 && cancel(call)) {
                tellEnd(call, lost(call, Reason.RESPONDER_LOST, "A broker that may have had it was lost."));
            } else {
                soonestNs = Math.min(soonestNs, Math.min(leftNs, trustedNs));
            }
        }
        scanDueNs = nowNs + Math.max(SHORTEST_SCAN_INTERVAL_NS, soonestNs);
    }

    static String clipped(String error) {
        return error.length() > MAX_ERROR_LENGTH ? error.substring(0, MAX_ERROR_LENGTH) + "..." : error;
    }

    private void suspect(Predicate<Call> which) {
        long limitNs = loop.clock.nanoTime() + SUSPICION_NS;
        for (Call call : open.values()) {
            if (call.responderId == 0 && call.waiting == null && !call.suspect && which.test(call)) {
                call.suspect = true;
                call.suspectUntilNs = limitNs;
                scanDueNs = limitNs - scanDueNs < 0 ? limitNs : scanDueNs;
            }
        }
    }

    private void tellEnd(Call call, @Nullable WeftException failure) {
        if (meters != null) {
            meters.onRequestEnded(
                    call.deadlineNs - call.timeout.toNanos(),
                    failure == null ? "answered" : failure.reason().name());
        }
        call.onEnded(failure);
    }

    private static WeftException failed(Call call, MessageBatch error) {
        return new WeftException(
                Reason.RESPONDER_FAILED,
                "The responder to " + subject(call) + " failed: "
                        + Text.printable(clipped(error.first().text())));
    }

    private static WeftException lost(Call call, Reason reason, String how) {
        return new WeftException(
                reason,
                how + " The request to " + subject(call)
                        + " may have been carried out; send it again if that is safe.");
    }

    private static String subject(Call call) {
        return Text.quoted(call.topic.name());
    }

    private List<Call> all() {
        return List.copyOf(open.values());
    }
}
