package dev.weft.simulation;

import dev.weft.fabric.Capabilities;
import dev.weft.fabric.Capabilities.Reach;
import dev.weft.fabric.Certified;
import dev.weft.fabric.Fabric;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricListener;
import dev.weft.fabric.FabricProvider;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Fabrics;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.Poller;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.agrona.concurrent.NanoClock;

/** Three fabrics between simulated hosts. A URL's address is a host's name. */
final class Network {
    static final Capabilities LOCAL = new Capabilities("local", Reach.HOST, 10);
    static final Capabilities FAST = new Capabilities("fast", Reach.SEGMENT, 20);
    static final Capabilities SLOW = new Capabilities("slow", Reach.ROUTED, 30);

    /** Who the links that are opened from now on come from: a user on a host, and a certificate elsewhere. */
    String caller;

    private final Random random;
    private final NanoClock clock;
    private final Map<FabricUrl, Listener> listeners = new HashMap<>();
    private final List<SimulatedLink> links = new ArrayList<>();
    private final Set<String> isolated = new HashSet<>();
    private final Set<Set<String>> parted = new HashSet<>();

    private final Map<String, SimulatedCommons> commons = new HashMap<>();

    private record Listener(Endpoint endpoint, FabricListener listener) {}

    Network(Random random, NanoClock clock) {
        this.random = random;
        this.clock = clock;
    }

    Fabrics fabricsOn(String host) {
        return new Fabrics(Stream.of(LOCAL, FAST, SLOW)
                .map(kind -> new Provider(host, kind))
                .toList());
    }

    SimulatedCommons commonsOn(String host) {
        return commons.computeIfAbsent(host, name -> new SimulatedCommons());
    }

    /** Every end of every link there has been. */
    List<SimulatedLink> links() {
        return links;
    }

    /** Breaks the matching links, losing what is in flight, and returns how many there were. */
    int cut(Predicate<SimulatedLink> which) {
        List<SimulatedLink> victims =
                links.stream().filter(SimulatedLink::isUp).filter(which).toList();
        victims.forEach(SimulatedLink::cut);
        return victims.size();
    }

    void isolate(String host) {
        isolated.add(host);
        cut(link -> link.capabilities() != LOCAL
                && (link.host.equals(host) || link.remote().equals(host)));
    }

    void rejoin(String host) {
        isolated.remove(host);
    }

    /** Refuses new links between these two. */
    void part(String one, String other) {
        parted.add(Set.of(one, other));
    }

    void heal() {
        parted.clear();
        isolated.clear();
    }

    private final class Provider implements FabricProvider {
        private final String host;
        private final Capabilities kind;

        Provider(String host, Capabilities kind) {
            this.host = host;
            this.kind = kind;
        }

        @Override
        public Capabilities capabilities() {
            return kind;
        }

        @Override
        public Fabric open(Poller poller, FabricCounters counters) {
            return new Endpoint(host, kind);
        }
    }

    private final class Endpoint implements Fabric {
        private final String host;
        private final Capabilities kind;
        private final List<SimulatedLink> own = new ArrayList<>();

        Endpoint(String host, Capabilities kind) {
            this.host = host;
            this.kind = kind;
        }

        @Override
        public FabricUrl listen(FabricUrl url, FabricListener listener) {
            listeners.put(url, new Listener(this, listener));
            return url;
        }

        @Override
        public Link connect(FabricUrl url, LinkHandler handler) {
            SimulatedLink near = newLink(url.address());
            near.handler = () -> handler;
            Listener far = listeners.get(url);
            if (far == null
                    || parted.contains(Set.copyOf(List.of(host, url.address())))
                    || (kind != LOCAL && (isolated.contains(host) || isolated.contains(url.address())))) {
                near.cut();
            } else {
                SimulatedLink accepted = far.endpoint().newLink(host);
                accepted.handler = far.listener()::onAccept;
                String name = caller;
                accepted.user = name == null || kind != LOCAL ? null : () -> name;
                accepted.certified = name == null || kind == LOCAL ? null : new Certified(name, false);
                near.pairWith(accepted);
            }
            return near;
        }

        @Override
        public int poll(long nowNs) {
            int work = 0;
            for (int i = 0; i < own.size(); i++) {
                work += own.get(i).poll();
            }
            own.removeIf(SimulatedLink::isClosed);
            return work;
        }

        @Override
        public long prepareToSleep(long nowNs) {
            return 0;
        }

        @Override
        public void onAwake() {}

        @Override
        public void close() {
            listeners.values().removeIf(listener -> listener.endpoint() == this);
            own.forEach(SimulatedLink::cut);
        }

        private SimulatedLink newLink(String remote) {
            var link = new SimulatedLink(host, remote, kind, random, clock);
            link.commons = kind == LOCAL ? commonsOn(host) : null;
            own.add(link);
            links.add(link);
            return link;
        }
    }
}
