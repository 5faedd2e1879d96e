package dev.weft.protocol.tls;

import dev.weft.fabric.Capabilities;
import dev.weft.fabric.Certified;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkFigures;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.Poller;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A link to its owner, and the handler of the link below.
 *
 * <p>In TLS 1.3 the dialling end is done before the other has looked at its certificate. So the accepting end sends an
 * empty frame as a welcome, and the dialling end opens only then. That also keeps data from piling up behind a
 * handshake, since a link cannot be asked to stop delivering.
 */
final class TlsLink implements Link, LinkHandler {
    static final int HANDSHAKE_SECONDS = 10;

    private static final long HANDSHAKE_NS = TimeUnit.SECONDS.toNanos(HANDSHAKE_SECONDS);
    private static final long LINGER_NS = TimeUnit.SECONDS.toNanos(60);

    private enum State {
        /** The link below is not open yet. */
        WAITING,
        SHAKING,
        AWAITING_WELCOME,
        OPEN,
        /** What was taken is still being sent. */
        CLOSING,
        CLOSED
    }

    private final boolean dials;
    private final Supplier<LinkHandler> owner;
    private final Handshakes handshakes;
    private final Refusals refusals;
    private final Poller poller;
    private final Sealer sealer = new Sealer();
    private State state = State.WAITING;
    private @Nullable Link below;
    private @Nullable LinkHandler handler;
    private @Nullable Handshake handshake;
    private @Nullable Opener opener;
    private @Nullable Credentials own;
    private @Nullable Certified certified;

    /** Why the link below has ended. A handshake may still have its last bytes to read, which say more. */
    private @Nullable String belowEnded;

    /** What the next poll tells the handler, since an offer or a flush may not. */
    private @Nullable String untoldEnd;

    private @Nullable Failure unreported;
    private boolean blocked;
    private boolean refusedOffer;
    private boolean timed;
    private long deadlineNs;

    /** Takes the handler from the owner at once if it dials, and otherwise after the handshake. */
    TlsLink(boolean dials, Supplier<LinkHandler> owner, Handshakes handshakes, Refusals refusals, Poller poller) {
        this.dials = dials;
        this.owner = owner;
        this.handshakes = handshakes;
        this.refusals = refusals;
        this.poller = poller;
        handler = dials ? owner.get() : null;
    }

    void dialled(Link opening) {
        below = opening;
    }

    @Override
    public boolean offer(DirectBuffer buffer, int offset, int length) {
        if (length < 1 || length > MAX_FRAME_LENGTH) {
            throw new IllegalArgumentException("A frame has 1 to " + MAX_FRAME_LENGTH + " bytes, not " + length);
        }
        if (state == State.OPEN && !sealer.hasRoom(length)) {
            send();
        }
        if (state != State.OPEN) {
            return false;
        }
        refusedOffer = !sealer.hasRoom(length);
        if (!refusedOffer) {
            sealer.append(buffer, offset, length);
        }
        return !refusedOffer;
    }

    @Override
    public void flush() {
        if (state == State.OPEN) {
            send();
        }
    }

    @Override
    public void close() {
        handler = null;
        end("");
    }

    @Override
    public Capabilities capabilities() {
        return below().capabilities();
    }

    @Override
    public String remote() {
        return below().remote();
    }

    @Override
    public LinkFigures figures() {
        return below().figures();
    }

    @Override
    public @Nullable Certified certified() {
        return certified;
    }

    @Override
    public void onOpen(Link opened) {
        below = opened;
        handshake = handshakes.begin(dials, opened.remote());
        if (handshake == null) {
            fail(Failure.tooMany(remote()));
        } else {
            state = State.SHAKING;
        }
    }

    @Override
    public void onFrame(DirectBuffer buffer, int offset, int length) {
        if (handshake == null) {
            read(buffer, offset, length);
        } else if (!handshake.hasInput() && !TlsRecords.begins(buffer, offset, length)) {
            sealer.addRecords(TlsRecords.refusal());
            fail(Failure.plainText(remote()));
        } else if (!handshake.take(buffer, offset, length)) {
            fail(Failure.tooLong(remote()));
        }
    }

    @Override
    public void onClosed(String reason) {
        belowEnded = reason;
    }

    int poll(long nowNs) {
        int work = 0;
        if (handshake != null) {
            work += shake(handshake);
        }
        if (blocked && state != State.CLOSED) {
            send();
            work += blocked ? 0 : 1;
        }
        if (refusedOffer && !blocked) {
            refusedOffer = false;
            work++;
        }
        if (belowEnded != null && state != State.CLOSED && (handshake == null || handshake.isIdle())) {
            boolean midway = state == State.SHAKING || state == State.AWAITING_WELCOME;
            end(midway ? belowEnded + " That was during the TLS handshake. See the log at that end." : belowEnded);
            state = State.CLOSED;
        }
        if (hasDeadline()) {
            mindDeadline(nowNs);
        }
        return work + tellEnd(nowNs);
    }

