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
import java.time.Duration;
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

    private static final int MOST_TO_POLL_ALL = 32;

    /** Who the links that are opened from now on come from: a user on a host, and a certificate elsewhere. */
    String caller;

    /** Those who have looked up a name, for the test to answer. */
    final List<FabricListener> lookUps = new ArrayList<>();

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

    void isolateUnnoticed(String host) {
        isolated.add(host);
        links.stream()
                .filter(link -> link.capabilities() != LOCAL && link.isUp() && link.host.equals(host))
                .forEach(SimulatedLink::blackHole);
    }

    void rejoin(String host) {
        isolated.remove(host);
    }

    /** Refuses new links between these two. */
    void part(String one, String other) {
        parted.add(Set.of(one, other));
    }

    /** Drops all between the two sides, and tells neither. */
    void blackHole(Set<String> some, Set<String> others) {
        some.forEach(one -> others.stream().filter(other -> !other.equals(one)).forEach(other -> part(one, other)));
        links.stream()
                .filter(link -> link.capabilities() != LOCAL
                        && link.isUp()
                        && some.contains(link.host)
                        && others.contains(link.remote()))
                .forEach(SimulatedLink::blackHole);
    }

    /** Holds up what one sends the other for a while. */
    void delay(String from, String to, Duration time) {
        links.stream()
                .filter(link -> link.host.equals(from) && link.remote().equals(to))
                .forEach(link -> link.delayedUntilNs = clock.nanoTime() + time.toNanos());
    }

    /** Lets go of closed links, which keep their brokers in memory. */
    void forgetClosedLinks() {
        links.removeIf(link -> !link.isUp());
        lookUps.clear();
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
        private final List<SimulatedLink> noted = new ArrayList<>();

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
        public void lookUp(FabricUrl url, FabricListener listener) {
            lookUps.add(listener);
        }

        @Override
        public int poll(long nowNs) {
            List<SimulatedLink> due = own.size() > MOST_TO_POLL_ALL ? noted : own;
            int work = 0;
            for (int i = 0; i < due.size(); i++) {
                work += due.get(i).poll();
            }
            if (due.stream().anyMatch(SimulatedLink::isClosed)) {
                own.stream().filter(SimulatedLink::isClosed).forEach(SimulatedLink::forgetOwner);
                own.removeIf(SimulatedLink::isClosed);
            }
            noted.removeIf(link -> {
                link.isNoted = link.hasNews();
                return !link.isNoted;
            });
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
            own.forEach(SimulatedLink::forgetOwner);
        }

        private SimulatedLink newLink(String remote) {
            var link = new SimulatedLink(host, remote, kind, random, clock);
            link.commons = kind == LOCAL ? commonsOn(host) : null;
            link.onNews = () -> {
                if (!link.isNoted) {
                    link.isNoted = true;
                    noted.add(link);
                }
            };
            link.onNews.run();
            own.add(link);
            links.add(link);
            return link;
        }
    }
}
