package dev.weft.system.lab;

import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One host's link to a bridge. */
public final class Cable {
    private final Host host;
    private final String device;
    private final Host bridgeHost;
    private final String bridge;
    private final String port;

    /** The ways in which a link fails. */
    public enum Fault {
        /** The host's own interface is set down. */
        INTERFACE_DOWN,
        /** The far end is set down, so the host loses its carrier. */
        NO_CARRIER,
        /** Frames vanish, and nothing tells the host. */
        SILENCE
    }

    Cable(Host host, String device, Host bridgeHost, String bridge, String port) {
        this.host = host;
        this.device = device;
        this.bridgeHost = bridgeHost;
        this.bridge = bridge;
        this.port = port;
    }

    /** Gives the host's end an IP address in a network of 256. */
    public void address(String address) {
        if (address.contains(":")) {
            host.run("sh", "-c", "echo 0 > /proc/sys/net/ipv6/conf/" + device + "/disable_ipv6");
            host.run("ip", "address", "add", address + "/64", "dev", device, "nodad");
        } else {
            host.run("ip", "address", "add", address + "/24", "dev", device);
        }
    }

    /**
     * Makes it 192.0.2.{@code number}, and tells it the MAC of every address that is given like this. All namespaces share the kernel's 1,024
     * learnt neighbours, which 33 hosts would use up.
     */
    public void addressWithoutArp(int number) {
        address("192.0.2." + number);
        host.run("ip", "link", "set", device, "address", "02:00:00:00:00:%02x".formatted(number));
        String neighbours = IntStream.range(1, 255)
                .mapToObj(each ->
                        "neighbour add 192.0.2.%d lladdr 02:00:00:00:00:%1$02x dev %2$s".formatted(each, device))
                .collect(Collectors.joining("\n"));
        host.run("sh", "-c", "echo \"$0\" | ip -batch -", neighbours);
    }

    public void cut(Fault fault) {
        switch (fault) {
            case INTERFACE_DOWN -> host.run("ip", "link", "set", device, "down");
            case NO_CARRIER -> bridgeHost.run("ip", "link", "set", port, "down");
            case SILENCE -> bridgeHost.run("ip", "link", "set", port, "nomaster");
        }
    }

    /** Limits each direction to a rate, with a queue of 20 ms. */
    public void limit(int megabitsPerSecond) {
        String tbf = "tc qdisc replace dev %s root tbf rate " + megabitsPerSecond + "mbit burst 64kb latency 20ms";
        host.run(tbf.formatted(device).split(" "));
        bridgeHost.run(tbf.formatted(port).split(" "));
    }

    /** Undoes any fault. */
    public void mend() {
        host.run("ip", "link", "set", device, "up");
        bridgeHost.run("ip", "link", "set", port, "up", "master", bridge);
    }
}
