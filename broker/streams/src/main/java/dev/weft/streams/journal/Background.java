package dev.weft.streams.journal;

import dev.weft.streams.disk.Disk;
import dev.weft.streams.disk.IoTask;
import dev.weft.streams.loop.Loop;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A job that waits for the disk away from the store's thread. */
final class Background {
    private volatile boolean isDone;
    private volatile @Nullable IOException failure;

    private Background() {}

    /** The outcome is told on the store's thread, and can be asked for before. */
    static Background run(Disk disk, Loop loop, IoTask job, Consumer<@Nullable IOException> outcome) {
        var running = new Background();
        disk.inBackground(() -> {
            try {
                job.run();
            } catch (IOException e) {
                running.failure = e;
            }
            running.isDone = true;
            loop.execute(() -> outcome.accept(running.failure));
        });
        return running;
    }

    boolean isDone() {
        return isDone;
    }

    void requireNoFailure() throws IOException {
        if (failure != null) {
            throw failure;
        }
    }
}
