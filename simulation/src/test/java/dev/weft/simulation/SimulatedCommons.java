package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.Commons;
import dev.weft.fabric.FabricException;
import java.util.HashMap;
import java.util.Map;
import org.agrona.concurrent.AtomicBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** One host's shared memory. Nobody sleeps in a simulation, so its doorbells do nothing. */
final class SimulatedCommons implements Commons {
    private static final Bell SILENT = new Bell() {
        @Override
        public void ring() {}

        @Override
        public void close() {}
    };

    final Map<Long, byte[]> regions = new HashMap<>();

    /** How many regions are open, in all processes together. */
    int mappings;

    boolean isFull;
    boolean deniesClients;

    @Override
    public Region create(long id, int length) {
        if (isFull) {
            throw new FabricException("There is too little shared memory.");
        }
        regions.put(id, new byte[length]);
        return map(id, () -> regions.remove(id));
    }

    @Override
    public Region open(long id) {
        if (deniesClients || !regions.containsKey(id)) {
            throw new FabricException("The region cannot be opened.");
        }
        return map(id, () -> {});
    }

    @Override
    public Bell listen(long id, int number) {
        return SILENT;
    }

    @Override
    public Bell connect(long id, int number) {
        return SILENT;
    }

    /** A use after closing, which would crash a real process, fails the bounds check. */
    private Region map(long id, Runnable onClose) {
        var memory = new UnsafeBuffer(regions.get(id));
        mappings++;
        return new Region() {
            @Override
            public AtomicBuffer memory() {
                return memory;
            }

            @Override
            public void close() {
                assertThat(memory.capacity()).as("a region is closed once").isPositive();
                memory.wrap(new byte[0]);
                mappings--;
                onClose.run();
            }
        };
    }
}
