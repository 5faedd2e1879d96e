package dev.weft.fabric.openmx.internal.engine;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** An entry of the peer table: one interface. Each Weft process on it answers with a name of its own. */
public final class KnownPeer {
    private static final int MAX_NAMES = 32;

    final long mac;
    final Set<String> names = new LinkedHashSet<>();
    final SortedMap<Integer, Broker> brokers = new TreeMap<>();
    boolean announced;
    int serial;
    long heardNs;

    /** Whether the names are from after its last restart. */
    boolean named;

    int queriesLeft;

    /** A Weft broker on the interface. */
    public static final class Broker {
        final int endpoint;
        final int incarnation;
        String name = "";
        long heardNs;

        Broker(int endpoint, int incarnation) {
            this.endpoint = endpoint;
            this.incarnation = incarnation;
        }

        public int endpoint() {
            return endpoint;
        }

        /** Empty until it has answered. */
        public String name() {
            return name;
        }

        public long heardNs() {
            return heardNs;
        }
    }

    KnownPeer(long mac) {
        this.mac = mac;
    }

    public long mac() {
        return mac;
    }

    public long heardNs() {
        return heardNs;
    }

    public List<String> names() {
        return List.copyOf(names);
    }

    /** From the highest endpoint down, which is the order in which they started. */
    public List<Broker> brokers() {
        return new ArrayList<>(brokers.values()).reversed();
    }

    void onName(String name, int brokerEndpoint) {
        if (!named) {
            names.clear();
            named = true;
        }
        if (names.size() < MAX_NAMES) {
            names.add(name);
        }
        Broker broker = brokers.get(brokerEndpoint);
        if (broker != null) {
            broker.name = name;
        }
    }
}
