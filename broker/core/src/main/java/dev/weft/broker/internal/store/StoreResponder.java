package dev.weft.broker.internal.store;

import dev.weft.broker.internal.flow.QueuedMessage;
import dev.weft.broker.internal.group.Group;
import dev.weft.broker.internal.group.GroupMember;
import dev.weft.broker.internal.routing.Endpoint;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.Terms;
import dev.weft.protocol.sbe.Policy;
import dev.weft.protocol.store.Call;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The store's membership of the responders to one pattern. */
final class StoreResponder implements GroupMember {
    private static final int ROOM = 1024;

    private final StoreEndpoint store;
    private final Terms terms;
    private final Consumer<Call> handler;
    private final Runnable wake = this::wake;
    private @Nullable Group group;

    StoreResponder(StoreEndpoint store, byte[] pattern, Consumer<Call> handler) {
        this.store = store;
        this.handler = handler;
        terms = new Terms(pattern, Policy.RESPONDER, new byte[0], store.id, 1, 1);
    }

    void setJoined(boolean isJoined) {
        if (isJoined && group == null) {
            group = store.services.groups().obtain(terms);
            group.add(this);
        } else if (!isJoined && group != null) {
            group.remove(this);
            group = null;
        }
    }

    @Override
    public Terms terms() {
        return terms;
    }

    @Override
    public Endpoint owner() {
        return store;
    }

    @Override
    public int room() {
        return store.intake.hasRoom(wake) ? ROOM : 0;
    }

    @Override
    public boolean isBlocked() {
        return false;
    }

    @Override
    public void hand(QueuedMessage job) {
        if (Envelope.isRequest(job.kind)) {
            handler.accept(store.calls.open(store.builder.view(job.record, job.length, job.largePayload)));
        }
    }

    /** A request that a gap has lost fails at its requester. */
    @Override
    public void reportGap(String detail) {}

    /** Requesters have their own deadlines. */
    @Override
    public void onGroupStalled() {}

    private void wake() {
        if (group != null) {
            group.wake();
        }
    }
}
