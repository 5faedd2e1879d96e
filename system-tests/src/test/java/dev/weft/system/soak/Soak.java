package dev.weft.system.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Cast;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** Runs rounds of faults until its time is up. After each it waits for a calm, and has the checker judge. */
public final class Soak {
    private static final String USAGE = "Usage: system-tests/soak [--seed N] [--minutes N], with 1 to 10,000 minutes.";
    private static final Duration POLL = Duration.ofMillis(250);
    private static final int SAMPLES = 32;
    private static final int SHOWN_AWAITED = 12;

    /** A soak in which one of these totals is zero has not tested what it claims to. */
    private static final List<String> ESSENTIAL = List.of(
            "surveys that found a lane",
            "messages dropped by the policy oldest",
            "messages dropped by the policy latest",
            "ends of the role fail with OVERFLOW",
            "messages of notes to replay subscriptions",
            "messages of flood to slow subscriptions",
            "requests that ended in UNWANTED",
            "dead letters",
            "ends of the role stuck with STALLED",
            "rounds without a break, in which nothing may be lost");

    private final Lab lab;
    private final Report report;
    private final Watch watch;
    private final Checker checker;
    private final Map<String, Footprint> footprints = new TreeMap<>();
    private Fleet fleet;
    private int samples;
    private boolean wasStuck;

    Soak(Lab lab, Report report) {
        this.lab = lab;
        this.report = report;
        watch = new Watch(report);
        checker = new Checker(report, Fleet.bestFabrics());
    }

    public static void main(String[] arguments) throws IOException {
        Map<String, Long> options = new HashMap<>(Map.of("--seed", System.currentTimeMillis(), "--minutes", 30L));
        for (int i = 0; i < arguments.length; i += 2) {
            boolean isNumber = i + 1 < arguments.length && arguments[i + 1].matches("\\d{1,18}");
            if (!isNumber || options.put(arguments[i], Long.valueOf(arguments[i + 1])) == null) {
                exit(2, USAGE);
            }
        }
        if (options.get("--minutes") < 1 || options.get("--minutes") > 10_000) {
            exit(2, USAGE);
        }
        var lab = new Lab();
        var report = new Report(System.out::println);
        try {
            lab.open("soak-" + options.get("--seed"));
            new Soak(lab, report).run(options.get("--seed"), Duration.ofMinutes(options.get("--minutes")));
        } catch (TestAbortedException e) {
            exit(1, "This machine cannot run the soak. " + e.getMessage());
        }
        exit(report.breaches().isEmpty() ? 0 : 1, "The logs are in " + lab.file(""));
    }

    /** However short the time, every kind of fault comes up. */
    void run(long seed, Duration time) throws IOException {
        report.say("Seed " + seed + ", for " + time.toMinutes() + " min, with logs in " + lab.file(""));
        fleet = new Fleet(lab, watch);
        try {
            fleet.connect();
            awaitCalm(Map.of());
            watch.tell("begun");
            fleet.startTraffic();
            awaitCalm(fleet.bookkeepers());
            inflict(new Faults(fleet, watch, report, seed), time);
            awaitCalm(fleet.bookkeepers());
            fleet.bookkeepers().forEach(this::closeBooks);
            awaitCalm(Map.of());
            footprints.values().forEach(footprint -> footprint.judge(report));
            ESSENTIAL.stream()
                    .filter(name -> report.total(name) == 0)
                    .forEach(name -> report.breach(System.nanoTime(), "there were no " + name));
        } catch (AssertionError | RuntimeException e) {
            report.breach(System.nanoTime(), "the soak cannot go on: " + e);
        }
        report.sumUp();
    }

