package dev.weft.broker.internal.store;

import dev.weft.broker.internal.session.SessionEndpoint;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.agrona.collections.Long2ObjectHashMap;
import org.agrona.collections.LongArrayQueue;

/**
 * The calls that the store has open, by requester. Replies count against their requester's window until they have left for its link, so one
 * that stops reading holds up no other.
 */
final class StoreCalls {
    private static final int WINDOW = 512 * 1024;

    final StoreEndpoint store;

    private final long limit;
    private final AtomicLong unsent = new AtomicLong();
    private final Long2ObjectHashMap<Requester> requesters = new Long2ObjectHashMap<>();
    private final List<Requester> backlogged = new ArrayList<>();

    /** One client, or another store. */
    static final class Requester {
        final long id;
        final AtomicLong unsent = new AtomicLong();
        final Long2ObjectHashMap<StoreCall> calls = new Long2ObjectHashMap<>();
        final Queue<StoreCall> waiting = new ConcurrentLinkedQueue<>();

        /** For each reply that waits for the link: a serial behind it, and its cost. */
        private final LongArrayQueue queued = new LongArrayQueue();

        private Requester(long id) {
            this.id = id;
        }
    }

    StoreCalls(StoreEndpoint store, long limit) {
        this.store = store;
        this.limit = limit;
    }

    StoreCall open(MessageView request) {
        Requester requester = requesters.computeIfAbsent(request.publisherId(), Requester::new);
        var call = new StoreCall(this, requester, request);
        StoreCall twin = requester.calls.put(request.callId(), call);
        if (twin != null) {
            twin.cancel();
        }
        if (request.kind() == Kind.STREAM_REQUEST) {
            call.accept();
        }
        return call;
    }

    /** From any thread. When all together have too much, each still gets one reply at a time. */
    boolean hasRoomFor(Requester requester) {
        long own = requester.unsent.get();
        return own < WINDOW && unsent.get() < (own == 0 ? 4 * limit : limit);
    }

    /** From any thread. */
    void reserve(Requester requester, long cost) {
        requester.unsent.addAndGet(cost);
        unsent.addAndGet(cost);
    }

    void release(Requester requester, long cost) {
        reserve(requester, -cost);
        if (requester.unsent.get() <= WINDOW / 2) {
            wakeWaiting(requester);
        }
    }

    /** A reply has just been routed. */
    void onRouted(Requester requester, long cost) {
        if (oldestWaitingFor(requester) == Long.MAX_VALUE) {
            release(requester, cost);
            return;
        }
        if (requester.queued.isEmpty()) {
            backlogged.add(requester);
        }
        requester.queued.addLong(store.services.messages().nextSerial());
        requester.queued.addLong(cost);
    }

    void onMessage(MessageView message) {
        Requester requester = requesters.get(message.publisherId());
        StoreCall call = requester == null ? null : requester.calls.get(message.callId());
        if (call != null && message.kind() == Kind.CANCEL) {
            call.cancel();
        } else if (call != null && message.totalBytes() == 2 * Long.BYTES) {
            Slice totals = message.copyMessages().get(0);
            call.onDemand(
                    ByteReader.longAt(totals.array(), totals.offset()),
                    ByteReader.longAt(totals.array(), totals.offset() + Long.BYTES));
        }
    }

    void onClientGone(long clientId) {
        Requester requester = requesters.get(clientId);
        if (requester != null) {
            callsOf(requester).forEach(StoreCall::cancel);
        }
    }

    int doWork() {
        int work = 0;
        for (int i = backlogged.size() - 1; i >= 0; i--) {
            Requester requester = backlogged.get(i);
            for (long oldest = oldestWaitingFor(requester);
                    !requester.queued.isEmpty() && requester.queued.peekLong() < oldest;
                    work++) {
                requester.queued.pollLong();
                release(requester, requester.queued.pollLong());
            }
            if (requester.queued.isEmpty()) {
                backlogged.remove(i);
            }
        }
        return work;
    }

    /** A requester hears who has its request within a tick, so that it learns of this broker's end. */
    void tick() {
        for (Requester requester : new ArrayList<>(requesters.values())) {
            callsOf(requester).forEach(StoreCall::accept);
            wakeWaiting(requester);
            if (requester.calls.isEmpty() && requester.unsent.get() == 0) {
                requesters.remove(requester.id);
            }
        }
    }

    void abandonAll() {
        new ArrayList<>(requesters.values())
                .forEach(requester -> callsOf(requester).forEach(StoreCall::abandon));
    }

    private void wakeWaiting(Requester requester) {
        for (StoreCall call; hasRoomFor(requester) && (call = requester.waiting.poll()) != null; ) {
            call.wake();
        }
    }

    private long oldestWaitingFor(Requester requester) {
        return store.services.addresses().find(requester.id, store) instanceof SessionEndpoint session
                ? session.sendQueue.oldestSerial()
                : Long.MAX_VALUE;
    }

    private static List<StoreCall> callsOf(Requester requester) {
        return new ArrayList<>(requester.calls.values());
    }
}
