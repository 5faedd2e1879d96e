package dev.weft.fabric.openmx;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricListener;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.Text;
import dev.weft.fabric.openmx.internal.engine.Discovery;
import dev.weft.fabric.openmx.internal.engine.Endpoint;
import dev.weft.fabric.openmx.internal.engine.FrameSink;
import dev.weft.fabric.openmx.internal.engine.Partner;
import dev.weft.fabric.openmx.internal.socket.Nic;
import dev.weft.fabric.openmx.internal.wire.Mac;
import dev.weft.fabric.openmx.internal.wire.MessagePacket;
import dev.weft.fabric.openmx.internal.wire.Packet;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Weft on one interface: its endpoint, its discovery and its links. Like the engine under it, it does no I/O. */
final class Station {
    /** The last one, which Open-MX programs that take the first free endpoint are least likely to have. */
    static final int ENDPOINT = 31;

    /** "Weft" in ASCII. */
    static final int KEY = 0x57656674;

    static final int MAX_LINKS = 1024;

    private static final String NAME_PREFIX = "weft-";
    private static final long TICK_NS = MILLISECONDS.toNanos(500);
    private static final int MAX_TICKS_DIALLING = 8;

    private final List<Conversation> conversations = new ArrayList<>();
    private final List<OpenMxLink> links = new ArrayList<>();
    private final Nic nic;
    private final int messageLength;
    private final FrameSink sink;
    private final FabricCounters counters;
    private final RandomGenerator random;
    private final Runnable timersChanged;
    private final Endpoint endpoint;
    private @Nullable Discovery discovery;
    private @Nullable FabricListener listener;
    private int lastDialledId = -1;
    private boolean ticking;
    private long tickDueNs;
    private boolean closed;

    /** Takes, as {@code timersChanged}, what to call when an earlier {@link #idleLimitNs} may have been too long. */
    Station(Nic nic, FrameSink sink, FabricCounters counters, RandomGenerator random, Runnable timersChanged) {
        this.nic = nic;
        this.sink = sink;
        this.counters = counters;
        this.random = random;
        this.timersChanged = timersChanged;
        messageLength = MessagePacket.fragmentLengthFor(nic.mtu());
        var settings = new Endpoint.Settings(nic.mac(), ENDPOINT, KEY, messageLength);
        endpoint = new Endpoint(settings, sink, counters, random::nextInt, this::converse);
    }

    void listen(FabricListener listener) {
        if (this.listener != null) {
            throw new FabricException(
                    "Open-MX already listens on " + Text.quoted(nic.name()) + ". Name each interface once.");
        }
        this.listener = listener;
        String name = NAME_PREFIX + "%012x".formatted(nic.mac());
        discovery = new Discovery(nic.mac(), name, random.nextInt(), sink, counters, this::onPeer);
        onTimersChanged();
    }

    Link connect(long mac, LinkHandler handler) {
        lastDialledId += 2;
        var link = new OpenMxLink(this, mac, lastDialledId, handler);
        links.add(link);
        dial(link);
        onTimersChanged();
        return link;
    }

    void onFrame(Packet packet, long nowNs) {
        if (!packet.isWellFormed() || !Mac.isUnicast(packet.source())) {
            count(Event.MALFORMED);
            return;
        }
        long destination = packet.destination();
        boolean isForUs = destination == nic.mac() || (destination == Mac.BROADCAST && packet.type() == Packet.RAW);
        if (!isForUs || packet.source() == nic.mac()) {
            return;
        }
        if (!Discovery.handles(packet.type())) {
            endpoint.onPacket(packet, nowNs);
        } else if (discovery != null) {
            discovery.onPacket(packet, nowNs);
        }
    }

    /** Runs the timers and sends what is waiting. Returns the amount of work done. */
    int onTime(long nowNs) {
        int work = tick(nowNs);
        if (closed) {
            return work;
        }
        for (int i = 0; i < conversations.size(); i++) {
            conversations.get(i).queueSignals();
        }
        work += endpoint.onTime(nowNs);
        if (discovery != null) {
            work += discovery.onTime(nowNs);
        }
        sink.flush();
        return work;
    }

