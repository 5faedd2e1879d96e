package dev.weft.broker.internal.stats;

import dev.weft.broker.BrokerCounters;
import dev.weft.broker.Denial;
import dev.weft.broker.Direction;
import dev.weft.broker.DropReason;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.Link;
import dev.weft.protocol.sbe.Policy;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/** The broker's totals. Only its thread writes them, so a count is a plain store and not an atomic update. */
public final class Counters implements BrokerCounters {
    private final Map<String, FabricCounters> fabricEvents;
    private final Map<String, Traffic> traffic = new HashMap<>();
    private final Map<DropReason, AtomicLong> dropped = new EnumMap<>(DropReason.class);
    private final Map<Denial, AtomicLong> denied = new EnumMap<>(Denial.class);
    private final AtomicLong failovers = new AtomicLong();
    private final AtomicLong gaps = new AtomicLong();
    private final AtomicLong internalErrors = new AtomicLong();
    private final AtomicLong lanes = new AtomicLong();
    private final AtomicLong laneMessages = new AtomicLong();

    /** What passed one way over one fabric. */
    public record Flow(AtomicLong messages, AtomicLong bytes) {
        Flow() {
            this(new AtomicLong(), new AtomicLong());
        }

        public void count(long messageCount, long payloadBytes) {
            add(messages, messageCount);
            add(bytes, payloadBytes);
        }
    }

    /** What passed over one fabric. */
    public record Traffic(String fabric, Flow in, Flow out) {
        Flow flow(Direction direction) {
            return direction == Direction.IN ? in : out;
        }
    }

    public Counters(Map<String, FabricCounters> fabricEvents) {
        this.fabricEvents = fabricEvents;
        fabricEvents.keySet().forEach(fabric -> traffic.put(fabric, new Traffic(fabric, new Flow(), new Flow())));
        for (Denial denial : Denial.values()) {
            denied.put(denial, new AtomicLong());
        }
        for (DropReason reason : DropReason.values()) {
            dropped.put(reason, new AtomicLong());
        }
    }

    public static DropReason reasonToDrop(Policy overflow) {
        return switch (overflow) {
            case FAIL -> DropReason.OVERFLOW_FAILED;
            case LATEST -> DropReason.OVERFLOW_LATEST;
            default -> DropReason.OVERFLOW_OLDEST;
        };
    }

    public Traffic traffic(String fabric) {
        return known(traffic, fabric);
    }

    public void countEvent(Link link, FabricCounters.Event event) {
        known(fabricEvents, link.capabilities().scheme()).increment(event);
    }

    public void countDropped(DropReason reason, long messages) {
        add(known(dropped, reason), messages);
    }

    public void countDenied(Denial denial) {
        add(known(denied, denial), 1);
    }

    public void countFailovers(long count) {
        add(failovers, count);
    }

    public void countLanes(int change) {
        add(lanes, change);
    }

    public void countLaneMessages(long messages) {
        add(laneMessages, messages);
    }

    public void countGap() {
        add(gaps, 1);
    }

    public void countInternalError() {
        add(internalErrors, 1);
    }

    @Override
    public Set<String> fabrics() {
        return fabricEvents.keySet();
    }

    @Override
    public long messages(String fabric, Direction direction) {
        return traffic(fabric).flow(direction).messages().get();
    }

    @Override
    public long bytes(String fabric, Direction direction) {
        return traffic(fabric).flow(direction).bytes().get();
    }

    @Override
    public long dropped(DropReason reason) {
        return known(dropped, reason).get();
    }

    @Override
    public long denied(Denial denial) {
        return known(denied, denial).get();
    }

    @Override
    public long failovers() {
        return failovers.get();
    }

    @Override
    public long lanes() {
        return lanes.get();
    }

    @Override
    public long laneMessages() {
        return laneMessages.get();
    }

    @Override
    public long gaps() {
        return gaps.get();
    }

    @Override
    public long internalErrors() {
        return internalErrors.get();
    }

    @Override
    public long fabricEvents(String fabric, FabricCounters.Event event) {
        return known(fabricEvents, fabric).get(event);
    }

    private static void add(AtomicLong counter, long amount) {
        counter.setOpaque(counter.getPlain() + amount);
    }

    private static <K, V> V known(Map<K, V> map, K key) {
        V value = map.get(key);
        if (value == null) {
            throw new IllegalArgumentException("Nothing is counted for " + key + ". Use one of " + map.keySet() + ".");
        }
        return value;
    }
}
