package dev.weft.fabric.libfabric;

import dev.weft.fabric.Capabilities;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One link, from its greetings to its end. It opens when a message has crossed the provider: the end that dialled sends an empty
 * credit, and the other answers. After {@link #close} it sends what is left and an end mark, at which the other end hangs up.
 */
final class OfiLink implements Link {
    private static final long OPENING_NS = TimeUnit.SECONDS.toNanos(9);
    private static final long LINGER_NS = TimeUnit.SECONDS.toNanos(60);

    // While the provider is at work, it is polled without a pause at first, and then ever less often.
    private static final long BUSY_NS = TimeUnit.MICROSECONDS.toNanos(50);
    private static final long LONGEST_NAP_NS = TimeUnit.MILLISECONDS.toNanos(16);
    private static final int QUIET_PER_NAP = 8;

    private enum State {
        OPENING,
        OPEN,
        CLOSING,
        LINGERING,
        RELEASED
    }

    private final SideChannel side;
    private final Opening opening;
    private final Supplier<LinkHandler> handlers;
    private final FabricCounters counters;
    private final Runnable wake;
    private OfiUrl remote;
    private State state = State.OPENING;
    private @Nullable LinkHandler handler;
    private @Nullable Transfer transfer;
    private boolean started;
    private boolean moved;
    private long startNs;
    private long movedNs;

    /** The handler of an accepted link is asked for only when the link opens. */
    OfiLink(
            OfiUrl url,
            SideChannel side,
            Opening opening,
            Supplier<LinkHandler> handlers,
            FabricCounters counters,
            Runnable wake) {
        this.remote = url;
        this.side = side;
        this.opening = opening;
        this.handlers = handlers;
        this.counters = counters;
        this.wake = wake;
        handler = opening.isAccepted() ? null : handlers.get();
    }

    @Override
    public boolean offer(DirectBuffer buffer, int offset, int length) {
        if (length < 1 || length > MAX_FRAME_LENGTH) {
            throw new IllegalArgumentException("A frame has 1 to " + MAX_FRAME_LENGTH + " bytes, not " + length);
        }
        return state == State.OPEN && transfer != null && transfer.outbox.append(buffer, offset, length);
    }

    @Override
    public void flush() {
        if (state == State.OPEN && transfer != null && transfer.outbox.hasUnsent()) {
            moved |= transfer.flush() > 0;
            if (transfer.needsProgress()) {
                wake.run();
            }
        }
    }

    @Override
    public void close() {
        if (state == State.OPENING || state == State.OPEN) {
            flush();
            if (state == State.OPENING) {
                release();
            } else {
                state = State.CLOSING;
            }
            moved = true;
            wake.run();
        }
    }

    @Override
    public Capabilities capabilities() {
        return OfiProvider.CAPABILITIES;
    }

    @Override
    public String remote() {
        return "ofi://" + remote.tcp().address();
    }

    boolean isReleased() {
        return state == State.RELEASED;
    }

    boolean isAt(Station station) {
        return transfer != null && transfer.station.equals(station);
    }

    void onMessage(UnsafeBuffer message, int at, int length) {
        Transfer current = Objects.requireNonNull(transfer);
        moved = true;
        if (state == State.OPENING && current.berth.isAimed()) {
            open(current);
        }
        current.onMessage(message, at, length);
    }

    int poll(long nowNs) {
        if (!started) {
            started = true;
            startNs = nowNs;
        }
        int work = state == State.OPENING && side.closeReason() == null ? advance(nowNs) : 0;
        Transfer current = transfer;
        if (current != null && state != State.RELEASED) {
            if (state == State.CLOSING && current.outbox.end()) {
                state = State.LINGERING;
            }
            work += current.poll();
            if (state == State.OPENING || current.awaitsProvider()) {
                current.station.expect();
            } else if (current.needsProgress()) {
                current.station.expectEventually();
            }
        }
        if (side.takeRing() || moved || work > 0) {
            moved = false;
            movedNs = nowNs;
        }
        String reason = state == State.RELEASED ? null : reasonToEnd(nowNs);
        if (reason != null) {
            end(reason);
            work++;
        }
        return work;
    }

    long prepareToSleep(long nowNs) {
        Transfer current = transfer;
        if (!started || moved || state == State.RELEASED) {
            return 0;
        }
        if (current == null) {
            return Math.max(0, startNs + OPENING_NS - nowNs);
        }
        long quietNs = nowNs - movedNs;
        boolean busy = current.needsProgress();
        if (busy && quietNs < BUSY_NS) {
            return 0;
        }
        long napNs = Math.clamp(quietNs / QUIET_PER_NAP, 1, LONGEST_NAP_NS);
        if (state == State.OPENING) {
            return napNs;
        }
        long limitNs = busy ? napNs : state == State.OPEN ? Long.MAX_VALUE : Math.max(0, LINGER_NS - quietNs);
        return Math.min(limitNs, side.prepareToSleep(nowNs));
    }

    void end(String reason) {
        boolean heard = state == State.OPENING || state == State.OPEN;
        release();
        if (heard && handler != null) {
            handler.onClosed(reason);
        }
    }

    void release() {
        if (state != State.RELEASED) {
            state = State.RELEASED;
            side.close();
            if (transfer != null) {
                transfer.station.dismiss(transfer.berth);
            }
        }
    }

    private int advance(long nowNs) {
        try {
            if (nowNs - startNs >= OPENING_NS) {
                throw new FabricException(opening.delay());
            }
            return transfer == null ? takeBerth() : aim(transfer);
        } catch (FabricException e) {
            String reason = String.valueOf(e.getMessage());
            side.refuse(reason);
            end(reason);
            return 1;
        }
    }

    private int takeBerth() {
        Station station = opening.station();
        if (station == null) {
            return 0;
        }
        Berth berth = station.admit(this);
        var taken = new Transfer(station, berth, side, this::onFrame);
        transfer = taken;
        // The end that dialled greets only if the listener's address will do.
        if (!opening.isAccepted()) {
            opening.aim(station, berth);
            taken.inbox.wantCredit();
        }
        side.greet(station.greeting(berth));
        return 1;
    }

    /** The first message may have overtaken the greeting. */
    private int aim(Transfer current) {
        if (current.berth.isAimed() || !opening.aim(current.station, current.berth)) {
            return 0;
        }
        if (current.hasHeard()) {
            open(current);
        }
        return 1;
    }

    private void open(Transfer current) {
        state = State.OPEN;
        if (opening.isAccepted()) {
            current.inbox.wantCredit();
        }
        remote = remote.at(Objects.requireNonNull(side.remote()));
        handler = handler == null ? handlers.get() : handler;
        handler.onOpen(this);
    }

    private void onFrame(DirectBuffer buffer, int offset, int length) {
        if (state == State.OPEN && handler != null) {
            handler.onFrame(buffer, offset, length);
        }
    }

    private @Nullable String reasonToEnd(long nowNs) {
        Transfer current = transfer;
        if (current != null && current.isMalformed()) {
            counters.increment(FabricCounters.Event.MALFORMED);
            return remote + " sent something that is no Weft message. Check that Weft runs at both ends.";
        }
        if (current != null && current.inbox.hasEnded()) {
            return remote + " closed the link.";
        }
        String hangUp = side.closeReason();
        if (hangUp != null) {
            return remote.translate(hangUp);
        }
        String failure = current == null ? null : current.berth.failure();
        if (failure != null || side.hasLostMessage()) {
            return "The link to " + remote + " broke in libfabric: "
                    + Objects.requireNonNullElse(failure, "A message was lost") + ". Set FI_LOG_LEVEL=warn to see why.";
        }
        boolean closed = state == State.CLOSING || state == State.LINGERING;
        return closed && nowNs - movedNs >= LINGER_NS ? remote + " did not take the last frames." : null;
    }
}
