package dev.weft.cli.hosts;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Two network namespaces joined by a veth pair that has no IP address and carries no IPv6. They lie in a user namespace,
 * so that making them needs no privilege, and they share this machine's files. They have no names and last only as long
 * as this JVM or a process in them, so that even a crash leaves nothing to remove.
 */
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

    /** The hosts cannot be made here. The message is one line: the cause, then the remedy. */
    public static final class UnavailableException extends Exception {
        private static final long serialVersionUID = 1L;

        UnavailableException(String message) {
            super(message);
        }
    }

    /** Keeps a namespace alive until its standard input closes, after telling that the namespace is there. */
    private static final List<String> HOLD = List.of("/bin/sh", "-c", "echo holding; read -r line");

    private final String ip;
    private final String nsenter;
    private final List<Process> holders = new ArrayList<>();

    private TwoHosts(String ip, String nsenter) {
        this.ip = ip;
        this.nsenter = nsenter;
    }

    /** Makes the hosts, with the link and their loopback interfaces up. */
    public static TwoHosts create(int mtu) throws UnavailableException {
        String unshare = find("unshare", "util-linux");
        var hosts = new TwoHosts(find("ip", "iproute2"), find("nsenter", "util-linux"));
        try {
            hosts.hold(List.of(unshare, "--user", "--map-root-user", "--net"));
            hosts.hold(hosts.on(Host.A, List.of(unshare, "--net")));
            hosts.join(mtu);
            return hosts;
        } catch (IOException e) {
            hosts.close();
            throw new UnavailableException("Network namespaces cannot be set up here (" + e.getMessage()
                    + "). Allow unprivileged user namespaces (sysctl user.max_user_namespaces, on Ubuntu also"
                    + " kernel.apparmor_restrict_unprivileged_userns=0), or run outside the container.");
        }
    }

    /** The command line that runs a command on a host, with CAP_NET_RAW there. The process started is the command's. */
    public List<String> on(Host host, List<String> command) {
        return concat(
                List.of(nsenter, "--target", pid(host), "--user", "--net", "--preserve-credentials", "--"), command);
    }

    /** Gives each end of the link its {@linkplain Host#address IPv4 address}. */
    public void assignAddresses() throws IOException {
        for (Host host : Host.values()) {
            run(host, ip, "address", "add", host.address() + "/24", "dev", INTERFACE);
        }
    }

    /** Processes that were started on the hosts are their starter's to end. */
    @Override
    public void close() {
        holders.forEach(holder -> holder.destroyForcibly().onExit().join());
    }

    private void hold(List<String> prefix) throws IOException {
        Process holder = new ProcessBuilder(concat(prefix, HOLD))
                .redirectErrorStream(true)
                .start();
        holders.add(holder);
        String answer = holder.inputReader(UTF_8).readLine();
        if (!"holding".equals(answer)) {
            throw new IOException(Objects.requireNonNullElse(answer, "unshare ended without a word"));
        }
    }

    private void join(int mtu) throws IOException {
        run(Host.A, ip, "link", "add", INTERFACE, "type", "veth", "peer", "name", INTERFACE, "netns", pid(Host.B));
        String noIpv6 = "/proc/sys/net/ipv6/conf/" + INTERFACE + "/disable_ipv6";
        for (Host host : Host.values()) {
            // Where the switch is read-only, as in containers, an interface without an address stays as silent.
            run(
                    host,
                    "/bin/sh",
                    "-c",
                    "[ ! -e \"$2\" ] || echo 1 >\"$2\" || \"$0\" link set \"$1\" addrgenmode none",
                    ip,
                    INTERFACE,
                    noIpv6);
            run(host, ip, "link", "set", INTERFACE, "mtu", Integer.toString(mtu), "up");
            run(host, ip, "link", "set", "lo", "up");
        }
    }

    /** Runs a program on a host to its end, and returns its output. */
    public String run(Host host, String... command) throws IOException {
        return Program.run(on(host, List.of(command)));
    }

    private String pid(Host host) {
        return Long.toString(holders.get(host == Host.A ? 0 : 1).pid());
    }

    /** Looks in the sbin directories too, which hold ip and are often not on an ordinary user's PATH. */
    private static String find(String program, String packageName) throws UnavailableException {
        String path = Objects.requireNonNullElse(System.getenv("PATH"), "");
        return Stream.concat(Stream.of(path.split(File.pathSeparator)), Stream.of("/usr/sbin", "/sbin"))
                .filter(directory -> !directory.isEmpty())
                .map(directory -> Path.of(directory, program))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> new UnavailableException(
                        "The program '" + program + "' was not found. Install " + packageName + " (Linux only)."))
                .toString();
    }

    private static List<String> concat(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
