package dev.weft.fabric.openmx;

import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.openmx.internal.engine.Partner;
import dev.weft.fabric.openmx.internal.engine.PartnerHandler;
import dev.weft.fabric.openmx.internal.wire.MessagePacket;
import java.util.List;
import org.agrona.DirectBuffer;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.collections.LongArrayQueue;
import org.jspecify.annotations.Nullable;

/** The links that share one session with one partner: their opening and closing, and the partner's signs of life. */
final class Conversation implements PartnerHandler {
    /** A partner is dead when this many ticks pass without a message: after 3 to 3.5 s. */
    private static final int MAX_SILENT_TICKS = 7;

    /** Reached only by a partner that keeps asking for links and acknowledges none of the answers. */
    private static final int MAX_WAITING_SIGNALS = 4 * Station.MAX_LINKS;

    private final Int2ObjectHashMap<OpenMxLink> links = new Int2ObjectHashMap<>();
    private final LongArrayQueue waitingSignals = new LongArrayQueue();
    private final Station station;
    private final Partner partner;
    private int silentTicks;
    private boolean ended;

    Conversation(Station station, Partner partner) {
        this.station = station;
        this.partner = partner;
    }

    Partner partner() {
        return partner;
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
        boolean opens = kind == Signal.OPEN || kind == Signal.ACCEPT;
        waitingSignals.addLong(Signal.of(kind, opens ? station.messageLength() : 0, linkId));
        queueSignals();
    }

    /** Moves signals to the partner's queue as it gets room. */
    void queueSignals() {
        while (!waitingSignals.isEmpty() && partner.hasRoom(1, 0)) {
            partner.begin(waitingSignals.pollLong(), 0);
        }
    }

    /** Data waits while signals do, or it could overtake the ACCEPT of its link. */
    boolean takesData() {
        return waitingSignals.isEmpty();
    }

    void flush() {
        partner.flush();
        station.onTimersChanged();
    }

    /** Silence is counted in ticks that this process has seen, so that a pause of its own is not held against others. */
    void onTick() {
        if (ended) {
            return;
        }
        if (++silentTicks >= MAX_SILENT_TICKS) {
            end(remote() + " has been silent for 3 s.", true);
        } else {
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
            case Signal.OPEN -> onOpen(link, linkId, Signal.argument(match));
            case Signal.ACCEPT -> onAccept(link, Signal.argument(match));
            case Signal.CLOSE -> onClose(link);
            case Signal.KEEPALIVE -> {}
            default -> onNonsense(null);
        }
    }

    @Override
    public void onBroken(Cause cause) {
        String reason = switch (cause) {
            case SESSION_ENDED -> remote() + " has restarted, or has given this host up for dead.";
            case ENDPOINT_CLOSED -> "No Weft broker runs at " + remote() + ". Start one there.";
            case BAD_KEY ->
                "Another program has Open-MX endpoint " + Station.ENDPOINT + " at " + remote()
                        + ". Move it to another endpoint.";
        };
        end(reason, cause == Cause.SESSION_ENDED);
    }

    private void onOpen(@Nullable OpenMxLink existing, int linkId, int messageLength) {
        if (existing != null || (linkId & 1) != 0 || messageLength < MessagePacket.MAX_SMALL_LENGTH) {
            onNonsense(existing);
            return;
        }
        if (waitingSignals.size() >= MAX_WAITING_SIGNALS) {
            station.count(Event.REFUSED);
            end(remote() + " asks for links faster than it takes the answers.", false);
            return;
        }
        partner.useGapReports();
        OpenMxLink link = station.accept(partner.mac(), linkId);
        if (link == null) {
            signal(Signal.CLOSE, linkId);
        } else {
            add(link);
            signal(Signal.ACCEPT, linkId);
            link.open(this, Math.min(messageLength, station.messageLength()));
        }
    }

    private void onAccept(@Nullable OpenMxLink link, int messageLength) {
        partner.useGapReports();
        if (link == null) {
            return;
        }
        if (link.isOpen() || messageLength < MessagePacket.MAX_SMALL_LENGTH) {
            onNonsense(link);
        } else {
            link.open(this, Math.min(messageLength, station.messageLength()));
        }
    }

    private void onClose(@Nullable OpenMxLink link) {
        if (link != null) {
            link.onEnded(
                    link.isOpen()
                            ? remote() + " closed the link."
                            : remote() + " refused the link: it does not listen on that interface, or has "
                                    + Station.MAX_LINKS + " links. Start a broker there, or close some.");
        }
    }

    private void onNonsense(@Nullable OpenMxLink link) {
        station.count(Event.MALFORMED);
        if (link != null) {
            link.abort(remote() + " broke the link protocol. Run the same version of Weft at both ends.");
        }
    }

    private void add(OpenMxLink link) {
        links.put(link.id(), link);
        link.conversation(this);
    }

    private void end(String reason, boolean dialAgain) {
        ended = true;
        partner.close();
        station.remove(this);
        List<OpenMxLink> orphans = List.copyOf(links.values());
        links.clear();
        orphans.forEach(link -> link.conversation(null));
        for (OpenMxLink link : orphans) {
            if (dialAgain && link.isDialling()) {
                station.dial(link);
            } else {
                link.onEnded(reason);
            }
        }
    }

    private String remote() {
        return station.describe(partner.mac());
    }
}
