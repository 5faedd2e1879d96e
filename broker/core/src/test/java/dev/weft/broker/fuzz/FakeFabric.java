package dev.weft.broker.fuzz;

import dev.weft.fabric.Capabilities;
import dev.weft.fabric.Fabric;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricListener;
import dev.weft.fabric.FabricProvider;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.Poller;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** Links in memory. All that happens on them happens in the next poll, and nobody answers when the broker dials. */
final class FakeFabric implements FabricProvider, Fabric {
    static final FabricUrl URL = new FabricUrl("fake", "broker:1");

    private static final Capabilities CAPABILITIES = new Capabilities("fake", Capabilities.Reach.ROUTED, 1);

    private final ArrayDeque<Runnable> events = new ArrayDeque<>();
    private FabricListener listener;

    /** One end of a link. */
    final class End implements Link {
        /** Makes it refuse frames, as if the other end did not read. */
        boolean full;

        End other;

        private final LinkHandler handler;
        private boolean closed;

        End(LinkHandler handler) {
            this.handler = handler;
        }

        @Override
        public boolean offer(DirectBuffer buffer, int offset, int length) {
            if (length < 1 || length > MAX_FRAME_LENGTH) {
                throw new AssertionError("a frame has " + length + " bytes");
            }
            if (full || closed || other == null) {
                return false;
            }
            var frame = new UnsafeBuffer(new byte[length]);
            frame.putBytes(0, buffer, offset, length);
            other.hear(receiver -> receiver.onFrame(frame, 0, length));
            return true;
        }

        @Override
        public void flush() {}

        @Override
        public void close() {
            if (!closed && other != null) {
                other.hear(receiver -> {
                    other.closed = true;
                    receiver.onClosed("The other end closed the link.");
                });
            }
            closed = true;
        }

        @Override
        public Capabilities capabilities() {
            return CAPABILITIES;
        }

        @Override
        public String remote() {
            return "fake://stranger:1";
        }

        private void hear(Consumer<LinkHandler> event) {
            events.add(() -> {
                if (!closed) {
                    event.accept(handler);
                }
            });
        }
    }

    /** Opens a link to the broker, and returns the caller's end. */
    End dial(LinkHandler handler) {
        var near = new End(handler);
        var far = new End(listener.onAccept());
        near.other = far;
        far.other = near;
        far.hear(accepted -> accepted.onOpen(far));
        near.hear(dialled -> dialled.onOpen(near));
        return near;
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
        return url;
    }

    @Override
    public Link connect(FabricUrl url, LinkHandler handler) {
        return new End(handler);
    }

    @Override
    public int poll(long nowNs) {
        int work = events.size();
        for (int i = 0; i < work; i++) {
            events.remove().run();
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
