package dev.weft.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.BaseSubscriber;

/** Writes messages to standard output, as fast as its reader takes them, until they end or a write fails. */
public final class Printer<T> extends BaseSubscriber<T> implements AutoCloseable {
    private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();
    private final Function<T, byte[]> format;
    private final boolean newlines;
    private final boolean jobs;
    private final PromptOutput output;
    private volatile @Nullable IOException failure;

    /** @param jobs whether nobody else gets these messages, so that each is written before the next is taken */
    public Printer(Function<T, byte[]> format, boolean newlines, boolean jobs) {
        this.newlines = newlines;
        this.format = format;
        this.jobs = jobs;
        output = PromptOutput.open(new FileOutputStream(FileDescriptor.out), this::onWriteFailure);
    }

    /** Completes when it takes no more messages; with their error, if they had one. */
    public CompletableFuture<@Nullable Void> ended() {
        return ended;
    }

    @Override
    protected void hookOnNext(T message) {
        output.write(format.apply(message), newlines);
        if (jobs) {
            output.flush();
        }
    }

    @Override
    protected void hookOnComplete() {
        ended.complete(null);
    }

    @Override
    protected void hookOnError(Throwable error) {
        ended.completeExceptionally(error);
    }

    /** Waits for the reader to take what is left. One that has seen enough, like head, is no failure unless a job is lost. */
    @Override
    public void close() {
        dispose();
        output.close();
        IOException cause = failure;
        if (cause != null && (jobs || !Terminal.isPiped())) {
            throw CommandException.failure(
                    "Cannot write to standard output: " + cause.getMessage() + ". "
                            + (jobs
                                    ? "One message of the group is lost. Use --count to take only some."
                                    : "Send it somewhere else."),
                    cause);
        }
    }

    private void onWriteFailure(IOException cause) {
        failure = cause;
        dispose();
        ended.complete(null);
    }
}
