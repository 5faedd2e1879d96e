package dev.weft.streams.serve;

import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.stream.Block;
import dev.weft.protocol.stream.BlockWriter;
import dev.weft.protocol.stream.StoreHeaders;
import dev.weft.streams.disk.Limits;
import dev.weft.streams.disk.LruCache;
import dev.weft.streams.loop.Loop;
import dev.weft.streams.loop.Mesh;
import dev.weft.streams.loop.WallClock;
import dev.weft.streams.state.Storage;
import java.util.random.RandomGenerator;

/** What all streams that a store serves have in common. */
public final class Shared {
    public final Mesh mesh;
    public final Loop loop;
    public final WallClock clock;
    public final Limits limits;
    public final RandomGenerator random;
    public final Republisher republisher;

    /** For one reply at a time. */
    public final BlockWriter blocks = new BlockWriter(2 * Block.MAX_LENGTH);

    public final StoreHeaders headers = new StoreHeaders();
    public final MemoryPool consumers;

    final MemoryPool views;
    final Searches.Queue searches;
    final LruCache<SubjectLimit.Key, SubjectLimit.Numbers> subjects;

    public Shared(Mesh mesh, Storage storage, RandomGenerator random, Republisher republisher) {
        this.mesh = mesh;
        this.random = random;
        this.republisher = republisher;
        loop = mesh.loop();
        clock = storage.clock();
        limits = storage.limits();
        consumers = new MemoryPool(limits.consumerBytes());
        views = new MemoryPool(limits.viewBytes());
        searches = new Searches.Queue(loop);
        subjects = new LruCache<>(limits.subjectBytes(), SubjectLimit.Numbers::memoryBytes, numbers -> {});
    }
}
