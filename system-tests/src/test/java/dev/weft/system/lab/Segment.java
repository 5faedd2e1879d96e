package dev.weft.system.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.harness.process.Namespace;
import dev.weft.harness.process.ProcessGroup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A bridge and the hosts plugged into it, each a network namespace inside one user namespace. Nothing here reaches the
 * machine's own interfaces. A host has a loopback and {@link #INTERFACE}, at MTU 1500 and with no IP address.
 */
public final class Segment {
    /** Every host's interface on the segment. */
    public static final String INTERFACE = "weft0";

    /** A host's interface on the second bridge, if it has one. */
    public static final String SECOND_INTERFACE = "weft1";

    private final Lab lab;
    private final Namespace holder;
    private final Host bridge;
    private final List<Host> hosts = new ArrayList<>();
    private final Map<Host, Namespace> namespaces = new HashMap<>();
    private final AtomicInteger hindrances = new AtomicInteger();

    /** What an nftables counter has seen. */
    public record Traffic(long frames, long bytes) {}

    Segment(Lab lab, ProcessGroup processes) {
        List.of("unshare", "nsenter", "ip").forEach(Prerequisites::requireProgram);
        this.lab = lab;
        Child probe = lab.start("probe", List.of("unshare", "-Urn"), List.of("true"), Map.of());
        Prerequisites.require(probe.awaitExit() == 0, "user namespaces are not allowed: " + probe.errors());
        holder = Namespace.create(processes);
        bridge = lab.host("bridge", holder.launcher());
        addBridge("br0");
    }

    /** Plugs in a new host. */
    public Host host(String name) {
        Namespace namespace = holder.sibling();
        Host host = lab.host(name, namespace.launcher());
        namespaces.put(host, namespace);
        plug(host, INTERFACE, "br0", port(host));
        hosts.add(host);
        return host;
    }

    /** The link of a host's {@link #INTERFACE}. */
    public Cable cable(Host host) {
        return new Cable(host, INTERFACE, bridge, "br0", port(host));
    }

    /** Plugs every host into a second bridge as well, and returns their links to it in the order of the hosts. */
    public List<Cable> addSecondBridge() {
        addBridge("br1");
        return hosts.stream()
                .map(host -> plug(host, SECOND_INTERFACE, "br1", port(host) + "-1"))
                .toList();
    }

    /** Starts a broker with Open-MX on every host, with no peer list, and waits until all know each other. */
    public List<Child> startBrokers(String... options) {
        String[] all = Host.join(List.of("--interface", INTERFACE, "--insecure"), options)
                .toArray(String[]::new);
        return awaitMesh(hosts.stream().map(host -> host.broker(all)).toList());
    }

    /** Gives every host an IP address and a broker that reaches the earlier ones by TCP. */
    public List<Child> startTcpBrokers() {
        return startBrokersAt("tcp://%s:7400");
    }

    /** Likewise, at a URL with a place for the address. */
    public List<Child> startBrokersAt(String form) {
        List<String> peers = new ArrayList<>();
        List<Child> brokers = new ArrayList<>();
        for (Host host : hosts) {
            String address = "192.0.2." + (brokers.size() + 1);
            String url = form.formatted(address);
            host.run("ip", "address", "add", address + "/24", "dev", INTERFACE);
            brokers.add(
                    host.broker(Host.join(peers, "--insecure", "--listen", url).toArray(String[]::new)));
            peers.addAll(List.of("--peer", url));
        }
        return awaitMesh(brokers);
    }

    /** Counts every frame that a host sends from now on, under the name given. */
    public void count(String counter, Host from) {
        addRule(counter, from, "counter name " + counter);
    }

    /** Counts those of its frames that match an nftables expression. */
    public void count(String counter, Host from, String match) {
        addRule(counter, from, match + " counter name " + counter);
    }

    /** Drops a share of the frames that a host sends from now on, and counts those under the name given. */
    public void drop(String counter, Host from, int percent) {
        addRule(counter, from, "numgen random mod 100 < " + percent + " counter name " + counter + " drop");
    }

