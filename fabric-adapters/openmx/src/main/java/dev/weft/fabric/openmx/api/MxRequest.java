package dev.weft.fabric.openmx.api;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.openmx.internal.engine.Transfer;
import java.nio.ByteBuffer;
import java.util.function.BooleanSupplier;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** A send or a receive. Once it is no longer pending, it can be given to the next one, which then allocates nothing. */
public final class MxRequest {
    /** How far a request has come. */
    public enum State {
        /** It has never been used, or was cancelled. */
        IDLE,
        /** Its buffer belongs to the endpoint. */
        PENDING,
        /** A receive has its message. A send's has been acknowledged by the other endpoint, or pulled if it was large. */
        DONE,
        /** The receiver's buffer was too short, and has the beginning. A sender is told only of a rendezvous. */
        TRUNCATED,
        /** The connection broke. A send's message may or may not have arrived. */
        FAILED
    }

    final UnsafeBuffer bytes = new UnsafeBuffer();
    final BooleanSupplier settled = () -> state() != State.PENDING;
    final Transfer transfer = new Transfer() {
        @Override
        public UnsafeBuffer bytes() {
            return bytes;
        }

        @Override
        public void onTransferred(long transferred) {
            complete(transferred);
        }
    };

    @Nullable
    RequestList list;

    @Nullable
    MxRequest previous;

    @Nullable
    MxRequest next;

    long match;
    long mask;
    boolean synchronous;

    /** How many messages the partner has acknowledged once it has this one. */
    long ticket;

    private State state = State.IDLE;
    private @Nullable MxConnection connection;
    private long messageLength;
    private int length;
    private String failure = "";

    /** Makes an idle request. */
    public MxRequest() {}

    /** As of the last call that ran the protocol. */
    public State state() {
        return state;
    }

    /** The message's match info. */
    public long match() {
        return match;
    }

    /** How many bytes were transferred. */
    public int length() {
        return length;
    }

    /** How many bytes the sender sent. */
    public long messageLength() {
        return messageLength;
    }

    /**
     * The other end.
     *
     * @throws IllegalStateException if no message has matched yet
     */
    public MxConnection connection() {
        if (connection == null) {
            throw new IllegalStateException("No message has matched this request. Wait for it first.");
        }
        return connection;
    }

    void begin(ByteBuffer buffer, long match, long mask) {
        if (state == State.PENDING) {
            throw new IllegalStateException("This request is still pending. Wait for it, or use another.");
        }
        bytes.wrap(buffer, buffer.position(), buffer.remaining());
        this.match = match;
        this.mask = mask;
        state = State.PENDING;
        connection = null;
        messageLength = 0;
        length = 0;
    }

    boolean matches(long messageMatch) {
        return (messageMatch & mask) == match;
    }

    /** Ties it to a message, and returns how much of that fits. */
    int bind(MxConnection connection, long match, long messageLength) {
        this.connection = connection;
        this.match = match;
        this.messageLength = messageLength;
        return (int) Math.min(messageLength, bytes.capacity());
    }

    void complete(long transferred) {
        length = (int) transferred;
        settle(transferred < messageLength ? State.TRUNCATED : State.DONE);
    }

    void fail(String reason) {
        failure = reason;
        settle(State.FAILED);
    }

    void settle(State outcome) {
        if (list != null) {
            list.remove(this);
        }
        state = outcome;
    }

    /** Whether it is done; throws if it never will be. */
    boolean outcome() {
        return switch (state) {
            case PENDING -> false;
            case DONE -> true;
            case IDLE -> throw new IllegalStateException("This request is idle. Give it to a send or a receive first.");
            case FAILED -> throw new FabricException(failure);
            case TRUNCATED ->
                throw new FabricException("The receiver's buffer took " + length + " of the message's " + messageLength
                        + " bytes. Probe for the length, or receive into a longer buffer.");
        };
    }
}
