package dev.weft.broker.internal.store;

import dev.weft.protocol.MessageView;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.store.Call;
import dev.weft.protocol.stream.BlockWriter;
import dev.weft.protocol.stream.Slice;
import java.util.ArrayDeque;

/** One request to the store. The methods of {@link Call} are for the store's thread, and the others for the broker's. */
final class StoreCall implements Call {
    private static final Slice EMPTY = Slice.of(new byte[0]);

    private final StoreCalls calls;
    private final StoreEndpoint store;
    private final StoreCalls.Requester requester;
    private final long id;
    private final boolean isStream;
    private final byte[] subject;
    private final Slice request;
    private volatile Runnable listener = () -> {};
    private volatile long allowedCount;
    private volatile long allowedCost;
    private volatile boolean isOver;
    private volatile boolean isWaiting;

    // The store's thread has these.
    private long preparedCount;
    private long preparedCost;

    // And the broker's these.
    private final ArrayDeque<Slice> unwanted = new ArrayDeque<>(1);
    private long sentCount;
    private long sentCost;
    private long intakeCost;
    private boolean isAccepted;
    private boolean isComplete;

    StoreCall(StoreCalls calls, StoreCalls.Requester requester, MessageView message) {
        this.calls = calls;
        this.requester = requester;
        store = calls.store;
        id = message.callId();
        isStream = message.kind() == Kind.STREAM_REQUEST;
        subject = new byte[message.subjectLength()];
        message.copySubject(subject);
        request = message.copyMessages().get(0);
        allowedCount = isStream ? 0 : 1;
        allowedCost = allowedCount;
        intakeCost = StoreIntake.costOf(request);
        store.intake.take(intakeCost);
    }

    @Override
    public long clientId() {
        return requester.id;
    }

    @Override
    public byte[] subject() {
        return subject;
    }

    @Override
    public Slice request() {
        return request;
    }

    @Override
    public Pending prepare(Slice reply, boolean isLast) {
        preparedCount++;
        preparedCost += Call.costOf(reply);
        calls.reserve(requester, Call.costOf(reply));
        return new Pending() {
            @Override
            public void send() {
                store.execute(() -> onReply(reply, isLast));
            }

            @Override
            public void discard() {
                store.execute(() -> calls.release(requester, Call.costOf(reply)));
            }
        };
    }

    @Override
    public void complete() {
        store.execute(() -> {
            isComplete = true;
            sendWanted();
        });
    }

    @Override
    public boolean hasRoom() {
        if (preparedCount >= allowedCount || preparedCost >= allowedCost) {
            return false;
        }
        if (!isWaiting && !calls.hasRoomFor(requester)) {
            isWaiting = true;
            requester.waiting.add(this);
        }
        return calls.hasRoomFor(requester);
    }

    @Override
    public boolean isOver() {
        return isOver;
    }

    @Override
    public void onChange(Runnable changed) {
        listener = changed;
    }

    void wake() {
        isWaiting = false;
        listener.run();
    }

    void accept() {
        if (!isAccepted && !isOver) {
            isAccepted = true;
            store.tell(Kind.ACCEPTED, requester.id, id, EMPTY);
            if (store.services.addresses().find(requester.id, store) == null) {
                cancel();
            }
        }
    }

    void onDemand(long count, long cost) {
        allowedCount = count;
        allowedCost = cost;
        sendWanted();
        listener.run();
    }

    void abandon() {
        store.tell(Kind.RESPONDER_LOST, requester.id, id, EMPTY);
        cancel();
    }

    void cancel() {
        if (!isOver) {
            isOver = true;
            requester.calls.remove(id, this);
            unwanted.forEach(reply -> calls.release(requester, Call.costOf(reply)));
            unwanted.clear();
            listener.run();
        }
    }

    private void onReply(Slice reply, boolean isLast) {
        if (isOver || isComplete) {
            calls.release(requester, Call.costOf(reply));
        } else {
            unwanted.add(reply);
            isComplete = isLast || !isStream;
        }
        sendWanted();
    }

    private void sendWanted() {
        // Only an answer shows that the store has let go of the request.
        if (intakeCost > 0 && (isOver || isComplete || !unwanted.isEmpty())) {
            long cost = intakeCost;
            intakeCost = 0;
            store.intake.give(cost);
        }
        while (!unwanted.isEmpty() && sentCount < allowedCount && sentCost < allowedCost) {
            if (unwanted.element().length() > BlockWriter.FULL_LENGTH && !isAccepted) {
                accept();
                continue;
            }
            Slice reply = unwanted.remove();
            sentCount++;
            sentCost += Call.costOf(reply);
            store.tell(Kind.REPLY, requester.id, id, reply);
            calls.onRouted(requester, Call.costOf(reply));
        }
        if (isComplete && unwanted.isEmpty() && !isOver) {
            if (isStream || sentCount == 0) {
                store.tell(Kind.COMPLETE, requester.id, id, EMPTY);
            }
            cancel();
        }
    }
}
