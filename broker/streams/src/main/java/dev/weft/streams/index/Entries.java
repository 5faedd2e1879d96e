package dev.weft.streams.index;

import dev.weft.protocol.stream.Bytes;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.PriorityQueue;

/** Goes through entries in the order of their keys. What it gives is good until it moves. */
interface Entries {
    /** Returns whether there is another. */
    boolean next() throws IOException;

    byte[] key();

    Bytes value();

    /** All of these as one. No two have the same key. */
    static Entries merged(List<Entries> sources) {
        return new Entries() {
            private final PriorityQueue<Entries> heads =
                    new PriorityQueue<>((one, other) -> Arrays.compareUnsigned(one.key(), other.key()));
            private List<Entries> moved = sources;

            @Override
            public boolean next() throws IOException {
                for (Entries each : moved) {
                    if (each.next()) {
                        heads.add(each);
                    }
                }
                moved = heads.isEmpty() ? List.of() : List.of(heads.remove());
                return !moved.isEmpty();
            }

            @Override
            public byte[] key() {
                return moved.get(0).key();
            }

            @Override
            public Bytes value() {
                return moved.get(0).value();
            }
        };
    }
}
