package dev.weft.fabric.openmx.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.openmx.internal.wire.Packet;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * A hub with a clock of its own and seeded faults. A host runs only when a frame reaches it or the time that it asked
 * for is over, so a forgotten timer shows as a stall.
 */
public final class SimulatedSegment {
    private static final long LATENCY_NS = 20_000;
    private static final int MAX_STEPS_AT_ONE_TIME = 10_000;

    private final PriorityQueue<Flight> flights =
            new PriorityQueue<>(Comparator.comparingLong(Flight::dueNs).thenComparingLong(Flight::number));
    private final List<Port> ports = new ArrayList<>();
    private final Random random;
    private Faults faults = Faults.NONE;
    private Predicate<Packet> dropRule = packet -> false;
    private long nowNs = -5_000_000_000L; // as System.nanoTime may be
    private long sent;
    private long dropped;
    private Bottleneck bottleneck;

    /** The chances of each fault per frame, and the longest extra delay. */
    public record Faults(double loss, double duplication, double delay, Duration maxDelay) {
        public static final Faults NONE = loss(0);

        public static Faults loss(double chance) {
            return new Faults(chance, 0, 0, Duration.ZERO);
        }

        public static Faults random(Random random, double maxLoss) {
            return new Faults(
                    random.nextDouble(0.01, maxLoss),
                    random.nextDouble(0.1),
                    random.nextDouble(0.1),
                    Duration.ofNanos(random.nextLong(100_000, 5_000_000)));
        }
    }

    /** A switch port that sends at a fixed rate, and drops what does not fit its queue. */
    private final class Bottleneck {
        final long mac;
        final int megabits;
        final int queueBytes;
        long freeNs = nowNs;

        Bottleneck(long mac, int megabits, int queueBytes) {
            this.mac = mac;
            this.megabits = megabits;
            this.queueBytes = queueBytes;
        }

        /** How long the frame takes, or a negative number if it is dropped. */
        long admit(int length) {
            long waitNs = Math.max(0, freeNs - nowNs);
            if (waitNs + nanosOf(length) > nanosOf(queueBytes)) {
                return -1;
            }
            freeNs = nowNs + waitNs + nanosOf(length);
            return freeNs - nowNs;
        }

        private long nanosOf(long bytes) {
            return bytes * Byte.SIZE * 1000 / megabits;
        }
    }

    /** What is plugged into a port. */
    public interface Host {
        void onFrame(Packet packet, long nowNs);

        /** Does all that is due, and returns how long it may then sleep. */
        long run(long nowNs);
    }

    private record Flight(long dueNs, long number, Port from, byte[] frame) {}

    /** One host's connection. Like a packet socket, it keeps what arrives while its host is paused. */
    public final class Port implements FrameSink {
        private final ArrayDeque<byte[]> inbox = new ArrayDeque<>();
        private Host host;
        private long wakeNs;
        private long pausedUntilNs = Long.MIN_VALUE;
        private int longestInbox;

        public void plug(Host host) {
            this.host = host;
            ports.add(this);
            wake();
        }

        /** Its place, alone on an interface. */
        public Place place(long mac, int mtu, int endpoint) {
            return new Place(mac, mtu, endpoint, this, Place.Neighbours.NONE);
        }

        public void unplug() {
            ports.remove(this);
        }

        public void wake() {
            wakeNs = nowNs;
        }

        public void pause(Duration duration) {
            pausedUntilNs = nowNs + duration.toNanos();
        }

        public int longestInbox() {
            return longestInbox;
        }

        @Override
        public boolean hasRoom(int frames) {
            return true;
        }

        @Override
        public void send(UnsafeBuffer header, int headerLength, UnsafeBuffer payload, int offset, int length) {
            carry(this, RecordingSink.frame(header, headerLength, payload, offset, length));
        }

        @Override
        public void flush() {}

        private long dueNs() {
            return Math.max(pausedUntilNs, inbox.isEmpty() ? wakeNs : nowNs);
        }

        private void step() {
            longestInbox = Math.max(longestInbox, inbox.size());
            for (byte[] frame = inbox.poll(); frame != null; frame = inbox.poll()) {
                host.onFrame(RecordingSink.view(new Packet(), frame), nowNs);
            }
            long sleepNs = host.run(nowNs);
            wakeNs = sleepNs == Long.MAX_VALUE ? Long.MAX_VALUE : nowNs + sleepNs;
        }
    }

    public SimulatedSegment(long seed) {
        random = new Random(seed);
    }

    public Port newPort() {
        return new Port();
    }

    public long nowNs() {
        return nowNs;
    }

    public void faults(Faults faults) {
        this.faults = faults;
    }

    /** Has the frames to one host pass a slow port. */
    public void narrow(long mac, int megabits, int queueBytes) {
        bottleneck = new Bottleneck(mac, megabits, queueBytes);
    }

    /** Shows every frame to the rule, and drops those that it picks. */
    public void drop(Predicate<Packet> rule) {
        dropRule = rule;
    }

    public long sent() {
        return sent;
    }

    public long dropped() {
        return dropped;
    }

    public void runFor(Duration duration) {
        run(duration, () -> false);
    }

    /** Fails unless the condition comes true in time. Returns how long it took. */
    public Duration runUntil(Duration limit, BooleanSupplier condition) {
        long startNs = nowNs;
        run(limit, condition);
        assertThat(condition.getAsBoolean())
                .as("condition met within %s", limit)
                .isTrue();
        return Duration.ofNanos(nowNs - startNs);
    }

    private void run(Duration limit, BooleanSupplier condition) {
        long endNs = nowNs + limit.toNanos();
        ports.forEach(Port::wake);
        for (int steps = 0; !condition.getAsBoolean(); steps++) {
            long nextNs = flights.isEmpty() ? Long.MAX_VALUE : flights.peek().dueNs;
            for (Port port : ports) {
                nextNs = Math.min(nextNs, port.dueNs());
            }
            if (nextNs > endNs) {
                nowNs = endNs;
                return;
            }
            if (nextNs > nowNs) {
                nowNs = nextNs;
                steps = 0;
            } else if (steps > MAX_STEPS_AT_ONE_TIME) {
                throw new AssertionError("A host spins");
            }
            land();
            for (Port port : ports) {
                if (port.dueNs() <= nowNs) {
                    port.step();
                }
            }
        }
    }

    private void land() {
        while (!flights.isEmpty() && flights.peek().dueNs <= nowNs) {
            Flight flight = flights.remove();
            for (Port port : ports) {
                if (port != flight.from) {
                    port.inbox.add(flight.frame);
                }
            }
        }
    }

    private void carry(Port from, byte[] frame) {
        sent++;
        Packet packet = RecordingSink.view(new Packet(), frame);
        long queuedNs =
                bottleneck != null && packet.destination() == bottleneck.mac ? bottleneck.admit(frame.length) : 0;
        if (dropRule.test(packet) || random.nextDouble() < faults.loss || queuedNs < 0) {
            dropped++;
            return;
        }
        for (int copies = random.nextDouble() < faults.duplication ? 2 : 1; copies > 0; copies--) {
            long delayNs = random.nextDouble() < faults.delay ? random.nextLong(faults.maxDelay.toNanos()) : 0;
            flights.add(new Flight(nowNs + LATENCY_NS + queuedNs + delayNs, sent, from, frame));
        }
    }
}
