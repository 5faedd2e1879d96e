package dev.weft.fabric.openmx;

import dev.weft.fabric.Fabric;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricListener;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.Loggers;
import dev.weft.fabric.Poller;
import dev.weft.fabric.Text;
import dev.weft.fabric.openmx.internal.socket.Port;
import dev.weft.fabric.openmx.internal.socket.Transmitter;
import dev.weft.fabric.openmx.internal.wire.EndpointPacket;
import java.lang.System.Logger.Level;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Joins a {@link Station} to a {@link Port} for each interface in use. */
final class OpenMxFabric implements Fabric {
    private static final System.Logger LOG = Loggers.of(OpenMxFabric.class);
    private static final List<Integer> FOR_BROKERS =
            IntStream.range(0, EndpointPacket.ENDPOINTS).boxed().toList().reversed();

    /** Away from the brokers, so that one that restarts gets its number back, and from 0, where omx_perf waits. */
    private static final List<Integer> FOR_CLIENTS = IntStream.rangeClosed(1, EndpointPacket.ENDPOINTS)
            .mapToObj(number -> number % EndpointPacket.ENDPOINTS)
            .toList();

    private final List<Site> sites = new ArrayList<>();
    private final RandomGenerator random = new SecureRandom();
    private final Poller poller;
    private final FabricCounters counters;
    private boolean asleep;
    private boolean closed;

    private record Site(String interfaceName, Port port, Station station) {}

    OpenMxFabric(Poller poller, FabricCounters counters) {
        this.poller = poller;
        this.counters = counters;
    }

    @Override
    public FabricUrl listen(FabricUrl url, FabricListener listener) {
        OpenMxUrl parts = OpenMxUrl.parse(url);
        List<Integer> endpoints =
                parts.endpoint().isPresent() ? List.of(parts.endpoint().getAsInt()) : FOR_BROKERS;
        Site site = siteOn(parts.interfaceName(), endpoints, true);
        FabricUrl bound = site.station.listen(parts, listener);
        Transmitter transmitter = site.port.transmitter();
        if (transmitter != null && !transmitter.obstacle().isEmpty()) {
            LOG.log(
                    Level.INFO,
                    "Open-MX does not send through AF_XDP on " + Text.quoted(site.interfaceName) + ". "
                            + transmitter.obstacle());
        }
        return bound;
    }

    @Override
    public Link connect(FabricUrl url, LinkHandler handler) {
        OpenMxUrl parts = OpenMxUrl.parse(url);
        return siteOn(parts.interfaceName(), FOR_CLIENTS, false).station.connect(parts, handler);
    }

    @Override
    public int poll(long nowNs) {
        int work = 0;
        for (int i = 0; i < sites.size(); i++) {
            work += sites.get(i).port.poll(nowNs);
        }
        return work;
    }

    @Override
    public long prepareToSleep(long nowNs) {
        long limitNs = Long.MAX_VALUE;
        for (int i = 0; i < sites.size(); i++) {
            limitNs = Math.min(limitNs, sites.get(i).port.idleLimitNs(nowNs));
        }
        for (int i = 0; i < sites.size() && limitNs > 0; i++) {
            sites.get(i).port.prepareToSleep(poller);
        }
        asleep = true;
        return limitNs;
    }

    @Override
    public void onAwake() {
        asleep = false;
    }

    @Override
    public void close() {
        closed = true;
        for (Site site : sites) {
            site.station.close();
            site.port.close();
        }
        sites.clear();
    }

    private Site siteOn(String interfaceName, List<Integer> endpoints, boolean mayBeMissing) {
        if (closed) {
            throw new IllegalStateException("The fabric is closed");
        }
        for (Site site : sites) {
            if (site.interfaceName.equals(interfaceName)) {
                return site;
            }
        }
        var station = new Station(interfaceName, counters, random, this::wakeIfAsleep);
        sites.add(new Site(interfaceName, new Port(interfaceName, endpoints, mayBeMissing, station), station));
        return sites.getLast();
    }

    private void wakeIfAsleep() {
        if (asleep) {
            poller.wake();
        }
    }
}
