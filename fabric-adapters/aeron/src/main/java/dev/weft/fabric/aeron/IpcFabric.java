package dev.weft.fabric.aeron;

import dev.weft.fabric.Fabric;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricListener;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.Poller;
import java.util.ArrayList;
import java.util.List;
import org.agrona.CloseHelper;

/** The directories and links of one owner. */
final class IpcFabric implements Fabric {
    private final List<Host> hosts = new ArrayList<>();
    private final List<IpcLink> links = new ArrayList<>();
    private final Poller poller;
    private final FabricCounters counters;
    private final int maxAcceptedLinks;
    private boolean polling;

    IpcFabric(Poller poller, FabricCounters counters, int maxAcceptedLinks) {
        this.poller = poller;
        this.counters = counters;
        this.maxAcceptedLinks = maxAcceptedLinks;
    }

    @Override
    public FabricUrl listen(FabricUrl url, FabricListener listener) {
        hosts.add(new Host(url, listener, poller, counters, maxAcceptedLinks));
        poller.wake();
        return url;
    }

    @Override
    public Link connect(FabricUrl url, LinkHandler handler) {
        var link = new IpcLink(new ClientAttachment(Layout.of(url), handler, poller), poller);
        links.add(link);
        poller.wake();
        return link;
    }

    @Override
    public int poll(long nowNs) {
        polling = true;
        try {
            // Links go first, so that one whose client has left lets go before the driver's timers free its counters.
            return pollLinks(nowNs) + pollHosts(nowNs);
        } finally {
            polling = false;
        }
    }

    @Override
    public long prepareToSleep(long nowNs) {
        long limitNs = Long.MAX_VALUE;
        for (int i = 0; i < hosts.size(); i++) {
            limitNs = Math.min(limitNs, hosts.get(i).idleLimitNs(nowNs));
        }
        for (int i = 0; i < links.size() && limitNs > 0; i++) {
            limitNs = Math.min(limitNs, links.get(i).prepareToSleep(nowNs));
        }
        return limitNs;
    }

    @Override
    public void onAwake() {
        for (int i = 0; i < links.size(); i++) {
            links.get(i).onAwake();
        }
    }

    @Override
    public void close() {
        if (polling) {
            throw new IllegalStateException("A handler may close links, but not the fabric whose memory it reads");
        }
        links.forEach(link -> link.release(0));
        links.clear();
        CloseHelper.closeAll(hosts);
        hosts.clear();
    }

    private int pollHosts(long nowNs) {
        int work = 0;
        for (int i = 0; i < hosts.size(); i++) {
            Attachment newcomer = hosts.get(i).poll(nowNs);
            if (newcomer != null) {
                links.add(new IpcLink(newcomer, poller));
                work++;
            }
        }
        return work;
    }

    private int pollLinks(long nowNs) {
        int work = 0;
        for (int i = 0; i < links.size(); i++) {
            IpcLink link = links.get(i);
            work += link.poll(nowNs);
            if (link.isReleased()) {
                links.remove(i--);
            }
        }
        return work;
    }
}
