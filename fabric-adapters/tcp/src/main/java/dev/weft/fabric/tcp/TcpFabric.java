package dev.weft.fabric.tcp;

import dev.weft.fabric.BufferPool;
import dev.weft.fabric.Fabric;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricListener;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.Loggers;
import dev.weft.fabric.OpenFiles;
import dev.weft.fabric.Poller;
import dev.weft.fabric.ReadyList;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.agrona.CloseHelper;

/** The listening sockets and links of one owner. */
final class TcpFabric implements Fabric {
    private static final long LOOK_UP_CLOSE_NS = TimeUnit.SECONDS.toNanos(1);

    /** Takes a crowd quickly, and still leaves the open links their turn. */
    private static final int ACCEPTS_PER_POLL = 64;

    private final List<LookUp> lookUps = new ArrayList<>();
    private final List<Acceptor> acceptors = new ArrayList<>();
    private final BufferPool buffers = FramedSocket.newBuffers();
    private final ReadyList<TcpLink> links;
    private final Poller poller;
    private final FabricCounters counters;
    private final TcpLink.Shared shared;
    private final AcceptLimit limit;
    private boolean polling;

    TcpFabric(Poller poller, FabricCounters counters, int maxAcceptedLinks) {
        this.poller = poller;
        this.counters = counters;
        links = new ReadyList<>(poller);
        shared = new TcpLink.Shared(poller, counters, buffers, links);
        limit = new AcceptLimit(maxAcceptedLinks, OpenFiles.ofThisProcess().forAcceptedLinks());
    }

    @Override
    public FabricUrl listen(FabricUrl url, FabricListener listener) {
        var acceptor = new Acceptor(url, listener, poller);
        acceptors.add(acceptor);
        poller.wake();
        return acceptor.url();
    }

    @Override
    public Link connect(FabricUrl url, LinkHandler handler) {
        Endpoint endpoint = Endpoint.parse(url);
        if (endpoint.port() == 0) {
            throw new FabricException("Cannot connect to port 0 in " + endpoint + ". Use the broker's actual port.");
        }
        var link = new TcpLink(endpoint, handler, shared);
        poller.wake();
        return link;
    }

    @Override
    public void lookUp(FabricUrl url, FabricListener listener) {
        Endpoint endpoint = Endpoint.parse(url);
        if (!endpoint.isLiteral()) {
            lookUps.add(new LookUp(endpoint::resolve, listener, poller));
            poller.wake();
        }
    }

    @Override
    public int poll(long nowNs) {
        polling = true;
        try {
            return pollAll(nowNs);
        } finally {
            polling = false;
        }
    }

    private int pollAll(long nowNs) {
        int work = 0;
        for (int i = 0; i < acceptors.size(); i++) {
            for (int taken = 0; taken < ACCEPTS_PER_POLL && accept(acceptors.get(i), nowNs); taken++) {
                work++;
            }
        }
        for (int i = 0; i < lookUps.size(); i++) {
            work += lookUps.get(i).poll(nowNs);
        }
        if (!links.isEmpty()) {
            poller.checkNextCycle();
        }
        return work + links.poll(nowNs);
    }

    @Override
    public long prepareToSleep(long nowNs) {
        long limitNs = links.idleLimitNs(nowNs);
        for (int i = 0; i < acceptors.size(); i++) {
            limitNs = Math.min(limitNs, acceptors.get(i).idleLimitNs());
        }
        for (int i = 0; i < lookUps.size(); i++) {
            limitNs = Math.min(limitNs, lookUps.get(i).idleLimitNs(nowNs));
        }
        return limitNs;
    }

    @Override
    public void onAwake() {
        // The kernel wakes the selector, so there is no mark to take down.
    }

    @Override
    public void close() {
        if (polling) {
            throw new IllegalStateException("A handler may close links, but not the fabric whose memory it reads");
        }
        for (TcpLink link : links.tasks()) {
            link.flush();
            link.release();
        }
        buffers.close();
        CloseHelper.closeAll(acceptors);
        acceptors.clear();
        long deadlineNs = System.nanoTime() + LOOK_UP_CLOSE_NS;
        lookUps.forEach(lookUp -> lookUp.close(deadlineNs));
        lookUps.clear();
    }

    long linkVisits() {
        return links.visits();
    }

    /** Returns whether anybody was there. */
    private boolean accept(Acceptor acceptor, long nowNs) {
        SocketChannel channel = null;
        try {
            channel = acceptor.accept(nowNs);
            if (channel == null) {
                return false;
            }
            if (limit.makeRoom()) {
                var remote = Endpoint.of((InetSocketAddress) channel.getRemoteAddress());
                var socket = new FramedSocket(channel, poller, buffers);
                new TcpLink(remote, acceptor.listener().onAccept(), shared, limit, socket);
                return true;
            }
            var refusal = ByteBuffer.allocate(FramedSocket.HEADER_LENGTH).order(FramedSocket.ORDER);
            channel.write(refusal.putInt(0, TcpLink.TOO_MANY_LINKS));
        } catch (IOException e) {
            Loggers.of(TcpFabric.class)
                    .log(System.Logger.Level.DEBUG, "Cannot accept a connection at " + acceptor.url(), e);
        }
        counters.increment(FabricCounters.Event.REFUSED);
        CloseHelper.quietClose(channel);
        return true;
    }
}
