package dev.weft.fabric;

import org.agrona.concurrent.AtomicBuffer;

/**
 * Memory and doorbells that a listener shares with all who are linked to it on its host, which is what a direct lane is
 * made of. The commons of two links are equal if their far ends can meet there. Its methods obey the {@link Fabric}'s
 * threading rule, and throw a {@link FabricException} when they fail.
 */
@Internal
public interface Commons {
    /** Makes zeroed memory, which others can open by its id until the listener closes this region. */
    Region create(long id, int length);

    Region open(long id);

    /** Puts up a numbered doorbell beside a region, for one other process. */
    Bell listen(long id, int number);

    /** Becomes the other end of a doorbell that has been put up. */
    Bell connect(long id, int number);

    /** Shared memory. It outlives the fabric, and stays whole whatever other processes do with theirs. */
    interface Region extends AutoCloseable {
        AtomicBuffer memory();

        /** May be called from any thread, once no thread will touch the memory again. */
        @Override
        void close();
    }

    /** One end of a doorbell. */
    interface Bell extends AutoCloseable {
        /** Wakes the other end's {@link Poller}. Safe from any thread, and harmless after either end has closed. */
        void ring();

        @Override
        void close();
    }
}
