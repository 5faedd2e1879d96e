package dev.weft.streams.cluster;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a member listens: on {@link ClusterSettings#PORTS} ports, of which this is the first. */
record Endpoint(String host, int port) {
    private static final Pattern FORM = Pattern.compile("([\\w.-]{1,253}|\\[[0-9a-fA-F:]{2,39}]):(\\d{1,5})");
    private static final int HIGHEST_PORT = 65_536 - ClusterSettings.PORTS;

    static List<Endpoint> parseAll(List<String> members) {
        List<Endpoint> all = new ArrayList<>();
        for (String member : members) {
            Matcher parts = FORM.matcher(member);
            int port = parts.matches() ? Integer.parseInt(parts.group(2)) : 0;
            if (port < 1 || port > HIGHEST_PORT) {
                throw new IllegalArgumentException("Write the storage broker '" + Faults.printable(member)
                        + "' as HOST:PORT, with a port from 1 to " + HIGHEST_PORT + ".");
            }
            var next = new Endpoint(parts.group(1), port);
            for (Endpoint other : all) {
                if (other.host.equals(next.host) && Math.abs(other.port - port) < ClusterSettings.PORTS) {
                    throw new IllegalArgumentException("The storage brokers " + other + " and " + next
                            + " overlap. Leave each " + ClusterSettings.PORTS + " ports in a row.");
                }
            }
            all.add(next);
        }
        return List.copyOf(all);
    }

    /** For elections, and for what one archive asks of another. */
    String control() {
        return host + ":" + (port + 1);
    }

    String liveLog() {
        return host + ":" + (port + 2);
    }

    String catchUp() {
        return host + ":" + (port + 3);
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
