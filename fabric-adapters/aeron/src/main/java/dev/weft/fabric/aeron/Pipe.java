package dev.weft.fabric.aeron;

import dev.weft.fabric.SleepMark;
import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.Publication;
import io.aeron.logbuffer.ControlledFragmentHandler;
import io.aeron.logbuffer.FragmentHandler;
import org.agrona.DirectBuffer;

/**
 * The data path at one end of an open link: frames in and out, room for the other end's writer, and the doorbell.
 *
 * <p>Only the driver moves a writer's limit, and only the broker can run it. So a reader announces its progress in
 * steps. The broker runs the driver just before it announces, and when it is refused and finds a new announcement.
 */
final class Pipe {
    /** A quarter of the window, and over the eighth below which the driver does not bother. */
    private static final int ANNOUNCE_STEP = SharedMemory.TERM_LENGTH / 8;

    /** Half of the window, so that the writer can refill one half while we read the other. */
    private static final int MAX_BYTES_PER_POLL = SharedMemory.TERM_LENGTH / 4;

    private static final int MAX_FRAMES_PER_POLL = 256;

    private final ControlledFragmentHandler peek = this::onPeek;
    private final ExclusivePublication out;
    private final Image in;
    private final LinkPage page;
    private final End here;
    private final End there;
    private final SleepMark ownMark;
    private final SleepMark otherMark;
    private final ControlSocket socket;
    private final Runnable advanceLimits;
    private long announced;
    private long announcementSeen;
    private boolean unflushed;
    private boolean refused;
    private boolean peeked;

    Pipe(Streams streams, LinkPage page, End here, ControlSocket socket, Runnable advanceLimits) {
        this.out = streams.publication();
        this.in = streams.image();
        this.page = page;
        this.here = here;
        this.there = here.other();
        this.ownMark = page.mark(here);
        this.otherMark = page.mark(there);
        this.socket = socket;
        this.advanceLimits = advanceLimits;
    }

    boolean offer(DirectBuffer buffer, int offset, int length) {
        long result;
        do {
            result = out.offer(buffer, offset, length);
        } while (result == Publication.ADMIN_ACTION || (result == Publication.BACK_PRESSURED && hasRoom()));
        refused = result < 0;
        if (refused) {
            flush();
            return false;
        }
        unflushed = true;
        return true;
    }

    void flush() {
        if (unflushed) {
            unflushed = false;
            if (otherMark.takeForFrames()) {
                socket.ring();
            }
        }
    }

    /** Returns zero only if there was nothing to read; skipping the padding at the end of a term counts as work. */
    int receive(FragmentHandler handler) {
        long before = in.position();
        int frames = in.boundedPoll(handler, before + MAX_BYTES_PER_POLL, MAX_FRAMES_PER_POLL);
        long position = in.position();
        if (position - announced >= ANNOUNCE_STEP) {
            announced = position;
            advanceLimits.run();
            page.readPosition(here, position);
            if (otherMark.takeForRoom()) {
                socket.ring();
            }
        }
        return position == before ? 0 : Math.max(frames, 1);
    }

    /** True once after a refusal, when there is room again. */
    boolean pollForRoom() {
        if (refused && hasRoom()) {
            refused = false;
            return true;
        }
        return false;
    }

    /** Sets the sleep mark, and returns whether there is still nothing to do. */
    boolean prepareToSleep() {
        ownMark.set(refused);
        long before = in.position();
        peeked = false;
        in.controlledPoll(peek, 1);
        return !peeked && in.position() == before && !(refused && hasRoom());
    }

    void onAwake() {
        ownMark.clear();
    }

    private boolean hasRoom() {
        long announcement = page.readPosition(there);
        if (announcement != announcementSeen) {
            announcementSeen = announcement;
            advanceLimits.run();
        }
        return out.availableWindow() > 0;
    }

    @SuppressWarnings("UnusedVariable") // Aeron dictates the parameters
    private ControlledFragmentHandler.Action onPeek(DirectBuffer buffer, int offset, int length, Object header) {
        peeked = true;
        return ControlledFragmentHandler.Action.ABORT;
    }
}
