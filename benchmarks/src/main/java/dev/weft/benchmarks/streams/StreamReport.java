package dev.weft.benchmarks.streams;

import dev.weft.benchmarks.Target;
import dev.weft.benchmarks.Target.Bound;
import dev.weft.harness.bench.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The trials' figures, and their ratios beside the targets. */
final class StreamReport {
    static final String BASE = "Weft, the base";
    static final String MORE_DATA = "Weft, ten times the data";
    static final String MORE_SUBJECTS = "Weft, ten times the subjects";

    private final List<Trial> trials;

    StreamReport(List<Trial> trials) {
        this.trials = trials;
    }

    static Table systems(Stream<Keeper> keepers) {
        var table = Table.ofText("System", "Its writes are");
        keepers.forEach(keeper -> table.add(keeper.title, List.of(keeper.sync)));
        return table;
    }

    Table figures() {
        var table = Table.ofText("Load", "System", "Median", "Range of rounds");
        for (Trial trial : trials) {
            String median = trial.failure().isEmpty() ? Table.number(trial.median()) + " " + trial.unit() : "FAILED";
            table.add(trial.load.title, List.of(trial.system, median, trial.range()));
        }
        return table;
    }

    /** Those whose every side was run. */
    List<Target> targets() {
        List<Target> all = new ArrayList<>();
        addRate(all, Load.IN_FLIGHT, Keeper.WEFT, Load.IN_FLIGHT, Keeper.JETSTREAM, 2);
        addRate(all, Load.CONSUME, Keeper.WEFT, Load.CONSUME, Keeper.JETSTREAM, 4);
        for (Load load : List.of(Load.BY_KEY, Load.LISTENER, Load.BINDING)) {
            addRate(all, load, Keeper.WEFT, Load.CONSUME, Keeper.JETSTREAM, 2);
        }
        addRate(all, Load.PIPELINED, Keeper.WEFT_NO_SYNC, Load.PIPELINED, Keeper.KAFKA, 2);
        addRate(all, Load.REPLAY, Keeper.WEFT, Load.REPLAY, Keeper.KAFKA, 2);
        for (Load load : List.of(Load.PIPELINED, Load.IN_FLIGHT)) {
            addRate(all, load, Keeper.WEFT_3, load, Keeper.JETSTREAM_3, 2);
        }
        addTime(all, Load.ONE_AT_A_TIME, Keeper.WEFT_NO_SYNC.title, Keeper.JETSTREAM.title, 0.5);
        for (Load load : List.of(Load.KV_GET, Load.KV_PUT)) {
            addRate(all, load, Keeper.WEFT, load, Keeper.JETSTREAM, 2);
        }
        for (Load load : List.of(Load.IN_FLIGHT, Load.PIPELINED, Load.CONSUME, Load.REPLAY, Load.KV_PUT, Load.KV_GET)) {
            addRate(all, load, Keeper.WEFT_NATS, load, Keeper.JETSTREAM, 1);
        }
        find(Load.NEW_CONSUMER, Keeper.WEFT.title)
                .forEach(trial ->
                        all.add(new Target(trial.load.title, "Time", Bound.UNDER, 1, " ms", trial.median() / 1e3)));
        for (Load load : Load.values()) {
            addTime(all, load, MORE_DATA, BASE, 2);
            addTime(all, load, MORE_SUBJECTS, BASE, 2);
        }
        return all;
    }

    private void addRate(List<Target> to, Load load, Keeper keeper, Load peersLoad, Keeper peer, double least) {
        String figure = "Rate: " + withSync(keeper) + " over " + withSync(peer);
        ratio(load, keeper.title, peersLoad, peer.title)
                .forEach(ratio -> to.add(new Target(load.title, figure, Bound.AT_LEAST, least, "×", ratio)));
    }

    private void addTime(List<Target> to, Load load, String system, String other, double limit) {
        String figure = "Time: " + system + " over " + other;
        ratio(load, system, load, other)
                .forEach(ratio -> to.add(new Target(load.title, figure, Bound.UNDER, limit, "×", ratio)));
    }

    private Stream<Double> ratio(Load load, String system, Load othersLoad, String other) {
        return find(load, system).flatMap(over -> find(othersLoad, other).map(under -> over.median() / under.median()));
    }

    private Stream<Trial> find(Load load, String system) {
        return trials.stream().filter(trial -> trial.load == load && trial.system.equals(system));
    }

    private static String withSync(Keeper keeper) {
        return keeper.title + (keeper.sync.startsWith("synced") ? " (synced)" : " (not synced)");
    }
}
