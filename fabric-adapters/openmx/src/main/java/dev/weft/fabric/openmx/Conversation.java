package dev.weft.fabric.openmx;

import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.Loggers;
import dev.weft.fabric.openmx.internal.engine.Partner;
import dev.weft.fabric.openmx.internal.engine.PartnerHandler;
import dev.weft.fabric.openmx.internal.wire.MessagePacket;
import java.lang.System.Logger.Level;
import java.util.List;
import org.agrona.DirectBuffer;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.collections.LongArrayQueue;
import org.jspecify.annotations.Nullable;

/** The links that share one session with one partner: their opening and closing, and the partner's signs of life. */
final class Conversation implements PartnerHandler {
    private static final System.Logger LOG = Loggers.of(Conversation.class);

    /** A partner is dead when this many ticks pass without a message or an acknowledgement: after 3 to 3.5 s. */
    private static final int MAX_SILENT_TICKS = 7;

    /** Among many partners, an idle one is sent a sign of life only every half minute. */
    private static final int IDLE_TICKS_IN_A_CROWD = 60;

    /** Reached only by a partner that keeps asking for links and acknowledges none of the answers. */
    private static final int MAX_WAITING_SIGNALS = 4 * Station.MAX_LINKS;

    private final Int2ObjectHashMap<OpenMxLink> links = new Int2ObjectHashMap<>();
    private final LongArrayQueue waitingSignals = new LongArrayQueue();
    private final Station station;
    private final Partner partner;
    private final OpenMxUrl remote;
    private int silentTicks;
    private int idleTicks;
    private long acknowledged;
    private boolean tookDataSinceTick;
    private boolean ended;

    Conversation(Station station, Partner partner, OpenMxUrl remote) {
        this.station = station;
        this.partner = partner;
        this.remote = remote;
    }

    Partner partner() {
        return partner;
    }

    OpenMxUrl remote() {
        return remote;
    }

    void dial(OpenMxLink link) {
        add(link);
        signal(Signal.OPEN, link.id());
    }

    void remove(OpenMxLink link) {
        links.remove(link.id());
    }

    /** Queues a signal behind all that was queued before, even if the partner's queue is full. */
    void signal(int kind, int linkId) {
        boolean wasEmpty = waitingSignals.isEmpty();
        waitingSignals.addLong(Signal.of(kind, linkId));
        if (!queueSignals() && wasEmpty) {
            station.onSignalsWaiting(this);
        }
    }

    /** Moves signals to the partner's queue as it gets room, and returns whether none is left. */
    boolean queueSignals() {
        while (!waitingSignals.isEmpty() && partner.hasRoom(1, 0)) {
            partner.begin(waitingSignals.pollLong(), 0);
        }
        return waitingSignals.isEmpty();
    }

    /** Data waits while signals do, or it could overtake the ACCEPT of its link. */
    boolean takesData() {
        return waitingSignals.isEmpty();
    }

    void onDataTaken() {
        tookDataSinceTick = true;
    }

    void flush() {
        partner.flush();
        station.onTimersChanged();
    }

    /** Silence is counted in ticks that this process has seen, so that a pause of its own is not held against others. */
    void onTick(boolean isInCrowd) {
        if (ended) {
            return;
        }
        boolean mayRest = isInCrowd && !links.isEmpty() && partner.isDrained();
        // The partner may be the one in a crowd, and then only acknowledges.
        silentTicks = mayRest || partner.acknowledged() != acknowledged ? 0 : silentTicks;
        acknowledged = partner.acknowledged();
        idleTicks = tookDataSinceTick ? 0 : idleTicks + 1;
        tookDataSinceTick = false;
        if (++silentTicks >= MAX_SILENT_TICKS) {
            end(remote + " has been silent for 3 s.", true);
        } else if (idleTicks >= (mayRest ? IDLE_TICKS_IN_A_CROWD : 1)) {
            idleTicks = 0;
            keepAlive();
        }
    }

    /** Makes sure that something is on its way, which a partner that has restarted will refuse. */
    void keepAlive() {
        if (!links.isEmpty() && partner.isDrained()) {
            signal(Signal.KEEPALIVE, 0);
        }
    }

