package dev.weft.harness.process;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * A network namespace, with its loopback up and no other link. It lies in a user namespace, so that making it needs no
 * privilege, and shares this machine's files. It has no name and lasts only as long as its group or a process in it, so
 * that even a crash leaves nothing to remove.
 */
public final class Namespace {
    private static final Duration START_LIMIT = Duration.ofMinutes(2);

    /** IPv6 is turned off first where that is allowed, or it would give links addresses and send frames. */
    private static final List<String> HOLD = List.of(
            "/bin/sh",
            "-c",
            "echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6; echo '" + WorkerProcess.ANSWER + "'; read -r line");

    private final ProcessGroup group;
    private final long pid;
    private final List<String> launcher;

    private Namespace(ProcessGroup group, List<String> unshare) {
        this.group = group;
        String nsenter = Program.find("nsenter", "util-linux");
        try {
            WorkerProcess holder = group.startWorker("unshare", Command.of(unshare, HOLD), line -> {});
            holder.await(START_LIMIT);
            pid = holder.process().pid();
        } catch (HarnessException e) {
            throw unavailable(e);
        }
        launcher = List.of(nsenter, "--target", Long.toString(pid), "--user", "--net", "--preserve-credentials", "--");
        ip("link", "set", "lo", "up");
    }

    /** In a user namespace of its own. Throws {@link HarnessException}, with the remedy, where that cannot be done. */
    public static Namespace create(ProcessGroup group) {
        return new Namespace(
                group, List.of(Program.find("unshare", "util-linux"), "--user", "--map-root-user", "--net"));
    }

    /** Another in the same user namespace, so that a link can join the two. */
    public Namespace sibling() {
        return new Namespace(group, enter(List.of(Program.find("unshare", "util-linux"), "--net")));
    }

    /** Of the process that holds it, by which {@code ip} and {@code /proc} know it. */
    public long pid() {
        return pid;
    }

    /** The words that run a command in it, with CAP_NET_RAW there. */
    public List<String> launcher() {
        return launcher;
    }

    List<String> enter(List<String> command) {
        return Stream.concat(launcher.stream(), command.stream()).toList();
    }

    void ip(String... arguments) {
        try {
            Program.run(enter(Stream.concat(Stream.of(Program.find("ip", "iproute2")), Stream.of(arguments))
                    .toList()));
        } catch (IOException e) {
            throw unavailable(e);
        }
    }

    private static HarnessException unavailable(Exception cause) {
        return new HarnessException(
                "Network namespaces cannot be set up here (" + cause.getMessage()
                        + "). Allow unprivileged user namespaces (sysctl user.max_user_namespaces, on Ubuntu also"
                        + " kernel.apparmor_restrict_unprivileged_userns=0), or run outside the container.",
                cause);
    }
}
