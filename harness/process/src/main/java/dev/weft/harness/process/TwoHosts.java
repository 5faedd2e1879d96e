package dev.weft.harness.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Two {@link Namespace}s joined by a veth pair that has no IP address and carries no IPv6. */
public final class TwoHosts implements AutoCloseable {
    /** The name of the link on either host. */
    public static final String INTERFACE = "weft0";

    /** One of the two. */
    public enum Host {
        A,
        B;

        /** What {@link TwoHosts#assignAddresses} gives it. */
        public String address() {
            return this == A ? "192.0.2.1" : "192.0.2.2";
        }
    }

    private final ProcessGroup holders;
    private final Namespace a;
    private final Namespace b;

    private TwoHosts(ProcessGroup holders, int mtu) {
        this.holders = holders;
        a = Namespace.create(holders);
        b = a.sibling();
        a.ip("link", "add", INTERFACE, "type", "veth", "peer", "name", INTERFACE, "netns", Long.toString(b.pid()));
        for (Namespace host : List.of(a, b)) {
            if (Files.exists(Path.of("/proc/sys/net/ipv6"))) {
                // Where IPv6 cannot be turned off, as in containers, an interface without an address stays as silent.
                host.ip("link", "set", INTERFACE, "addrgenmode", "none");
            }
            host.ip("link", "set", INTERFACE, "mtu", Integer.toString(mtu), "up");
        }
    }

    /** Makes the hosts, with the link up. Throws {@link HarnessException}, with the remedy, where that cannot be done. */
    public static TwoHosts create(int mtu) {
        var holders = new ProcessGroup("hosts");
        try {
            return new TwoHosts(holders, mtu);
        } catch (HarnessException e) {
            holders.kill();
            throw e;
        }
    }

    /** The command line that runs a command on a host, with CAP_NET_RAW there. The process started is the command's. */
    public List<String> on(Host host, List<String> command) {
        return namespace(host).enter(command);
    }

    /** Gives each end of the link its {@linkplain Host#address IPv4 address}. */
    public void assignAddresses() {
        for (Host host : Host.values()) {
            namespace(host).ip("address", "add", host.address() + "/24", "dev", INTERFACE);
        }
    }

    /** Runs a program on a host to its end, and returns its output. */
    public String run(Host host, String... command) throws IOException {
        return Program.run(on(host, List.of(command)));
    }

    /** Processes that were started on the hosts are their starter's to end. */
    @Override
    public void close() {
        holders.kill();
    }

    private Namespace namespace(Host host) {
        return host == Host.A ? a : b;
    }
}
