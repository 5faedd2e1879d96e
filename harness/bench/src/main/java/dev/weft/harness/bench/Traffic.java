package dev.weft.harness.bench;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * What services send to each other: single messages with headers, to many subjects.
 *
 * @param kind who receives them
 * @param producers threads that publish, or requests in flight
 * @param virtual whether those threads are virtual
 * @param subjects how many each producer goes through
 * @param headers for each header, the number of values that it takes, or {@link #UNIQUE}
 * @param sizes of payloads, all equally likely
 */
public record Traffic(
        Kind kind, int producers, boolean virtual, int subjects, List<Integer> headers, List<Integer> sizes) {
    /** A header with a new value in each message, as a trace id has. */
    static final int UNIQUE = 0;

    private static final List<Integer> HEADER_VALUES = List.of(1, 16, 1000, UNIQUE);
    private static final List<Kind> KINDS = List.of(Kind.values());

    /** The ways to receive. Each receiver has a connection of its own. */
    public enum Kind {
        EVENTS(1),
        JOBS(3),
        CALLS(2);

        final int receivers;

        Kind(int receivers) {
            this.receivers = receivers;
        }
    }

    /** Only {@link Measure#MIX} depends on the seed. */
    static Traffic of(Measure measure, long seed) {
        return switch (measure) {
            case EVENTS -> usual(Kind.EVENTS, 4, false);
            case JOBS -> usual(Kind.JOBS, 4, false);
            case CALLS -> usual(Kind.CALLS, 64, false);
            case EVENTS_VIRTUAL -> usual(Kind.EVENTS, 1000, true);
            case MIX -> drawn(new Random(MessageSet.hash(seed)));
            default -> throw new IllegalArgumentException(measure + " has one subject and no headers.");
        };
    }

    private static Traffic usual(Kind kind, int producers, boolean virtual) {
        return new Traffic(kind, producers, virtual, 1000, List.of(100, 1), List.of(300));
    }

    private static Traffic drawn(Random random) {
        return new Traffic(
                Kind.EVENTS,
                logUniform(random, 1, 16),
                false,
                logUniform(random, 10, 20_000),
                Stream.generate(() -> HEADER_VALUES.get(random.nextInt(HEADER_VALUES.size())))
                        .limit(random.nextInt(1, 7))
                        .toList(),
                Stream.generate(() -> logUniform(random, 16, 4096))
                        .limit(8)
                        .sorted()
                        .toList());
    }

    private static int logUniform(Random random, int least, int most) {
        return (int) Math.round(least * Math.pow((double) most / least, random.nextDouble()));
    }

    int meanSize() {
        return sizes.stream().mapToInt(size -> size).sum() / sizes.size();
    }

    /** As it follows an order to a {@link Worker}. */
    LongStream numbers() {
        return Stream.of(
                        List.of(KINDS.indexOf(kind), producers, virtual ? 1 : 0, subjects, headers.size()),
                        headers,
                        sizes)
                .flatMap(List::stream)
                .mapToLong(number -> number);
    }

    /** Reads {@link #numbers} from an index on. */
    static Traffic parse(long[] numbers, int from) {
        List<Integer> all =
                Arrays.stream(numbers).skip(from).mapToObj(Math::toIntExact).toList();
        int firstSize = 5 + all.get(4);
        return new Traffic(
                KINDS.get(all.getFirst()),
                all.get(1),
                all.get(2) == 1,
                all.get(3),
                all.subList(5, firstSize),
                all.subList(firstSize, all.size()));
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "%,d %s, %,d subjects, %d headers%s, %s B",
                producers,
                kind == Kind.CALLS ? "in flight" : virtual ? "virtual threads" : "threads",
                subjects,
                headers.size(),
                headers.contains(UNIQUE) ? " with a unique value" : "",
                sizes.size() == 1 ? sizes.getFirst() : sizes.getFirst() + " to " + sizes.getLast());
    }
}