    long idleLimitNs(long nowNs) {
        if (state == State.CLOSED
                || untoldEnd != null
                || (refusedOffer && !blocked)
                || (handshake != null && handshake.hasWork())) {
            return 0;
        }
        if (!hasDeadline()) {
            return Long.MAX_VALUE;
        }
        return timed ? Math.max(0, deadlineNs - nowNs) : 0;
    }

    boolean isReleased() {
        return state == State.CLOSED && untoldEnd == null;
    }

    private int shake(Handshake running) {
        Negotiation.Step step = running.poll();
        if (step == null) {
            return 0;
        }
        sealer.addRecords(step.output());
        Negotiation.Agreement agreement = step.agreement();
        if (step.failure() != null) {
            fail(step.failure());
        } else if (agreement == null) {
            send();
        } else {
            byte[] later = running.rest();
            leaveHandshake();
            own = agreement.own();
            certified = agreement.other();
            opener = new Opener(agreement.engine(), this::deliver, this::answer);
            sealer.start(agreement.engine());
            state = State.AWAITING_WELCOME;
            if (!dials) {
                sealer.appendWelcome();
                handler = owner.get();
                open();
            }
            send();
            read(new UnsafeBuffer(agreement.unread()), 0, agreement.unread().length);
            read(new UnsafeBuffer(later), 0, later.length);
        }
        return 1;
    }

    private void open() {
        state = State.OPEN;
        Objects.requireNonNull(handler).onOpen(this);
    }

    private void read(DirectBuffer buffer, int offset, int length) {
        try {
            if (opener != null && isReading() && !opener.read(buffer, offset, length)) {
                end(remote() + " closed the connection.");
            }
        } catch (SSLException e) {
            fail(
                    state == State.OPEN
                            ? Failure.forged(remote(), e)
                            : Failure.ofHandshake(remote(), e, Objects.requireNonNull(own)));
        }
    }

    private boolean deliver(DirectBuffer buffer, int offset, int length) throws SSLException {
        if ((length == 0) != (state == State.AWAITING_WELCOME)) {
            throw new SSLException("the welcome is missing or repeated");
        }
        if (length == 0) {
            open();
        } else {
            Objects.requireNonNull(handler).onFrame(buffer, offset, length);
        }
        return isReading();
    }

    /** The engine has a record of its own to send, as after a key update. */
    private boolean answer() {
        sealer.owe();
        send();
        return !blocked;
    }

    private void send() {
        boolean wasBlocked = blocked;
        try {
            blocked = !sealer.sendTo(below());
        } catch (SSLException e) {
            blocked = false;
            sealer.abandon();
            fail(Failure.broken(remote(), e));
        }
        if (blocked && !wasBlocked) {
            // The fabric below watches for room only if it prepares to sleep after its refusal.
            poller.wake();
        } else if (!blocked && state == State.CLOSING) {
            state = State.CLOSED;
            below().close();
        }
    }

    private void fail(Failure failure) {
        if (state != State.CLOSING && state != State.CLOSED) {
            unreported = failure;
            sealer.dropFrames();
            end(failure.reason());
        }
    }

    private void end(String reason) {
        if (below == null) {
            state = State.CLOSED; // It was accepted and never opened, so nobody knows of it.
        } else if (state != State.CLOSING && state != State.CLOSED) {
            state = State.CLOSING;
            untoldEnd = reason;
            timed = false;
            leaveHandshake();
            sealer.finish();
            send();
            poller.wake();
        }
    }

    private int tellEnd(long nowNs) {
        String reason = untoldEnd;
        if (reason == null) {
            return 0;
        }
        untoldEnd = null;
        if (unreported != null) {
            refusals.report(unreported, !dials, nowNs);
        }
        if (handler != null) {
            handler.onClosed(reason);
        }
        return 1;
    }

    private void mindDeadline(long nowNs) {
        if (!timed) {
            timed = true;
            deadlineNs = nowNs + (state == State.CLOSING ? LINGER_NS : HANDSHAKE_NS);
        } else if (nowNs - deadlineNs >= 0) {
            fail(Failure.timedOut(remote()));
            state = State.CLOSED;
            below().close();
        }
    }

    private void leaveHandshake() {
        if (handshake != null) {
            handshakes.end(handshake);
            handshake = null;
        }
    }

    private boolean hasDeadline() {
        return state == State.SHAKING || state == State.AWAITING_WELCOME || state == State.CLOSING;
    }

    private boolean isReading() {
        return state == State.OPEN || state == State.AWAITING_WELCOME;
    }

    private Link below() {
        return Objects.requireNonNull(below);
    }
}
