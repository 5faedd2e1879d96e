package dev.weft.cli;

import dev.weft.client.Messages;
import dev.weft.client.Subscribe;
import dev.weft.client.Weft;
import dev.weft.protocol.Subjects;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

@Command(name = "sub", description = "Write the body of each matching message, and a newline, to standard output.")
final class SubCommand implements Runnable {
    /** How long a signal waits for a reader that has stopped reading. */
    private static final Duration EXIT_GRACE = Duration.ofSeconds(3);

    private static final Duration DRAIN_LIMIT = Duration.ofSeconds(1);
    private static final Duration PAUSE = Duration.ofMillis(100);

    @Parameters(paramLabel = "PATTERN", description = "A subject, in which * matches one token and > the rest.")
    private String pattern = "";

    @Option(names = "--raw", description = "Write the bodies alone, and unescaped even to a terminal.")
    private boolean raw;

    @Option(names = "--json", description = "Write an object a line: subject, size, and text or base64.")
    private boolean json;

    @Option(names = "--count", paramLabel = "N", description = "End after this many messages.")
    private @Nullable Long count;

    @Mixin
    private ClientOptions client = new ClientOptions();

    private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();
    private final CompletableFuture<@Nullable Void> closed = new CompletableFuture<>();
    private volatile @Nullable IOException writeFailure;
    private volatile boolean exiting;

    @Override
    public void run() {
        validate();
        try (Weft weft = client.connect();
                var output = PromptOutput.open(new FileOutputStream(FileDescriptor.out), this::onWriteFailure)) {
            Runtime.getRuntime().addShutdownHook(new Thread(this::onExit, "weft-exit"));
            copy(weft, output);
        } finally {
            closed.complete(null);
        }
        IOException failure = writeFailure;
        // A reader that has seen enough, like head, is no failure.
        if (failure != null && !String.valueOf(failure.getMessage()).contains("Broken pipe")) {
            throw CommandException.failure(
                    "Cannot write to standard output: " + failure.getMessage() + ". Send it somewhere else.", failure);
        }
    }

    private void validate() {
        try {
            Subjects.requirePattern(pattern);
        } catch (IllegalArgumentException e) {
            throw CommandException.usage(String.valueOf(e.getMessage()));
        }
        if (raw && json) {
            throw CommandException.usage("Both --raw and --json were given. Give one of them.");
        }
        if (count != null && count < 1) {
            throw CommandException.usage(
                    "--count is " + count + ". Give 1 or more, or leave it out to run until stopped.");
        }
    }

    private void copy(Weft weft, PromptOutput output) {
        BodyFormat format = format();
        Messages messages = weft.subscribe(
                pattern,
                count == null ? Subscribe.defaults() : Subscribe.defaults().limit(count));
        Disposable subscription = messages.subscribe(
                message -> output.write(format.render(message.subject(), message.payload()), format.endsWithNewline()),
                ended::completeExceptionally,
                () -> ended.complete(null));
        // Whatever keeps the subscription from becoming active ends it too, and is reported from there.
        CompletableFuture<?> active =
                messages.active().onErrorResume(_ -> Mono.never()).toFuture();
        try {
            CompletableFuture.anyOf(active, ended).join();
            if (!exiting) {
                System.err.println("subscribed");
            }
            ended.join();
            if (exiting) {
                drain(output);
            }
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        } finally {
            subscription.dispose();
        }
    }

    /** Messages that reached this process before a signal may still be on their way to the output. */
    private static void drain(PromptOutput output) {
        long deadlineNs = System.nanoTime() + DRAIN_LIMIT.toNanos();
        long before;
        do {
            before = output.records();
            LockSupport.parkNanos(PAUSE.toNanos());
        } while (output.records() != before && System.nanoTime() - deadlineNs < 0);
    }

    private BodyFormat format() {
        if (json) {
            return BodyFormat.JSON_LINE;
        }
        if (raw) {
            return BodyFormat.RAW;
        }
        return Terminal.isStandardOutput() ? BodyFormat.PRINTABLE_LINE : BodyFormat.LINE;
    }

    private void onWriteFailure(IOException failure) {
        writeFailure = failure;
        ended.complete(null);
    }

    /** On a signal, lets the main thread write out what it has and take leave of the broker. */
    private void onExit() {
        exiting = true;
        ended.complete(null);
        closed.completeOnTimeout(null, EXIT_GRACE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }
}
