package dev.weft.streams.log;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Objects;
import java.util.Random;
import java.util.TreeSet;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SequenceSetTest {
    @Test
    void itAgreesWithATreeSetOnBothSidesOfTwoToTheThirtyOne() {
        var random = new Random(1);
        LongSupplier number = () -> (random.nextBoolean() ? 1 : (1L << 31) - 700) + random.nextInt(1400);
        var set = new SequenceSet();
        var model = new TreeSet<Long>();
        for (int step = 0; step < 5_000; step++) {
            long from = number.getAsLong();
            long until = from + random.nextInt(random.nextBoolean() ? 5 : 1400);
            var range = new SequenceSet();
            range.add(from, until);
            int kind = random.nextInt(7);
            switch (kind) {
                case 0 -> set.add(from, until);
                case 1 -> set.addAll(range);
                case 2 -> range.forEach(set::add);
                case 3 -> set.remove(from, until);
                case 4 -> set.removeAll(range);
                case 5 -> range.forEach(set::remove);
                default ->
                    set = SequenceSet.decode(
                            set.copy().removeAll(set.common(range)).encode());
            }
            LongStream.range(from, until).forEach(kind < 3 ? model::add : model::remove);

            long at = number.getAsLong();
            assertThat(new long[] {
                        set.size(),
                        set.first(),
                        set.last(),
                        set.ceiling(at),
                        set.count(0, at),
                        set.select(set.count(0, at)),
                        set.contains(at) ? 1 : 0
                    })
                    .containsExactly(
                            model.size(),
                            model.isEmpty() ? SequenceSet.NONE : model.first(),
                            model.isEmpty() ? 0 : model.last(),
                            Objects.requireNonNullElse(model.ceiling(at), SequenceSet.NONE),
                            model.headSet(at).size(),
                            Objects.requireNonNullElse(model.ceiling(at), SequenceSet.NONE),
                            model.contains(at) ? 1 : 0);
        }
    }
}
