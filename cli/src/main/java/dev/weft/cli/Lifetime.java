package dev.weft.cli;

import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftOptions;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.agrona.concurrent.ShutdownSignalBarrier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;
import reactor.core.publisher.Mono;

/** The connection of a command that runs until it is stopped. It logs its changes, and drains on SIGTERM or SIGINT. */
public final class Lifetime implements AutoCloseable {
    /** After the drain limit, the client gets this long to hand back what it has not begun. */
    private static final Duration LEAVING = Duration.ofSeconds(1);

    private static final Duration LAST_WORDS = Duration.ofMillis(500);

    private final Weft weft;
    private final Duration drainLimit;

    /** Unlike a shutdown hook, this leaves the exit status to the command. */
    private final ShutdownSignalBarrier signal = new ShutdownSignalBarrier();

    private final AtomicBoolean draining = new AtomicBoolean();
    private final CompletableFuture<@Nullable Void> drained = new CompletableFuture<>();

    private Lifetime(Weft weft, Duration drainLimit) {
        this.weft = weft;
        this.drainLimit = drainLimit;
    }

    /** The options' close timeout is the limit of a drain. */
    static Lifetime connect(WeftOptions options) {
        Weft weft = Weft.connect(options);
        Notices.changes(weft).subscribe(event -> Notices.print(event.detail()));
        return new Lifetime(weft, options.closeTimeout());
    }

    Weft weft() {
        return weft;
    }

    /** Announces a subscription once it is active, and waits for its end and for that of a drain. */
    void await(Mono<Void> active, CompletableFuture<?> ended) {
        // Whatever keeps the subscription from becoming active ends it too, and is reported from there.
        CompletableFuture<?> announced = active.onErrorResume(_ -> Mono.never()).toFuture();
        Thread.ofPlatform().name("weft-signal").daemon().start(this::drainOnSignal);
        join(CompletableFuture.anyOf(announced, ended));
        if (announced.isDone() || !draining.get()) {
            System.err.println("subscribed");
        }
        join(ended);
        if (draining.get()) {
            join(drained);
        }
    }

    /** Takes nothing new, and lets {@link #await} return once the rest is done. It does not block. */
    void drain() {
        if (draining.compareAndSet(false, true)) {
            weft.drain()
                    .onErrorMap(
                            error -> error instanceof WeftException e && e.reason() == WeftException.Reason.TIMEOUT,
                            error -> CommandException.failure(unfinished(), error))
                    .subscribe(null, drained::completeExceptionally, () -> drained.complete(null));
        }
    }

    @Override
    public void close() {
        weft.close();
    }

    /** Waits, and throws the future's own error. */
    public static void join(CompletableFuture<?> future) {
        try {
            future.join();
        } catch (CompletionException e) {
            switch (e.getCause()) {
                case RuntimeException cause -> throw cause;
                case Error cause -> throw cause;
                case null, default -> throw e;
            }
        }
    }

    /** Nothing can interrupt a write to a full pipe, and standard error may be that same pipe. */
    private void drainOnSignal() {
        signal.await();
        drain();
        try {
            Thread.sleep(drainLimit.plus(LEAVING));
            Thread.ofPlatform().start(() -> Notices.print(unfinished())).join(LAST_WORDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        Runtime.getRuntime().halt(ExitCode.SOFTWARE);
    }

    private String unfinished() {
        return "What was received was not finished within " + drainLimit.toMillis()
                + " ms of the stop, so some may be lost. Look for a slow reader, or raise --drain-limit.";
    }
}
