package dev.weft.protocol.tls;

import dev.weft.fabric.BufferPool;
import dev.weft.fabric.Fabric;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricListener;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.Poller;
import dev.weft.fabric.ReadyList;
import java.nio.ByteBuffer;

/** Puts a {@link TlsLink} on each link of the fabric below. A listener hears only of those who have proved who they are. */
final class TlsFabric implements Fabric {
    private static final int SPARE_BUFFERS = 256;

    private final Fabric below;
    private final Handshakes handshakes;
    private final ReadyList<TlsLink> links;
    private final TlsLink.Shared shared;

    TlsFabric(Fabric below, Poller poller, FabricCounters counters, TlsDirectory directory) {
        this.below = below;
        handshakes = new Handshakes(directory);
        links = new ReadyList<>(poller);
        var buffers = new BufferPool(ByteBuffer::allocate, Opener.PLAIN_LENGTH, SPARE_BUFFERS, null);
        shared = new TlsLink.Shared(handshakes, new Refusals(counters), poller, buffers, links);
    }

    @Override
    public FabricUrl listen(FabricUrl url, FabricListener listener) {
        return below.listen(url, new FabricListener() {
            @Override
            public LinkHandler onAccept() {
                return new TlsLink(false, listener::onAccept, shared);
            }

            @Override
            public void onDiscovered(FabricUrl found) {
                listener.onDiscovered(found);
            }

            @Override
            public void onUnreachable(FabricUrl at, String trouble) {
                listener.onUnreachable(at, trouble);
            }

            @Override
            public String name() {
                return listener.name();
            }
        });
    }

    @Override
    public Link connect(FabricUrl url, LinkHandler handler) {
        var link = new TlsLink(true, () -> handler, shared);
        link.dial(below, url);
        return link;
    }

    @Override
    public void lookUp(FabricUrl url, FabricListener listener) {
        below.lookUp(url, listener);
    }

    @Override
    public int poll(long nowNs) {
        return below.poll(nowNs) + links.poll(nowNs);
    }

    @Override
    public long prepareToSleep(long nowNs) {
        return Math.min(below.prepareToSleep(nowNs), links.idleLimitNs(nowNs));
    }

    @Override
    public void onAwake() {
        below.onAwake();
    }

    @Override
    public void close() {
        try (handshakes;
                below) {
            links.tasks().forEach(TlsLink::close);
        }
    }

    long linkVisits() {
        return links.visits();
    }
}