    @Override
    public void onMessage(long match, DirectBuffer buffer, int offset, int length) {
        silentTicks = 0;
        int linkId = Signal.receiversLinkId(match);
        OpenMxLink link = links.get(linkId);
        switch (Signal.kind(match)) {
            case Signal.DATA -> {
                if (link != null && !link.onData(buffer, offset, length)) {
                    onNonsense(link);
                }
            }
            case Signal.OPEN -> onOpen(link, linkId);
            case Signal.ACCEPT -> onAccept(link);
            case Signal.CLOSE -> onClose(link);
            case Signal.KEEPALIVE -> {}
            default -> onNonsense(null);
        }
    }

    @Override
    public void onOffer(long match, long length, int region) {
        onNonsense(null);
    }

    @Override
    public void onNarrowPath() {
        LOG.log(
                Level.WARNING,
                "The path to " + remote + " drops frames of "
                        + frameLength(partner.sizes().fragment())
                        + " bytes, so Weft sends at most " + frameLength(partner.provenLength())
                        + ". Raise the MTU of the switches in between, or lower that of the interface.");
    }

    @Override
    public void onBroken(Cause cause) {
        String reason = switch (cause) {
            case SESSION_ENDED -> remote + " has restarted, or has given this host up for dead.";
            case ENDPOINT_CLOSED -> "No Weft broker runs at " + remote + ". Start one there.";
            case BAD_KEY ->
                "Another program has Open-MX endpoint " + partner.remoteEndpoint() + " at " + remote
                        + ". Move it to another endpoint, or name the broker's.";
            case LONG_FRAMES_LOST ->
                "The path to " + remote + " has begun to drop frames of " + frameLength(partner.provenLength())
                        + " bytes. The next link will use what passes; check the switches in between for a lower MTU"
                        + " or a full queue.";
            case OTHER_SIZES, REGION_GONE -> remote + " is not a Weft broker. Name one.";
        };
        end(reason, cause == Cause.SESSION_ENDED || cause == Cause.LONG_FRAMES_LOST);
    }

    private void onOpen(@Nullable OpenMxLink existing, int linkId) {
        if (existing != null || (linkId & 1) != 0) {
            onNonsense(existing);
            return;
        }
        if (waitingSignals.size() >= MAX_WAITING_SIGNALS) {
            station.count(Event.REFUSED);
            end(remote + " asks for links faster than it takes the answers.", false);
            return;
        }
        OpenMxLink link = station.accept(remote, linkId);
        if (link == null) {
            signal(Signal.CLOSE, linkId);
        } else {
            add(link);
            signal(Signal.ACCEPT, linkId);
            link.open(this);
        }
    }

    private void onAccept(@Nullable OpenMxLink link) {
        if (link == null) {
            return;
        }
        if (link.isOpen()) {
            onNonsense(link);
        } else {
            link.open(this);
        }
    }

    private void onClose(@Nullable OpenMxLink link) {
        if (link != null) {
            link.onEnded(
                    link.isOpen()
                            ? remote + " closed the link."
                            : remote + " refused the link: it does not listen on that interface, or has "
                                    + Station.MAX_LINKS + " links. Start a broker there, or close some.");
        }
    }

    private void onNonsense(@Nullable OpenMxLink link) {
        station.count(Event.MALFORMED);
        if (link != null) {
            link.abort(remote + " broke the link protocol. Run the same version of Weft at both ends.");
        }
    }

    private void add(OpenMxLink link) {
        links.put(link.id(), link);
        link.conversation(this);
    }

    /** Ends the session, and every link but those that may be dialled again. */
    void end(String reason, boolean dialAgain) {
        ended = true;
        partner.close();
        station.remove(this);
        List<OpenMxLink> orphans = List.copyOf(links.values());
        links.clear();
        orphans.forEach(link -> link.conversation(null));
        for (OpenMxLink link : orphans) {
            if (dialAgain && link.isDialling()) {
                station.dialAgain();
            } else {
                link.onEnded(reason);
            }
        }
    }

    static int frameLength(int fragmentLength) {
        return MessagePacket.MEDIUM_HEADER_LENGTH + fragmentLength;
    }
}
