package dev.weft.benchmarks.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.management.ThreadMXBean;
import dev.weft.fabric.libfabric.OfiProvider;
import dev.weft.harness.bench.BenchException;
import dev.weft.harness.process.TwoHosts;
import dev.weft.harness.process.WorkerProcess;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import org.HdrHistogram.Histogram;

/**
 * The process at one end of a {@link Wire}. For each line of input, which is a number of nanoseconds, it makes one run and
 * prints a line: messages, bytes allocated, and at the near end the nanoseconds of the run, and of the median and 99th
 * percentile trip. It then keeps polling until an empty line says that the other end is done too.
 */
public final class WireWorker {
    /** A message has its number this often, so that a part which is lost or misplaced shows. */
    private static final int STAMP_INTERVAL = 512;

    private static final int LAST_FLAG_AT = Long.BYTES;
    private static final long LINGER_NS = 30_000_000_000L;

    private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private final Histogram trips = new Histogram(60_000_000_000L, 3);
    private final Wire wire;
    private final int size;
    private final boolean pingPong;
    private long sent;
    private long received;

    private WireWorker(Wire wire, int size, boolean pingPong) {
        this.wire = wire;
        this.size = size;
        this.pingPong = pingPong;
    }

    /** Takes the names of a {@link Trial.Load} and a {@link Trial.Path}, and {@code near} or {@code far}. */
    public static void main(String[] args) throws IOException, InterruptedException {
        Trial.Load load = Trial.Load.valueOf(args[0]);
        Trial.Path path = Trial.Path.valueOf(args[1]);
        boolean near = args[2].equals("near");
        int size = load.size();
        if (path == Trial.Path.OFI_TCP || path == Trial.Path.OFI_SHM) {
            // Later the loading would share its core with a thread that spins.
            OfiProvider.libraryVersion();
        }
        Runnable onListening = () -> System.out.println(WorkerProcess.ANSWER + "listening");
        Wire wire = switch (path) {
            case LINK, PACKET_LINK, LOSSY_LINK -> new LinkWire("omx://" + TwoHosts.INTERFACE, near, size, onListening);
            case OFI_TCP, OFI_SHM ->
                new LinkWire(
                        "ofi://" + TwoHosts.Host.B.address() + ":7410?provider=" + path.title(),
                        near,
                        size,
                        onListening);
            case LIBRARY, LOSSY_LIBRARY -> new EndpointWire(near, size, onListening);
            case TCP, TCP_WITHOUT_OFFLOADS -> new TcpWire(near, size, onListening);
        };
        var worker = new WireWorker(wire, size, load.isRoundTrip());
        var orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        System.out.println(WorkerProcess.ANSWER + "ready");
        while (true) {
            long startNs = System.nanoTime();
            while (!orders.ready() && System.nanoTime() - startNs < LINGER_NS) {
                wire.poll();
            }
            String order = orders.readLine() == null ? null : orders.readLine();
            if (order == null) {
                wire.close();
                return;
            }
            System.out.println(WorkerProcess.ANSWER + worker.run(near, Long.parseLong(order)));
        }
    }

    private String run(boolean near, long durationNs) throws IOException, InterruptedException {
        trips.reset();
        long before = near ? sent : received;
        long allocated = threads.getCurrentThreadAllocatedBytes();
        long startNs = System.nanoTime();
        if (near) {
            drive(startNs + durationNs);
        } else {
            answer();
        }
        long elapsedNs = System.nanoTime() - startNs;
        allocated = threads.getCurrentThreadAllocatedBytes() - allocated;
        return ((near ? sent : received) - before) + " " + allocated + " " + elapsedNs + " "
                + trips.getValueAtPercentile(50) + " " + trips.getValueAtPercentile(99);
    }

    private void drive(long endNs) throws IOException, InterruptedException {
        for (boolean last = false; !last; ) {
            last = trip(endNs);
        }
    }

    private boolean trip(long endNs) throws IOException, InterruptedException {
        long startNs = System.nanoTime();
        boolean last = startNs - endNs >= 0;
        send(last);
        if (pingPong || last) {
            receive();
            trips.recordValue(System.nanoTime() - startNs);
        }
        return last;
    }

    private void answer() throws IOException, InterruptedException {
        for (boolean last = false; !last; ) {
            last = receive();
            if (pingPong || last) {
                send(last);
            }
        }
    }

    private void send(boolean last) throws IOException, InterruptedException {
        ByteBuffer message = wire.outgoing();
        sent++;
        for (int at = 0; at < size; at += STAMP_INTERVAL) {
            message.putLong(at, sent * size + at);
        }
        message.put(LAST_FLAG_AT, (byte) (last ? 1 : 0));
        wire.send();
    }

    private boolean receive() throws IOException, InterruptedException {
        ByteBuffer message = wire.receive();
        received++;
        for (int at = 0; at < size; at += STAMP_INTERVAL) {
            if (message.getLong(at) != received * size + at) {
                throw new BenchException("Message " + received + " is wrong at byte " + at + ".");
            }
        }
        return message.get(LAST_FLAG_AT) != 0;
    }
}
