package dev.weft.fabric.libfabric;

import dev.weft.fabric.Fabric;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricListener;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.Poller;
import dev.weft.fabric.tcp.TcpProvider;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** The links of one owner, the stations that carry their frames, and a TCP fabric for their side channels. */
final class OfiFabric implements Fabric {
    /** How often an owner that stays awake looks at the side channels, which takes a system call. */
    private static final long SIDE_INTERVAL_NS = TimeUnit.MICROSECONDS.toNanos(50);

    private static final long CLOSING_NS = TimeUnit.MILLISECONDS.toNanos(300);
    private static final long CLOSING_PAUSE_NS = TimeUnit.MICROSECONDS.toNanos(200);

    private final List<OfiLink> links = new ArrayList<>();
    private final Poller poller;
    private final FabricCounters counters;
    private final Fabric tcp;
    private final Stations stations;
    private long sidePolledNs;
    private boolean sideDue = true;
    private boolean asleep;
    private boolean polling;
    private boolean closed;

    OfiFabric(Poller poller, FabricCounters counters, int imposedMrMode) {
        this.poller = poller;
        this.counters = counters;
        tcp = new TcpProvider(Endpoint.MAX_PEERS).open(poller, counters);
        stations = new Stations(poller, counters, imposedMrMode);
    }

    @Override
    public FabricUrl listen(FabricUrl url, FabricListener listener) {
        OfiUrl given = OfiUrl.parse(url);
        InetAddress local = given.resolve();
        var chosen = new OfiUrl(given.host(), given.port(), Offers.choose(given.provider(), local));
        if (!local.isAnyLocalAddress()) {
            stations.openNow(chosen.provider(), local);
        }
        try {
            return given.at(tcp.listen(given.tcp(), () -> accept(chosen, local, listener)))
                    .url();
        } catch (FabricException e) {
            throw new FabricException(given.translate(String.valueOf(e.getMessage())), e);
        }
    }

    @Override
    public Link connect(FabricUrl url, LinkHandler handler) {
        OfiUrl given = OfiUrl.parse(url);
        var side = new SideChannel(counters);
        try {
            side.dial(tcp, given.tcp());
        } catch (FabricException e) {
            throw new FabricException(given.translate(String.valueOf(e.getMessage())), e);
        }
        return add(given, side, null, () -> handler);
    }

    @Override
    public void lookUp(FabricUrl url, FabricListener listener) {
        OfiUrl given = OfiUrl.parse(url);
        tcp.lookUp(given.tcp(), new FabricListener() {
            @Override
            public LinkHandler onAccept() {
                throw new IllegalStateException("A look-up accepts nothing");
            }

            @Override
            public void onDiscovered(FabricUrl found) {
                listener.onDiscovered(given.at(found).url());
            }
        });
    }

    /** What the side channels do is not counted as work, since a bell is no reason to spin. */
    @Override
    public int poll(long nowNs) {
        polling = true;
        try {
            if (sideDue || nowNs - sidePolledNs >= SIDE_INTERVAL_NS) {
                sideDue = false;
                sidePolledNs = nowNs;
                tcp.poll(nowNs);
            }
            int work = stations.poll(nowNs);
            for (int i = 0; i < links.size(); i++) {
                work += links.get(i).poll(nowNs);
                if (links.get(i).isReleased()) {
                    links.remove(i--);
                }
            }
            for (Station failed = stations.takeFailed(); failed != null; failed = stations.takeFailed()) {
                abandon(failed);
                work++;
            }
            return work;
        } finally {
            polling = false;
        }
    }

    @Override
    public long prepareToSleep(long nowNs) {
        asleep = true;
        long limitNs = Long.MAX_VALUE;
        for (int i = 0; i < links.size(); i++) {
            limitNs = Math.min(limitNs, links.get(i).prepareToSleep(nowNs));
        }
        return Math.min(limitNs, tcp.prepareToSleep(nowNs));
    }

    @Override
    public void onAwake() {
        asleep = false;
        sideDue = true;
        tcp.onAwake();
    }

    /** No kernel sends on what a closed endpoint has taken, so the links get a moment to deliver it. */
    @Override
    public void close() {
        if (polling) {
            throw new IllegalStateException("A handler may close links, but not the fabric whose memory it reads");
        }
        closed = true;
        links.forEach(OfiLink::close);
        long startNs = System.nanoTime();
        for (long nowNs = startNs; !links.isEmpty() && nowNs - startNs < CLOSING_NS; nowNs = System.nanoTime()) {
            poller.dispatch(nowNs);
            if (poll(nowNs) == 0) {
                LockSupport.parkNanos(CLOSING_PAUSE_NS);
            }
        }
        links.forEach(OfiLink::release);
        links.clear();
        CloseHelper.closeAll(tcp, stations);
    }

    private LinkHandler accept(OfiUrl url, InetAddress local, FabricListener listener) {
        var side = new SideChannel(counters);
        if (!closed) {
            add(url, side, local, listener::onAccept);
        }
        return side;
    }

    private OfiLink add(OfiUrl url, SideChannel side, @Nullable InetAddress listening, Supplier<LinkHandler> handlers) {
        var link = new OfiLink(
                url, side, new Opening(stations, side, url, listening), handlers, counters, this::wakeIfAsleep);
        links.add(link);
        return link;
    }

    private void abandon(Station station) {
        for (OfiLink link : List.copyOf(links)) {
            if (link.isAt(station)) {
                link.end(Objects.requireNonNull(station.failure()));
            }
        }
        links.removeIf(OfiLink::isReleased);
        station.close();
    }

    private void wakeIfAsleep() {
        if (asleep) {
            poller.wake();
        }
    }
}
