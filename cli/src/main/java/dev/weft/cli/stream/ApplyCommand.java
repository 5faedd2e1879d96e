package dev.weft.cli.stream;

import dev.weft.cli.CommandException;
import dev.weft.cli.Notices;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.ConsumerInfo;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "apply",
        description = "Make the streams and consumers of a YAML file, or give them its settings. It removes none.")
final class ApplyCommand implements Runnable {

    @Parameters(
            paramLabel = "FILE",
            description = "Streams by name, each with the options of 'add' as keys, and its consumers.")
    private Path file = Path.of("");

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {
        List<Declaration> all = Declaration.read(file);
        try (Weft weft = connection.open()) {
            for (Declaration each : all) {
                try {
                    apply(each, weft.streams());
                } catch (WeftException e) {
                    // Trying again is of no use here, which a script can tell by the exit status.
                    throw e.reason() == Reason.CONFLICT || e.reason() == Reason.DENIED
                            ? CommandException.usage("The stream " + each.spec().name()
                                    + " cannot be as the file says. " + e.getMessage())
                            : e;
                }
            }
        }
    }

    /** A stream that exists gets its consumers first, since its new retention may keep only what they want. */
    private static void apply(Declaration wanted, Streams streams) {
        StreamSpec spec = wanted.spec();
        Optional<StreamInfo> found = streams.info(spec.name())
                .onErrorComplete(error -> error instanceof WeftException e && e.reason() == Reason.NO_STREAM)
                .blockOptional();
        StreamInfo before =
                found.orElseGet(() -> streams.add(spec).blockOptional().orElseThrow());
        if (found.isEmpty()) {
            Notices.print("Made the stream " + spec.name() + ".");
        }
        wanted.consumers().forEach(consumer -> apply(consumer, before, wanted.allowsDrop(), streams));
        if (!before.spec().equals(spec)) {
            (wanted.allowsDrop() ? streams.edit(spec.name(), _ -> spec) : streams.declare(spec)).block();
            Notices.print("Changed the stream " + spec.name() + ".");
        } else if (found.isPresent()) {
            Notices.print("The stream " + spec.name() + " has these settings already.");
        }
    }

    private static void apply(Consume wanted, StreamInfo stream, boolean allowsDrop, Streams streams) {
        Optional<ConsumerInfo> before = stream.consumers().stream()
                .filter(each -> each.name().equals(wanted.name()))
                .findAny();
        String title =
                "consumer " + wanted.name() + " of the stream " + stream.spec().name();
        boolean hasOtherFilter = before.filter(
                        old -> !old.filter().equals(wanted.read().filter()))
                .isPresent();
        if (hasOtherFilter && !allowsDrop && stream.spec().retention() == StreamSpec.Retention.INTEREST) {
            throw CommandException.usage(
                    "With another filter for the " + title
                            + ", messages that only it wants would be dropped. If you mean that, give the stream 'allow-drop: true'.");
        } else if (before.filter(ConsumerInfo::byKey).isPresent() && !wanted.isByKey()) {
            Notices.print("The " + title + " keeps its order by key, which lasts until it is removed.");
        }
        if (before.isEmpty()
                || hasOtherFilter
                || (wanted.isByKey() && !before.get().byKey())) {
            streams.declareConsumer(stream.spec().name(), wanted).block();
            Notices.print((before.isEmpty() ? "Made the " : "Changed the ") + title + ".");
        }
    }
}
