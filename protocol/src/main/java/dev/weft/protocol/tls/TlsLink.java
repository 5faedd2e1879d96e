package dev.weft.protocol.tls;

import dev.weft.fabric.BufferPool;
import dev.weft.fabric.Capabilities;
import dev.weft.fabric.Certified;
import dev.weft.fabric.Fabric;
import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkFigures;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.Poller;
import dev.weft.fabric.ReadyList;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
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
final class TlsLink implements Link, LinkHandler, ReadyList.Task {
    static final int HANDSHAKE_SECONDS = 10;

    /** A handshake whose turn came later would risk running out of time, and in a crowd all of them might. */
    static final int QUEUE_SECONDS = 5;

    private static final long HANDSHAKE_NS = TimeUnit.SECONDS.toNanos(HANDSHAKE_SECONDS);
    private static final long QUEUE_NS = TimeUnit.SECONDS.toNanos(QUEUE_SECONDS);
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

    /** What the links of one fabric have in common. */
    record Shared(
            Handshakes handshakes, Refusals refusals, Poller poller, BufferPool buffers, ReadyList<TlsLink> links) {}

    private final boolean dials;
    private final Supplier<LinkHandler> owner;
    private final Shared shared;
    private final ReadyList<TlsLink>.Entry entry;
    private final Sealer sealer;
    private State state = State.WAITING;
    private @Nullable Link below;
    private @Nullable LinkHandler handler;
    private @Nullable Handshake handshake;
    private @Nullable Opener opener;
    private @Nullable Credentials own;
    private @Nullable Certified certified;
    private CertificateWatch.@Nullable Entry watched;

    /** Why the link below has ended. A handshake may still have its last bytes to read, which say more. */
    private @Nullable String belowEnded;

    /** What the next poll tells the handler, since an offer or a flush may not. */
    private @Nullable String untoldEnd;

    private @Nullable Failure unreported;
    private boolean blocked;
    private boolean refusedOffer;
    private boolean timed;
    private long timedFromNs;

    /** Takes the handler from the owner at once if it dials, and otherwise after the handshake. */
    TlsLink(boolean dials, Supplier<LinkHandler> owner, Shared shared) {
        this.dials = dials;
        this.owner = owner;
        this.shared = shared;
        entry = shared.links().add(this);
        sealer = new Sealer(shared.buffers());
        handler = dials ? owner.get() : null;
    }

