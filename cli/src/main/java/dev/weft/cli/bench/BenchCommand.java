package dev.weft.cli.bench;

import dev.weft.cli.CommandException;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricUrl;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** The {@code bench} command. */
@Command(name = "bench", description = "Measure the round trip and the one-way rate between two processes.")
public final class BenchCommand implements Callable<Integer> {
    private static final double MIN_SECONDS = 0.1;
    private static final double MAX_SECONDS = 3600;
    private static final Duration MAX_WARM_UP = Duration.ofSeconds(3);
    private static final int LEAD_IN_SHARE = 4;

    @Option(
            names = "--url",
            paramLabel = "URL",
            description = "Load this broker to its limit. Default: a broker of its own, whatever WEFT_URL says.")
    private @Nullable String url;

    @Option(names = "--far-url", paramLabel = "URL", description = "The subscriber's broker. Default: the same.")
    private @Nullable String farUrl;

    @Option(names = "--size", paramLabel = "BYTES", description = "Of each payload, from 8. Default: 64.")
    private int size = 64;

    @Option(
            names = "--seconds",
            paramLabel = "N",
            description = "The length of each of the two measurements, after its warm-up. Default: 3.")
    private double seconds = 3;

    @Option(names = "--json", description = "Write one JSON object, with times in nanoseconds.")
    private boolean json;

    BenchCommand() {}

    @Override
    public Integer call() throws InterruptedException {
        validate();
        try {
            if (url != null) {
                measure(url, Objects.requireNonNullElse(farUrl, url));
            } else {
                try (var servers = new Servers()) {
                    String own = servers.startBroker("bench", List.of());
                    servers.awaitBrokers();
                    measure(own, own);
                }
            }
            return ExitCode.OK;
        } catch (BenchException e) {
            throw CommandException.failure(String.valueOf(e.getMessage()), e);
        } catch (IOException e) {
            throw CommandException.failure(
                    "Cannot start a broker: " + e + ". Check that /dev/shm or /tmp is writable, or give --url.", e);
        }
    }

    private void validate() {
        if (size < WorkerPair.MIN_SIZE || size > WorkerPair.MAX_SIZE) {
            throw CommandException.usage("--size %d is out of range. Give %d to %d bytes."
                    .formatted(size, WorkerPair.MIN_SIZE, WorkerPair.MAX_SIZE));
        }
        if (!(seconds >= MIN_SECONDS && seconds <= MAX_SECONDS)) {
            throw CommandException.usage("--seconds " + seconds + " is out of range. Give 0.1 to 3600.");
        }
        if (url == null && farUrl != null) {
            throw CommandException.usage("--far-url names one side only. Give the publisher's broker with --url.");
        }
        requireUrls(url);
        requireUrls(farUrl);
    }

    private static void requireUrls(@Nullable String urls) {
        try {
            if (urls != null) {
                List.of(urls.split(",", -1)).forEach(FabricUrl::parse);
            }
        } catch (FabricException e) {
            throw CommandException.usage(String.valueOf(e.getMessage()));
        }
    }

    private void measure(String near, String far) {
        Duration duration = Duration.ofNanos(Math.round(seconds * 1e9));
        Duration warmUp = duration.compareTo(MAX_WARM_UP) < 0 ? duration : MAX_WARM_UP;
        Duration leadIn = warmUp.dividedBy(LEAD_IN_SHARE);
        try (var pair = new WorkerPair(side(near), side(far), size)) {
            // The end of a run takes branches that the compiler has not seen, so a whole run is the warm-up.
            pair.roundTrips(Duration.ZERO, warmUp, Duration.ZERO);
            RoundTrips trips = pair.roundTrips(leadIn, duration, Duration.ZERO);
            pair.oneWay(Duration.ZERO, warmUp);
            OneWay stream = pair.oneWay(leadIn, duration);
            System.out.print(json ? json(size, trips, stream) : text(size, trips, stream));
        }
    }

    private static Side side(String url) {
        return new Side(List.of(), WeftBus.class, url);
    }

    private static String json(int size, RoundTrips trips, OneWay stream) {
        return String.format(
                Locale.ROOT,
                "{\"size\":%d,\"roundTrip\":{\"count\":%d,\"p50Ns\":%d,\"p99Ns\":%d,\"p999Ns\":%d},"
                        + "\"oneWay\":{\"messages\":%d,\"elapsedNs\":%d,\"messagesPerSecond\":%.1f}}\n",
                size,
                trips.timed(),
                trips.p50Ns(),
                trips.p99Ns(),
                trips.p999Ns(),
                stream.timed(),
                stream.elapsedNs(),
                stream.messagesPerSecond());
    }

    private static String text(int size, RoundTrips trips, OneWay stream) {
        return String.format(
                Locale.ROOT,
                """
                Payload     %,d bytes
                Round trip  p50 %,.1f µs, p99 %,.1f µs, p99.9 %,.1f µs (%,d trips)
                One way     %,.0f msg/s, %,.1f MB/s (%,d messages, each once and in order)
                """,
                size,
                trips.p50Ns() / 1e3,
                trips.p99Ns() / 1e3,
                trips.p999Ns() / 1e3,
                trips.timed(),
                stream.messagesPerSecond(),
                stream.messagesPerSecond() * size / 1e6,
                stream.timed());
    }
}
