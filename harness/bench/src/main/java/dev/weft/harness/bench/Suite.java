package dev.weft.harness.bench;

import dev.weft.harness.process.HarnessException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs each load in interleaved rounds, so that a change in the machine's speed falls on all cases alike. A case's
 * processes stay from one load to the next, and are stopped while another is measured. The loads of services have
 * processes of their own, so that the others find the same compiled code with or without them.
 */
public final class Suite {
    private final Map<Case, Rig> rigs = new LinkedHashMap<>();
    private final Set<Warmth> warm = new HashSet<>();
    private final Plan plan;
    private final Results results;
    private final Consumer<String> progress;
    private @Nullable Rig running;

    /** Round trips, streams and each load of services take different code, so each needs its own warm-up. */
    private record Warmth(Rig rig, Measure kind) {
        static Warmth of(Rig rig, Measure measure) {
            return new Warmth(
                    rig, measure.isService() ? measure : measure.isTrip() ? Measure.PING_PONG : Measure.ONE_WAY);
        }
    }

    public Suite(Plan plan, Results results, Consumer<String> progress) {
        this.plan = plan;
        this.results = results;
        this.progress = progress;
    }

    /**
     * Adds the rows to the results. One that fails is recorded as that, and its case is started afresh for the next.
     *
     * @param rounds says how many a case gets for a load: none leaves it out
     */
    public void run(List<? extends Case> cases, List<Load> loads, Rounds rounds) throws InterruptedException {
        for (boolean services : List.of(true, false)) {
            runOnSameProcesses(
                    cases,
                    loads.stream()
                            .filter(load -> load.measure().isService() == services)
                            .toList(),
                    rounds);
        }
    }

    private void runOnSameProcesses(List<? extends Case> cases, List<Load> loads, Rounds rounds)
            throws InterruptedException {
        for (boolean twoHosts : List.of(false, true)) {
            List<Case> group = cases.stream()
                    .filter(which -> which.onTwoHosts() == twoHosts)
                    .distinct()
                    .map(Case.class::cast)
                    .toList();
            try {
                for (Load load : loads) {
                    closeIf(rig -> twoHosts && rig.mtu() != load.mtu());
                    runRounds(group, load, rounds);
                }
            } finally {
                closeIf(_ -> true);
            }
        }
    }

    /** How many rounds to run. */
    @FunctionalInterface
    public interface Rounds {
        int of(Case which, Load load);
    }

    private void runRounds(List<Case> group, Load load, Rounds rounds) throws InterruptedException {
        List<Case> order = new ArrayList<>(group);
        for (int round = 1; round <= plan.rounds(); round++) {
            for (Case which : order) {
                if (which.takes(load) && round <= rounds.of(which, load)) {
                    Row row = results.row(which, load);
                    if (row.failure().isEmpty()) {
                        runRound(row, round);
                    }
                }
            }
            Collections.rotate(order, 1);
        }
    }

    private void runRound(Row row, int round) throws InterruptedException {
        try {
            Rig rig = switchTo(row.which(), row.load());
            if (round == 1 && row.load().measure() == Measure.SPARSE) {
                warmSparsePath(rig, row);
            }
            warmRun(rig, row.which(), row.load(), "round " + round)
                    .ifPresentOrElse(
                            row::add,
                            () -> row.fail(
                                    "It was still compiling after " + plan.warmUp() + " runs. Raise --warm-up."));
        } catch (HarnessException | IOException e) {
            row.fail(String.valueOf(e.getMessage()));
            progress.accept(row.which() + " failed: " + e.getMessage());
            Rig rig = rigs.get(row.which());
            if (rig != null) {
                rig.servers().complaints().forEach(line -> progress.accept(row.which() + "| " + line));
                closeIf(rig::equals);
            }
        }
    }

    /** Sparse requests would take hours to warm their code, so dense ones do that. */
    private void warmSparsePath(Rig rig, Row row) throws IOException, InterruptedException {
        if (plan.warmUp() > 0) {
            rig.keepOnSparsePath(true);
            warmRun(rig, row.which(), new Load(Measure.PING_PONG, row.load().size()), "warm-up");
            rig.keepOnSparsePath(false);
        }
    }

    /** Is empty if no run is warm. */
    private Optional<Sample> warmRun(Rig rig, Case which, Load load, String label)
            throws IOException, InterruptedException {
        if (plan.warmUp() == 0 || load.measure() == Measure.IDLE) {
            return Optional.of(run(rig, which, load, label));
        }
        return WarmUp.firstWarm(
                () -> run(rig, which, load, label), warm.add(Warmth.of(rig, load.measure())), plan.warmUp());
    }

    private Sample run(Rig rig, Case which, Load load, String label) throws IOException, InterruptedException {
        Sample sample = rig.run(load, Plan.leadInNs(load), plan.durationNs(which, load));
        progress.accept(String.format(
                Locale.ROOT,
                "%-14s %8s  %-19s %-8s %16s  JIT %3.0f%%",
                load.measure(),
                load.sizeText(),
                which,
                label,
                load.measure().isTrip()
                        ? Table.number(sample.percentileNs(50) / 1e3) + " µs"
                        : Table.number(sample.perSecond()) + " msg/s",
                100 * sample.compilerShare()));
        return sample;
    }

    private Rig switchTo(Case which, Load load) throws IOException, InterruptedException {
        Rig rig = rigs.get(which);
        if (rig != null && rig.equals(running)) {
            return rig;
        }
        if (running != null) {
            running.pause();
            running = null;
        }
        if (rig == null) {
            rig = new Rig(load.mtu());
            rigs.put(which, rig);
            rig.start(which);
        } else {
            rig.resume();
        }
        running = rig;
        return rig;
    }

    private void closeIf(Predicate<Rig> test) {
        rigs.values().stream().filter(test).forEach(Rig::close);
        rigs.values().removeIf(test);
        if (running != null && test.test(running)) {
            running = null;
        }
    }
}