    /** Drops a share of the frames between some hosts and others, both ways and on both bridges, until the result is run. */
    public Runnable hinder(List<Host> some, List<Host> others, int percent) {
        Prerequisites.requireProgram("nft");
        String table = "bridge hindrance" + hindrances.incrementAndGet();
        bridge.run("nft", """
                add table %1$s
                add chain %1$s frames { type filter hook forward priority 0; }
                add rule %1$s frames iifname %2$s oifname %3$s numgen random mod 100 <= %4$d drop
                add rule %1$s frames iifname %3$s oifname %2$s numgen random mod 100 <= %4$d drop
                """.formatted(table, ports(some), ports(others), percent - 1));
        return () -> bridge.run("nft", "delete table " + table);
    }

    public Traffic counted(String counter) {
        String listing = bridge.run("nft", "list counter bridge weft " + counter);
        var matcher = Pattern.compile("packets (\\d+) bytes (\\d+)").matcher(listing);
        assertThat(matcher.find()).as(listing).isTrue();
        return new Traffic(Long.parseLong(matcher.group(1)), Long.parseLong(matcher.group(2)));
    }

    /** All that a host has sent on its {@link #INTERFACE}, by the kernel's count. Reading it starts no process. */
    public Traffic sent(Host host) throws IOException {
        String table = Files.readString(
                Path.of("/proc/" + Objects.requireNonNull(namespaces.get(host)).pid() + "/net/dev"));
        String[] columns = table.substring(table.indexOf(INTERFACE + ":") + INTERFACE.length() + 1)
                .strip()
                .split("\\s+");
        return new Traffic(Long.parseLong(columns[9]), Long.parseLong(columns[8]));
    }

    /** Starts a {@link Capture} of both directions of a host's link, which may look for one text. */
    public Child capture(Host host, String... text) {
        List<String> command = List.of(
                Host.JDK.resolve("bin/java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:+UseSerialGC",
                "-cp",
                Lab.ROOT.resolve("system-tests/target/test-classes").toString(),
                Capture.class.getName(),
                bridge.run("ip", "-o", "link", "show", port(host)).split(":")[0]);
        return bridge.start("capture", Host.join(command, text)).awaitLog("capturing");
    }

    private void addBridge(String name) {
        bridge.run("ip", "link", "add", name, "up", "type", "bridge", "mcast_snooping", "0");
    }

    private Cable plug(Host host, String device, String bridgeName, String port) {
        String link = "ip link add %s up master %s type veth peer name %s netns %d";
        long namespace = Objects.requireNonNull(namespaces.get(host)).pid();
        bridge.run(link.formatted(port, bridgeName, device, namespace).split(" "));
        host.run("ip", "link", "set", device, "up");
        Wait.patiently("the link of " + host.name())
                .until(() -> bridge.run("ip", "-d", "link", "show", port).contains("state forwarding"));
        assertThat(host.run("ip", "address", "show", device)).doesNotContain("inet");
        return new Cable(host, device, bridge, bridgeName, port);
    }

    private List<Child> awaitMesh(List<Child> brokers) {
        brokers.forEach(broker -> broker.awaitLog("ready"));
        for (Host host : hosts) {
            host.awaitPeers(hosts.stream().filter(other -> other != host).toList());
        }
        return brokers;
    }

    private void addRule(String counter, Host from, String action) {
        Prerequisites.requireProgram("nft");
        bridge.run("nft", """
                add table bridge weft
                add chain bridge weft frames { type filter hook prerouting priority 0; }
                add counter bridge weft %s
                add rule bridge weft frames iifname "%s" %s
                """.formatted(counter, port(from), action));
    }

    private static String ports(List<Host> hosts) {
        return hosts.stream()
                .map(host -> "\"%1$s\", \"%1$s-1\"".formatted(port(host)))
                .collect(Collectors.joining(", ", "{ ", " }"));
    }

    private static String port(Host host) {
        return "to-" + host.name();
    }
}
