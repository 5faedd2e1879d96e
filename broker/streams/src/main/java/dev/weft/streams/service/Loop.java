package dev.weft.streams.service;

import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.stream.Fields;
import dev.weft.client.internal.stream.Replies;
import dev.weft.fabric.ErrorId;
import dev.weft.protocol.ProtocolException;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;

/** The store's thread. What arrives while it waits for the disk shares the next sync. */
final class Loop {
    private static final System.Logger LOG = System.getLogger(Loop.class.getName());

    private final ScheduledThreadPoolExecutor thread = new ScheduledThreadPoolExecutor(
            1,
            body -> {
                var made = new Thread(body, "weft-streams");
                made.setDaemon(true);
                return made;
            },
            new ThreadPoolExecutor.DiscardPolicy());

    private String lastFailure = "";

    @FunctionalInterface
    interface Task {
        void run() throws IOException;
    }

    /** Answers one request, now or later. */
    @FunctionalInterface
    interface Handler {
        void handle(Answer answer) throws IOException;
    }

    /** The replies to one request. */
    record Answer(FluxSink<Payload> sink) {
        void end(Payload last) {
            sink.next(last).complete();
        }

        void fail(WeftException error) {
            end(Replies.of(error));
        }

        void endWith(@Nullable WeftException failure) {
            end(failure == null ? new Fields().payload() : Replies.of(failure));
        }

        /** Makes whatever the task throws the answer. */
        void attempt(Task task) {
            try {
                task.run();
            } catch (WeftException e) {
                fail(e);
            } catch (IOException e) {
                fail(diskFailure(e));
            } catch (RuntimeException e) {
                // Checks of a request's fields throw just these. A subclass, such as InvalidPathException, is the
                // JDK's.
                boolean isMalformed = e.getClass() == IllegalArgumentException.class || e instanceof ProtocolException;
                fail(
                        isMalformed
                                ? new WeftException(
                                        Reason.RESPONDER_FAILED, "The store cannot read the request: " + e.getMessage())
                                : unexpected(Reason.RESPONDER_FAILED, e));
            }
        }
    }

    Loop() {
        thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        thread.setRemoveOnCancelPolicy(true);
    }

    static WeftException diskFailure(IOException cause) {
        return new WeftException(
                Reason.STORAGE,
                "The store's disk failed: " + cause.getMessage() + ". Check the disk and its free space.",
                cause);
    }

    /** Logs a failure that is not meant for a client, and returns what a client may know of it. */
    static WeftException unexpected(Reason reason, RuntimeException cause) {
        ErrorId id = ErrorId.next();
        LOG.log(Level.ERROR, "The store failed (" + id + ").", cause);
        return new WeftException(reason, "The store failed. " + id.forRequester(), cause);
    }

    /** An answer after which the client asks again. */
    static WeftException notNow(String why) {
        return new WeftException(Reason.RESPONDER_LOST, why + " Ask again.");
    }

    Flux<Payload> answer(Handler handler) {
        return Flux.create(sink -> {
            var answer = new Answer(sink);
            run(() -> answer.attempt(() -> handler.handle(answer)));
        });
    }

    void run(Task task) {
        thread.execute(() -> {
            if (!thread.isShutdown()) {
                runNow(task);
            }
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // failures are logged
    void after(long delayNs, Task task) {
        timer(delayNs, task);
    }

    Future<?> timer(long delayNs, Task task) {
        return thread.schedule(() -> runNow(task), delayNs, TimeUnit.NANOSECONDS);
    }

    <T> CompletableFuture<T> ask(Supplier<T> question) {
        return thread.isShutdown()
                ? CompletableFuture.failedFuture(new IllegalStateException("The store has stopped."))
                : CompletableFuture.supplyAsync(question, thread);
    }

    /** A failure that repeats is logged once. */
    void runNow(Task task) {
        try {
            task.run();
        } catch (IOException | RuntimeException | Error e) {
            if (!e.toString().equals(lastFailure)) {
                lastFailure = e.toString();
                LOG.log(
                        Level.ERROR,
                        e instanceof IOException disk ? diskFailure(disk).getMessage() : "The store failed.",
                        e);
            }
        }
    }

    void stop() {
        thread.shutdown();
    }
}
