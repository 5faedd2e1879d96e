package dev.weft.streams.simulation;

import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** Simulated time, and all the chance of one run. */
final class Agenda {
    static final long MS = 1_000_000;

    private static final int MOST_EVENTS = 30_000;

    final SplittableRandom random;
    long nowNs;

    /** Of the times at which things have happened. */
    long digest;

    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private long count;

    private record Event(long atNs, long number, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return atNs == other.atNs ? Long.compare(number, other.number) : Long.compare(atNs, other.atNs);
        }
    }

    Agenda(long seed) {
        random = new SplittableRandom(seed);
    }

    void at(long timeNs, Runnable action) {
        Ledger.require(count < MOST_EVENTS, "Something spins");
        events.add(new Event(Math.max(nowNs, timeNs), count++, action));
    }

    /** At some time within so many milliseconds. */
    void within(long mostMs, Runnable action) {
        at(nowNs + random.nextLong(mostMs * MS), action);
    }

    boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    <T> T anyOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Returns whether the condition has come true in time. */
    boolean runUntil(BooleanSupplier condition, long mostMs) {
        long endNs = nowNs + mostMs * MS;
        while (!condition.getAsBoolean() && !events.isEmpty() && events.peek().atNs <= endNs) {
            Event event = events.remove();
            nowNs = event.atNs;
            digest = 31 * digest + nowNs;
            event.action.run();
        }
        return condition.getAsBoolean();
    }
}
