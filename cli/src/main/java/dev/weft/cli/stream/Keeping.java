package dev.weft.cli.stream;

import dev.weft.cli.CommandException;
import dev.weft.cli.TimeConverter;
import dev.weft.cli.Usage;
import dev.weft.client.stream.StreamSpec;
import dev.weft.fabric.Text;
import dev.weft.server.Sizes;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;

/** What {@code add} and {@code restore} share: how a stream keeps its messages. */
final class Keeping {
    private static final String NO_LIMIT = "none";

    @Option(names = "--replicas", paramLabel = "N", description = "1, or the number of storage brokers.")
    private @Nullable Integer replicas;

    @Option(
            names = "--max-age",
            paramLabel = "TIME",
            converter = Age.class,
            description = "Drop older messages, like 7d, or none.")
    private @Nullable Duration maxAge;

    @Option(
            names = "--max-size",
            paramLabel = "SIZE",
            description = "Drop the oldest beyond this, like 10GiB, or none.")
    private @Nullable String maxSize;

    @Option(
            names = "--no-sync",
            description = "Acknowledge before the disk has it. A power cut can then lose the last second.")
    private boolean noSync;

    /** Streams keep messages for longer than anything waits. */
    static final class Age implements ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            return text.equals(NO_LIMIT) ? Duration.ZERO : TimeConverter.parse(text, 36_500);
        }
    }

    boolean isUnsynced() {
        return noSync;
    }

    /** Changes what the options name. Replicas bring syncing with them. */
    StreamSpec applyTo(StreamSpec spec) {
        String size = maxSize;
        int count = Objects.requireNonNullElse(replicas, spec.replicas());
        return Usage.checked(() -> new StreamSpec(
                spec.name(),
                spec.subjects(),
                Objects.requireNonNullElse(maxAge, spec.maxAge()),
                size == null ? spec.maxBytes() : bytes(size),
                count,
                !noSync && (spec.sync() || count > 1)));
    }

    private static long bytes(String size) {
        try {
            return size.equals(NO_LIMIT) ? 0 : Sizes.parse(size);
        } catch (IllegalArgumentException e) {
            throw CommandException.usage("Bad value " + Text.quoted(size) + " for --max-size. " + e.getMessage());
        }
    }
}
