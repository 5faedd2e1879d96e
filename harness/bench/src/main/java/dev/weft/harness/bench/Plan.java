package dev.weft.harness.bench;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The options that say how long and how often to measure. */
public final class Plan {
    private static final int MAX_SIZE = 64 << 20;
    private static final double LEAD_IN_S = 0.5;

    @Option(names = "--rounds", paramLabel = "N", description = "Interleaved; figures are their medians. Default: 3.")
    private int rounds = 3;

    @Option(
            names = "--seconds",
            paramLabel = "N",
            description = "The timed part of a run. At 100 requests a second and idle it is longer. Default: 0.5.")
    private double seconds = 0.5;

    @Option(
            names = "--warm-up",
            paramLabel = "N",
            description = "The most runs to discard while the JIT compilers are busy. A row that is still"
                    + " compiling then has no figure. 0 reports cold runs. Default: 30.")
    private int warmUp = 30;

    @Option(names = "--seed", paramLabel = "N", description = "From which the mix is drawn. Default: a new one.")
    private long seed = new Random().nextInt(1_000_000);

    /** The cause and the remedy, if an option cannot work. */
    public Optional<String> mistake(List<Integer> sizes) {
        for (int size : sizes) {
            if (size < Content.MIN_SIZE || size > MAX_SIZE) {
                return Optional.of(
                        "--sizes %d is out of range. Give %d to %d bytes.".formatted(size, Content.MIN_SIZE, MAX_SIZE));
            }
        }
        if (!(seconds >= 0.05 && seconds <= 600)) {
            return Optional.of("--seconds " + seconds + " is out of range. Give 0.05 to 600.");
        }
        if (rounds < 1 || rounds > 100) {
            return Optional.of("--rounds " + rounds + " is out of range. Give 1 to 100.");
        }
        if (warmUp < 0 || warmUp > 100) {
            return Optional.of("--warm-up " + warmUp + " is out of range. Give 0 to 100.");
        }
        return Optional.empty();
    }

    /** In the order in which they are run. Fixed rates and idleness have the smallest size only, and services their own. */
    public List<Load> loads(List<Measure> measures, List<Integer> sizes) {
        List<Integer> sorted = sizes.stream().distinct().sorted().toList();
        Stream<Load> services = Arrays.stream(Measure.values())
                .filter(measure -> measure.isService() && measures.contains(measure))
                .map(measure -> Load.ofService(measure, seed));
        Stream<Load> others = sorted.stream()
                .flatMap(size -> Arrays.stream(Measure.values()).map(measure -> new Load(measure, size)))
                .filter(load -> measures.contains(load.measure()))
                .filter(load -> switch (load.measure()) {
                    case PING_PONG, ONE_WAY, FAN_OUT -> true;
                    case PACED, SPARSE, IDLE -> load.size() == sorted.getFirst();
                    default -> false;
                });
        return Stream.concat(services, others).toList();
    }

    public int rounds() {
        return rounds;
    }

    public double seconds() {
        return seconds;
    }

    public long seed() {
        return seed;
    }

    public int warmUp() {
        return warmUp;
    }

    /** Long enough for a direct lane to open. */
    static long leadInNs(Load load) {
        return nanos(LEAD_IN_S * (load.measure() == Measure.IDLE ? 4 : 1));
    }

    long durationNs(Case which, Load load) {
        return nanos(seconds
                * switch (load.measure()) {
                    case SPARSE -> which.hasSparseTarget() ? 7 : 2;
                    case IDLE -> 8;
                    default -> 1;
                });
    }

    private static long nanos(double seconds) {
        return Math.round(seconds * 1e9);
    }
}
