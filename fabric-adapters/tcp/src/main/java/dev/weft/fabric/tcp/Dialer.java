package dev.weft.fabric.tcp;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.Poller;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** Makes one connection without blocking: looks the host up on a thread of its own, then tries each address in turn. */
final class Dialer implements AutoCloseable {
    private static final long TIMEOUT_S = 8;

    private final Endpoint endpoint;
    private final Poller poller;
    private final Runnable onProgress;
    private volatile @Nullable List<InetSocketAddress> addresses;
    private @Nullable SocketChannel attempt;
    private String failure;
    private int tried;
    private boolean started;
    private long deadlineNs;
    private long attemptDeadlineNs;

    /** Runs the action, on any thread, whenever a poll could get further. */
    Dialer(Endpoint endpoint, Poller poller, Runnable onProgress) {
        this.endpoint = endpoint;
        this.poller = poller;
        this.onProgress = onProgress;
        this.failure = endpoint.unknownHost();
        var resolver = new Thread(this::resolve, "weft-resolver");
        resolver.setDaemon(true);
        resolver.start();
    }

    /**
     * Returns the channel once it is connected; it then belongs to the caller.
     *
     * @throws FabricException if no address is left to try, or time is up
     */
    @Nullable
    SocketChannel poll(long nowNs) {
        if (!started) {
            started = true;
            deadlineNs = nowNs + TimeUnit.SECONDS.toNanos(TIMEOUT_S);
            attemptDeadlineNs = deadlineNs;
        }
        List<InetSocketAddress> known = addresses;
        if (known == null) {
            if (nowNs - deadlineNs >= 0) {
                throw new FabricException("Looking up the host in " + endpoint + " took over " + TIMEOUT_S
                        + " s. Check the name service, or use the IP address.");
            }
            return null;
        }
        while (attempt != null || tried < known.size()) {
            try {
                SocketChannel channel = attempt != null ? attempt : begin(known, nowNs);
                if (channel.finishConnect()) {
                    attempt = null;
                    return channel;
                }
                if (nowNs - attemptDeadlineNs < 0) {
                    return null;
                }
                failure = "No answer from " + endpoint + ". Check the address, and any firewall on the way.";
            } catch (ConnectException e) {
                failure = "No broker is listening at " + endpoint + ". Start one with 'weft broker --listen " + endpoint
                        + "', or check the address.";
            } catch (IOException | UnsupportedAddressTypeException e) {
                failure = "Cannot reach " + endpoint + ": " + TcpLink.describe(e) + ". Check the address and route.";
            }
            close();
        }
        throw new FabricException(failure);
    }

    long idleLimitNs(long nowNs) {
        return started ? Math.max(0, attemptDeadlineNs - nowNs) : 0;
    }

    @Override
    public void close() {
        CloseHelper.quietClose(attempt);
        attempt = null;
    }

    private void resolve() {
        addresses = endpoint.resolve();
        onProgress.run();
    }

    private SocketChannel begin(List<InetSocketAddress> known, long nowNs) throws IOException {
        attemptDeadlineNs = nowNs + (deadlineNs - nowNs) / (known.size() - tried);
        InetSocketAddress address = known.get(tried++);
        SocketChannel channel = SocketChannel.open();
        attempt = channel;
        channel.configureBlocking(false);
        channel.connect(address);
        poller.register(channel, SelectionKey.OP_CONNECT, key -> onProgress.run());
        return channel;
    }
}
