package dev.weft.server;

import dev.weft.protocol.tls.TlsDirectory;
import java.nio.file.Files;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The thread that reads the process's files again. It starts with its first task. */
final class Reloads implements AutoCloseable {

    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().daemon().name("weft-reload").factory());
    private volatile @Nullable ConfigWatch config;

    /** A pipe can be read only once. */
    void watch(SettingSources sources, Brokers brokers) {
        sources.path().filter(Files::isRegularFile).ifPresent(file -> {
            var watch = new ConfigWatch(file, sources, brokers);
            config = watch;
            repeat(watch);
        });
    }

    void repeat(Runnable task) {
        var _ = thread.scheduleWithFixedDelay(
                task, TlsDirectory.RELOAD_SECONDS, TlsDirectory.RELOAD_SECONDS, TimeUnit.SECONDS);
    }

    boolean hasConfigFailed() {
        ConfigWatch watch = config;
        return watch != null && watch.hasFailed();
    }

    /** An interrupt would fail a reload in the midst of its reading, and that would be logged. */
    @Override
    public void close() {
        thread.close();
    }
}
