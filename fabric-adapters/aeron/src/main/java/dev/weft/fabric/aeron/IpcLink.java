package dev.weft.fabric.aeron;

import dev.weft.fabric.Capabilities;
import dev.weft.fabric.Commons;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.Poller;
import io.aeron.logbuffer.FragmentHandler;
import java.nio.file.attribute.UserPrincipal;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The life of a link, at either end. Shared memory is reached only through {@link #pipe}, which is dropped before
 * anything is unmapped, and nothing is unmapped while a handler runs.
 */
final class IpcLink implements Link {
    private enum State {
        OPENING,
        OPEN,
        /** The other end has gone, and what it wrote is being read. */
        DRAINING,
        /** This end has closed, and has yet to say so. */
        CLOSING,
        /** Waiting for the other end to let go. */
        LINGERING,
        RELEASED
    }

    private final Attachment attachment;
    private final Poller poller;
    private FragmentHandler receiver = (buffer, offset, length, header) -> {};
    private State state = State.OPENING;
    private @Nullable Pipe pipe;
    private @Nullable LinkHandler handler;

    IpcLink(Attachment attachment, Poller poller) {
        this.attachment = attachment;
        this.poller = poller;
    }

    @Override
    public boolean offer(DirectBuffer buffer, int offset, int length) {
        if (length < 1 || length > MAX_FRAME_LENGTH) {
            throw new IllegalArgumentException("A frame has 1 to " + MAX_FRAME_LENGTH + " bytes, not " + length);
        }
        // Aeron claims the space before it reads the source, and a claim that is never committed blocks the stream.
        buffer.boundsCheck(offset, length);
        return state == State.OPEN && pipe != null && pipe.offer(buffer, offset, length);
    }

    @Override
    public void flush() {
        if (pipe != null) {
            pipe.flush();
        }
    }

    @Override
    public void close() {
        if (state == State.OPENING || isReceiving()) {
            state = State.CLOSING;
            pipe = null;
            poller.wake();
        }
    }

    @Override
    public Capabilities capabilities() {
        return IpcProvider.CAPABILITIES;
    }

    @Override
    public String remote() {
        return attachment.remote();
    }

    @Override
    public Commons commons() {
        return new IpcCommons(attachment.layout(), poller);
    }

    @Override
    public @Nullable UserPrincipal user() {
        return attachment.user();
    }

    boolean isReleased() {
        return state == State.RELEASED;
    }

    int poll(long nowNs) {
        Pipe open = pipe;
        if (open == null) {
            return state == State.OPENING ? open(nowNs) : leave(nowNs);
        }
        int work = open.receive(receiver);
        if (state == State.OPEN) {
            if (attachment.pollForEnd()) {
                state = State.DRAINING;
                return work + poll(nowNs);
            }
            if (open.pollForRoom()) {
                work++;
            }
        } else if (state == State.DRAINING && work == 0) {
            return end(handler, "The link to " + remote() + " ended: it was closed, or the process died.", nowNs);
        }
        return work;
    }

    long prepareToSleep(long nowNs) {
        return switch (state) {
            case OPEN -> pipe != null && pipe.prepareToSleep() ? Long.MAX_VALUE : 0;
            case OPENING -> attachment.idleLimitNs(nowNs);
            case LINGERING, RELEASED -> Long.MAX_VALUE;
            case DRAINING, CLOSING -> 0;
        };
    }

    void onAwake() {
        if (pipe != null) {
            pipe.onAwake();
        }
    }

    void release(long nowNs) {
        if (state != State.RELEASED) {
            state = State.RELEASED;
            pipe = null;
            attachment.release(nowNs);
        }
    }

    private boolean isReceiving() {
        return state == State.OPEN || state == State.DRAINING;
    }

    private int open(long nowNs) {
        try {
            pipe = attachment.open(nowNs);
        } catch (FabricException e) {
            return end(attachment.handler(), Problems.describe(e), nowNs);
        }
        LinkHandler opened = pipe == null ? null : attachment.handler();
        if (opened == null) {
            return 0;
        }
        handler = opened;
        receiver = (buffer, offset, length, header) -> {
            if (isReceiving()) {
                opened.onFrame(buffer, offset, length);
            }
        };
        state = State.OPEN;
        opened.onOpen(this);
        return 1;
    }

    private int end(@Nullable LinkHandler listening, String reason, long nowNs) {
        state = State.CLOSING;
        pipe = null;
        leave(nowNs);
        if (listening != null) {
            listening.onClosed(reason);
        }
        return 1;
    }

    private int leave(long nowNs) {
        state = State.LINGERING;
        if (!attachment.leave()) {
            return 0;
        }
        release(nowNs);
        return 1;
    }
}
