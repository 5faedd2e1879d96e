package dev.weft.fabric.openmx.api;

import dev.weft.fabric.openmx.internal.engine.Partner;
import dev.weft.fabric.openmx.internal.engine.PartnerHandler;
import dev.weft.fabric.openmx.internal.engine.SizeProbe;
import dev.weft.fabric.openmx.internal.engine.Ticker;
import dev.weft.fabric.openmx.internal.wire.Mac;
import java.util.Optional;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** The requests that wait for one partner, and the patience for it. */
final class Session implements MxConnection, PartnerHandler {
    private final RequestList unsent = new RequestList();
    private final RequestList unacknowledged = new RequestList();
    private final RequestList offered = new RequestList();
    private final RequestList pulling = new RequestList();
    private final Mailbox mailbox;
    private final long mac;
    private final int endpoint;

    /** Let go at the end, since unexpected messages may keep this object for long. */
    private @Nullable Partner partner;

    private @Nullable Cause cause;
    private String failure = "";
    private long framesHeard;
    private long silentTicks;

    Session(Mailbox mailbox, Partner partner) {
        this.mailbox = mailbox;
        this.partner = partner;
        mac = partner.mac();
        endpoint = partner.remoteEndpoint();
    }

    @Override
    public String mac() {
        return Mac.format(mac);
    }

    @Override
    public int endpoint() {
        return endpoint;
    }

    @Override
    public Optional<String> failure() {
        return partner == null ? Optional.of(failure) : Optional.empty();
    }

    @Override
    public void close() {
        acknowledgeNow();
        end("The connection to " + this + " was closed. Connect again.");
    }

    @Override
    public String toString() {
        return "endpoint " + endpoint + " at " + mac();
    }

    @Override
    public boolean hasRoomFor(long match, int length) {
        return mailbox.matcher().hasRoomFor(match, length);
    }

    @Override
    public void onMessage(long match, DirectBuffer buffer, int offset, int length) {
        mailbox.matcher().onMessage(this, match, buffer, offset, length);
    }

    @Override
    public void onOffer(long match, long length, int region) {
        mailbox.matcher().onOffer(this, match, length, region);
    }

    @Override
    public void onBroken(Cause cause) {
        this.cause = cause;
        int frameLength = partner == null ? 0 : partner.sizes().longestFrame();
        end(
                switch (cause) {
                    case SESSION_ENDED ->
                        "The program behind " + this + " has restarted, or has ended this connection. Connect again.";
                    case ENDPOINT_CLOSED -> "No program has " + this + " open. Start one, or choose another endpoint.";
                    case BAD_KEY -> "The key is not that of " + this + ". Present the one that it was opened with.";
                    case LONG_FRAMES_LOST ->
                        "Short frames reach " + this + ", but frames of up to " + frameLength
                                + " bytes are lost. Set an"
                                + " MTU that the switches in between carry, and that a real node there was built for.";
                    case OTHER_SIZES ->
                        "The frames of " + this + " are not cut for an MTU of " + frameLength
                                + ". Set the MTU that it was built for.";
                    case REGION_GONE -> "The program behind " + this + " withdrew a message. Connect again.";
                });
    }

    boolean belongsTo(Mailbox other) {
        return mailbox.equals(other);
    }

    boolean isOpen() {
        return partner != null;
    }

    boolean isConnected() {
        return partner != null && partner.isConnected();
    }

    boolean mayConnectAgain() {
        return cause == Cause.SESSION_ENDED;
    }

    /** Whether the partner has all that we have sent, notifies included. */
    boolean isDrained() {
        return partner == null || (unsent.isEmpty() && offered.isEmpty() && partner.isDrained());
    }

    /** Takes a request while it is open. */
    void send(MxRequest request) {
        request.bind(this, request.match, request.bytes.capacity());
        unsent.add(request);
        advance();
    }

    void pull(MxRequest request, long match, long length, int region) {
        int fitting = request.bind(this, match, length);
        if (partner == null) {
            request.fail(failure);
        } else {
            pulling.add(request);
            partner.pull(region, fitting, request.transfer);
        }
    }

    /** Completes what was acknowledged, and sends what there is room for. Returns the amount of work done. */
    int advance() {
        if (partner == null || !partner.isConnected()) {
            return 0;
        }
        int work = completeAcknowledged(partner);
        if (!unsent.isEmpty()) {
            Partner to = partner;
            for (MxRequest next = unsent.first(); next != null && queue(to, next); next = unsent.first()) {
                work++;
            }
            to.flush();
            work += partner == null ? 1 : 0;
        }
        return work;
    }

    void acknowledgeNow() {
        if (partner != null) {
            partner.acknowledgeNow();
        }
    }

    /**
     * Gives a silent partner up, if it is awaited.
     *
     * @param crowded whether its place is wanted, so that it is asked for a sign of life even if nothing waits for it
     */
    void onTick(boolean crowded) {
        if (partner == null) {
            return;
        }
        boolean silent = partner.framesHeard() == framesHeard && (crowded || partner.isAwaited());
        framesHeard = partner.framesHeard();
        silentTicks = silent ? silentTicks + 1 : 0;
        if (silentTicks * Ticker.INTERVAL_NS > mailbox.options().patience().toNanos()) {
            end("No answer from " + this + " for "
                    + mailbox.options().patience().toSeconds()
                    + " s. Check that its program runs and calls its endpoint, and connect again.");
        } else if (silent) {
            partner.ping();
        }
    }

    /** Returns how many sends it fails. */
    int end(String reason) {
        if (partner == null) {
            return 0;
        }
        completeAcknowledged(partner);
        partner.close();
        partner = null;
        failure = reason;
        mailbox.remove(this);
        pulling.failAll(reason);
        return unacknowledged.failAll(reason) + offered.failAll(reason) + unsent.failAll(reason);
    }

    private int completeAcknowledged(Partner from) {
        int count = 0;
        for (MxRequest oldest = unacknowledged.first();
                oldest != null && oldest.ticket <= from.acknowledged();
                oldest = unacknowledged.first()) {
            oldest.complete(oldest.messageLength());
            count++;
        }
        return count;
    }

    private boolean queue(Partner to, MxRequest request) {
        int length = request.bytes.capacity();
        if (length > Math.min(to.sizes().fragment(), to.sizes().reply()) && !hasOurSizes(to)) {
            return false;
        } else if (request.synchronous
                || length > Math.min(mailbox.options().eagerLimit(), to.sizes().longestMedium())) {
            if (!to.offer(request.match, request.transfer)) {
                return false;
            }
            offered.add(request);
        } else {
            if (!to.hasRoom(1, length)) {
                return false;
            }
            request.ticket = to.begin(request.match, length);
            to.append(request.bytes, 0, length);
            unacknowledged.add(request);
        }
        return true;
    }

    /** It ends the session once it is clear that the partner could misread a message of several frames. */
    private boolean hasOurSizes(Partner to) {
        SizeProbe.Finding finding = to.checkSizes();
        if (finding == SizeProbe.Finding.OTHER) {
            onBroken(Cause.OTHER_SIZES);
        } else if (finding == SizeProbe.Finding.UNTOLD && !mailbox.options().namesSizes()) {
            end(
                    "It is not known which MTU " + this
                            + " was built for, and with another than ours it would misread a long message. Set the MTU that it was built for.");
        }
        return partner != null && finding != SizeProbe.Finding.NONE_YET;
    }
}
