package dev.weft.nats;

import dev.weft.fabric.Fabric;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricListener;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.Poller;
import dev.weft.fabric.ReadyList;
import dev.weft.fabric.Text;
import dev.weft.fabric.tcp.Acceptor;
import dev.weft.nats.auth.Login;
import dev.weft.nats.connection.Addresses;
import dev.weft.nats.connection.NatsConnection;
import dev.weft.nats.connection.Shared;
import dev.weft.nats.transport.Pipelines;
import dev.weft.nats.transport.SocketTransport;
import dev.weft.protocol.tls.TlsDirectory;
import dev.weft.protocol.tls.TlsServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** Accepts NATS clients, and polls those that have work. */
final class NatsFabric implements Fabric {
    private static final int ACCEPTS_PER_POLL = 64;

    /** The kernel would let megabytes wait there, where the broker can neither see a client's progress nor give its jobs to another. */
    private static final int SEND_BUFFER = 256 * 1024;

    private final NatsSettings settings;
    private final Shared shared;
    private final Poller poller;
    private final FabricCounters counters;
    private final Consumer<FabricUrl> onBound;
    private final ReadyList<NatsConnection> connections;
    private final List<Port> ports = new ArrayList<>();
    private @Nullable Pipelines pipelines;
    private volatile boolean hasNewLogins;

    private record Port(Acceptor acceptor, boolean isWebSocket) {}

    NatsFabric(
            NatsSettings settings, Shared shared, Poller poller, FabricCounters counters, Consumer<FabricUrl> onBound) {
        this.settings = settings;
        this.shared = shared;
        this.poller = poller;
        this.counters = counters;
        this.onBound = onBound;
        connections = new ReadyList<>(poller);
        shared.counters = counters;
    }

    /** Tells the clients what INFO says now. */
    void announce() {
        connections.tasks().forEach(NatsConnection::announce);
    }

    @Override
    public FabricUrl listen(FabricUrl url, FabricListener listener) {
        boolean isWebSocket = Addresses.isWebSocket(url);
        Path tls = settings.tlsDir();
        if (pipelines == null && (isWebSocket || tls != null)) {
            pipelines = new Pipelines(
                    tls == null ? null : new TlsServer(TlsDirectory.ofBroker(tls)),
                    !shared.logins.isEmpty(),
                    settings.origins(),
                    counters);
        }
        var acceptor = new Acceptor(new FabricUrl(url.scheme(), Addresses.hostAndPortOf(url)), listener, poller);
        ports.add(new Port(acceptor, isWebSocket));
        FabricUrl bound = Addresses.urlOf(acceptor.url().address(), isWebSocket);
        onBound.accept(bound);
        return bound;
    }

    @Override
    public Link connect(FabricUrl url, LinkHandler handler) {
        throw new FabricException(
                Text.quoted(url.toString()) + " is for NATS clients. Give the broker's tcp:// address.");
    }

    @Override
    public int poll(long nowNs) {
        if (hasNewLogins) {
            hasNewLogins = false;
            shared.clients.forEach(NatsConnection::onLoginsChanged);
        }
        int work = 0;
        for (int i = 0; i < ports.size(); i++) {
            for (int taken = 0; taken < ACCEPTS_PER_POLL && accept(ports.get(i), nowNs); taken++) {
                work++;
            }
        }
        if (!connections.isEmpty()) {
            poller.checkNextCycle();
        }
        return work + connections.poll(nowNs);
    }

    @Override
    public long prepareToSleep(long nowNs) {
        long limitNs = connections.idleLimitNs(nowNs);
        for (int i = 0; i < ports.size(); i++) {
            limitNs = Math.min(limitNs, ports.get(i).acceptor.idleLimitNs());
        }
        return limitNs;
    }

    @Override
    public void onAwake() {}

    @Override
    public void close() {
        ports.forEach(port -> port.acceptor.close());
        connections.tasks().forEach(NatsConnection::release);
        CloseHelper.closeAll(pipelines, shared.logins);
    }

    /** From any thread. */
    void setLogins(List<Login> logins) {
        shared.logins.replace(logins);
        hasNewLogins = true;
        poller.wake();
    }

    /** Returns whether anybody was there. */
    private boolean accept(Port port, long nowNs) {
        SocketChannel socket = null;
        try {
            socket = port.acceptor.accept(nowNs);
            if (socket == null) {
                return false;
            }
            socket.setOption(StandardSocketOptions.TCP_NODELAY, true)
                    .setOption(StandardSocketOptions.SO_SNDBUF, SEND_BUFFER)
                    .configureBlocking(false);
            if (shared.makeRoomForNewcomer()) {
                counters.increment(FabricCounters.Event.REFUSED);
            }
            open(socket, port, nowNs);
        } catch (IOException e) {
            shared.warn("Cannot accept a NATS client at " + port.acceptor.url().address() + ": " + e.getMessage());
            counters.increment(FabricCounters.Event.REFUSED);
            CloseHelper.quietClose(socket);
        }
        return true;
    }

    private void open(SocketChannel socket, Port port, long nowNs) throws IOException {
        var ends = new Addresses.Ends(
                (InetSocketAddress) socket.getLocalAddress(),
                (InetSocketAddress) socket.getRemoteAddress(),
                port.isWebSocket);
        var connection = new NatsConnection(shared, ends, port.acceptor.listener(), connections, nowNs);
        try {
            connection.start(
                    pipelines == null || !(port.isWebSocket || shared.hasTls)
                            ? new SocketTransport(socket, poller, connection::wake)
                            : pipelines.open(
                                    socket, port.isWebSocket, connection::wakeFromElsewhere, connection::warn));
        } catch (IOException e) {
            connection.release();
            throw e;
        }
    }
}
