package dev.weft.fabric.openmx;

import dev.weft.fabric.Capabilities;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkFigures;
import dev.weft.fabric.LinkHandler;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** One link. Until it opens it may pass from one conversation to the next, so that dialling outlasts a restart. */
final class OpenMxLink implements Link {
    private final Station station;
    private final OpenMxUrl target;
    private final int id;
    private final LinkHandler handler;
    private @Nullable Conversation conversation;

    /** Present while the link is open. */
    private @Nullable FrameStream stream;

    private boolean resolved;
    private boolean closed;
    private int ticksDialling;
    private int refusedLength;

    OpenMxLink(Station station, OpenMxUrl target, int id, LinkHandler handler) {
        this.station = station;
        this.target = target;
        this.id = id;
        this.handler = handler;
    }

    @Override
    public boolean offer(DirectBuffer buffer, int offset, int length) {
        if (length < 1 || length > MAX_FRAME_LENGTH) {
            throw new IllegalArgumentException("A frame has 1 to " + MAX_FRAME_LENGTH + " bytes, not " + length);
        }
        // Failing halfway through would leave part of a frame in the stream.
        buffer.boundsCheck(offset, length);
        if (stream == null || conversation == null) {
            return false;
        }
        if (!hasRoom(length)) {
            if (refusedLength == 0) {
                station.onRefused(this);
            }
            refusedLength = length;
            return false;
        }
        refusedLength = 0;
        stream.write(buffer, offset, length);
        conversation.onDataTaken();
        return true;
    }

    @Override
    public void flush() {
        if (conversation != null) {
            conversation.flush();
        }
    }

    @Override
    public void close() {
        Conversation last = conversation;
        release();
        if (last != null) {
            last.signal(Signal.CLOSE, id);
            last.flush();
        }
    }

    @Override
    public Capabilities capabilities() {
        return OpenMxProvider.CAPABILITIES;
    }

    @Override
    public String remote() {
        return (conversation == null ? target : conversation.remote()).toString();
    }

    /** Those of the session, which links to the same endpoint share. */
    @Override
    public LinkFigures figures() {
        return conversation == null
                ? LinkFigures.UNKNOWN
                : conversation.partner().figures();
    }

    OpenMxUrl target() {
        return target;
    }

    /** Whether its target was known when it was last dialled. */
    boolean isResolved() {
        return resolved;
    }

    void resolved(boolean resolved) {
        this.resolved = resolved;
    }

    int id() {
        return id;
    }

    boolean isOpen() {
        return stream != null;
    }

    boolean isDialling() {
        return stream == null && !closed;
    }

    boolean awaitsConversation() {
        return isDialling() && conversation == null;
    }

    void conversation(@Nullable Conversation conversation) {
        this.conversation = conversation;
    }

    int countTickDialling() {
        return ++ticksDialling;
    }

    boolean wasRefused() {
        return refusedLength != 0;
    }

    /** True once, when the last frame was refused and would now be taken. */
    boolean hasRegainedRoom() {
        if (refusedLength == 0 || !hasRoom(refusedLength)) {
            return false;
        }
        refusedLength = 0;
        return true;
    }

    void open(Conversation conversation) {
        stream = new FrameStream(conversation.partner(), Signal.of(Signal.DATA, id), this::deliver);
        station.onLinkOpen(conversation);
        handler.onOpen(this);
    }

    /** Returns false if the message makes no sense. */
    boolean onData(DirectBuffer buffer, int offset, int length) {
        return stream != null && stream.read(buffer, offset, length);
    }

    /** Ends the link for a reason that the other end knows already, or cannot be told. */
    void onEnded(String reason) {
        if (!closed) {
            release();
            handler.onClosed(reason);
        }
    }

    /** Ends the link, and tells the other end as well as the handler. */
    void abort(String reason) {
        if (!closed) {
            close();
            handler.onClosed(reason);
        }
    }

    private boolean hasRoom(int length) {
        return conversation != null && conversation.takesData() && stream != null && stream.hasRoom(length);
    }

    private boolean deliver(DirectBuffer buffer, int offset, int length) {
        handler.onFrame(buffer, offset, length);
        return !closed;
    }

    private void release() {
        if (closed) {
            return;
        }
        closed = true;
        stream = null;
        if (conversation != null) {
            conversation.remove(this);
            conversation = null;
        }
        station.remove(this);
    }
}