    long idleLimitNs(long nowNs) {
        for (int i = 0; i < links.size(); i++) {
            if (links.get(i).hasRegainedRoom()) {
                return 0;
            }
        }
        long limitNs = endpoint.idleLimitNs(nowNs);
        if (discovery != null) {
            limitNs = Math.min(limitNs, discovery.idleLimitNs(nowNs));
        }
        return needsTicks() ? Math.min(limitNs, ticking ? Math.max(0, tickDueNs - nowNs) : 0) : limitNs;
    }

    /** Tells the other ends as far as their windows allow. Those who miss it notice the silence. */
    void close() {
        closed = true;
        List.copyOf(links).forEach(OpenMxLink::close);
        conversations.forEach(conversation -> conversation.partner().close());
        conversations.clear();
    }

    /** Asks for a link, if the limits allow. Otherwise the next tick tries again. */
    void dial(OpenMxLink link) {
        Partner partner = links.indexOf(link) < MAX_LINKS ? endpoint.connect(link.mac(), ENDPOINT) : null;
        if (partner != null) {
            ((Conversation) partner.handler()).dial(link);
        }
    }

    /** Makes the link that a partner asks for, or returns null to refuse it. */
    @Nullable
    OpenMxLink accept(long mac, int id) {
        if (listener == null || links.size() >= MAX_LINKS) {
            count(Event.REFUSED);
            return null;
        }
        var link = new OpenMxLink(this, mac, id, listener.onAccept());
        if (closed) {
            return null;
        }
        links.add(link);
        return link;
    }

    void remove(OpenMxLink link) {
        links.remove(link);
    }

    void remove(Conversation conversation) {
        conversations.remove(conversation);
    }

    /** The longest message that fits in one Ethernet frame here. */
    int messageLength() {
        return messageLength;
    }

    String describe(long mac) {
        return Text.printable(OpenMxUrl.of(nic.name(), mac).toString());
    }

    void count(Event event) {
        counters.increment(event);
    }

    void onTimersChanged() {
        timersChanged.run();
    }

    private Conversation converse(Partner partner) {
        var conversation = new Conversation(this, partner);
        conversations.add(conversation);
        return conversation;
    }

    private void onPeer(long mac, String name) {
        for (Conversation conversation : conversations) {
            if (conversation.partner().mac() == mac) {
                conversation.keepAlive();
            }
        }
        // Only one of the two is told, so that they end up with one link.
        if (listener != null && name.startsWith(NAME_PREFIX) && nic.mac() < mac) {
            listener.onDiscovered(OpenMxUrl.of(nic.name(), mac));
        }
    }

    private boolean needsTicks() {
        return !links.isEmpty() || !conversations.isEmpty();
    }

    /** However long the owner was away, that is one tick. */
    private int tick(long nowNs) {
        if (ticking && nowNs - tickDueNs < 0) {
            return 0;
        }
        boolean due = ticking;
        ticking = needsTicks();
        tickDueNs = nowNs + TICK_NS;
        if (!due) {
            return 0;
        }
        for (Conversation conversation : List.copyOf(conversations)) {
            conversation.onTick();
        }
        for (OpenMxLink link : List.copyOf(links)) {
            if (link.isDialling()) {
                onTickDialling(link);
            }
        }
        return 1;
    }

    private void onTickDialling(OpenMxLink link) {
        if (link.countTickDialling() < MAX_TICKS_DIALLING) {
            if (!link.hasConversation()) {
                dial(link);
            }
        } else if (link.hasConversation()) {
            link.abort("No answer from " + link.remote()
                    + " in 4 s. Check that a broker runs there, and that both interfaces are up on one segment.");
        } else {
            count(Event.REFUSED);
            link.abort("Cannot connect to " + link.remote() + ": an interface serves at most " + Endpoint.MAX_PARTNERS
                    + " hosts and " + MAX_LINKS + " links. Close some, or use another interface.");
        }
    }
}
