package dev.weft.fabric.openmx.internal.socket;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.Text;
import dev.weft.fabric.openmx.internal.engine.FrameSink;
import dev.weft.fabric.openmx.internal.wire.Packet;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import org.agrona.CloseHelper;

/** Sends and receives the Open-MX frames of one interface. One thread at a time uses it. */
public final class PacketSocket implements AutoCloseable {
    private static final int AF_UNIX = 1;
    private static final int AF_PACKET = 17;
    private static final int SOCK_STREAM = 1;
    private static final int SOCK_RAW = 3;
    private static final int SO_SNDBUF = 7;
    private static final int SOCKADDR_LL_LENGTH = 20;

    /** The kernel cuts this down to net.core.wmem_max. */
    private static final int SEND_BUFFER_BYTES = 2 * 1024 * 1024;

    /** The newest first. */
    private final ArrayDeque<AutoCloseable> resources = new ArrayDeque<>();

    private final Nic nic;
    private final ReceiveRing ring;
    private final SendBatch batch;
    private final Waker waker;

    /**
     * Opens an interface, which may be down for now.
     *
     * @param endpoint the endpoint number to reserve against other processes
     * @param wake called from another thread, after {@link #prepareToSleep}
     * @throws FabricException if it cannot be done
     */
    public PacketSocket(String interfaceName, int endpoint, int ringFrames, Runnable wake) {
        requirePlatform(System.getProperty("os.name", ""), System.getProperty("os.arch", ""));
        var libc = loadLibc();
        try {
            int lock = open(libc, AF_UNIX, SOCK_STREAM, interfaceName);
            nic = Nic.find(libc, lock, interfaceName);
            int fd = open(libc, AF_PACKET, SOCK_RAW, interfaceName);
            reserve(libc, lock, nic, endpoint);
            libc.setsockopt(fd, Libc.SOL_SOCKET, SO_SNDBUF, SEND_BUFFER_BYTES);
            ring = new ReceiveRing(libc, fd, nic, ringFrames);
            resources.push(ring::unmap);
            bind(libc, fd, nic);
            batch = new SendBatch(libc, fd, nic);
            waker = new Waker(libc, fd, interfaceName, wake);
            resources.push(waker);
        } catch (RuntimeException e) {
            CloseHelper.quietCloseAll(resources);
            throw e;
        }
    }

    public Nic nic() {
        return nic;
    }

    public ReceiveRing ring() {
        return ring;
    }

    public FrameSink sink() {
        return batch;
    }

    /** Arranges for one wake-up when a frame is in the ring, or when frames that had to wait can leave. */
    public void prepareToSleep() {
        waker.arm(batch.isBlocked());
    }

    public void onAwake() {
        waker.disarm();
    }

    @Override
    public void close() {
        CloseHelper.closeAll(resources);
        resources.clear();
    }

    static void requirePlatform(String system, String architecture) {
        if (!system.equals("Linux") || !(architecture.contains("64") || architecture.equals("s390x"))) {
            throw new FabricException("Open-MX needs 64-bit Linux, and this is "
                    + Text.printable(system + " on " + architecture) + ". Use a tcp:// URL instead.");
        }
    }

    /** Describes the call that has just failed, when nothing more specific can be said. */
    static FabricException failure(Libc libc, String action, String interfaceName) {
        return new FabricException("Cannot " + action + " " + Text.quoted(interfaceName) + ": " + libc.errorText()
                + ". Check the limits on open files and memory (ulimit -a), or use tcp://.");
    }

    private static Libc loadLibc() {
        try {
            return new Libc();
        } catch (ExceptionInInitializerError | NoClassDefFoundError e) {
            throw new FabricException(
                    "This JVM does not let Open-MX call the C library. Start it with"
                            + " --enable-native-access=ALL-UNNAMED",
                    e);
        }
    }

    private int open(Libc libc, int domain, int type, String interfaceName) {
        int fd = libc.socket(domain, type);
        if (fd >= 0) {
            resources.push(() -> Libc.close(fd));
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

    /** An abstract socket name belongs to the network namespace, as interfaces do, and is freed when its owner dies. */
    private static void reserve(Libc libc, int lock, Nic nic, int endpoint) {
        byte[] name = ("\0weft-omx-" + nic.index() + "-" + endpoint).getBytes(StandardCharsets.US_ASCII);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment address = arena.allocate((long) Short.BYTES + name.length, Short.BYTES);
            address.set(JAVA_SHORT, 0, (short) AF_UNIX);
            address.asSlice(Short.BYTES).copyFrom(MemorySegment.ofArray(name));
            if (libc.bind(lock, address) < 0) {
                throw libc.errno() == Libc.EADDRINUSE
                        ? new FabricException("Another Weft broker already uses Open-MX on " + Text.quoted(nic.name())
                                + ". Stop it, or name another interface.")
                        : failure(libc, "reserve", nic.name());
            }
        }
    }

    /** The socket gets its EtherType only here, so nothing reaches it before the ring, or from other interfaces. */
    private static void bind(Libc libc, int fd, Nic nic) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment address = arena.allocate(SOCKADDR_LL_LENGTH, Integer.BYTES);
            address.set(JAVA_SHORT, 0, (short) AF_PACKET);
            address.set(JAVA_SHORT.withOrder(ByteOrder.BIG_ENDIAN), 2, (short) Packet.ETHER_TYPE);
            address.set(JAVA_INT, 4, nic.index());
            if (libc.bind(fd, address) < 0) {
                throw failure(libc, "bind to", nic.name());
            }
        }
    }
}