    void dial(Fabric fabric, FabricUrl url) {
        try {
            below = fabric.connect(url, this);
        } catch (RuntimeException e) {
            entry.remove();
            throw e;
        }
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
    public boolean isOutdated() {
        return watched != null && watched.isOutdated();
    }

    @Override
    public void onOpen(Link opened) {
        below = opened;
        handshake = shared.handshakes().begin(dials, opened.remote(), entry::markAndWake);
        state = State.SHAKING;
        entry.mark();
    }

    @Override
    public void onFrame(DirectBuffer buffer, int offset, int length) {
        if (handshake == null) {
            read(buffer, offset, length);
        } else if (!handshake.hasInput() && !TlsRecords.begins(buffer, offset, length)) {
            sealer.addRecords(TlsRecords.refusal());
            fail(Failure.plainText(remote()));
        } else {
            shared.handshakes().requestTurn(handshake);
            if (!handshake.take(buffer, offset, length)) {
                fail(handshake.isQueued() ? Failure.tooMany(remote()) : Failure.tooLong(remote()));
            }
            entry.mark();
        }
    }

    @Override
    public void onClosed(String reason) {
        belowEnded = reason;
        entry.mark();
    }

    @Override
    public int poll(long nowNs) {
        int work = 0;
        if (handshake != null) {
            work += shake(handshake);
        }
        if (watched != null) {
            mindCertificates(watched);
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
        work += tellEnd(nowNs);
        if (state == State.CLOSED && untoldEnd == null) {
            release();
        }
        return work;
    }

    @Override
    public long idleLimitNs(long nowNs) {
        if (state == State.CLOSED
                || untoldEnd != null
                || (refusedOffer && !blocked)
                || (handshake != null && handshake.hasWork())) {
            return 0;
        }
        if (!hasDeadline()) {
            return Long.MAX_VALUE;
        }
        return timed ? Math.max(0, timedFromNs + timeLimitNs() - nowNs) : 0;
    }

    /** A session between brokers outlives its links, so for them a new link is all that it takes. A client has to move. */
    private void mindCertificates(CertificateWatch.Entry standing) {
        Failure verdict = standing.verdict();
        if (verdict != null && verdict.event() == Event.TLS_UNTRUSTED) {
            // The last step of a change of CA. It is a refusal only if the next link has the same certificate.
            sealer.dropFrames();
            end("The link is made anew, since the CA of the other end's certificate has left ca.crt.");
        } else if (verdict != null) {
            fail(verdict);
        } else if (standing.isOutdated() && shared.handshakes().areOfBroker()) {
            end("The link is made anew, before one of its certificates expires.");
        }
    }

    private void release() {
        entry.remove();
        if (watched != null) {
            watched.remove();
        }
        sealer.release();
        if (opener != null) {
            opener.release();
        }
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
            watched = shared.handshakes()
                    .watch()
                    .add(
                            own.chain(),
                            agreement.otherChain(),
                            remote(),
                            certified.name(),
                            dials,
                            changed -> entry.markAndWake());
            opener = new Opener(agreement.engine(), shared.buffers(), this::deliver, this::answer);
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
        entry.mark(); // The next poll takes the timer down.
        Objects.requireNonNull(handler).onOpen(this);
    }

    private void read(DirectBuffer buffer, int offset, int length) {
        try {
            if (opener != null && isReading() && !opener.read(buffer, offset, length)) {
                end(remote() + " closed the connection.");
            }
        } catch (SSLException e) {
            if (state == State.OPEN) {
                fail(Failure.forged(remote(), e));
            } else if (e instanceof SSLHandshakeException) {
                // This end is done with the handshake, and all that the other had left to check was its certificate.
                fail(Failure.refused(remote(), Objects.requireNonNull(own)));
            } else {
                fail(Failure.ofHandshake(remote(), e));
            }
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
        if (blocked) {
            // The link below does not say when it has room again, so each poll tries.
            entry.mark();
        }
        if (blocked && !wasBlocked) {
            // The fabric below watches for room only if it prepares to sleep after its refusal.
            shared.poller().wake();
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
        entry.mark();
        if (below == null) {
            state = State.CLOSED; // It was accepted and never opened, so nobody knows of it.
        } else if (state != State.CLOSING && state != State.CLOSED) {
            state = State.CLOSING;
            untoldEnd = reason;
            timed = false;
            leaveHandshake();
            sealer.finish();
            send();
            shared.poller().wake();
        }
    }

    private int tellEnd(long nowNs) {
        String reason = untoldEnd;
        if (reason == null) {
            return 0;
        }
        untoldEnd = null;
        if (unreported != null) {
            shared.refusals().report(unreported, !dials, nowNs);
        }
        if (handler != null) {
            handler.onClosed(reason);
        }
        return 1;
    }

    private void mindDeadline(long nowNs) {
        if (!timed) {
            timed = true;
            timedFromNs = nowNs;
        } else if (nowNs - timedFromNs >= timeLimitNs()) {
            fail(isQueued() ? Failure.tooMany(remote()) : Failure.timedOut(remote()));
            state = State.CLOSED;
            below().close();
        }
    }

    private long timeLimitNs() {
        if (state == State.CLOSING) {
            return LINGER_NS;
        }
        return isQueued() ? QUEUE_NS : HANDSHAKE_NS;
    }

    private boolean isQueued() {
        return handshake != null && handshake.isQueued();
    }

    private void leaveHandshake() {
        if (handshake != null) {
            shared.handshakes().end(handshake);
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
