package dev.weft.cli.stream;

import dev.weft.cli.BodyFormat;
import dev.weft.cli.CommandException;
import dev.weft.cli.Notices;
import dev.weft.cli.OutputOptions;
import dev.weft.cli.TimeConverter;
import dev.weft.cli.Usage;
import dev.weft.client.stream.Read;
import dev.weft.fabric.Text;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** What {@code read} and {@code consume} share: which messages they write, and how. */
final class Selection {
    @Option(
            names = "--from",
            paramLabel = "START",
            description =
                    "start (the default), now, a sequence number, a time like 2030-01-31T12:00Z, or an age like 10m.")
    private String from = "start";

    @Option(names = "--filter", paramLabel = "PATTERN", description = "Only the messages whose subjects match.")
    private String filter = ">";

    @Option(names = "--count", paramLabel = "N", description = "End after this many messages.")
    private @Nullable Long count;

    @Mixin
    private OutputOptions output = new OutputOptions();

    private final AtomicLong gaps = new AtomicLong();

    Read read() {
        return Usage.checked(() -> origin("--from", from).filter(filter)).onGap(gap -> {
            gaps.incrementAndGet();
            Notices.gap(String.valueOf(gap.getMessage()));
        });
    }

    long limit() {
        return Usage.count(count);
    }

    BodyFormat format() {
        return output.format();
    }

    /** What can be read is written first, but a script must not take it for the whole. */
    void requireNoGap() {
        if (gaps.get() > 0) {
            throw CommandException.failure("Some messages are missing. See each gap above.");
        }
    }

    /** Where a read begins, by the value of an option. */
    static Read origin(String option, String from) {
        try {
            return switch (from) {
                case "start" -> Read.fromStart();
                case "now" -> Read.fromNow();
                case String number when number.matches("\\d{1,18}") -> Read.fromSequence(Long.parseLong(number));
                case String time
                when time.contains("T") ->
                    Read.fromTime(OffsetDateTime.parse(time).toInstant());
                default -> Read.fromTime(Instant.now().minus(TimeConverter.parse(from, 36_500)));
            };
        } catch (DateTimeParseException | TypeConversionException | ArithmeticException | IllegalArgumentException e) {
            throw CommandException.usage(
                    option + " is " + Text.quoted(from)
                            + ". Write start, now, a sequence number from 1, a time with its zone like 2030-01-31T12:00Z, or an age like 10m.");
        }
    }
}
