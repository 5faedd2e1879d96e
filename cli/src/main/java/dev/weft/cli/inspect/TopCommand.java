package dev.weft.cli.inspect;

import static java.util.stream.Collectors.joining;

import dev.weft.cli.ClientOptions;
import dev.weft.cli.CommandException;
import dev.weft.cli.Lifetime;
import dev.weft.cli.Terminal;
import dev.weft.cli.TimeConverter;
import dev.weft.cli.Usage;
import dev.weft.client.Weft;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.agrona.concurrent.ShutdownSignalBarrier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code weft top}. */
@Command(
        name = "top",
        description = "Watch the broker: rates, latency, links, and who is slow or behind. q or Ctrl-C ends it.")
public final class TopCommand implements Callable<Integer> {
    private static final Duration SHORTEST = Duration.ofMillis(100);
    private static final int PLAIN_WIDTH = 200;
    private static final int PLAIN_HEIGHT = 60;

    @Option(
            names = "--interval",
            paramLabel = "TIME",
            converter = TimeConverter.class,
            description = "The time between frames, 100ms or more. Default: 1s.")
    private Duration interval = Duration.ofSeconds(1);

    @Option(names = "--count", paramLabel = "N", description = "Write this many frames as plain text, and end.")
    private @Nullable Long count;

    @Option(names = "--json", description = "Write each frame as an object on a line.")
    private boolean json;

    @Mixin
    private ClientOptions client = new ClientOptions();

    @Override
    public Integer call() throws IOException {
        long frames = Usage.count(count);
        if (interval.compareTo(SHORTEST) < 0) {
            throw CommandException.usage(
                    "--interval is " + interval.toMillis() + "ms, which would slow the broker. Give 100ms or more.");
        }
        try (Weft weft = Weft.connect(client.options().withName("weft top"))) {
            var sampler = new Sampler(weft);
            Frame first = sampler.first();
            var signal = new ShutdownSignalBarrier();
            try (Screen screen = json || count != null ? null : Screen.open().orElse(null)) {
                if (screen == null) {
                    awaitAny(signal::await, () -> watch(sampler, frames, this::write));
                } else {
                    screen.show(first);
                    awaitAny(signal::await, screen::awaitQuit, () -> watch(sampler, frames, screen::show));
                }
            }
        }
        return ExitCode.OK;
    }

    /** @param display says whether anyone still looks */
    private void watch(Sampler sampler, long frames, Predicate<Frame> display) {
        try {
            for (long shown = 1; shown <= frames; shown++) {
                Thread.sleep(interval);
                Frame frame = sampler.next();
                if (!display.test(frame)) {
                    return;
                }
                if (shown == frames && frame instanceof Frame.Missing missing) {
                    throw CommandException.failure(missing.error());
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean write(Frame frame) {
        String text = json
                ? Reports.line(frame.json())
                : TopView.lines(frame, PLAIN_WIDTH, PLAIN_HEIGHT).stream()
                        .map(Line::text)
                        .collect(joining("\n", "", "\n\n"));
        return Terminal.write(text);
    }

    /** Each has a thread, so that a signal ends the command even while a write or the broker keeps it waiting. */
    private static void awaitAny(Runnable... tasks) {
        var ends = new CompletableFuture<?>[tasks.length];
        for (int i = 0; i < tasks.length; i++) {
            ends[i] = CompletableFuture.runAsync(
                    tasks[i], Thread.ofPlatform().name("weft-top").daemon()::start);
        }
        Lifetime.join(CompletableFuture.anyOf(ends));
    }
}
