package dev.weft.system.soak;

import dev.weft.system.lab.Cable;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;

/** Plans rounds of faults. The seed fixes their kinds, victims and lengths, and not how they fall among the messages. */
final class Faults {
    private final Fleet fleet;
    private final Watch watch;
    private final Report report;
    private final Random random;

    /** Each round's first fault is drawn from this, so that every kind comes up before any comes twice. */
    private final List<Kind> deck = new ArrayList<>();

    enum Kind {
        KILL_BROKER,
        STOP_BROKER,
        KILL_SERVICE,
        DRAIN_SERVICE,
        PAUSE_BROKER,
        PAUSE_SERVICE,
        PARTITION,
        LOSS,
        FLAP;

        boolean endsAProcess() {
            return compareTo(DRAIN_SERVICE) <= 0;
        }
    }

    Faults(Fleet fleet, Watch watch, Report report, long seed) {
        this.watch = watch;
        this.fleet = fleet;
        this.report = report;
        random = new Random(seed);
    }

    /** One to three faults on different hosts, to be run at the same time. Each undoes itself. */
    List<Runnable> nextRound() {
        if (deck.isEmpty()) {
            deck.addAll(List.of(Kind.values()));
            Collections.shuffle(deck, random);
        }
        List<Site> spared = new ArrayList<>(fleet.sites);
        List<Runnable> round = new ArrayList<>();
        for (int left = pick(List.of(1, 1, 1, 2, 2, 3)); left > 0; left--) {
            Kind kind = round.isEmpty() ? deck.removeLast() : pick(List.of(Kind.values()));
            Site victim = pick(spared.stream()
                    .filter(site -> !kind.endsAProcess() || !fleet.lasting().contains(site))
                    .toList());
            spared.remove(victim);
            Duration delay = millis(0, 2500);
            Runnable fault = plan(kind, victim);
            round.add(() -> {
                Wait.elapse(delay);
                report.count("faults: " + kind, 1);
                fault.run();
            });
        }
        return round;
    }

    private Runnable plan(Kind kind, Site victim) {
        // Below the silence limit, about at it, or far beyond.
        Duration time = pick(List.of(millis(100, 1000), millis(1200, 2500), millis(2500, 7000)));
        Runnable restartBroker = () -> {
            victim.startBroker();
            victim.broker().awaitLog("ready");
        };
        Runnable restartService = () -> {
            victim.startService();
            victim.startRoles();
        };
        return switch (kind) {
            case KILL_BROKER ->
                without(victim, fault("kill the broker of " + victim, time, victim::killBroker, restartBroker));
            case STOP_BROKER ->
                without(victim, fault("stop the broker of " + victim, time, victim::stopBroker, restartBroker));
            case KILL_SERVICE -> fault("kill the service of " + victim, time, victim::killService, restartService);
            case DRAIN_SERVICE -> fault("drain the service of " + victim, time, victim::drainService, restartService);
            case PAUSE_BROKER -> without(victim, pause("the broker of " + victim, victim.broker(), time));
            case PAUSE_SERVICE ->
                pause("the service of " + victim, victim.service().process(), time);
            case PARTITION -> hinder(victim, 100, time);
            case LOSS -> hinder(victim, pick(List.of(1, 3, 10, 30)), time.plusSeconds(3));
            case FLAP -> flap(victim);
        };
    }

    private Runnable pause(String whom, Child process, Duration time) {
        return fault("pause " + whom, time, () -> process.signal("STOP"), () -> process.signal("CONT"));
    }

    /** The victim is parted from all others, or takes one with it, or is parted from that one alone. */
    private Runnable hinder(Site victim, int percent, Duration time) {
        List<Site> rest = new ArrayList<>(fleet.sites);
        rest.remove(victim);
        Site second = pick(rest);
        int shape = random.nextInt(3);
        List<Site> some = shape == 1 ? List.of(victim, second) : List.of(victim);
        List<Site> others = shape == 2
                ? List.of(second)
                : rest.stream().filter(site -> !some.contains(site)).toList();
        var undo = new AtomicReference<Runnable>();
        return fault(
                "drop " + percent + "% between " + some + " and " + others,
                time,
                () -> {
                    tellApart(some, others);
                    tellApart(others, some);
                    undo.set(fleet.segment.hinder(hosts(some), hosts(others), percent));
                },
                () -> undo.get().run());
    }

    private Runnable flap(Site victim) {
        Cable cable = pick(victim.cables);
        String which = (cable == victim.cables.getLast() ? "IP" : "Open-MX") + " link of " + victim;
        List<Runnable> steps = new ArrayList<>();
        for (int left = 1 + random.nextInt(4); left > 0; left--) {
            Cable.Fault how = pick(List.of(Cable.Fault.values()));
            Duration up = millis(50, 1500);
            steps.add(fault("cut the " + which + " by " + how, millis(50, 2000), () -> cable.cut(how), cable::mend));
            steps.add(() -> Wait.elapse(up));
        }
        return without(victim, () -> {
            tellApart(List.of(victim), fleet.sites);
            steps.forEach(Runnable::run);
        });
    }

    private Runnable without(Site victim, Runnable fault) {
        return () -> {
            tellApart(fleet.sites, List.of(victim));
            fault.run();
        };
    }

    /** Some brokers may go on without others, for too short a time to log it. */
    private void tellApart(List<Site> some, List<Site> others) {
        some.forEach(one -> others.stream()
                .filter(other -> !other.equals(one))
                .forEach(other -> watch.tell("apart " + one + " " + other)));
    }

    private Runnable fault(String what, Duration time, Runnable inflict, Runnable undo) {
        return () -> {
            report.fault(what + " for " + time.toMillis() + " ms");
            inflict.run();
            Wait.elapse(time);
            undo.run();
            report.fault("  undone: " + what);
        };
    }

    private static List<Host> hosts(List<Site> sites) {
        return sites.stream().map(site -> site.host).toList();
    }

    private Duration millis(int least, int most) {
        return Duration.ofMillis(random.nextInt(least, most));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
