package dev.weft.cli.doctor;

/** The limit on open files, and the capability that Open-MX needs. */
final class PrivilegesCheck {
    static final String OPEN_FILES = "open-files";
    static final String NET_RAW = "cap-net-raw";

    /** A client on the network takes one descriptor. A local one takes two more, and there can be only so many. */
    private static final int MAX_LOCAL_CLIENTS = 1024;

    /** For jars, listeners, peers and HTTP. */
    private static final int OTHER_FILES = 256;

    private PrivilegesCheck() {}

    static Finding openFiles(Privileges process, long maxClients, Account user) {
        long needed = maxClients + 2 * Math.min(maxClients, MAX_LOCAL_CLIENTS) + OTHER_FILES;
        String detail = "%s may open %d files, and %s take up to %d."
                .formatted(process.holder(), process.openFiles(), Words.count(maxClients, "client"), needed);
        if (process.openFiles() >= needed) {
            return Finding.ok(OPEN_FILES, detail);
        }
        String fix = "Raise the limit (systemd: LimitNOFILE=%d; Docker: --ulimit nofile=%1$d). For %s:"
                .formatted(needed, process.areABrokers() ? "the running broker" : "this shell");
        String pid = process.areABrokers() ? Long.toString(process.brokerPid()) : "$$";
        return Finding.warning(OPEN_FILES, detail, fix).by(user.asRoot("prlimit --pid " + pid + " --nofile=" + needed));
    }

    static Finding netRaw(Privileges process, Account user) {
        if (process.netRaw()) {
            return Finding.ok(NET_RAW, process.holder() + " has CAP_NET_RAW.");
        }
        String detail = process.holder() + " lacks CAP_NET_RAW, which Open-MX needs.";
        if (!process.mayGainNetRaw()) {
            return Finding.failure(
                    NET_RAW,
                    detail,
                    "Allow it from outside. Docker: --cap-add NET_RAW. Kubernetes: securityContext.capabilities.add:"
                            + " [NET_RAW]. systemd: CapabilityBoundingSet=CAP_NET_RAW and AmbientCapabilities=CAP_NET_RAW.");
        }
        String fix = "Grant it (systemd: AmbientCapabilities=CAP_NET_RAW)";
        if (process.areABrokers() || user.uid() == 0) {
            return Finding.failure(NET_RAW, detail, fix + ", and start the broker again.");
        }
        return Finding.failure(NET_RAW, detail, fix + ", or start the broker from a shell that has it:")
                .by(user.asRoot("setpriv --reuid=%d --regid=%d %s --inh-caps=+net_raw --ambient-caps=+net_raw bash"
                        .formatted(user.uid(), user.gid(), user.hasName() ? "--init-groups" : "--clear-groups")));
    }
}
