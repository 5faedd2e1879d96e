package dev.weft.cli.stream;

import dev.weft.cli.CommandException;
import dev.weft.cli.TimeConverter;
import dev.weft.cli.Usage;
import dev.weft.client.stream.StreamSpec;
import dev.weft.fabric.Text;
import dev.weft.server.Sizes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "add", description = "Make a stream, unless it exists with the same settings.")
final class AddCommand implements Runnable {

    @Parameters(paramLabel = "NAME", description = "Up to 64 letters, digits, _ and -.")
    private String name = "";

    @Option(
            names = "--subjects",
            required = true,
            split = ",",
            paramLabel = "PATTERN",
            description = "What it captures, like 'orders.>'. Repeatable.")
    private List<String> subjects = new ArrayList<>();

    @Option(names = "--replicas", paramLabel = "N", description = "1, the default, or the number of storage brokers.")
    private int replicas = 1;

    @Option(
            names = "--max-age",
            paramLabel = "TIME",
            converter = Age.class,
            description = "Drop older messages, like 7d. Default: never.")
    private Duration maxAge = Duration.ZERO;

    @Option(
            names = "--max-size",
            paramLabel = "SIZE",
            description = "Drop the oldest beyond this, like 10GiB. Default: no limit.")
    private @Nullable String maxSize;

    @Option(
            names = "--no-sync",
            description = "Acknowledge before the disk has it. A power cut can then lose the last second.")
    private boolean noSync;

    @Mixin
    private Connection connection = new Connection();

    /** Streams keep messages for longer than anything waits. */
    static final class Age implements ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            return TimeConverter.parse(text, 36_500);
        }
    }

    @Override
    public void run() {
        String size = maxSize;
        long maxBytes = size == null ? 0 : bytes(size);
        StreamSpec spec = Usage.checked(() -> new StreamSpec(name, subjects, maxAge, maxBytes, replicas, !noSync));
        connection.order(streams -> streams.add(spec)
                .map(info -> "The stream " + name + " is ready on the broker " + Text.quoted(info.broker()) + "."));
    }

    private static long bytes(String size) {
        try {
            return Sizes.parse(size);
        } catch (IllegalArgumentException e) {
            throw CommandException.usage("Bad value " + Text.quoted(size) + " for --max-size. " + e.getMessage());
        }
    }
}
