package dev.weft.protocol;

import org.jspecify.annotations.Nullable;

/** A large payload on its way out. What must stay in order behind it waits until it is done, or is offered behind it. */
public final class Transfer {
    int id;
    int length;
    int sent;
    boolean accepted;
    boolean isRelayed;

    /** Its neighbours in a series, of those that are not done. Only the first of a series sends chunks. */
    @Nullable
    Transfer ahead;

    @Nullable
    Transfer behind;

    private Body body = Body.EMPTY;
    private @Nullable LargePayload large;

    /** Gives a payload to a transfer that is new, done or withdrawn. */
    public Transfer carry(Body payload) {
        body = payload;
        return reset(payload.length());
    }

    /** Likewise. The caller keeps the payload until the transfer is done or withdrawn. */
    public Transfer carry(LargePayload payload) {
        large = payload;
        return reset(payload.length);
    }

    /** Keeps its chunks from following by themselves. Call it straight after the offer, and see that it is sent in parts. */
    public void relay() {
        isRelayed = true;
    }

    public int id() {
        return id;
    }

    public boolean isAccepted() {
        return accepted;
    }

    public boolean isFirstOfSeries() {
        return ahead == null;
    }

    /** How many bytes are in the session or, if it is relayed, are known to have arrived. */
    public int sent() {
        return sent;
    }

    /** Whether that is all of them. */
    public boolean isDone() {
        return sent == length;
    }

    void copyNext(byte[] destination, int at, int count) {
        if (large == null) {
            body.copy(sent, destination, at, count);
        } else {
            System.arraycopy(large.bytes, sent, destination, at, count);
        }
        sent += count;
    }

    /** Lets go of its payload and its neighbours. */
    void end() {
        if (ahead != null) {
            ahead.behind = behind;
        }
        if (behind != null) {
            behind.ahead = ahead;
        }
        ahead = null;
        behind = null;
        body = Body.EMPTY;
        large = null;
    }

    private Transfer reset(int payloadLength) {
        length = payloadLength;
        sent = 0;
        accepted = false;
        isRelayed = false;
        return this;
    }
}
