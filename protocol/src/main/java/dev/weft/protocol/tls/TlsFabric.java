package dev.weft.protocol.tls;

import dev.weft.fabric.Fabric;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricListener;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.Poller;
import java.util.ArrayList;
import java.util.List;

/** Puts a {@link TlsLink} on each link of the fabric below. A listener hears only of those who have proved who they are. */
final class TlsFabric implements Fabric {
    private final List<TlsLink> links = new ArrayList<>();
    private final Fabric below;
    private final Poller poller;
    private final Handshakes handshakes;
    private final Refusals refusals;

    TlsFabric(Fabric below, Poller poller, FabricCounters counters, TlsDirectory directory) {
        this.below = below;
        this.poller = poller;
        handshakes = new Handshakes(directory, poller);
        refusals = new Refusals(counters);
    }

    @Override
    public FabricUrl listen(FabricUrl url, FabricListener listener) {
        return below.listen(url, new FabricListener() {
            @Override
            public LinkHandler onAccept() {
                var link = new TlsLink(false, listener::onAccept, handshakes, refusals, poller);
                links.add(link);
                return link;
            }

            @Override
            public void onDiscovered(FabricUrl found) {
                listener.onDiscovered(found);
            }

            @Override
            public String name() {
                return listener.name();
            }
        });
    }

    @Override
    public Link connect(FabricUrl url, LinkHandler handler) {
        var link = new TlsLink(true, () -> handler, handshakes, refusals, poller);
        link.dialled(below.connect(url, link));
        links.add(link);
        return link;
    }

    @Override
    public void lookUp(FabricUrl url, FabricListener listener) {
        below.lookUp(url, listener);
    }

    @Override
    public int poll(long nowNs) {
        int work = below.poll(nowNs);
        for (int i = 0; i < links.size(); i++) {
            TlsLink link = links.get(i);
            work += link.poll(nowNs);
            if (link.isReleased()) {
                links.remove(i--);
            }
        }
        return work;
    }

    @Override
    public long prepareToSleep(long nowNs) {
        long limitNs = below.prepareToSleep(nowNs);
        for (int i = 0; i < links.size(); i++) {
            limitNs = Math.min(limitNs, links.get(i).idleLimitNs(nowNs));
        }
        return limitNs;
    }

    @Override
    public void onAwake() {
        below.onAwake();
    }

    @Override
    public void close() {
        try (handshakes;
                below) {
            links.forEach(TlsLink::close);
            links.clear();
        }
    }
}
