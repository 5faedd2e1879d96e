package dev.weft.simulation;

import dev.weft.fabric.Capabilities;
import dev.weft.fabric.Certified;
import dev.weft.fabric.Commons;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import java.nio.file.attribute.UserPrincipal;
import java.util.ArrayDeque;
import java.util.Random;
import java.util.function.Supplier;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.NanoClock;
import org.agrona.concurrent.UnsafeBuffer;

/** One end of a link with a random delay and capacity. It does the least that the contract allows. */
final class SimulatedLink implements Link {
    private static final long MILLISECOND = 1_000_000;

    final String host;
    Supplier<LinkHandler> handler;

    /** Runs when it may have something for its handler. */
    Runnable onNews = () -> {};

    /** Nothing that it sends arrives before this time. */
    long delayedUntilNs;

    boolean isNoted;
    long bytesSent;
    int maxFramesPerPoll = 40;
    int capacity;
    Commons commons;
    UserPrincipal user;
    Certified certified;

    private final String remote;
    private final Capabilities kind;
    private final Random random;
    private final NanoClock clock;

    private final ArrayDeque<byte[]> unflushed = new ArrayDeque<>();
    private final ArrayDeque<Arrival> incoming = new ArrayDeque<>();
    private SimulatedLink other;
    private LinkHandler events;
    private int bytesInFlight;
    private long endNs = Long.MAX_VALUE;
    private boolean broken;
    private boolean isInBlackHole;
    private boolean closed;

    private record Arrival(long dueNs, byte[] frame) {}

    SimulatedLink(String host, String remote, Capabilities kind, Random random, NanoClock clock) {
        this.host = host;
        this.remote = remote;
        this.kind = kind;
        this.random = random;
        this.clock = clock;
        capacity = 2 * MAX_FRAME_LENGTH + random.nextInt(512 * 1024);
    }

    void pairWith(SimulatedLink far) {
        other = far;
        far.other = this;
    }

    boolean isUp() {
        return !closed && !broken;
    }

    boolean isClosed() {
        return closed;
    }

    /** Loses the end of what is in flight, each way. Each side goes on sending until it notices, in its own time. */
    void cut() {
        cut(true);
    }

    /** Likewise, but neither side ever notices. */
    void blackHole() {
        cut(false);
    }

    /** It is polled no more, and the other end must not keep its process in memory. */
    void forgetOwner() {
        handler = null;
        events = null;
        onNews = () -> {};
    }

    boolean hasNews() {
        return !closed && (events == null || !incoming.isEmpty() || endNs != Long.MAX_VALUE);
    }

    private void cut(boolean isNoticed) {
        for (SimulatedLink end : other == null ? new SimulatedLink[] {this} : new SimulatedLink[] {this, other}) {
            if (!end.broken) {
                end.broken = true;
                for (int lost = random.nextInt(end.incoming.size() + 1); lost > 0; lost--) {
                    end.incoming.removeLast();
                }
                if (isNoticed) {
                    end.endNs = clock.nanoTime() + (kind == Network.LOCAL ? 0 : random.nextInt(300) * MILLISECOND);
                }
                end.isInBlackHole = !isNoticed;
                end.onNews.run();
            }
        }
    }

    int poll() {
        if (closed) {
            return 0;
        }
        if (events == null) {
            events = handler.get();
            if (other != null) {
                events.onOpen(this);
            }
        }
        int work = 0;
        for (int quota = 1 + random.nextInt(maxFramesPerPoll); quota > 0 && !closed && isFrameDue(); quota--) {
            byte[] frame = incoming.remove().frame();
            other.bytesInFlight -= frame.length;
            events.onFrame(new UnsafeBuffer(frame), 0, frame.length);
            work++;
        }
        if (!closed && incoming.isEmpty() && clock.nanoTime() >= endNs) {
            closed = true;
            events.onClosed("The link is down.");
        }
        return work;
    }

    @Override
    public boolean offer(DirectBuffer buffer, int offset, int length) {
        if (length < 1 || length > MAX_FRAME_LENGTH) {
            throw new AssertionError("a frame of " + length + " bytes");
        }
        if (closed || events == null || other == null || bytesInFlight + length > capacity) {
            return false;
        }
        var frame = new byte[length];
        buffer.getBytes(offset, frame);
        unflushed.add(frame);
        bytesInFlight += length;
        bytesSent += length;
        return true;
    }

    @Override
    public void flush() {
        long dueNs = clock.nanoTime() + (kind == Network.LOCAL ? 0 : random.nextInt(kind.cost() / 10) * MILLISECOND);
        if (!broken) {
            unflushed.forEach(frame -> other.incoming.add(new Arrival(Math.max(dueNs, delayedUntilNs), frame)));
            if (other != null) {
                other.onNews.run();
            }
        }
        unflushed.clear();
    }

    @Override
    public void close() {
        if (!closed) {
            flush();
            closed = true;
            onNews.run();
            if (other != null && !isInBlackHole) {
                other.endNs = Math.min(other.endNs, clock.nanoTime());
                other.onNews.run();
            }
        }
    }

    @Override
    public Capabilities capabilities() {
        return kind;
    }

    @Override
    public Commons commons() {
        return commons;
    }

    @Override
    public String remote() {
        return remote;
    }

    @Override
    public UserPrincipal user() {
        return user;
    }

    @Override
    public Certified certified() {
        return certified;
    }

    private boolean isFrameDue() {
        return !incoming.isEmpty() && incoming.element().dueNs() <= clock.nanoTime();
    }
}
