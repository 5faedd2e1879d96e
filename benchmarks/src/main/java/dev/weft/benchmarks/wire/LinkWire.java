package dev.weft.benchmarks.wire;

import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Fabrics;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.harness.bench.BenchException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.stream.Stream;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** A link as brokers use it: with a large message cut into frames that the receiver puts together. */
final class LinkWire implements Wire, LinkHandler {
    /** More than one poll can deliver. */
    private static final int DEPTH = 4;

    private final Fabrics fabrics = Fabrics.installed();
    private final ByteBuffer out;
    private final UnsafeBuffer outBytes;
    private final ByteBuffer[] in;
    private final UnsafeBuffer[] inBytes;
    private final int size;
    private @Nullable Link link;
    private @Nullable String failure;
    private long taken;
    private long complete;
    private int filled;

    LinkWire(String address, boolean near, int size, Runnable onListening) {
        this.size = size;
        out = ByteBuffer.allocateDirect(size);
        outBytes = new UnsafeBuffer(out);
        in = Stream.generate(() -> ByteBuffer.allocateDirect(size)).limit(DEPTH).toArray(ByteBuffer[]::new);
        inBytes = Stream.of(in).map(UnsafeBuffer::new).toArray(UnsafeBuffer[]::new);
        var url = FabricUrl.parse(address);
        if (near) {
            fabrics.connect(url, this);
        } else {
            fabrics.listen(url, () -> this);
            onListening.run();
        }
        while (link == null) {
            poll();
        }
    }

    @Override
    public ByteBuffer outgoing() {
        return out;
    }

    @Override
    public void send() {
        for (int at = 0; at < size && link != null; ) {
            int length = Math.min(Link.MAX_FRAME_LENGTH, size - at);
            if (link.offer(outBytes, at, length)) {
                at += length;
            } else {
                link.flush();
                poll();
            }
        }
        Objects.requireNonNull(link).flush();
    }

    @Override
    public ByteBuffer receive() {
        while (taken == complete) {
            poll();
        }
        return in[(int) (taken++ % DEPTH)];
    }

    @Override
    public void onOpen(Link opened) {
        link = opened;
    }

    @Override
    public void onFrame(DirectBuffer buffer, int offset, int length) {
        inBytes[(int) (complete % DEPTH)].putBytes(filled, buffer, offset, length);
        filled += length;
        if (filled == size) {
            filled = 0;
            complete++;
        }
    }

    @Override
    public void onClosed(String reason) {
        failure = reason;
    }

    @Override
    public void poll() {
        fabrics.poll(System.nanoTime());
        if (failure != null) {
            throw new BenchException(failure);
        }
    }

    @Override
    public void close() {
        fabrics.close();
    }
}
