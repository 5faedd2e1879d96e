package dev.weft.fabric.openmx.internal.socket;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.Text;

/** Opens sockets, and explains why that cannot be done. */
final class Sockets {
    static final int AF_UNIX = 1;
    static final int AF_PACKET = 17;
    static final int SOCK_RAW = 3;

    private static final int SOCK_DGRAM = 2;
    private static final int SO_SNDBUF = 7;
    private static final int SEND_BUFFER_BYTES = 2 * 1024 * 1024;

    private Sockets() {}

    static Libc loadLibc() {
        requirePlatform(System.getProperty("os.name", ""), System.getProperty("os.arch", ""));
        try {
            return new Libc();
        } catch (ExceptionInInitializerError | NoClassDefFoundError e) {
            throw new FabricException(
                    "This JVM does not let Open-MX call the C library. Start it with"
                            + " --enable-native-access=ALL-UNNAMED",
                    e);
        }
    }

    static void requirePlatform(String system, String architecture) {
        if (!system.equals("Linux") || !(architecture.contains("64") || architecture.equals("s390x"))) {
            throw new FabricException("Open-MX needs 64-bit Linux, and this is "
                    + Text.printable(system + " on " + architecture) + ". Use a tcp:// URL instead.");
        }
    }

    static int openUnix(Libc libc, String interfaceName) {
        return open(libc, AF_UNIX, SOCK_DGRAM, interfaceName);
    }

    /** It receives nothing until it is bound. */
    static int openPacket(Libc libc, String interfaceName) {
        return open(libc, AF_PACKET, SOCK_RAW, interfaceName);
    }

    /** The kernel cuts it down to net.core.wmem_max. */
    static void enlargeSendBuffer(Libc libc, int fd) {
        libc.setsockopt(fd, Libc.SOL_SOCKET, SO_SNDBUF, SEND_BUFFER_BYTES);
    }

    /** Describes the call that has just failed, when nothing more specific can be said. */
    static FabricException failure(Libc libc, String action, String interfaceName) {
        return new FabricException("Cannot " + action + " " + Text.quoted(interfaceName) + ": " + libc.errorText()
                + ". Check the limits on open files and memory (ulimit -a), or use tcp://.");
    }

    private static int open(Libc libc, int domain, int type, String interfaceName) {
        int fd = libc.socket(domain, type);
        if (fd >= 0) {
            return fd;
        }
        throw switch (libc.errno()) {
            case Libc.EPERM, Libc.EACCES ->
                new FabricException("Open-MX on " + Text.quoted(interfaceName)
                        + " needs CAP_NET_RAW, which this process lacks. Grant it (systemd:"
                        + " AmbientCapabilities=CAP_NET_RAW; Docker: --cap-add NET_RAW), or use tcp://.");
            case Libc.EAFNOSUPPORT ->
                new FabricException("This kernel or sandbox has no packet sockets, which Open-MX needs."
                        + " Allow AF_PACKET and AF_UNIX, or use tcp://.");
            default -> failure(libc, "open a socket on", interfaceName);
        };
    }
}
