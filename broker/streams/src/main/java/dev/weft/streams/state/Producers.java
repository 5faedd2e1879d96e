package dev.weft.streams.state;

import dev.weft.protocol.stream.PutBatch;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a stream has answered to the batches that their producers may send again. */
public final class Producers {
    private static final int MAX_PRODUCERS = 16_384;
    private static final int MAX_NUMBERS = 1 << 19;

    /** What an outcome costs besides its results, in numbers. */
    private static final int OVERHEAD = 10;

    /** The oldest producer is first, and of each the oldest batch. */
    private final Map<Long, ArrayDeque<Outcome>> byProducer = new LinkedHashMap<>();

    private long numbers;

    /**
     * What became of a {@link PutBatch}.
     *
     * @param results empty if all its messages were stored, from {@code first} on
     */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Outcome(long producer, long number, int openBefore, long first, long[] results) {
        public static final Outcome NONE = new Outcome(0, 0, 0, 0, new long[0]);

        public long resultOf(int place) {
            return place < results.length ? results[place] : first + place;
        }

        public boolean endsFull() {
            return Arrays.stream(results).anyMatch(result -> result == PutBatch.FULL);
        }
    }

    public @Nullable Outcome latestOf(long producer) {
        ArrayDeque<Outcome> known = byProducer.get(producer);
        return known == null ? null : known.getLast();
    }

    public @Nullable Outcome find(long producer, long number) {
        ArrayDeque<Outcome> known = byProducer.get(producer);
        return known == null || known.getLast().number < number
                ? null
                : known.stream().filter(each -> each.number == number).findAny().orElse(null);
    }

    void learn(Outcome outcome) {
        Outcome latest = latestOf(outcome.producer);
        if (outcome.producer == 0 || (latest != null && latest.number >= outcome.number)) {
            return;
        }
        ArrayDeque<Outcome> known =
                Objects.requireNonNullElseGet(byProducer.remove(outcome.producer), () -> new ArrayDeque<>(1));
        while (!known.isEmpty() && known.getFirst().number < outcome.number - outcome.openBefore) {
            forget(known.removeFirst());
        }
        known.add(outcome);
        numbers += OVERHEAD + outcome.results.length;
        while (!byProducer.isEmpty() && (byProducer.size() >= MAX_PRODUCERS || numbers > MAX_NUMBERS)) {
            Objects.requireNonNull(
                            byProducer.remove(byProducer.keySet().iterator().next()))
                    .forEach(this::forget);
        }
        byProducer.put(outcome.producer, known);
    }

    List<Outcome> save() {
        return byProducer.values().stream().flatMap(ArrayDeque::stream).toList();
    }

    void load(List<Outcome> saved) {
        byProducer.clear();
        numbers = 0;
        saved.forEach(this::learn);
    }

    private void forget(Outcome outcome) {
        numbers -= OVERHEAD + outcome.results.length;
    }
}
