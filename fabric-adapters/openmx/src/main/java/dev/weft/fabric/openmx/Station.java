package dev.weft.fabric.openmx;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricListener;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.Text;
import dev.weft.fabric.openmx.internal.engine.Discovery;
import dev.weft.fabric.openmx.internal.engine.Endpoint;
import dev.weft.fabric.openmx.internal.engine.KnownPeer;
import dev.weft.fabric.openmx.internal.engine.Node;
import dev.weft.fabric.openmx.internal.engine.Partner;
import dev.weft.fabric.openmx.internal.engine.Place;
import dev.weft.fabric.openmx.internal.engine.Tenant;
import dev.weft.fabric.openmx.internal.engine.Ticker;
import dev.weft.fabric.openmx.internal.socket.HostName;
import dev.weft.fabric.openmx.internal.wire.HostPacket;
import dev.weft.fabric.openmx.internal.wire.Sizes;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** A broker's or client's links on one interface. Like the engine under it, it does no I/O. */
final class Station implements Tenant, Discovery.Listener {
    /** The last one, which Open-MX programs that take the first free endpoint are least likely to have. */
    static final int FIRST_BROKER_ENDPOINT = 31;

    /** "Weft" in ASCII. */
    static final int KEY = 0x57656674;

    static final int MAX_LINKS = 2048;

    private static final int CROWD = 16;

    private static final int MAX_TICKS_DIALLING = 8;

    /** A broker that has missed two announcements is not picked for a URL that names no MAC. */
    private static final long BROKER_FRESH_NS = SECONDS.toNanos(5);

    private final List<Conversation> conversations = new ArrayList<>();
    private final List<OpenMxLink> links = new ArrayList<>();
    private final List<Conversation> withSignals = new ArrayList<>();
    private final List<OpenMxLink> refused = new ArrayList<>();
    private final LowerMtus lowerMtus = new LowerMtus();
    private final Ticker ticker = new Ticker();
    private final String interfaceName;
    private final FabricCounters counters;
    private final RandomGenerator random;
    private final Runnable timersChanged;
    private @Nullable Node node;
    private @Nullable FabricListener listener;
    private int lastDialledId = -1;
    private boolean dialsDue;
    private boolean closed;

    /** Takes, as {@code timersChanged}, what to call when an earlier {@link #idleLimitNs} may have been too long. */
    Station(String interfaceName, FabricCounters counters, RandomGenerator random, Runnable timersChanged) {
        this.interfaceName = interfaceName;
        this.counters = counters;
        this.random = random;
        this.timersChanged = timersChanged;
    }

    FabricUrl listen(OpenMxUrl url, FabricListener listener) {
        if (this.listener != null) {
            throw new FabricException(
                    "Open-MX already listens on " + Text.quoted(interfaceName) + ". Name each interface once.");
        }
        if (!url.host().isEmpty()
                && (node == null || url.mac().orElse(0) != node.place().mac())) {
            throw new FabricException("Cannot listen at " + Text.quoted(url.toString())
                    + ", which is another host's address. Name the interface alone, like omx://eth0.");
        }
        this.listener = listener;
        if (node == null) {
            return url.toUrl();
        }
        announce(node, listener);
        onTimersChanged();
        return urlOf(node.place().mac(), node.place().endpoint()).toUrl();
    }

    Link connect(OpenMxUrl target, LinkHandler handler) {
        if (isOwn(target.mac().orElse(0), target.endpoint().orElse(FIRST_BROKER_ENDPOINT))) {
            throw new FabricException(Text.quoted(target.toString())
                    + " is this broker's own address. Name another's, or use ipc:// on one host.");
        }
        lastDialledId += 2;
        var link = new OpenMxLink(this, target, lastDialledId, handler);
        links.add(link);
        dialAgain();
        onTimersChanged();
        return link;
    }

    @Override
    public Node onAttached(Place place) {
        var settings = new Endpoint.Settings(KEY, Sizes.forMtu(place.mtu()), true);
        node = new Node(
                place,
                new Endpoint(place, settings, counters, random::nextInt, this::converse),
                new Discovery(place, HostName.get(), random.nextInt(), counters, this),
                counters);
        if (listener != null) {
            announce(node, listener);
        }
        return node;
    }

    @Override
    public void onDetached(String reason) {
        node = null;
        List.copyOf(conversations).forEach(conversation -> conversation.end(reason, true));
    }

    @Override
    public int onTime(long nowNs) {
        int work = 0;
        if (ticker.hasTicked(nowNs)) {
            tick();
        }
        if (dialsDue) {
            dialsDue = false;
            links.stream().filter(OpenMxLink::awaitsConversation).forEach(link -> dial(link, nowNs));
            work++;
        }
        if (!withSignals.isEmpty()) {
            withSignals.removeIf(Conversation::queueSignals);
        }
        return closed || node == null ? work : work + node.onTime(nowNs);
    }

    @Override
    public long idleLimitNs(long nowNs) {
        for (int i = refused.size() - 1; i >= 0; i--) {
            OpenMxLink link = refused.get(i);
            boolean hasRegained = link.hasRegainedRoom();
            if (!link.wasRefused()) {
                refused.remove(i);
            }
            if (hasRegained) {
                return 0;
            }
        }
        return dialsDue
                ? 0
                : Math.min(ticker.idleLimitNs(nowNs), node == null ? Long.MAX_VALUE : node.idleLimitNs(nowNs));
    }

