package dev.weft.benchmarks.wire;

import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Fabrics;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.harness.bench.BenchException;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Polls a receiver on the interface {@code host0}, and a sender on each of the next, in one thread. */
public final class IncastWorker {
    private static final long WARM_UP_NS = TimeUnit.SECONDS.toNanos(2);
    private static final long RUN_NS = TimeUnit.SECONDS.toNanos(8);
    private static final UnsafeBuffer FRAME = new UnsafeBuffer(new byte[1000]);

    private final List<Fabrics> hosts = new ArrayList<>();
    private final List<End> sending = new ArrayList<>();
    private final List<End> receiving = new ArrayList<>();

    private static final class End implements LinkHandler {
        @Nullable
        Link link;

        long bytes;

        @Override
        public void onOpen(Link opened) {
            link = opened;
        }

        @Override
        public void onFrame(DirectBuffer buffer, int offset, int length) {
            bytes += length;
        }

        @Override
        public void onClosed(String reason) {
            throw new BenchException(reason);
        }

        void fill() {
            while (link != null && link.offer(FRAME, 0, FRAME.capacity())) {
                bytes += FRAME.capacity();
            }
        }
    }

    private IncastWorker() {}

    /** Takes the number of senders, and the port's rate in Mbit/s. */
    public static void main(String[] args) {
        new IncastWorker().run(Integer.parseInt(args[0]), Integer.parseInt(args[1]));
    }

    private void run(int senders, int megabits) {
        addHost().listen(FabricUrl.parse("omx://host0"), () -> add(receiving));
        for (int i = 1; i <= senders; i++) {
            addHost().connect(FabricUrl.parse("omx://host" + i), add(sending));
        }

        long startNs = System.nanoTime();
        pollUntil(() -> sending.stream().allMatch(end -> end.link != null));
        System.out.printf("Linked after: %d ms%n", TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNs));

        sendFor(WARM_UP_NS);
        receiving.forEach(end -> end.bytes = 0);
        sendFor(RUN_NS);

        LongSummaryStatistics got =
                receiving.stream().mapToLong(end -> end.bytes).summaryStatistics();
        System.out.printf("Goodput: %.0f%% of the port's rate%n", 100e3 * Byte.SIZE * got.getSum() / RUN_NS / megabits);
        System.out.printf(
                "Shares: %.2f to %.2f of an equal one%n",
                got.getMin() / got.getAverage(), got.getMax() / got.getAverage());
        hosts.forEach(Fabrics::close);
    }

    private void sendFor(long durationNs) {
        long endNs = System.nanoTime() + durationNs;
        pollUntil(() -> {
            sending.forEach(End::fill);
            return System.nanoTime() - endNs >= 0;
        });
    }

    private void pollUntil(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            hosts.forEach(host -> host.poll(System.nanoTime()));
        }
    }

    private Fabrics addHost() {
        hosts.add(Fabrics.installed());
        return hosts.getLast();
    }

    private static End add(List<End> ends) {
        ends.add(new End());
        return ends.getLast();
    }
}
