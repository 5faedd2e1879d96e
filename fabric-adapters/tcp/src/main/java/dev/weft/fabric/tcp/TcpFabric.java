package dev.weft.fabric.tcp;

import dev.weft.fabric.Fabric;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricListener;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.Loggers;
import dev.weft.fabric.Poller;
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

    private final List<LookUp> lookUps = new ArrayList<>();
    private final List<Acceptor> acceptors = new ArrayList<>();
    private final List<TcpLink> links = new ArrayList<>();
    private final Poller poller;
    private final FabricCounters counters;
    private final int maxAcceptedLinks;
    private int acceptedLinks;
    private boolean polling;

    TcpFabric(Poller poller, FabricCounters counters, int maxAcceptedLinks) {
        this.poller = poller;
        this.counters = counters;
        this.maxAcceptedLinks = maxAcceptedLinks;
    }

    @Override
    public FabricUrl listen(FabricUrl url, FabricListener listener) {
        var acceptor = new Acceptor(Endpoint.parse(url), listener, poller);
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
        var link = new TcpLink(endpoint, null, handler, poller, counters);
        links.add(link);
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
            work += accept(acceptors.get(i), nowNs);
        }
        for (int i = 0; i < lookUps.size(); i++) {
            work += lookUps.get(i).poll(nowNs);
        }
        if (!links.isEmpty()) {
            poller.checkNextCycle();
        }
        for (int i = 0; i < links.size(); i++) {
            TcpLink link = links.get(i);
            work += link.poll(nowNs);
            if (link.isReleased()) {
                links.remove(i--);
                acceptedLinks -= link.isAccepted() ? 1 : 0;
            }
        }
        return work;
    }

    @Override
    public long prepareToSleep(long nowNs) {
        long limitNs = Long.MAX_VALUE;
        for (int i = 0; i < acceptors.size(); i++) {
            limitNs = Math.min(limitNs, acceptors.get(i).idleLimitNs());
        }
        for (int i = 0; i < links.size(); i++) {
            limitNs = Math.min(limitNs, links.get(i).idleLimitNs(nowNs));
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
        for (TcpLink link : links) {
            link.flush();
            link.release();
        }
        links.clear();
        CloseHelper.closeAll(acceptors);
        acceptors.clear();
        long deadlineNs = System.nanoTime() + LOOK_UP_CLOSE_NS;
        lookUps.forEach(lookUp -> lookUp.close(deadlineNs));
        lookUps.clear();
    }

    private int accept(Acceptor acceptor, long nowNs) {
        SocketChannel channel = null;
        try {
            channel = acceptor.accept(nowNs);
            if (channel == null) {
                return 0;
            }
            if (acceptedLinks < maxAcceptedLinks) {
                var remote = Endpoint.of((InetSocketAddress) channel.getRemoteAddress());
                var socket = new FramedSocket(channel, poller);
                links.add(new TcpLink(remote, socket, acceptor.listener().onAccept(), poller, counters));
                acceptedLinks++;
                return 1;
            }
            var refusal = ByteBuffer.allocate(FramedSocket.HEADER_LENGTH).order(FramedSocket.ORDER);
            channel.write(refusal.putInt(0, TcpLink.TOO_MANY_LINKS));
        } catch (IOException e) {
            Loggers.of(TcpFabric.class)
                    .log(System.Logger.Level.DEBUG, "Cannot accept a connection at " + acceptor.url(), e);
        }
        counters.increment(FabricCounters.Event.REFUSED);
        CloseHelper.quietClose(channel);
        return 1;
    }
}
