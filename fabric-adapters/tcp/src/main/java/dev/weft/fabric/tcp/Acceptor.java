package dev.weft.fabric.tcp;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricListener;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Internal;
import dev.weft.fabric.Poller;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** One listening socket. */
@Internal
public final class Acceptor implements AutoCloseable {
    /** Room for a crowd that reconnects at once. The kernel cuts it down to its own limit, net.core.somaxconn. */
    private static final int BACKLOG = 65_535;

    private static final long REST_NS = TimeUnit.MILLISECONDS.toNanos(100);

    private final FabricListener listener;
    private final ServerSocketChannel channel;
    private final SelectionKey key;
    private final FabricUrl url;
    private boolean ready;
    private boolean resting;
    private long restEndNs;

    /** For a host and port under any scheme. */
    public Acceptor(FabricUrl url, FabricListener listener, Poller poller) {
        this(Endpoint.parse(url), listener, poller);
    }

    private Acceptor(Endpoint endpoint, FabricListener listener, Poller poller) {
        this.listener = listener;
        List<InetSocketAddress> addresses = endpoint.resolve();
        if (addresses.isEmpty()) {
            throw new FabricException(endpoint.unknownHost());
        }
        InetSocketAddress address = addresses.get(0);
        ServerSocketChannel opened = null;
        try {
            // Left to itself, Java would take 0.0.0.0 to mean every IPv6 address too.
            opened = ServerSocketChannel.open(
                    address.getAddress() instanceof Inet4Address
                            ? StandardProtocolFamily.INET
                            : StandardProtocolFamily.INET6);
            opened.setOption(StandardSocketOptions.SO_REUSEADDR, true);
            opened.bind(address, BACKLOG).configureBlocking(false);
            url = new Endpoint(endpoint.host(), opened.socket().getLocalPort()).url();
            key = poller.register(opened, SelectionKey.OP_ACCEPT, selected -> ready = true);
            channel = opened;
        } catch (IOException | UnsupportedOperationException e) {
            CloseHelper.quietClose(opened);
            // The JDK has one exception for a port that is taken or privileged, and for another host's address.
            throw new FabricException(
                    "Cannot listen at " + endpoint + ": " + TcpLink.describe(e)
                            + ". Stop the program that has the port, or choose another from 1024 up, at an address of this host.",
                    e);
        }
    }

    public FabricUrl url() {
        return url;
    }

    public FabricListener listener() {
        return listener;
    }

    /** After a failure, such as running out of descriptors, it rests instead of failing in every poll. */
    @Nullable
    public SocketChannel accept(long nowNs) throws IOException {
        if (resting && nowNs - restEndNs >= 0) {
            resting = false;
            key.interestOps(SelectionKey.OP_ACCEPT);
        }
        if (!ready) {
            return null;
        }
        ready = false;
        try {
            SocketChannel accepted = channel.accept();
            ready = accepted != null;
            return accepted;
        } catch (IOException e) {
            resting = true;
            restEndNs = nowNs + REST_NS;
            key.interestOps(0);
            throw e;
        }
    }

    public long idleLimitNs() {
        return resting ? REST_NS : Long.MAX_VALUE;
    }

    @Override
    public void close() {
        CloseHelper.quietClose(channel);
    }
}
