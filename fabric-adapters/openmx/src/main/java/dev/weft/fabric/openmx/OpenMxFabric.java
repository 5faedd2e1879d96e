package dev.weft.fabric.openmx;

import dev.weft.fabric.Fabric;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricListener;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.Poller;
import dev.weft.fabric.Text;
import dev.weft.fabric.openmx.internal.engine.Endpoint;
import dev.weft.fabric.openmx.internal.socket.Nic;
import dev.weft.fabric.openmx.internal.socket.PacketSocket;
import dev.weft.fabric.openmx.internal.socket.ReceiveRing;
import dev.weft.fabric.openmx.internal.wire.Packet;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;

/** Joins a {@link Station} to a packet socket for each interface in use. */
final class OpenMxFabric implements Fabric {
    private static final int MAX_FRAMES_PER_POLL = 128;

    private final List<Port> ports = new ArrayList<>();
    private final Packet packet = new Packet();
    private final RandomGenerator random = new SecureRandom();
    private final Poller poller;
    private final FabricCounters counters;
    private boolean polling;
    private boolean asleep;
    private boolean closed;

    private record Port(PacketSocket socket, Station station) {}

    OpenMxFabric(Poller poller, FabricCounters counters) {
        this.poller = poller;
        this.counters = counters;
    }

    @Override
    public FabricUrl listen(FabricUrl url, FabricListener listener) {
        OpenMxUrl parts = OpenMxUrl.parse(url);
        Port port = portOn(parts.interfaceName());
        long mac = port.socket.nic().mac();
        if (parts.mac().orElse(mac) != mac) {
            throw new FabricException("Cannot listen at " + Text.quoted(url.toString())
                    + ", which is another host's address. Name the interface alone, like omx://eth0.");
        }
        port.station.listen(listener);
        return OpenMxUrl.of(parts.interfaceName(), mac);
    }

    @Override
    public Link connect(FabricUrl url, LinkHandler handler) {
        OpenMxUrl parts = OpenMxUrl.parse(url);
        long mac = parts.mac().orElseThrow(() -> OpenMxUrl.namesNoHost(url));
        Port port = portOn(parts.interfaceName());
        if (mac == port.socket.nic().mac()) {
            throw new FabricException(Text.quoted(url.toString())
                    + " is this interface's own address. Name another host's, or use ipc:// on one host.");
        }
        return port.station.connect(mac, handler);
    }

    @Override
    public int poll(long nowNs) {
        int work = 0;
        polling = true;
        try {
            for (int i = 0; i < ports.size() && !closed; i++) {
                work += poll(ports.get(i), nowNs);
            }
        } finally {
            polling = false;
            if (closed) {
                closeSockets();
            }
        }
        return work;
    }

    @Override
    public long prepareToSleep(long nowNs) {
        long limitNs = Long.MAX_VALUE;
        for (int i = 0; i < ports.size(); i++) {
            Port port = ports.get(i);
            limitNs = Math.min(limitNs, port.socket.ring().hasFrame() ? 0 : port.station.idleLimitNs(nowNs));
        }
        // A frame that has come since is not missed: the waker's poll() returns as long as one is in the ring.
        for (int i = 0; i < ports.size() && limitNs > 0; i++) {
            ports.get(i).socket.prepareToSleep();
        }
        asleep = true;
        return limitNs;
    }

    @Override
    public void onAwake() {
        asleep = false;
        for (int i = 0; i < ports.size(); i++) {
            ports.get(i).socket.onAwake();
        }
    }

    @Override
    public void close() {
        closed = true;
        ports.forEach(port -> port.station.close());
        // A handler that closes the fabric is called from code that still reads the ring.
        if (!polling) {
            closeSockets();
        }
    }

    private void closeSockets() {
        ports.forEach(port -> port.socket.close());
        ports.clear();
    }

    private int poll(Port port, long nowNs) {
        ReceiveRing ring = port.socket.ring();
        int frames = 0;
        while (frames < MAX_FRAMES_PER_POLL && !closed && ring.hasFrame()) {
            frames++;
            ring.read(packet);
            port.station.onFrame(packet, nowNs);
            ring.release();
        }
        return frames + port.station.onTime(nowNs);
    }

    private Port portOn(String interfaceName) {
        if (closed) {
            throw new IllegalStateException("The fabric is closed");
        }
        for (Port port : ports) {
            if (port.socket.nic().name().equals(interfaceName)) {
                return port;
            }
        }
        var socket = new PacketSocket(interfaceName, Station.ENDPOINT, Endpoint.RING_FRAMES, poller::wake);
        Nic nic = socket.nic();
        var port = new Port(socket, new Station(nic, socket.sink(), counters, random, this::wakeIfAsleep));
        ports.add(port);
        return port;
    }

    private void wakeIfAsleep() {
        if (asleep) {
            poller.wake();
        }
    }
}
