package dev.weft.broker.allocation;

import dev.weft.fabric.Capabilities;
import dev.weft.fabric.Fabric;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricListener;
import dev.weft.fabric.FabricProvider;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.Poller;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.MessageHandler;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.ringbuffer.OneToOneRingBuffer;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;

/** One process's links in memory, which allocate nothing once they are open, and never close. */
final class RingFabric implements FabricProvider, Fabric {
    private static final Capabilities CAPABILITIES = new Capabilities("ring", Capabilities.Reach.ROUTED, 1);

    private final Map<FabricUrl, RingFabric> network;
    private final List<End> ends = new ArrayList<>();
    private FabricListener listener;

    private static final class End implements Link {
        final OneToOneRingBuffer in = new OneToOneRingBuffer(
                new UnsafeBuffer(ByteBuffer.allocateDirect(256 * 1024 + RingBufferDescriptor.TRAILER_LENGTH)));
        final LinkHandler handler;
        final MessageHandler reader;
        End other;
        boolean open;

        End(LinkHandler handler) {
            this.handler = handler;
            reader = (type, buffer, offset, length) -> handler.onFrame(buffer, offset, length);
        }

        int poll() {
            if (!open) {
                open = true;
                handler.onOpen(this);
            }
            return in.read(reader);
        }

        @Override
        public boolean offer(DirectBuffer buffer, int offset, int length) {
            return other.in.write(1, buffer, offset, length);
        }

        @Override
        public void flush() {}

        @Override
        public void close() {
            throw new AssertionError("a link was closed");
        }

        @Override
        public Capabilities capabilities() {
            return CAPABILITIES;
        }

        @Override
        public String remote() {
            return "ring://other";
        }
    }

    RingFabric(Map<FabricUrl, RingFabric> network) {
        this.network = network;
    }

    @Override
    public Capabilities capabilities() {
        return CAPABILITIES;
    }

    @Override
    public Fabric open(Poller poller, FabricCounters counters) {
        return this;
    }

    @Override
    public FabricUrl listen(FabricUrl url, FabricListener newListener) {
        listener = newListener;
        network.put(url, this);
        return url;
    }

    @Override
    public Link connect(FabricUrl url, LinkHandler handler) {
        RingFabric there = network.get(url);
        var near = new End(handler);
        var far = new End(there.listener.onAccept());
        near.other = far;
        far.other = near;
        ends.add(near);
        there.ends.add(far);
        return near;
    }

    @Override
    public int poll(long nowNs) {
        int work = 0;
        for (int i = 0; i < ends.size(); i++) {
            work += ends.get(i).poll();
        }
        return work;
    }

    @Override
    public long prepareToSleep(long nowNs) {
        return 0;
    }

    @Override
    public void onAwake() {}

    @Override
    public void close() {}
}
