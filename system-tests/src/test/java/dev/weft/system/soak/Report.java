package dev.weft.system.soak;

import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Writes faults and breaches as they happen, and keeps the totals. Safe from any thread. */
final class Report {
    private static final long CONTEXT_NS = TimeUnit.SECONDS.toNanos(30);
    private static final int MAX_SHOWN = 200;

    private final Consumer<String> out;
    private final long startNs = System.nanoTime();
    private final Instant start = Instant.now();
    private final TreeMap<Long, String> faults = new TreeMap<>();
    private final Map<String, Long> totals = new TreeMap<>();
    private final List<String> breaches = new ArrayList<>();

    Report(Consumer<String> out) {
        this.out = out;
    }

    synchronized void say(String text) {
        out.accept(time(System.nanoTime()) + " " + text);
    }

    synchronized void fault(String text) {
        faults.put(System.nanoTime(), text);
        say(text);
    }

    /** The time is the monotonic clock's, which the services' logs have too. */
    synchronized void breach(long ns, String text) {
        count("breaches", 1);
        if (breaches.size() < MAX_SHOWN) {
            breaches.add(text);
            var lines = new StringBuilder("BREACH at %s (@%d): %s".formatted(time(ns), ns, text));
            faults.subMap(ns - CONTEXT_NS, ns + CONTEXT_NS)
                    .forEach((at, fault) -> lines.append("%n    %+6.1f s  %s".formatted((at - ns) / 1e9, fault)));
            out.accept(lines.toString());
        }
    }

    synchronized void count(String name, long more) {
        totals.merge(name, more, Long::sum);
    }

    synchronized long total(String name) {
        return totals.getOrDefault(name, 0L);
    }

    synchronized List<String> breaches() {
        return List.copyOf(breaches);
    }

    synchronized void sumUp() {
        totals.forEach((name, total) -> out.accept("%,12d  %s".formatted(total, name)));
        say(breaches.isEmpty() ? "No check found a breach." : "FAILED with " + total("breaches") + " breaches.");
    }

    private String time(long ns) {
        return "%tT.%<tL".formatted(start.plusNanos(ns - startNs).atZone(ZoneId.systemDefault()));
    }
}
