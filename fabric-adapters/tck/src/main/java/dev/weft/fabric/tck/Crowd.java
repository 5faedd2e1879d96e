package dev.weft.fabric.tck;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.Fabric;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Internal;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.OpenFiles;
import dev.weft.fabric.Poller;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Has another JVM open a great many links to a fabric, and checks what they cost that fabric while they are idle. */
@Internal
public final class Crowd {
    private static final long PATIENCE_NS = TimeUnit.SECONDS.toNanos(150);
    private static final long MAX_SLEEP_NS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final int MAX_DIRECT_BYTES = 4 << 20;
    private static final int ROUND_TRIPS = 100;

    private final UnsafeBuffer frame = new UnsafeBuffer(new byte[1000]);
    private final Set<Link> open = new LinkedHashSet<>();
    private final Fabric fabric;
    private final Poller poller;
    private final LongSupplier visits;
    private int echoes;

    /** The supplier says how often the fabric has looked at a link, in all its polls and sleeps. */
    public Crowd(Fabric fabric, Poller poller, LongSupplier visits) {
        this.fabric = fabric;
        this.poller = poller;
        this.visits = visits;
    }

    /** The property {@code links} overrides the size. */
    public void assertCheapWhileIdle(FabricContract contract, int usualSize, int maxHeapBytesEach) {
        int size = Integer.getInteger("links", usualSize);
        Prerequisites.require(
                OpenFiles.ofThisProcess().forAcceptedLinks() >= size, "'ulimit -n' is too low for " + size + " links");
        long directBefore = directBytes();
        FabricUrl url = fabric.listen(contract.listenUrl(), Accepted::new);
        long heapWithAll;
        try (Peer peer = Peer.echoing(contract.getClass(), url, size)) {
            runUntil(() -> open.size() == size);
            open.forEach(this::ping);
            runUntil(() -> echoes == size);

            long visitsBefore = visits.getAsLong();
            for (int i = 1; i <= ROUND_TRIPS; i++) {
                int expected = size + i;
                ping(open.iterator().next());
                runUntil(() -> echoes == expected);
            }
            assertThat(visits.getAsLong() - visitsBefore)
                    .as("looks at any link while one is busy")
                    .isLessThanOrEqualTo(2 * ROUND_TRIPS);
            assertThat(directBytes() - directBefore).as("direct memory").isLessThan(MAX_DIRECT_BYTES);
            heapWithAll = heapBytes();
            peer.kill();
        }
        runUntil(open::isEmpty);
        cycle(fabric, poller); // It lets go of the last links.
        long heapEach = (heapWithAll - heapBytes()) / size;
        System.out.printf(
                "%d idle links took %d bytes of heap each, and %d of direct memory in all%n",
                size, heapEach, directBytes() - directBefore);
        assertThat(heapEach).as("heap that each link gave back").isBetween(100L, (long) maxHeapBytesEach);
    }

    /** One duty cycle, with a short sleep at most. */
    static void cycle(Fabric fabric, Poller poller) {
        long nowNs = System.nanoTime();
        poller.dispatch(nowNs);
        if (fabric.poll(nowNs) == 0) {
            long sleepNs = Math.min(MAX_SLEEP_NS, fabric.prepareToSleep(nowNs));
            if (sleepNs > 0) {
                poller.sleep(sleepNs);
            }
            fabric.onAwake();
        }
    }

    private void ping(Link link) {
        assertThat(link.offer(frame, 0, frame.capacity())).isTrue();
        link.flush();
    }

    private void runUntil(BooleanSupplier condition) {
        long deadlineNs = System.nanoTime() + PATIENCE_NS;
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadlineNs > 0) {
                throw new AssertionError("It stopped at " + open.size() + " links and " + echoes + " echoes");
            }
            cycle(fabric, poller);
        }
    }

    private static long heapBytes() {
        // The serial collector leaves some garbage in place, except in every fourth full collection.
        long least = Long.MAX_VALUE;
        for (int i = 0; i < 4; i++) {
            System.gc();
            least = Math.min(
                    least,
                    ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed());
        }
        return least;
    }

    private static long directBytes() {
        return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .mapToLong(BufferPoolMXBean::getMemoryUsed)
                .sum();
    }

    private final class Accepted implements LinkHandler {
        private @Nullable Link link;

        @Override
        public void onOpen(Link opened) {
            link = opened;
            open.add(opened);
        }

        @Override
        public void onFrame(DirectBuffer buffer, int offset, int length) {
            assertThat(length).isEqualTo(frame.capacity());
            echoes++;
        }

        @Override
        public void onClosed(String reason) {
            open.remove(Objects.requireNonNull(link));
        }
    }
}
