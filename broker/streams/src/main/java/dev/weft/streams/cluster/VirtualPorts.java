package dev.weft.streams.cluster;

import io.aeron.driver.media.UdpChannelTransport;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.agrona.BufferUtil;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Stands in for UDP in one media driver. Aeron knows member {@code N} as {@code 127.0.0.N+1}, and what it sends there goes by the
 * {@link Transport}. The ports are only names, which no socket has. The thread that runs the driver uses it.
 */
final class VirtualPorts {
    /** Takes a packet, which lies at the start of {@link #frame}. */
    interface Listener {
        void onPacket(int length, InetSocketAddress source);
    }

    private static final int CONTROL = 1;
    private static final int LIVE_LOG = 2;
    private static final int CATCH_UP = 3;
    private static final int FIRST_FREE = 1024;
    private static final int MAX_AT_ONCE = 16;

    /** Aeron's flyweights read from the start of an aligned buffer. */
    final UnsafeBuffer frame = new UnsafeBuffer(BufferUtil.allocateDirectAligned(1 << 16, 64));

    private final Transport transport;
    private final InetSocketAddress[] hosts;
    private final Int2ObjectHashMap<Binding> bindings = new Int2ObjectHashMap<>();

    private record Binding(UdpChannelTransport owner, Listener listener) {}

    VirtualPorts(Transport transport, int members) {
        this.transport = transport;
        hosts = IntStream.range(0, members)
                .mapToObj(member -> new InetSocketAddress(hostOf(member), 0))
                .toArray(InetSocketAddress[]::new);
    }

    /** For elections, and for what one archive asks of another. */
    static String control(int member) {
        return hostOf(member) + ":" + CONTROL;
    }

    static String liveLog(int member) {
        return hostOf(member) + ":" + LIVE_LOG;
    }

    static String catchUp(int member) {
        return hostOf(member) + ":" + CATCH_UP;
    }

    int members() {
        return hosts.length;
    }

    int free() {
        int port;
        do {
            port = ThreadLocalRandom.current().nextInt(FIRST_FREE, 1 << 16);
        } while (bindings.containsKey(port));
        return port;
    }

    void bind(int port, UdpChannelTransport owner, Listener listener) {
        bindings.put(port, new Binding(owner, listener));
    }

    /** Unless a later channel has taken the port over. */
    void unbind(int port, UdpChannelTransport owner) {
        Binding binding = bindings.get(port);
        if (binding != null && binding.owner.equals(owner)) {
            bindings.remove(port);
        }
    }

    void send(int sourcePort, InetSocketAddress target, ByteBuffer packet) {
        transport.send(target.getAddress().getAddress()[3] - 1, sourcePort, target.getPort(), packet);
    }

    void flush() {
        transport.flush();
    }

    /** Hands the driver some of the packets that have come. */
    int poll() {
        for (int count = 0; count < MAX_AT_ONCE; count++) {
            Transport.Packet packet = transport.pollFrame();
            if (packet == null) {
                return count;
            }
            Binding binding = bindings.get(packet.targetPort());
            if (binding != null) {
                int length = packet.body().remaining();
                frame.putBytes(0, packet.body(), 0, length);
                binding.listener.onPacket(
                        length, new InetSocketAddress(hosts[packet.sender()].getAddress(), packet.sourcePort()));
            }
        }
        return MAX_AT_ONCE;
    }

    private static String hostOf(int member) {
        return "127.0.0." + (member + 1);
    }
}