    @Override
    public void onBroker(long mac, int endpoint) {
        for (Conversation conversation : conversations) {
            if (conversation.partner().mac() == mac) {
                conversation.keepAlive();
            }
        }
        dialAgain();
        // Only one of the two is told, so that they end up with one link.
        if (listener != null && node != null) {
            Place own = node.place();
            if (own.mac() < mac || (own.mac() == mac && own.endpoint() < endpoint)) {
                listener.onDiscovered(urlOf(mac, endpoint).toUrl());
            }
        }
    }

    @Override
    public void onName() {
        dialAgain();
    }

    /** Tells the other ends as far as their windows allow. Those who miss it notice the silence. */
    void close() {
        closed = true;
        List.copyOf(links).forEach(OpenMxLink::close);
        conversations.forEach(conversation -> conversation.partner().close());
        conversations.clear();
    }

    /** Something has changed that may let a waiting link be dialled. */
    void dialAgain() {
        dialsDue = true;
    }

    /** Makes the link that a partner asks for, or returns null to refuse it. */
    @Nullable
    OpenMxLink accept(OpenMxUrl remote, int id) {
        if (listener == null || links.size() >= MAX_LINKS) {
            count(Event.REFUSED);
            return null;
        }
        var link = new OpenMxLink(this, remote, id, listener.onAccept());
        if (closed) {
            return null;
        }
        links.add(link);
        return link;
    }

    void onLinkOpen(Conversation conversation) {
        if (node != null) {
            lowerMtus.check(conversation, Sizes.forMtu(node.place().mtu()));
        }
    }

    void remove(OpenMxLink link) {
        links.remove(link);
        refused.remove(link);
    }

    void remove(Conversation conversation) {
        conversations.remove(conversation);
        withSignals.remove(conversation);
    }

    void onSignalsWaiting(Conversation conversation) {
        withSignals.add(conversation);
    }

    void onRefused(OpenMxLink link) {
        if (!refused.contains(link)) {
            refused.add(link);
        }
    }

    void count(Event event) {
        counters.increment(event);
    }

    void onTimersChanged() {
        timersChanged.run();
    }

    private static void announce(Node node, FabricListener listener) {
        node.discovery().becomeBroker(listener.name().isEmpty() ? HostName.get() : HostPacket.shorten(listener.name()));
    }

    private OpenMxUrl urlOf(long mac, int endpoint) {
        return OpenMxUrl.of(interfaceName, mac, endpoint);
    }

    private boolean isOwn(long mac, int endpoint) {
        return node != null && node.place().mac() == mac && node.place().endpoint() == endpoint;
    }

    private Conversation converse(Partner partner) {
        var conversation = new Conversation(this, partner, urlOf(partner.mac(), partner.remoteEndpoint()));
        conversations.add(conversation);
        return conversation;
    }

    /** Asks for a link, if its target is known and the limits allow. */
    private void dial(OpenMxLink link, long nowNs) {
        OpenMxUrl target = resolve(link.target(), nowNs);
        link.resolved(target != null);
        if (node == null || target == null || links.indexOf(link) >= MAX_LINKS) {
            return;
        }
        Partner partner = node.endpoint()
                .connect(target.mac().orElseThrow(), target.endpoint().orElse(FIRST_BROKER_ENDPOINT), KEY);
        if (partner != null) {
            ((Conversation) partner.handler()).dial(link);
        }
    }

    /** Of the brokers that fit, the one that was heard last. */
    private @Nullable OpenMxUrl resolve(OpenMxUrl target, long nowNs) {
        if (node == null || target.mac().isPresent()) {
            return node == null ? null : target;
        }
        OpenMxUrl best = null;
        long bestAgeNs = BROKER_FRESH_NS;
        for (KnownPeer peer : node.discovery().peers()) {
            for (KnownPeer.Broker broker : peer.brokers()) {
                if (nowNs - broker.heardNs() < bestAgeNs
                        && (target.host().isEmpty()
                                || HostPacket.shorten(target.host()).equals(broker.name()))
                        && target.endpoint().orElse(broker.endpoint()) == broker.endpoint()) {
                    best = urlOf(peer.mac(), broker.endpoint());
                    bestAgeNs = nowNs - broker.heardNs();
                }
            }
        }
        return best;
    }

    private void tick() {
        for (Conversation conversation : List.copyOf(conversations)) {
            conversation.onTick(conversations.size() > CROWD);
        }
        for (OpenMxLink link : List.copyOf(links)) {
            if (link.isDialling() && link.countTickDialling() > MAX_TICKS_DIALLING) {
                link.abort(whyNotOpen(link));
            }
            dialsDue |= link.awaitsConversation();
        }
    }

    private String whyNotOpen(OpenMxLink link) {
        if (node == null) {
            return "Cannot connect to " + link.remote() + " while the interface is missing. Create it.";
        }
        if (link.awaitsConversation() && link.isResolved()) {
            count(Event.REFUSED);
            return "Cannot connect to " + link.remote() + ": an interface serves at most " + Endpoint.MAX_PARTNERS
                    + " endpoints and " + MAX_LINKS + " links. Close some, or use another interface.";
        }
        return "No answer from " + link.remote() + " in 4 s. Check that a broker runs there with --interface, and that"
                + " both interfaces are up on one segment; 'weft omx info' lists the brokers.";
    }
}
