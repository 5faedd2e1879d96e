package dev.weft.cli.stream;

import static java.util.Objects.requireNonNullElse;

import dev.weft.cli.CommandException;
import dev.weft.cli.TimeConverter;
import dev.weft.cli.Usage;
import dev.weft.client.stream.StreamSpec;
import dev.weft.fabric.Text;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What {@code add}, {@code edit} and {@code restore} share: how a stream keeps its messages. */
final class Keeping {
    @Option(names = "--replicas", paramLabel = "N", description = "1, or the number of storage brokers.")
    private @Nullable Integer replicas;

    @Option(
            names = "--max-age",
            paramLabel = "TIME",
            converter = Limits.Age.class,
            description = "Drop older messages, like 7d, or none.")
    private @Nullable Duration maxAge;

    @Option(
            names = "--max-size",
            paramLabel = "SIZE",
            converter = Limits.Size.class,
            description = "Keep this much, like 10GiB, or none for no limit.")
    private @Nullable Long maxBytes;

    @Option(
            names = "--max-messages",
            paramLabel = "N",
            converter = Limits.Count.class,
            description = "Keep so many messages, or none for no limit.")
    private @Nullable Long maxMessages;

    @Option(
            names = "--max-per-subject",
            paramLabel = "N",
            converter = Limits.Count.class,
            description = "Keep the newest N of each subject, or none for no limit.")
    private @Nullable Long maxPerSubject;

    @Option(
            names = "--when-full",
            paramLabel = "ACTION",
            description = "At --max-size or --max-messages: drop the oldest, as a new stream does, or refuse new ones.")
    private @Nullable String whenFull;

    @Option(
            names = "--retention",
            paramLabel = "KIND",
            description =
                    "limits, as in a new stream; work-queue, where a message also goes once a consumer has acknowledged it; or interest, once all have.")
    private @Nullable String retention;

    @Option(
            names = "--id-window",
            paramLabel = "TIME",
            converter = TimeConverter.Lasting.class,
            description = "How long a message's id tells a repeat. In a new stream: 10m.")
    private @Nullable Duration idWindow;

    @Option(names = "--sync", description = "Acknowledge only what the disk has, as a new stream does.")
    private boolean sync;

    @Option(
            names = "--no-sync",
            description = "Acknowledge before the disk has it. A power cut can then lose the last second.")
    private boolean noSync;

    static String nameOf(StreamSpec.Retention retention) {
        return retention.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Changes what the options name. Replicas bring syncing with them. */
    StreamSpec applyTo(StreamSpec spec) {
        Usage.notBoth(sync && noSync, "--sync", "--no-sync");
        int count = requireNonNullElse(replicas, spec.replicas());
        // It has one replica in between, since only then may it do without syncing.
        return Usage.checked(() -> spec.withReplicas(1)
                .withSync(!noSync && (sync || spec.sync() || count > 1))
                .withReplicas(count)
                .withMaxAge(requireNonNullElse(maxAge, spec.maxAge()))
                .withMaxBytes(requireNonNullElse(maxBytes, spec.maxBytes()))
                .withMaxMessages(requireNonNullElse(maxMessages, spec.maxMessages()))
                .withMaxPerSubject(requireNonNullElse(maxPerSubject, spec.maxPerSubject()))
                .withRetention(retention == null ? spec.retention() : retentionOf(retention))
                .withRefusalWhenFull(whenFull == null ? spec.refusesWhenFull() : refuses(whenFull))
                .withIdWindow(requireNonNullElse(idWindow, spec.idWindow())));
    }

    private static StreamSpec.Retention retentionOf(String name) {
        return Arrays.stream(StreamSpec.Retention.values())
                .filter(kind -> nameOf(kind).equals(name))
                .findAny()
                .orElseThrow(() -> CommandException.usage(
                        "--retention is " + Text.quoted(name) + ". Write limits, work-queue or interest."));
    }

    private static boolean refuses(String action) {
        return switch (action) {
            case "drop" -> false;
            case "refuse" -> true;
            default ->
                throw CommandException.usage("--when-full is " + Text.quoted(action) + ". Write drop or refuse.");
        };
    }
}