    private void inflict(Faults faults, Duration time) throws IOException {
        long startNs = System.nanoTime();
        for (int round = 1;
                round <= Faults.Kind.values().length || System.nanoTime() - startNs < time.toNanos();
                round++) {
            long roundNs = System.nanoTime();
            var running = Fleet.together(faults.nextRound());
            while (!running.isDone()) {
                poll();
            }
            running.join();
            long mendedNs = System.nanoTime();
            awaitCalm(fleet.bookkeepers());
            boolean broke = checker.history.isBrokenSince(roundNs);
            report.count(broke ? "rounds with a break" : "rounds without a break, in which nothing may be lost", 1);
            report.say("Round %d: calm after %.1f s, %s"
                    .formatted(round, (System.nanoTime() - mendedNs) / 1e9, broke ? "with a break" : "nothing broke"));
            if (System.nanoTime() - startNs > time.toNanos() / SAMPLES * samples) {
                sample();
            }
        }
    }

    /** What does not come within the patience is a breach. The soak gives up if that happens twice in a row. */
    private void awaitCalm(Map<String, Cast> bookkeepers) {
        long mendedNs = System.nanoTime();
        Map<String, Long> acknowledged = new HashMap<>();
        bookkeepers.forEach((stream, books) -> acknowledged.put(stream, books.count("acknowledged")));
        List<String> awaited;
        do {
            poll();
            awaited = new ArrayList<>(checker.awaited(mendedNs));
            for (String stream : bookkeepers.keySet()) {
                Map<String, Long> counts = bookkeepers.get(stream).process().counts();
                long through = Math.min(counts.getOrDefault("read", 0L), counts.getOrDefault("consumed", 0L));
                if (counts.getOrDefault("stored.sent", 0L) < mendedNs || through < acknowledged.get(stream)) {
                    awaited.addFirst("the stream " + stream + " stands still at " + counts);
                }
            }
        } while (!awaited.isEmpty() && hasPatience(mendedNs));
        checker.onCalm(mendedNs, System.nanoTime());
        if (!awaited.isEmpty()) {
            report.breach(
                    mendedNs,
                    "%d s after the faults, %d things are still awaited:%n  %s"
                            .formatted(
                                    TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - mendedNs),
                                    awaited.size(),
                                    awaited.stream().limit(SHOWN_AWAITED).collect(Collectors.joining("\n  "))));
            fleet.sites.forEach(site -> Stream.of("links", "clients", "subscriptions")
                    .forEach(view -> site.host.weft(view).awaitExit()));
            assertThat(wasStuck).as("it was stuck in the round before too").isFalse();
        }
        wasStuck = !awaited.isEmpty();
    }

    /** A starved machine makes breaks of its own, and each starts the wait anew. Ten waits without a calm are too many. */
    private boolean hasPatience(long mendedNs) {
        long nowNs = System.nanoTime();
        return nowNs - checker.history.quietSince(mendedNs) < Wait.PATIENCE.toNanos()
                && nowNs - mendedNs < 10 * Wait.PATIENCE.toNanos();
    }

    private void poll() {
        Wait.elapse(POLL);
        watch.poll(checker::onNote);
    }

    private void sample() throws IOException {
        samples++;
        for (Site site : fleet.lasting()) {
            sample("broker-" + site, site.host, site.broker());
            sample("service-" + site, site.host, site.service().process());
        }
    }

    private void sample(String name, Host host, Child process) throws IOException {
        var sample = Footprint.measure(host, process, lab.file(name + "-" + samples + ".objects"));
        footprints.computeIfAbsent(name, Footprint::new).add(sample);
        report.say("  " + name + " " + sample);
    }

    /** The stream, its reader and its consumer must have just what was acknowledged. */
    private void closeBooks(String stream, Cast books) {
        books.play("settle", "audit " + stream);
        long acknowledged = books.count("acknowledged");
        for (String count : List.of("audited", "read", "consumed")) {
            assertThat(books.process().awaitCount(count, acknowledged))
                    .as("messages of %s that were %s", stream, count)
                    .isEqualTo(acknowledged);
        }
        report.count("durable messages audited in the stream " + stream, acknowledged);
    }

    private static void exit(int status, String message) {
        System.err.println(message);
        System.exit(status);
    }
}
